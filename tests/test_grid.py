"""netling grid, against GDAL's own tools and NumPy."""

import gzip
import warnings

import numpy as np
import pytest
import rasters
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from osgeo import gdal
from rasters import PLACE, UTM, centres, hills, write

SHAPE = (530, 40)  # more than one piece
X, Y = centres(SHAPE)
DEM = 500 + 100 * hills(SHAPE)
DEM[100:110, 10:20] = np.nan


@pytest.fixture
def grid(netling):
    """Runs an operation beside dem.tif, and gives its result."""
    write(netling.folder / "dem.tif", np.nan_to_num(DEM, nan=-9999), no_data=-9999)

    def run(*words):
        netling("grid", *words, "-o", "out.tif")
        return rasters.first_band(netling.folder / "out.tif")

    return run


@pytest.mark.threads
@pytest.mark.parametrize("measure", ["slope", "aspect"])
def test_terrain_is_what_gdaldem_gives(grid, netling, measure):
    folder = netling.folder
    gdal.DEMProcessing(str(folder / "own.tif"), str(folder / "dem.tif"), measure, computeEdges=True)
    assert_allclose(grid(measure, "dem.tif"), rasters.first_band(folder / "own.tif"), atol=1e-3)


def test_a_plane_in_degrees_has_its_true_slope_and_aspect(grid, netling):
    place = (15, 0.001, 0, 60, 0, -0.001)
    x, y = rasters.carry(*centres((20, 20), place), 4326, UTM).reshape(2, 20, 20)
    write(netling.folder / "dem.tif", 0.3 * (x - x.min()) + 0.4 * (y - y.min()), place, 4326)
    inner = np.s_[1:-1, 1:-1]
    assert_allclose(grid("slope", "dem.tif", "--as", "percent")[inner], 50, 1e-3)
    assert_allclose(grid("aspect", "dem.tif", "--as", "eastness")[inner], -0.6, 2e-3)
    assert_allclose(grid("aspect", "dem.tif", "--as", "northness")[inner], -0.8, 2e-3)


def test_flat_ground_leaves_no_hole(grid, netling):
    write(netling.folder / "dem.tif", np.ones((5, 5)))
    assert (grid("aspect", "dem.tif") == -1).all()
    assert (grid("aspect", "dem.tif", "--as", "northness") == 0).all()


def commonest(values, axis):
    counts = [(values == code).sum(axis) for code in range(30)]
    return np.argmax(counts, 0)


STATISTICS = {
    "mean": np.nanmean,
    "sum": np.nansum,
    "sd": np.nanstd,
    "min": np.nanmin,
    "max": np.nanmax,
    "range": lambda values, axis: np.nanmax(values, axis) - np.nanmin(values, axis),
    "median": np.nanmedian,
    "mode": commonest,
}


@pytest.mark.parametrize("shape", [("--size", 7), ("--radius", 90)])
@pytest.mark.parametrize("statistic", STATISTICS)
def test_focal(grid, netling, statistic, shape):
    cells = np.round(DEM / 25) if statistic == "mode" else DEM
    write(netling.folder / "in.tif", cells)
    inside = np.hypot(*np.mgrid[-3:4, -3:4]) <= (3 if shape[0] == "--radius" else 9)
    padded = np.pad(cells.astype(float), 3, constant_values=np.nan)
    with warnings.catch_warnings(action="ignore"):
        expected = STATISTICS[statistic](sliding_window_view(padded, (7, 7))[:, :, inside], axis=2)
    result = grid("focal", "in.tif", "--statistic", statistic, *shape)
    assert_allclose(result, np.where(np.isnan(cells), np.nan, expected), 1e-5)


def nearest(x, y):
    return np.hypot(X[..., None] - x, Y[..., None] - y).min(2)


