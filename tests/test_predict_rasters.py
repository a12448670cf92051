"""predict and score on points whose inputs come from rasters."""

import numpy as np
import pytest
import rasters
from rasters import PLACE, TINY_NETWORK, UTM, centres, hills, name_codes, read, write
from samples import numbers

SHAPE = (40, 50)
A, B = hills(SHAPE, 1), hills(SHAPE, 2)
SOIL = np.digitize(hills(SHAPE, 3), [-0.2, 0.2]).astype(np.uint8)
NAMES = ["clay", "loam", "sand"]
T = A - B + SOIL
CELLS = np.unravel_index(np.random.default_rng(0).choice(A.size, 90, replace=False), SHAPE)
X, Y = (axis[CELLS] + 7 for axis in centres(SHAPE))
FILES = ("a.tif", "b.tif", "soil.tif")
LAYERS = ("--rasters", *FILES)
PREDICT = ("predict", "model.netling", "new.csv")
SCORE = ("score", "model.netling", "new.csv")


def table(soil=SOIL[CELLS]):
    return {"a": A[CELLS].tolist(), "b": B[CELLS].tolist(), "soil": soil, "t": T[CELLS].tolist()}


@pytest.fixture
def land(netling):
    for name, cells in {"a": A, "b": B, "t": T}.items():
        write(netling.folder / f"{name}.tif", cells)
    write(netling.folder / "soil.tif", SOIL, edit=name_codes(dict(enumerate(NAMES))))
    netling.fit(table(), "--categorical", "soil", *TINY_NETWORK)
    return netling


@pytest.mark.parametrize("soil", [SOIL[CELLS], [NAMES[code] for code in SOIL[CELLS]]])
def test_a_point_gets_the_prediction_of_its_cell(land, soil):
    land.fit(table(soil), "--categorical", "soil", *TINY_NETWORK)
    land("map", "model.netling", *FILES, "-o", "map.tif")
    lon, lat = rasters.carry(X, Y, UTM, 4326)
    labels = [f"{number:03}" for number in range(len(X))]
    land.write("new.csv", {"plot": labels, "lon": lon, "lat": lat})
    rows = land.rows(*PREDICT, *LAYERS)
    assert [row["plot"] for row in rows] == labels
    for name, cells in read(land.folder / "map.tif").items():
        assert numbers(rows, name) == pytest.approx(cells[CELLS], 1e-6, 1e-6)


def test_layers_come_before_columns_and_the_table_gives_the_rest(land):
    expected = numbers(land.predict(table()), "t_pred")
    land.write("new.csv", {**table(), "a": np.zeros(len(X)), "x": X, "y": Y})
    assert numbers(land.rows(*PREDICT, "--rasters", "a.tif"), "t_pred") == pytest.approx(expected)
    assert "Taking a from its raster" in land(*PREDICT, "--rasters", "a.tif").stderr


def test_points_are_in_the_system_of_the_fits_own(land):
    x, y = rasters.carry(X, Y, UTM, 3035)
    land.fit({"x": x, "y": y, "t": T[CELLS]}, *LAYERS, "--crs", "EPSG:3035", *TINY_NETWORK)
    land.write("new.csv", {"x": x, "y": y})
    found = numbers(land.rows(*PREDICT, *LAYERS), "t_pred")
    land("map", "model.netling", *FILES, "-o", "map.tif")
    assert found == pytest.approx(read(land.folder / "map.tif")["t_pred"][CELLS], 1e-6, 1e-6)


def test_a_long_file_is_sampled_in_several_runs(land):
    expected = numbers(land.predict(table()), "t_pred")
    rows = "".join(f"{x},{y},{'-' * 2000}\n" for x, y in zip(X, Y, strict=True))
    land.write("new.csv", "x,y,remark\n" + 60 * rows)
    assert numbers(land.rows(*PREDICT, *LAYERS), "t_pred") == pytest.approx(np.tile(expected, 60))


def test_a_point_beyond_the_rasters_keeps_its_row(land):
    land.write("new.csv", {"x": [PLACE[0] - 1, X[0]], "y": Y[:2]})
    assert [row["t_pred"] == "" for row in land.rows(*PREDICT, *LAYERS)] == [True, False]
    assert "At 1 of 2 points a layer has no data" in land(*PREDICT, *LAYERS).stderr


@pytest.mark.parametrize("target", ["column", "layer"])
def test_score_is_that_of_the_sampled_table(land, target):
    land.write("whole.csv", {name: cells[:50] for name, cells in table().items()})
    expected = land.json("score", "model.netling", "whole.csv")
    own = {"t": T[CELLS][:50].tolist()} if target == "column" else {}
    land.write("new.csv", {"x": X[:50], "y": Y[:50], **own})
    assert land.json(*SCORE, *LAYERS, *([] if own else ["t.tif"])) == expected


def test_score_warns_that_points_with_their_own_values_may_be_the_training_ones(land):
    land.write("new.csv", {"x": X, "y": Y, "a": A[CELLS].round(1), "t": T[CELLS]})
    land("fit", "new.csv", "--rasters", "a.tif", *TINY_NETWORK, "-o", "model.netling")
    assert "give the same --rasters" in land(*SCORE).stderr
    assert "give the same" not in land(*SCORE, "--rasters", "a.tif").stderr


def test_mistakes_are_explained_and_lose_nothing(land):
    land.write("new.csv", {"x": X, "y": Y})
    before = (land.folder / "a.tif").read_bytes()
    assert "would replace the input" in land.error(*PREDICT, *LAYERS, "-o", "a.tif", status=2)
    assert (land.folder / "a.tif").read_bytes() == before
    assert "named after an input" in land.error(*PREDICT, "--rasters", "t.tif", status=2)
    assert "soil" in land.error(*PREDICT, "--rasters", "a.tif,b.tif")
    assert "order of --xy" in land(*PREDICT, *LAYERS, "--xy", "y,x").stderr
