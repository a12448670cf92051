"""netling map: every cell gets what predict gives for its inputs, however they are stored."""

from xml.etree import ElementTree

import numpy as np
import pytest
import rasters
from osgeo import gdal, ogr
from rasters import PLACE, TINY_NETWORK, UTM, assert_as_predicted, centres, hills, read, write
from samples import plots, species

SHAPE = (40, 50)
A, B = hills(SHAPE, 1), hills(SHAPE, 2)
MAP = ("map", "model.netling")
ON_CLAY = ("--at", "soil=clay", "-o", "map.tif")
TILED = ("TILED=YES",)


@pytest.fixture
def mapper(fitted):
    """With the model of a, b and soil, and a.tif and b.tif."""
    write(fitted.folder / "a.tif", A)
    write(fitted.folder / "b.tif", B)
    return fitted


def assert_on_clay(netling, a, b, **settings):
    assert_as_predicted(netling, "map.tif", {"a": a, "b": b, "soil": "clay"}, **settings)


def test_meuse(netling, real_data):
    folder = real_data("spatial/meuse")
    names = ["dist", "ffreq", "soil"]
    netling(
        *("fit", folder / "meuse.csv", "--target", "zinc", "--inputs", "dist,ffreq,soil"),
        *("--categorical", "ffreq,soil", "--xy", "x,y", "-o", "model.netling"),
    )
    report = netling.json(*MAP, *(folder / f"{name}.asc" for name in names), "-o", "zinc.tif")
    cells = {name: np.loadtxt(folder / f"{name}.asc", skiprows=6) for name in names}
    inputs = {name: np.where(grid == -9999, np.nan, grid) for name, grid in cells.items()}
    assert report["cells"] == np.isfinite(read(netling.folder / "zinc.tif")["zinc_pred"]).sum()
    assert report["cells"] == 3103
    assert_as_predicted(netling, "zinc.tif", inputs)


def random_layer(random, path, field):
    """Stores a field in some random way, and gives the values that it then holds."""
    kind = random.choice(["uint8", "int16", "uint16", "int32", "float32", "float32", "float64"])
    is_whole = "int" in kind
    scale, offset = (0.01, -1.4) if is_whole else (1, 0)
    stored = (np.round((field - offset) / scale).clip(1, 250) if is_whole else field).astype(kind)
    values = stored.astype(float) * scale + offset
    patterns = [np.zeros(field.shape, bool), random.random(field.shape) < 0.2, field > 0.3]
    void = patterns[random.integers(3)]
    values[void] = np.nan
    lowest = float(np.finfo(np.float32).min)
    mark = random.choice([0, None] if is_whole else [-9999, np.nan, lowest, None])
    if mark is not None:
        stored[void] = mark

    def edit(dataset):
        dataset.GetRasterBand(1).SetScale(scale)
        dataset.GetRasterBand(1).SetOffset(offset)
        if mark is None:
            dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
            dataset.GetRasterBand(1).GetMaskBand().WriteArray(255 * ~void)

    width, height = random.choice([16, 48, 256, 256, 512], 2)
    layouts = [
        ["TILED=YES", f"BLOCKXSIZE={width}", f"BLOCKYSIZE={height}"],
        TILED,
        [f"BLOCKYSIZE={random.choice([1, 7, 64, 1000])}"],
    ]
    options = [*layouts[random.integers(3)], f"COMPRESS={random.choice(['NONE', 'LZW'])}"]
    write(path, stored, no_data=mark, options=options, edit=edit)
    return values


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(n, marks=pytest.mark.threads if n < 3 else pytest.mark.optimised)
        for n in range(12)
    ],
)
def test_storage_and_threads_change_nothing(fitted, seed):
    random = np.random.default_rng(seed)
    shape = random.choice([1, 33, 256, 300, 530], 2, p=[0.05, 0.15, 0.2, 0.3, 0.3])
    a, b = (
        random_layer(random, fitted.folder / f"{name}.tif", hills(shape, 2 * seed + index))
        for index, name in enumerate("ab")
    )
    fitted(*MAP, "a.tif", "b.tif", *ON_CLAY, "--threads", random.integers(2, 6))
    assert_on_clay(fitted, a, b, step=7)
    several = (fitted.folder / "map.tif").read_bytes()
    fitted(*MAP, "a.tif", "b.tif", *ON_CLAY, "--threads", 1)
    assert (fitted.folder / "map.tif").read_bytes() == several