@pytest.mark.parametrize("crs", [UTM, 4326])
def test_distance_counts_features_beyond_the_edge(grid, netling, crs):
    x = PLACE[0] + 30 * np.array([5.5, -20.5, 30.5, 9000.5])
    y = PLACE[3] - 30 * np.array([10.5, 300.5, 560.5, 0.5])
    points = [f"POINT ({e} {n})" for e, n in rasters.carry(x, y, UTM, crs).T]
    rasters.write_features(netling.folder / "wells.gpkg", points, crs)
    expected = np.where(np.isnan(DEM), np.nan, nearest(x, y))
    assert_allclose(grid("distance", "wells.gpkg", "--like", "dem.tif"), expected, 1e-3)
    netling.write("wells.csv", dict(zip("xy", rasters.carry(x, y, UTM, crs), strict=True)))
    assert_allclose(grid("distance", "wells.csv", "--like=dem.tif", "--crs", crs), expected, 1e-3)


def test_distance_to_a_line_on_a_new_grid(grid, netling):
    rasters.write_features(netling.folder / "road.gpkg", ["LINESTRING (5 5, 5 95)"])
    result = grid("distance", "road.gpkg", "--cell", 10, "--extent", "0,0,50,100")
    assert result.tolist() == [[0, 10, 20, 30, 40]] * 10


@pytest.mark.parametrize("operation", ["distance", "interpolate"])
def test_a_window_is_a_part_of_a_new_grid(grid, netling, operation):
    netling.write("wells.csv", {"x": [5, 45, 25], "y": [5, 15, 95], "depth": [3, 8, 5]})
    words = operation, "wells.csv", "--cell", 10, "--extent", "0,0,50,100"
    whole = grid(*words)
    assert_allclose(grid(*words, "--window", "1,2,3,4"), whole[2:6, 1:4], 1e-5)
    assert_allclose(grid(*words, "--window", "2/2"), whole[5:], 1e-5)


def test_distance_to_the_points_of_a_packed_table(grid, netling):
    (netling.folder / "wells.csv.gz").write_bytes(gzip.compress(b"x,y\n5,5\n45,5\n"))
    assert grid("distance", "wells.csv.gz", "--cell", 10).tolist() == [[0, 10, 20, 10, 0]]


def test_distance_to_cells(grid, netling):
    cover = np.zeros(SHAPE, np.uint8)
    cover[3, 4], cover[520, 30], cover[200, 9] = 7, 7, 2
    write(netling.folder / "cover.tif", cover)
    assert_allclose(grid("distance", "cover.tif"), nearest(X[cover > 0], Y[cover > 0]), 1e-3)
    chosen = grid("distance", "cover.tif", "--values", 7, "--window", "0,100,40,200")
    assert_allclose(chosen, nearest(X[cover == 7], Y[cover == 7])[100:300], 1e-3)


@pytest.mark.threads
@pytest.mark.parametrize("method", ["idw", "nearest", "linear"])
def test_interpolate(grid, netling, method):
    random = np.random.default_rng(0)
    x = np.append(random.uniform(X.min(), X.max(), 30), [X.min() - 9, X.max() + 9] * 2)
    y = np.append(random.uniform(Y.min(), Y.max(), 30), [Y.min() - 9] * 2 + [Y.max() + 9] * 2)
    rain = 700 + (x - X.min()) / 10 + (y - Y.min()) / 100
    netling.write("gauges.csv", {"x": [*x, 0], "y": [*y, 0], "rain": [*rain, None]})
    distances = np.hypot(X[..., None] - x, Y[..., None] - y)
    expected = {
        "idw": (rain / distances**2).sum(2) / (1 / distances**2).sum(2),
        "nearest": rain[distances.argmin(2)],
        "linear": 700 + (X - X.min()) / 10 + (Y - Y.min()) / 100,
    }[method]
    result = grid("interpolate", "gauges.csv", "--like", "dem.tif", "--method", method)
    assert_allclose(result, np.where(np.isnan(DEM), np.nan, expected), 1e-4)


@pytest.mark.parametrize("method", ["idw", "nearest"])
def test_a_radius_limits_interpolation(grid, netling, method):
    netling.write("gauges.csv", {"x": [X[9, 9], X[300, 9]], "y": [Y[9, 9], Y[300, 9]], "r": [4, 6]})
    result = grid("interpolate", "gauges.csv", "--like=dem.tif", "--radius=100", "--method", method)
    assert np.array_equal(result == 4, nearest(X[9, 9], Y[9, 9]) < 100)
    assert np.nansum(result) == 10 * (result == 4).sum()


