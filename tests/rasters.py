"""Writing and reading rasters with GDAL's own Python bindings, for the tests of maps."""

import numpy as np
from osgeo import gdal, gdal_array, ogr, osr

gdal.UseExceptions()

UTM = 32633
PLACE = (500_000, 30, 0, 5_800_000, 0, -30)
TINY_NETWORK = ("--hidden", 5, "--solver", "adam", "--epochs", 5)


def reference(code):
    system = osr.SpatialReference()
    system.ImportFromEPSG(code)
    system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return system


def carry(x, y, source, target):
    """Points in another coordinate system."""
    carried = osr.CoordinateTransformation(reference(source), reference(target)).TransformPoints(
        np.column_stack([np.ravel(x), np.ravel(y)]).tolist()
    )
    return np.array(carried).T[:2]


def write(path, cells, place=PLACE, crs=UTM, no_data=None, options=(), driver="GTiff", edit=None):
    """One band, or several. `edit` may change the dataset before it is saved."""
    dataset = gdal.GetDriverByName("MEM").CreateCopy("", gdal_array.OpenArray(np.asarray(cells)))
    if place:
        dataset.SetGeoTransform(place)
    if crs:
        dataset.SetSpatialRef(reference(crs))
    for number in range(dataset.RasterCount if no_data is not None else 0):
        dataset.GetRasterBand(number + 1).SetNoDataValue(no_data)
    if edit:
        edit(dataset)
    gdal.GetDriverByName(driver).CreateCopy(str(path), dataset, options=list(options))
    return path


def read(path):
    """Each band by its name, with NaN for no data."""
    dataset = gdal.Open(str(path))
    bands = [dataset.GetRasterBand(number + 1) for number in range(dataset.RasterCount)]
    return {
        band.GetDescription(): np.where(
            band.GetMaskBand().ReadAsArray(), band.ReadAsArray(), np.nan
        )
        for band in bands
    }


def first_band(path):
    return next(iter(read(path).values()))


def info(path):
    return gdal.Info(str(path), format="json")


def centres(shape, place=PLACE):
    rows, columns = np.indices(shape) + 0.5
    return (
        place[0] + columns * place[1] + rows * place[2],
        place[3] + columns * place[4] + rows * place[5],
    )


def hills(shape, seed=0):
    """A smooth field from about -1 to 1."""
    random = np.random.default_rng(seed)
    rows, columns = np.indices(shape)
    waves = [
        np.sin(rows * down + columns * across + 100 * phase)
        for down, across, phase in random.normal(0, 0.04, (4, 3))
    ]
    field = sum(waves) - np.mean(sum(waves))
    return (field / max(np.abs(field).max(), 1e-9)).astype(np.float32)


def write_features(path, shapes, crs=UTM, **fields):
    """A GeoPackage of WKT shapes, with numeric fields."""
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = dataset.CreateLayer("features", reference(crs))
    for name in fields:
        layer.CreateField(ogr.FieldDefn(name, ogr.OFTReal))
    layer.StartTransaction()
    for index, shape in enumerate(shapes):
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(ogr.CreateGeometryFromWkt(shape))
        for name, values in fields.items():
            feature.SetField(name, float(values[index]))
        layer.CreateFeature(feature)
    layer.CommitTransaction()


def name_codes(names):
    """An `edit` that gives the first band an attribute table."""

    def edit(dataset):
        table = gdal.RasterAttributeTable()
        table.CreateColumn("Value", gdal.GFT_Integer, gdal.GFU_MinMax)
        table.CreateColumn("Note", gdal.GFT_String, gdal.GFU_Generic)
        table.CreateColumn("Kind", gdal.GFT_String, gdal.GFU_Name)
        for row, (code, name) in enumerate(names.items()):
            table.SetValueAsInt(row, 0, code)
            table.SetValueAsString(row, 1, "surveyed")
            table.SetValueAsString(row, 2, name)
        dataset.GetRasterBand(1).SetDefaultRAT(table)

    return edit


def assert_as_predicted(netling, path, inputs, *options, tolerance=1e-6, step=1):
    """The map has values just where all inputs do, and every `step`th is what predict gives."""
    bands = read(netling.folder / path)
    shape = next(iter(bands.values())).shape
    inputs = {name: np.broadcast_to(cells, shape) for name, cells in inputs.items()}
    complete = np.all([cells == cells for cells in inputs.values()], axis=0)
    assert complete.any()
    table = {name: cells[complete][::step].tolist() for name, cells in inputs.items()}
    rows = netling.predict(table, *options)
    assert list(bands) == list(rows[0])[len(inputs) :]
    for name, cells in bands.items():
        assert np.array_equal(~np.isnan(cells), complete), name
        expected = np.array([float(row[name]) for row in rows])
        np.testing.assert_allclose(
            cells[complete][::step], expected, tolerance, tolerance, err_msg=name
        )