def test_no_data_wherever_either_raster_has_none(fitted):
    a, b = A.copy(), B.copy()
    a[:10], b[:, :7], b[20, 20] = np.nan, np.nan, np.inf
    write(fitted.folder / "a.tif", np.nan_to_num(a, nan=-9999), no_data=-9999)
    write(fitted.folder / "b.tif", b)
    report = fitted.json(*MAP, "a.tif", "b.tif", *ON_CLAY)
    b[20, 20] = np.nan
    assert_on_clay(fitted, a, b)
    assert (report["cells"], report["empty"]) == (30 * 43 - 1, 40 * 50 - 30 * 43 + 1)
    assert report["outside"] == np.nansum(read(fitted.folder / "map.tif")["outside"])


def test_a_rounded_no_data_value_still_counts(mapper):
    a = np.where(A.mean() < A, np.finfo(np.float32).min, A)
    write(mapper.folder / "a.envi", a, no_data=-3.40282e38, driver="ENVI")
    mapper(*MAP, "a.envi", "b.tif", *ON_CLAY)
    assert_on_clay(mapper, np.where(A.mean() < A, np.nan, A), B)


def test_soil_classes_stored_as_floats_are_the_categories_of_training(netling):
    table = plots()
    table["soil"] = np.arange(300) % 3 + 1
    netling.fit(table, "--categorical", "soil", *TINY_NETWORK)
    soil = np.arange(A.size).reshape(SHAPE) % 4 + 1
    write(netling.folder / "soil.tif", soil.astype(np.float32))
    notes = netling(*MAP, "soil.tif", "--at", "a=0,b=0", "-o", "map.tif").stderr
    assert_as_predicted(netling, "map.tif", {"a": 0, "b": 0, "soil": soil})
    assert np.array_equal(read(netling.folder / "map.tif")["outside"] == 1, soil == 4)
    assert "In 500 cells, soil is a category that the model has never seen" in notes


def write_esri_table(path):
    table = ogr.GetDriverByName("ESRI Shapefile").CreateDataSource(f"{path}.vat.dbf")
    layer = table.CreateLayer("vat", geom_type=ogr.wkbNone)
    layer.CreateField(ogr.FieldDefn("Value", ogr.OFTInteger))
    layer.CreateField(ogr.FieldDefn("Soil", ogr.OFTString))
    for code, name in [(1, "sand"), (3, "clay")]:
        feature = ogr.Feature(layer.GetLayerDefn())
        feature["Value"], feature["Soil"] = code, name
        layer.CreateFeature(feature)


@pytest.mark.parametrize("way", ["table", "names", "esri"])
def test_categories_by_their_names(mapper, way):
    edits = {
        "table": rasters.name_codes({1: "Sand", 3: "Clay"}),
        "names": lambda file: file.GetRasterBand(1).SetCategoryNames(["", "sand", "", "clay"]),
    }
    codes = np.where(A > B, 1, 3).astype(np.uint8)
    path = write(mapper.folder / "soil.tif", codes, edit=edits.get(way))
    if way == "esri":
        write_esri_table(path)
    mapper(*MAP, "a.tif", "b.tif", "soil.tif", "-o", "map.tif")
    soil = np.where(A > B, "sand", "clay")
    assert_as_predicted(mapper, "map.tif", {"a": A, "b": B, "soil": soil})


def name_bands(dataset):
    for number, name in enumerate(["B", "other", "a"]):
        dataset.GetRasterBand(number + 1).SetDescription(name)


@pytest.mark.parametrize(
    "words",
    [
        ["b.tif", "a.tif"],
        ["stack.tif"],
        ["a=stack.tif:3", "b=stack.tif:1"],
        ["a=a.tif", "wrong/a.tif", "b.tif"],
        ["mosaic.vrt", "b.tif"],
    ],
)
def test_inputs_are_found_by_name(mapper, words):
    folder = mapper.folder
    write(folder / "stack.tif", [B, A + B, A], edit=name_bands)
    (folder / "wrong").mkdir()
    write(folder / "wrong/a.tif", B)
    gdal.BuildVRT(str(folder / "mosaic.vrt"), [str(folder / "a.tif")]).FlushCache()
    mapper(*MAP, *(word.replace("mosaic", "a=mosaic") for word in words), *ON_CLAY)
    assert_on_clay(mapper, A, B)