def test_reclass(grid, netling):
    write(netling.folder / "in.tif", np.float32([[-5, 0, 0.1, 9.9, 10, 20, 30, np.nan]]))
    result = grid("reclass", "in.tif", "--rules", ":0=none,0.1=7,0:10=1,10:20=2,30:=3,none=-1")
    assert_allclose(result, [[np.nan, 1, 7, 1, 2, 20, 3, -1]])


def test_blend(grid, netling):
    other, mask = hills(SHAPE, 1), (hills(SHAPE, 2) > 0).astype(np.uint8)
    write(netling.folder / "other.tif", other)
    write(netling.folder / "mask.tif", mask)
    result = grid("blend", "dem.tif", "other.tif", "--weights", "0.5,-20", "--mask", "mask.tif")
    assert_allclose(result, np.where(mask, 0.5 * DEM - 20 * other, np.nan), 1e-6)


@pytest.mark.usefixtures("grid")
def test_info(netling):
    codes = np.uint8([[1, 1, 5, 0]])
    names = rasters.name_codes({1: "sand", 5: "clay"})
    write(netling.folder / "soil.tif", codes, no_data=0, edit=names)
    dem, soil = netling.json("grid", "info", "dem.tif", "soil.tif")["rasters"]
    assert (dem["height"], dem["width"], dem["cell"]) == (*SHAPE, [30, 30])
    assert dem["extent"] == [X.min() - 15, Y.min() - 15, X.max() + 15, Y.max() + 15]
    layer = dem["layers"][0]
    assert (layer["cells"], layer["codes"]) == (np.isfinite(DEM).sum(), None)
    expected = [measure(DEM.astype(float)) for measure in (np.nanmin, np.nanmax, np.nanmean)]
    assert [layer["min"], layer["max"], layer["mean"]] == pytest.approx(expected)
    assert soil["alignment"] == "shifted"
    assert soil["layers"][0]["codes"] == [
        {"code": 1, "cells": 2, "name": "sand"},
        {"code": 5, "cells": 1, "name": "clay"},
    ]
    (netling.folder / "dem.tif").rename(netling.folder / "h\udcf6he.tif")  # a name in Latin-1
    assert "h?he.tif: GTiff" in netling("grid", "info", "h\udcf6he.tif").stdout


@pytest.mark.usefixtures("grid")
@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        (("slop", "dem.tif"), 2, "there are distance"),
        (("slope", "dem.tif", "--size", 5), 2, "does not take --size"),
        (("slope", "dem.tif", "--as", "northness"), 2, "degrees,percent"),
        (("slope", "dem.tif", "-o", "dem.tif"), 2, "would replace the input"),
        (("slope", "two.tif"), 2, "two.tif:1"),
        (("focal", "dem.tif", "--size", 4), 2, "odd"),
        (("focal", "dem.tif", "--radius", 3), 2, "map units"),
        (("reclass", "dem.tif", "--rules", "1-5=2"), 2, "LOW:HIGH"),
        (("blend", "two.tif", "--weights", 1), 2, "each of the 2 layers"),
        (("distance", "two.tif:1"), 1, "in degrees"),
        (("distance", "dem.tif", "--values", 1), 1, "no feature"),
        (("distance", "far.csv", "--like", "dem.tif"), 1, "too far beyond"),
        (("interpolate", "far.csv", "--xy", "x,rain", "--cell", 1), 1, "a coordinate"),
        (("interpolate", "far.csv"), 2, "--like RASTER or --cell SIZE"),
        (("interpolate", "far.csv", "--like", "dem.tif"), 1, "do not overlap"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(netling, words, status, expected):
    write(netling.folder / "two.tif", np.ones((2, 3, 3)), (15, 0.1, 0, 50, 0, -0.1), 4326)
    netling.write("far.csv", {"x": [1, 2], "y": [1, 2], "rain": [3, 5]})
    before = netling.files()
    assert expected in netling.error("grid", "-o", "out.tif", *words, status=status)
    assert netling.files() == before
