"""netling suggest with rasters: places to visit."""

import numpy as np
import pytest
import rasters
from rasters import UTM, centres, first_band, hills, write
from samples import numbers

SHAPE = (300, 280)
A, B = hills(SHAPE, 1), hills(SHAPE, 2)
X, Y = centres(SHAPE)
LAYERS = ("--rasters", "a.tif,b.tif")
NETWORK = ("--hidden", 6, "--solver", "adam", "--epochs", 40, "--control", 0)
SUGGEST = ("suggest", "model.netling", "train.csv", *LAYERS)
VISITED = np.unravel_index(np.random.default_rng(0).choice(A.size // 2, 60, replace=False), SHAPE)
WET = np.where(A[VISITED] + B[VISITED] > np.median(A[VISITED] + B[VISITED]), "wet", "dry")


@pytest.fixture
def land(netling):
    write(
        netling.folder / "a.tif",
        np.where(np.arange(SHAPE[0])[:, None] < 280, A, np.nan).astype(A.dtype),
    )
    write(netling.folder / "b.tif", B)
    return netling


def cells_at(x, y):
    return np.abs(Y[:, :1] - y).argmin(axis=0), np.abs(X[:1].T - x).argmin(axis=0)


@pytest.mark.threads
def test_the_first_place_is_the_most_doubtful_cell_of_the_map(land):
    land.fit({"x": X[VISITED], "y": Y[VISITED], "state": WET}, *LAYERS, *NETWORK)
    rows = land.rows(*SUGGEST, "-n", 30, "--threads", 3)
    assert rows == land.rows(*SUGGEST, "-n", 30, "--threads", 1)
    cells = cells_at(numbers(rows, "x"), numbers(rows, "y"))
    assert list(X[cells]) == list(numbers(rows, "x"))
    assert numbers(rows, "a") == pytest.approx(A[cells])
    assert cells[0].max() < 280
    land("map", "model.netling", "a.tif", "b.tif", "--bands", "p_wet", "-o", "wet.tif")
    doubt = np.abs(first_band(land.folder / "wet.tif") - 0.5)
    assert doubt[cells][0] == pytest.approx(np.nanmin(doubt), abs=1e-7)


def test_places_come_in_the_coordinates_of_the_data_and_can_be_labelled(land):
    lon, lat = rasters.carry(X[VISITED], Y[VISITED], UTM, 4326)
    land.fit({"lon": lon, "lat": lat, "t": A[VISITED] * B[VISITED]}, *LAYERS, *NETWORK)
    extent = f"{X.min()},{Y[40, 0]},{X[0, 40]},{Y.max()}"
    first = land.rows(*SUGGEST, "-n", 2, "--extent", extent)
    cells = cells_at(*rasters.carry(numbers(first, "lon"), numbers(first, "lat"), 4326, UTM))
    assert numbers(first, "b") == pytest.approx(B[cells])
    assert np.max(cells) <= 41
    land(*SUGGEST, "-n", 2, "--extent", extent, "-o", "visit.gpkg")
    land(*SUGGEST, "-n", 2, "--extent", extent, "-o", "visit.csv")
    land("label", "visit.csv", "--into", "train.csv", input="0.25\nskip\n")
    last = (land.folder / "train.csv").read_text().splitlines()[-1]
    assert last == f"{first[0]['lon']},{first[0]['lat']},0.25"
    later = land.rows(*SUGGEST, "-n", 2000, "--sort", "random", "--extent", extent)
    assert len(later) > 1500
    assert not {row["b"] for row in first} & {row["b"] for row in later}


def test_a_model_of_presences_asks_where_it_is_undecided(land):
    found = WET == "wet"
    land.fit(
        {"x": X[VISITED][found], "y": Y[VISITED][found]}, *LAYERS, "--background", 300, *NETWORK
    )
    rows = land.rows(*SUGGEST)
    (predicted,) = (name for name in rows[0] if name.endswith(("_pred", "suitability")))
    assert numbers(rows, predicted) == pytest.approx(0.5, abs=0.02)
