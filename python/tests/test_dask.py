"""Rasters, frames and searches, most on a cluster of worker processes, beside `netling map`."""

import os
import signal
import sys
from pathlib import Path

import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
import rasterio
import rioxarray
import xarray as xr
from conftest import ENVIRONMENT, PROGRAM, SMALL, matrix, plots, run, species
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV

import netling
import netling.dask

HEIGHT, WIDTH, CHUNKS = 90, 110, {"y": 32, "x": 32}
FILES = ["rain.tif", "height.tif", "soil.tif"]
TRANSFORM = rasterio.Affine(10, 0, 500000, 0, -10, 4000900)


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    path = {"PYTHONPATH": ENVIRONMENT["PYTHONPATH"]}
    with LocalCluster(n_workers=2, env=path, **settings) as cluster, Client(cluster) as connected:
        yield connected


def write(path, *bands, names=(), scale=1, **settings):
    grid = {"height": HEIGHT, "width": WIDTH, "crs": "EPSG:32633", "transform": TRANSFORM}
    with rasterio.open(
        path, "w", count=len(bands), dtype=bands[0].dtype, **grid, **settings
    ) as file:
        file.write(np.array(bands))
        file.scales = [scale] * len(bands)
        file.descriptions = names or file.descriptions


@pytest.fixture
def samples(monkeypatch):
    """Writes layers with different holes, one packed and one of categories, and samples them."""
    monkeypatch.setenv("PROJ_DATA", f"{sys.prefix}/share/proj")  # as activating conda does
    random = np.random.default_rng(0)
    rain = random.random((HEIGHT, WIDTH), "f")
    height = random.integers(0, 1000, rain.shape, "i2")
    soil = random.integers(1, 4, rain.shape).astype("f")
    x = np.broadcast_to(500005 + 10 * np.arange(WIDTH), rain.shape)
    columns = {"rain": rain, "height": height / 4, "soil": soil, "x": x}
    frame = pd.DataFrame(
        {name: cells.ravel()[::31].astype(float) for name, cells in columns.items()}
    )
    rain[:40, :40], height[50:55], soil[-1, -1] = np.nan, -9999, 4
    write("rain.tif", rain)
    write("height.tif", height, nodata=-9999, scale=0.25)
    write("soil.tif", soil)
    write("stack.tif", soil, rain, names=["soil", "rain"])
    return frame.assign(
        crop=frame.rain + frame.height / 250 + (frame.soil == 2) + frame.x / 1000 - 500
    )


def opened(**settings):
    return {
        Path(path).stem: rioxarray.open_rasterio(Path(path).resolve(), chunks=CHUNKS, **settings)
        for path in FILES
    }


def assert_as_the_program_maps(model, found, *arguments):
    model.save("model.netling")
    run(PROGRAM, "map", "model.netling", *arguments, "-o", "map.tif", "--quiet")
    with rasterio.open("map.tif") as file:
        assert tuple(found) == file.descriptions
        assert_array_equal(found.to_dataarray(), file.read(masked=True).filled(np.nan))
        assert (found.rio.crs, found.rio.transform()) == (file.crs, file.transform)


def crop_model(samples):
    return netling.Regressor(effort="quick", categorical="soil", ignore="x").fit(samples, "crop")


def test_points_get_the_values_of_their_cells(samples):
    model = crop_model(samples)
    model.map(FILES, "map.tif")
    rows, columns = np.array([45, 60, 80]), np.array([3, 50, 100])
    with rasterio.open("map.tif") as file:
        points = dict(zip("xy", map(np.array, file.xy(rows, columns)), strict=True))
        expected = file.read(1)[rows, columns]
    assert_array_equal(
        model.model_.predict(points, rasters=FILES)["crop_pred"].astype("f"), expected
    )


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize("masked", [False, True])
def test_a_raster_has_the_values_of_netling_map(samples, masked):
    model = crop_model(samples)
    lazy = netling.dask.predict(model, xr.Dataset(opened(masked=masked)))
    assert lazy.chunks == {"y": (32, 32, 26), "x": (32, 32, 32, 14)}
    found = lazy.compute()
    assert found.crop_pred.isnull().sum() == 40 * 40 + 5 * WIDTH
    assert found.outside[-1, -1] == 1
    assert_as_the_program_maps(model, found, *FILES)


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize("labels", [[30, 4], ["wheat", "barley"]])
def test_classes_from_bands_coordinates_and_a_held_input(samples, labels):
    X = samples.drop(columns="crop").assign(y=4000005 + 10 * (np.arange(len(samples)) * 7 % HEIGHT))
    model = netling.Classifier(**SMALL).fit(
        X, pd.Series(np.where(samples.crop > 2, *labels), name="use")
    )
    stack = rioxarray.open_rasterio(Path("stack.tif").resolve(), chunks=CHUNKS)
    found = netling.dask.predict(model, stack, at={"height": 100}, bare=True).compute()
    assert len(np.unique(found.use_pred[40:])) == 2
    assert_as_the_program_maps(model, found, "stack.tif", "--at", "height=100", "--bare")