def test_each_variable_of_a_container_is_a_layer(netling):
    inputs = {"Band1": A, "Band2": B}
    netling.fit({"Band1": A.ravel(), "Band2": B.ravel(), "y": (A * B).ravel()}, *TINY_NETWORK)
    write(netling.folder / "climate.nc", [A, B], driver="netCDF")
    netling(*MAP, "climate.nc", "-o", "map.tif")
    assert_as_predicted(netling, "map.tif", inputs)


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        (["a.tif"], 1, "no raster is given for b"),
        (["a.tif", "b.tif", "./b.tif"], 2, 'could be the input "b"'),
        (["a.tif", "b.tif", "c=a.tif"], 2, 'no input "c"'),
        (["a.tif", "b=a.tif:2"], 1, "no band 2"),
        (["a.tif", "b=absent.tif"], 1, "absent.tif"),
        (["a.tif", "b=model.netling"], 1, "cannot be opened as a raster"),
        (["a.tif", "b.tif", "--co", "COMPRES=LZW"], 2, "COMPRES"),
        (["a.tif", "b.tif", "--co", "COMPRESS=GZIP"], 2, "GZIP"),
        (["a.tif", "b.tif", "--window", "60,0,5,5"], 2, "holds no cell"),
        (["a.tif", "b.tif", "--window", "3/2"], 2, "--window takes"),
        (["a.tif", "b.tif", "--bands", "y_low"], 1, '"y_lo"'),
        (["a.tif", "b.tif", "-o", "b.tif"], 2, "would replace the input"),
        (["a.tif", "b.tif", "-o", "map.csv"], 2, "extension of a raster format"),
        (["a.tif", "b.tif", "-o", "map.asc"], 2, "--bands"),
        (["a.tif", "b.tif", "-o", "map.grd"], 2, "--bands"),
        (["a.tif", "b.tif", "-o", "map.png"], 2, "no fractions"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(mapper, words, status, expected):
    before = mapper.files()
    assert expected in mapper.error(*MAP, *ON_CLAY, *words, status=status)
    assert mapper.files() == before


def test_a_shifted_raster_keeps_its_values(mapper):
    write(mapper.folder / "b.tif", B, place=(PLACE[0] + 90, 30, 0, PLACE[3] + 60, 0, -30))
    assert "b.tif has another extent" in mapper(*MAP, "a.tif", "b.tif", *ON_CLAY).stderr
    b = np.full(SHAPE, np.nan)
    b[:-2, 3:] = B[2:, :-3]
    assert_on_clay(mapper, A, b)


@pytest.mark.parametrize("layout", [pytest.param(TILED, marks=pytest.mark.threads), ()])
@pytest.mark.parametrize(
    ("crs", "cell", "way"), [(UTM, 70, "bilinear"), (UTM, 10, "average"), (4326, 0.001, "bilinear")]
)
def test_other_grids_are_aligned_as_gdalwarp_does(fitted, crs, cell, way, layout):
    shape = (530, 140)
    a = hills(shape, 1)
    write(fitted.folder / "a.tif", a)
    (x,), (y,) = rasters.carry(PLACE[0] + 200, PLACE[3] + 100, UTM, crs)
    other = (round(12000 / cell), round(3600 / cell)) if crs == UTM else (110, 50)
    b = hills(other, 2)
    b[20:40, 20:30] = -9999
    place = (x, cell, 0, y, 0, -cell)
    codes = np.where(hills(other, 3) > 0, 1, 9).astype(np.uint8)
    write(fitted.folder / "b.tif", b, place, crs, -9999, layout)
    names = rasters.name_codes({1: "sand", 9: "clay"})
    write(fitted.folder / "soil.tif", codes, place, crs, None, layout, edit=names)

    def warped(name, algorithm):
        bounds = (PLACE[0], PLACE[3] - 30 * shape[0], PLACE[0] + 30 * shape[1], PLACE[3])
        flags = f"-of MEM -ot Float32 -dstnodata nan -et 0 -tr 30 30 -t_srs EPSG:{UTM}"
        flags += f" -r {algorithm} -wo XSCALE=1 -wo YSCALE=1 -te " + " ".join(map(str, bounds))
        return gdal.Warp("", str(fitted.folder / name), options=flags).ReadAsArray()

    notes = fitted(*MAP, "a.tif", "b.tif", "soil.tif", "--bare", "-o", "map.tif").stderr
    assert notes.count("aligned to a.tif") == 2
    soil = warped("soil.tif", "near")
    b = np.where(np.isnan(soil), np.nan, warped("b.tif", way))
    complete = ~np.isnan(b)
    table = {
        "a": a[complete],
        "b": b[complete],
        "soil": np.where(soil == 1, "sand", "clay")[complete],
    }
    expected = np.full(shape, np.nan)
    expected[complete] = [float(row["y_pred"]) for row in fitted.predict(table, "--bare")]
    # A cell on the very edge between two others may go either way.
    agrees = np.isclose(read(fitted.folder / "map.tif")["y_pred"], expected, 0, 1e-3, True)
    assert complete.mean() > 0.5
    assert agrees.mean() > 0.9995


@pytest.mark.parametrize(
    ("place", "crs", "expected"),
    [
        ((PLACE[0] + 1500, 30, 0, PLACE[3], 0, -30), UTM, "does not overlap a.tif"),
        ((0, 7, 0, 0, 0, -7), UTM, "does not overlap a.tif"),
        ((-70, 0.01, 0, -30, 0, -0.01), 4326, "does not overlap a.tif"),
        (None, None, "no georeferencing"),
    ],
)
def test_grids_that_do_not_meet_are_refused(mapper, place, crs, expected):
    write(mapper.folder / "b.tif", B, place, crs)
    assert expected in mapper.error(*MAP, "a.tif", "b.tif", *ON_CLAY)


@pytest.mark.parametrize(
    ("names", "crs", "options"),
    [("x,y", UTM, ()), ("lon,lat", 4326, ()), ("e,n", 3035, ("--xy", "e,n", "--crs", "EPSG:3035"))],
)
def test_coordinates_are_inputs_in_the_system_of_training(netling, names, crs, options):
    place = (PLACE[0], 30, 4, PLACE[3], 3, -30)
    write(netling.folder / "a.tif", A, place)
    x, y = rasters.carry(*centres(SHAPE, place), UTM, crs).reshape(2, *SHAPE)
    inputs = dict(zip([*names.split(","), "a"], [x, y, A], strict=True))
    table = {name: cells.ravel()[::7] for name, cells in inputs.items()}
    netling.fit({**table, "t": B.ravel()[::7]}, *options, *TINY_NETWORK)
    netling(*MAP, "a.tif", "--bare", "-o", "map.tif")
    assert_as_predicted(netling, "map.tif", inputs, "--bare", tolerance=1e-5)


def test_large_values_keep_their_precision(netling):
    seconds = 1.7e9 + 100 * A.astype(float)
    netling.fit({"time": seconds.ravel(), "y": A.ravel()}, *TINY_NETWORK)
    write(netling.folder / "time.tif", seconds)
    netling(*MAP, "time.tif", "-o", "map.tif")
    assert_as_predicted(netling, "map.tif", {"time": seconds})


def test_the_geotiff_is_tiled_placed_and_complete(mapper):
    a = np.full((300, 600), np.nan, np.float32)
    a[0, 0] = 1
    write(mapper.folder / "a.tif", a)
    mapper(*MAP, "a.tif", "--at", "b=0", *ON_CLAY, "--co", "COMPRESS=DEFLATE")
    facts = rasters.info(mapper.folder / "map.tif")
    assert facts["geoTransform"] == list(PLACE)
    assert f'ID["EPSG",{UTM}]' in facts["coordinateSystem"]["wkt"]
    assert facts["metadata"]["IMAGE_STRUCTURE"]["COMPRESSION"] == "DEFLATE"
    assert [band["block"] for band in facts["bands"]] == [[256, 256]] * 4
    # Programs other than GDAL cannot read a file with tiles left out.
    dataset = gdal.Open(str(mapper.folder / "map.tif"))
    assert dataset.GetRasterBand(4).GetMetadataItem("BLOCK_OFFSET_2_1", "TIFF")
    style = ElementTree.parse(mapper.folder / "map.qml").find("pipe/rasterrenderer")
    assert (style.get("type"), style.get("band")) == ("singlebandpseudocolor", "1")


@pytest.mark.parametrize(
    ("name", "options", "driver"),
    [
        ("map.img", (), "HFA"),
        ("map.bil", (), "EHdr"),
        ("map.asc", ("--bands", "y_pred"), "AAIGrid"),
        ("map.nc", ("--bands", 1), "netCDF"),
        ("map.gpkg", ("--bands", 1), "GPKG"),
        ("strips.tif", ("--co", "TILED=NO", "--co", "BIGTIFF=YES"), "GTiff"),
    ],
)
def test_other_formats_hold_the_same(mapper, name, options, driver):
    write(mapper.folder / "a.tif", np.where(A > 0.5, np.nan, A))
    mapper(*MAP, "a.tif", "b.tif", *ON_CLAY)
    for _ in ("new", "replacing"):
        mapper(*MAP, "a.tif", "b.tif", *ON_CLAY, "-o", name, *options)
    facts = rasters.info(mapper.folder / name)
    assert (facts["driverShortName"], facts["geoTransform"]) == (driver, list(PLACE))
    dataset = gdal.Open(str(mapper.folder / name))
    band = dataset.GetRasterBand(1)
    cells = np.where(band.GetMaskBand().ReadAsArray(), band.ReadAsArray(), np.nan)
    np.testing.assert_allclose(cells, read(mapper.folder / "map.tif")["y_pred"], 1e-6)
    assert not any(file.startswith(".") for file in mapper.files())


@pytest.mark.parametrize("options", [(), ("--bands", "kind_pred")])
@pytest.mark.parametrize(
    ("names", "codes"), [(["<ash>", "elm", "oak"], [0, 1, 2]), (["11", "21", "300"], [11, 21, 300])]
)
def test_classes_have_names_and_colours(mapper, names, codes, options):
    table = species()
    table["kind"] = np.array(names)[np.unique(table["kind"], return_inverse=True)[1]]
    mapper.fit(table, "--task", "classification", *TINY_NETWORK)
    mapper(*MAP, "a.tif", "b.tif", "-o", "map.tif", *options)
    rows = mapper.predict({"a": A.ravel().tolist(), "b": B.ravel().tolist()})
    bands = read(mapper.folder / "map.tif")
    assert list(bands) == (["kind_pred"] if options else list(rows[0])[2:])
    expected = [codes[names.index(row["kind_pred"])] for row in rows]
    assert bands["kind_pred"].ravel().tolist() == expected
    band = rasters.info(mapper.folder / "map.tif")["bands"][0]
    assert [band["categories"][code] for code in codes] == names
    assert len({tuple(band["colorTable"]["entries"][code]) for code in codes}) == 3
    if not options:
        entries = ElementTree.parse(mapper.folder / "map.qml").iter("paletteEntry")
        assert [entry.get("label") for entry in entries] == names


def test_classes_keep_their_codes_in_any_band(mapper):
    table = species()
    table["kind"] = np.array([11, 21, 300])[np.unique(table["kind"], return_inverse=True)[1]]
    mapper.fit(table, "--task", "classification", *TINY_NETWORK)
    mapper(*MAP, "a.tif", "b.tif", "-o", "map.tif", "--bands", "outside,kind_pred")
    rows = mapper.predict({"a": A.ravel().tolist(), "b": B.ravel().tolist()})
    found = read(mapper.folder / "map.tif")["kind_pred"]
    assert found.ravel().tolist() == [int(row["kind_pred"]) for row in rows]


def test_parts_make_up_the_whole(mapper):
    mapper(*MAP, "a.tif", "b.tif", *ON_CLAY)
    whole = read(mapper.folder / "map.tif")["y_pred"]
    for part in range(1, 4):
        mapper(*MAP, "a.tif", "b.tif", *ON_CLAY, "--window", f"{part}/3", "-o", f"{part}.tif")
    mosaic = gdal.BuildVRT("", [str(mapper.folder / f"{part}.tif") for part in range(1, 4)])
    assert np.array_equal(mosaic.GetRasterBand(1).ReadAsArray(), whole)

    west, north = PLACE[0] + 5 * 30, PLACE[3] - 8 * 30
    for option in ["--window=5,8,20,99", f"--extent={west},0,{west + 600},{north}"]:
        mapper(*MAP, "a.tif", "b.tif", *ON_CLAY, option)
        assert np.array_equal(read(mapper.folder / "map.tif")["y_pred"], whole[8:, 5:25])
        assert rasters.info(mapper.folder / "map.tif")["geoTransform"][::3] == [west, north]
