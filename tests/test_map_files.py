"""A map appears whole or not at all, and takes its predecessor's place cleanly."""

import os
import resource
import signal
import time

import numpy as np
import pytest
import rasters
from osgeo import gdal
from rasters import hills, write

MAP = ("map", "model.netling", "--at", "b=0,soil=clay")
A = hills((300, 300))


def contents(netling):
    return {path.name: path.read_bytes() for path in netling.folder.iterdir()}


@pytest.fixture
def mapped(fitted):
    """With an earlier map.tif, whose overviews and statistics lie beside it."""
    write(fitted.folder / "a.tif", A)
    fitted(*MAP, "a.tif", "-o", "map.tif")
    dataset = gdal.Open(str(fitted.folder / "map.tif"))
    dataset.BuildOverviews("NEAREST", [2])
    dataset.GetRasterBand(1).ComputeStatistics(False)
    dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
    del dataset
    return fitted


@pytest.mark.parametrize("kept", [0.5, pytest.param(0.98, marks=pytest.mark.optimised)])
@pytest.mark.parametrize(
    ("name", "driver", "options"),
    [
        ("cut.tif", "GTiff", ()),
        ("cut.tif", "GTiff", ("TILED=YES",)),
        ("cut.tif", "GTiff", ("TILED=YES", "COMPRESS=DEFLATE")),
        ("cut.envi", "ENVI", ()),
        ("cut.envi.vrt", "ENVI", ()),
        ("cut.bil", "EHdr", ()),
        ("cut.asc", "AAIGrid", ()),
        ("cut.nc", "netCDF", ()),
        ("cut.sdat", "SAGA", ()),
        ("cut.rst", "RST", ()),
        ("cut.grd", "RRASTER", ()),
    ],
)
def test_a_truncated_input_is_refused(mapped, name, driver, options, kept):
    path = write(mapped.folder / name.removesuffix(".vrt"), A, options=options, driver=driver)
    if name.endswith(".vrt"):
        gdal.Translate(str(mapped.folder / name), str(path)).FlushCache()
    path = path.with_suffix(".gri") if driver == "RRASTER" else path
    os.truncate(path, int(path.stat().st_size * kept))
    before = contents(mapped)
    assert "cut." in mapped.error(*MAP, f"a={name}", "-o", "map.tif")
    assert contents(mapped) == before


@pytest.mark.parametrize(
    ("words", "room"),
    [
        (("-o", "map.tif"), 100),
        (("-o", "map.tif"), 500_000),
        (("-o", "map.tif"), 16 * 256 * 256 * 4),
        (("-o", "map.tif", "--co", "COMPRESS=DEFLATE"), 500_000),
        (("-o", "map.asc", "--bands", 1), 1_200_000),
    ],
)
def test_a_full_disk_leaves_the_earlier_map(mapped, words, room):
    before = contents(mapped)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))}
    assert "cannot write map." in mapped.error(*MAP, "a.tif", *words, **limit)
    assert contents(mapped) == before


def test_ctrl_c_leaves_the_earlier_map(mapped):
    endless = '<VRTDataset rasterXSize="90000" rasterYSize="90000">'
    mapped.write("a.vrt", endless + '<VRTRasterBand dataType="Float32"/></VRTDataset>')
    before = contents(mapped)
    with mapped.start(*MAP, "a.vrt", "-o", "map.tif") as process:
        while process.poll() is None and not list(mapped.folder.glob(".part*/map.tif")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert contents(mapped) == before


def test_replacing_a_map_removes_its_sidecars(mapped):
    stale = {"map.tif.ovr", "map.tif.aux.xml", "map.tif.msk"}
    mapped.write("map.prj", "of a shapefile")
    before = mapped.files()
    assert stale < before
    mapped(*MAP, "a.tif", "--bare", "-o", "map.tif")
    assert mapped.files() == before - stale


def test_a_style_of_the_users_stays(mapped):
    style = mapped.write("map.qml", "<qgis/>")
    mapped(*MAP, "a.tif", "-o", "map.tif")
    assert style.read_text() == "<qgis/>"


def test_other_files_are_never_replaced(mapped):
    rasters.write_features(mapped.folder / "survey.gpkg", ["POINT (0 0)"])
    mapped.write("roads.prj", "of a shapefile")
    gdal.Translate(str(mapped.folder / "a.vrt"), str(mapped.folder / "a.tif")).FlushCache()
    before = contents(mapped)
    for output, expected in [
        ("survey.gpkg", "other layers"),
        ("roads.asc", "roads.prj"),
        ("a.tif", "replace the input"),
    ]:
        assert expected in mapped.error(*MAP, "a.vrt", "--bare", "-o", output, status=2)
    assert contents(mapped) == before


def test_layers_that_share_no_cell_are_refused(mapped):
    write(mapped.folder / "a.tif", np.full((5, 5), np.nan))
    assert "no cell has data" in mapped.error(*MAP, "a.tif", "-o", "map.tif")
    assert mapped.json(*MAP, "a.tif", "--window", "1/2", "-o", "part.tif")["cells"] == 0