def test_a_raster_is_the_same_when_a_worker_is_killed_midway(client, samples, tmp_path):
    def kill_once(block, block_id=None):
        if block_id == (0, 2, 1) and not (tmp_path / "killed").exists():
            (tmp_path / "killed").write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    workers = client.run(os.getpid).values()
    model, layers = crop_model(samples), opened()
    rain = layers["rain"].data
    layers["rain"].data = rain.map_blocks(kill_once, meta=rain._meta)
    found = netling.dask.predict(model, layers).compute()
    assert int(Path("killed").read_text()) in workers
    assert_as_the_program_maps(model, found, *FILES)
    client.wait_for_workers(2)


def test_each_worker_gets_the_model_once(client, samples):
    def count_models():
        model, made = netling.Model, []
        netling.made, original = made, model.__init__
        model.__init__ = lambda *arguments: (made.append(1), original(*arguments))[1]

    client.run(count_models)
    model = crop_model(samples)
    for data in opened(), dd.from_pandas(samples, npartitions=12):
        netling.dask.predict(model, data).compute()
        assert max(client.run(lambda: len(netling.made)).values()) == 1
        client.run(lambda: netling.made.clear())  # noqa: PLW0108


@pytest.mark.usefixtures("client")
def test_a_frame_keeps_its_index(model):
    X = plots()[0].set_axis(range(1000, 1300))
    found = netling.dask.predict(model, dd.from_pandas(X, npartitions=4)).compute()
    pd.testing.assert_frame_equal(
        found, pd.DataFrame(model.predict_columns(X), X.index), check_exact=True
    )
    points, kinds = species()
    frame = pd.DataFrame(points, columns=["a", "b"])
    classifier = netling.Classifier(**SMALL).fit(frame, kinds)
    lazy = netling.dask.predict(classifier, dd.from_pandas(frame, npartitions=3), bare=True)
    assert lazy.y_pred.compute().tolist() == classifier.predict(frame).tolist()


def test_mistakes_show_before_any_work(samples):
    model, layers = crop_model(samples), opened()
    with pytest.raises(netling.DataError, match="one grid"):
        netling.dask.predict(model, {**layers, "soil": layers["soil"][:, 1:]})
    with pytest.raises(netling.DataError, match=r"named \['height', 'soil'\]"):
        netling.dask.predict(model, {"rain": layers["rain"]})
    with pytest.raises(netling.DataError, match='no column "soil"'):
        netling.dask.predict(model, dd.from_pandas(samples.drop(columns="soil")))


def test_files_are_mapped_and_prepared_as_by_the_program(samples):
    model = crop_model(samples)
    Path("soil.tif").rename("kinds.tif")
    layers = {"rain": "rain.tif", "height": Path("height.tif"), "soil": "kinds.tif"}
    report = model.map(layers, "ours.tif", bands=["crop_pred"])
    assert report["empty"] == 40 * 40 + 5 * WIDTH
    found = rioxarray.open_rasterio("ours.tif", masked=True, band_as_variable=True)
    arguments = ["rain.tif", "height.tif", "soil=kinds.tif", "--bands", "crop_pred"]
    assert_as_the_program_maps(model, found.rename(band_1="crop_pred"), *arguments)
    with pytest.raises(netling.Error):
        model.map(layers, "rain.tif")

    netling.grid("reclass", "kinds.tif", "wet.tif", rules={1: 0, "2:5": 1})
    with rasterio.open("wet.tif") as wet, rasterio.open("kinds.tif") as kinds:
        assert_array_equal(wet.read(), kinds.read() > 1)


def test_a_fit_samples_rasters_at_its_points(samples):
    cells = netling.read_table("rain.tif", cells=300)
    points, rain = {"x": cells["x"], "y": cells["y"]}, cells["rain"]
    model = netling.Regressor(rasters=["rain.tif"], hidden=0).fit(points, 3 * rain)
    assert model.predict({"rain": [0.5]}) == pytest.approx(1.5, abs=1e-3)

    wet = netling.Table({name: values[rain > 0.7] for name, values in points.items()})
    netling.Model.fit(wet, rasters="rain.tif", background=300, hidden=0).save("wet.netling")
    dry, soaked = netling.load("wet.netling").predict({"rain": [0.1, 0.9]})
    assert dry < 0.2 < 0.5 < soaked


def test_a_search_runs_on_the_workers(client):
    def on_a_worker(estimator, X, y):
        return {"r2": estimator.score(X, y), "process": os.getpid()}

    search = GridSearchCV(
        netling.Regressor(threads=1), {"hidden": [0, 6]}, scoring=on_a_worker, refit="r2", cv=3
    )
    expected = search.fit(*matrix()).cv_results_["mean_test_r2"]
    with joblib.parallel_config(backend="dask"):
        results = search.set_params(n_jobs=-1).fit(*matrix()).cv_results_
    assert_array_equal(results["mean_test_r2"], expected)
    assert set(results["split0_test_process"]) <= set(client.run(os.getpid).values())
