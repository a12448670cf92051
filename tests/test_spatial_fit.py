"""Fits whose rows have a place: sampled rasters, blocked folds and records of presence."""

import csv

import numpy as np
import pytest
import rasters
from rasters import PLACE, TINY_NETWORK, UTM, assert_as_predicted, centres, hills, read, write
from samples import QUICK, numbers

SHAPE = (80, 100)
A, B = hills(SHAPE, 1), hills(SHAPE, 2)
SOIL = np.digitize(hills(SHAPE, 3), [-0.2, 0.2]).astype(np.uint8) + 1
X, Y = centres(SHAPE)
LAYERS = ("--rasters", "a.tif,b.tif")
FIT = ("fit", "-o", "model.netling", "--held-out", "held.csv")


@pytest.fixture
def land(netling):
    for name, cells in {"a": A, "b": B, "soil": SOIL}.items():
        write(netling.folder / f"{name}.tif", cells)
    return netling


def scatter(count=120, chances=None):
    """Cells, and a point somewhere in each."""
    random = np.random.default_rng(0)
    cells = np.unravel_index(random.choice(A.size, count, p=chances), SHAPE)
    x, y = random.uniform(-14, 14, (2, count)) + np.array([X[cells], Y[cells]])
    return cells, x, y


def held_out(netling):
    with (netling.folder / "held.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("form", ["plain", "degrees", "named", "vector"])
def test_rasters_are_sampled_at_the_points(land, form):
    cells, x, y = scatter()
    t = A[cells] + B[cells]
    (lon, lat), (east, north) = rasters.carry(x, y, UTM, 4326), rasters.carry(x, y, UTM, 3035)
    tables = {
        "plain": {"x": x, "y": y},
        "degrees": {"Latitude": lat, "Longitude": lon},
        "named": {"n": north, "e": east},
    }
    if form == "vector":
        points = [f"POINT ({e} {n})" for e, n in zip(east, north, strict=True)]
        rasters.write_features(land.folder / "points.gpkg", points, 3035, a=x, other=y, t=t)
    else:
        land.write("points.csv", {**tables[form], "a": x, "other": y, "t": t})
    data = "points.gpkg" if form == "vector" else "points.csv"
    options = ("--xy", "e,n", "--crs", "EPSG:3035") if form == "named" else ()
    report = land.json(*FIT, data, *LAYERS, *options, *TINY_NETWORK)
    assert (report["targets"], report["inputs"], report["rows"]) == (["t"], ["a", "b"], 120)
    assert numbers(held_out(land), "a") == pytest.approx(A[cells])
    assert numbers(held_out(land), "b") == pytest.approx(B[cells])
    assert "rasters" not in report["options"]


def test_points_without_data_are_counted_and_left_out(land):
    _, x, y = scatter()
    x[:3], y[3] = PLACE[0] - 1, np.nan
    x[4], y[4] = X[0, 0], Y[0, 0]
    write(land.folder / "a.tif", np.where((X[0, 0] == X) & (Y[0, 0] == Y), np.nan, A))
    land.write("points.csv", {"x": x, "y": y, "t": np.arange(120) % 7})
    result = land(*FIT, "points.csv", *LAYERS, "--inputs", "x,a,b", *TINY_NETWORK)
    assert "Left out 4 of 120 points, which fall outside" in result.stderr
    assert "At 1 point some layers have no data" in result.stderr
    report = land.json("show", "model.netling")
    assert (report["rows"], report["space"]["points_outside"]) == (116, 4)


def test_likely_categories_are_pointed_out_and_named_ones_used(land):
    cells, x, y = scatter()
    coarse = (PLACE[0] - 10, 70, 0, PLACE[3] + 10, 0, -70)
    write(land.folder / "soil.tif", SOIL, coarse)
    names = rasters.name_codes({1: "sand", 2: "loam", 3: "clay"})
    write(land.folder / "texture.tif", SOIL, edit=names)
    land.write("points.csv", {"x": x, "y": y, "t": A[cells]})
    words = (*FIT, "points.csv", "--rasters", "a.tif", "soil.tif", "texture.tif", *TINY_NETWORK)
    notes = land(*words).stderr
    assert notes.count("--categorical") == notes.count("--categorical soil") == 1
    columns = land.json(*words, "--categorical", "soil")["columns"]
    assert [column.get("levels") for column in columns[1:]] == [
        ["1", "2", "3"],
        ["clay", "loam", "sand"],
    ]
    expected = np.array(["sand", "loam", "clay"])[SOIL[cells] - 1]
    assert [row["texture"] for row in held_out(land)] == expected.tolist()


def test_a_point_gets_what_the_map_has_in_its_cell(land):
    cells, x, y = scatter()
    write(land.folder / "b.tif", B, (14.99, 0.0007, 0, 52.36, 0, -0.0005), 4326)
    land.write("points.csv", {"x": x, "y": y, "t": A[cells]})
    land(*FIT, "points.csv", *LAYERS, *TINY_NETWORK)
    land("map", "model.netling", "a.tif", "b.tif", "-o", "map.tif")
    rows = land.predict({name: numbers(held_out(land), name) for name in "ab"})
    mapped = read(land.folder / "map.tif")["t_pred"][cells]
    assert mapped == pytest.approx(numbers(rows, "t_pred"), abs=1e-4)


def test_a_raster_can_be_the_target(land):
    _, x, y = scatter()
    write(land.folder / "t.tif", np.where(B > 0.5, np.nan, A - B))
    land.write("points.csv", {"x": x, "y": y})
    for words in [
        ("points.csv", "--rasters", "t.tif,a.tif,b.tif", "--target", "t"),
        ("t.tif", *LAYERS, "--cells", 500),
    ]:
        report = land.json(*FIT, *words, "--hidden", 0)
        assert (report["targets"], report["inputs"]) == (["t"], ["a", "b"])
        assert report["control"]["r2"] > 0.999
    assert len({(row["x"], row["y"]) for row in held_out(land)}) == report["rows"] == 500


def clustered():
    """Each of 9 clusters has a level of its own, which nothing but its place gives away."""
    random = np.random.default_rng(0)
    cluster = np.arange(300) % 9
    x, y = 1000 * np.array(np.divmod(cluster, 3)) + random.uniform(0, 50, (2, 300))
    return {"x": x, "y": y, "t": random.normal(0, 1, 9)[cluster] + random.normal(0, 0.1, 300)}


def test_blocked_folds_show_what_random_ones_hide(netling):
    plain = netling.fit(clustered(), "--xy", "x,y", *QUICK)
    assert plain["random"] == plain["control"]
    assert plain["blocked"]["rmse"] > 1.5 * plain["random"]["rmse"]
    new = dict(zip("xy", np.random.default_rng(1).uniform(0, 2000, (2, 500)), strict=True))
    narrow = netling.predict(new)

    blocked = netling.fit(clustered(), "--blocks", 1000, *QUICK)
    assert (blocked["held_out_by"], blocked["space"]["blocks"] >= 9) == ("blocks", True)
    assert blocked["blocked"] == blocked["control"]
    assert blocked["random"] == plain["random"]
    wide = netling.predict(new)
    widths = [np.mean(numbers(rows, "t_hi") - numbers(rows, "t_lo")) for rows in (narrow, wide)]
    assert widths[1] > 1.5 * widths[0]
    assert numbers(narrow, "outside").sum() > numbers(wide, "outside").sum()
    assert "on random folds" in netling("show", "model.netling").stdout


def test_x_and_y_alone_are_not_taken_for_places(netling):
    assert "space" not in netling.fit(clustered(), *TINY_NETWORK)


def test_presences_give_a_relative_suitability(land):
    liking = np.exp(5 * A.astype(float))
    cells, x, y = scatter(200, liking.ravel() / liking.sum())
    b = np.where(X[0, 10] > X, np.nan, B)
    write(land.folder / "b.tif", b)
    land.write("seen.csv", {"x": [*x, *x, 0], "y": [*y, *y, 0]})
    report = land.json(*FIT, "seen.csv", *LAYERS, "--background", 600, *QUICK)
    distinct = {cell for cell in zip(*cells, strict=True) if cell[1] >= 10}
    assert (report["space"]["presences"], report["space"]["background"]) == (len(distinct), 600)

    rows = held_out(land)
    present, absent = (
        [row for row in rows if row["presence"] == kind] for kind in ("presence", "background")
    )
    assert len({(row["x"], row["y"]) for row in absent}) == 600
    assert numbers(absent, "x").mean() == pytest.approx(X[:, 10:].mean(), abs=100)
    assert numbers(absent, "y").mean() == pytest.approx(Y.mean(), abs=100)
    ahead = np.sign(numbers(present, "suitability")[:, None] - numbers(absent, "suitability"))
    assert report["control"]["auc"] == pytest.approx((ahead.mean() + 1) / 2, abs=1e-4)
    assert report["blocked"]["auc"] > 0.7
    assert "relative suitability" in land("show", "model.netling").stdout

    land("map", "model.netling", "a.tif", "b.tif", "-o", "map.tif")
    assert list(read(land.folder / "map.tif")) == ["suitability", "outside"]
    assert_as_predicted(land, "map.tif", {"a": A, "b": b}, step=5)


def test_a_background_cannot_exceed_the_cells(land):
    _, x, y = scatter(40)
    write(land.folder / "a.tif", np.where(A > 0, A, np.nan))
    land.write("seen.csv", {"x": x, "y": y})
    report = land.json(*FIT, "seen.csv", *LAYERS, "--background", 10**5, *TINY_NETWORK)
    assert report["space"]["background"] == (A > 0).sum()


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        ((*LAYERS, "--xy", "y,x"), 1, "check the order of --xy"),
        ((*LAYERS, "--xy", "x"), 2, "two columns"),
        ((*LAYERS, "--crs", "EPSG:1"), 2, "not a known coordinate system"),
        ((*LAYERS, "-o", "b.tif"), 2, "would replace the input"),
        ((*LAYERS, "--background", 100, "--target", "t"), 1, "every row as a presence"),
        (("--rasters", "a.tif,./a.tif"), 2, 'are called "a"'),
        (("--background", 100), 2, "needs --rasters"),
        (("--blocks", 1e6), 2, "one block"),
        (("--blocks", "big"), 2, "--blocks takes"),
        (("--blocks", 500, "--group", "t"), 2, "do not go together"),
    ],
)
def test_mistakes_are_named(land, words, status, expected):
    cells, x, y = scatter()
    land.write("points.csv", {"x": x, "y": y, "t": A[cells]})
    assert expected in land.error(*FIT, "points.csv", *words, status=status)
