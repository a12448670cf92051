"""Predictions over Dask frames and chunked xarray rasters, made lazily on any Dask scheduler.

For cross-validation and searches, use scikit-learn under `joblib.parallel_config(backend="dask")`.
"""

import copy
import hashlib
import pickle
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import dask
import numpy as np

from netling._columns import Array, is_from
from netling._errors import DataError, OptionError
from netling._estimators import Classifier, Regressor

__all__ = ["predict"]


def predict(
    model: Regressor | Classifier,
    data: Any,
    *,
    bare: bool = False,
    at: Mapping[str, object] | None = None,
) -> Any:
    """The columns of `netling predict` for a Dask frame, or the bands of `netling map` for rasters.

    A frame gives a frame with the same index. Rasters give an `xarray.Dataset` of float32 with the
    same coordinates and chunks, and NaN wherever a layer has no data. They may be a Dataset or a
    dict with a layer for each input, or a DataArray whose bands are named. They must share one
    grid, and an input may also be one of its coordinates, such as x.

    `at` holds inputs at one value. `bare` leaves out the interval and the outside flag.
    """
    held = dict(at or {})
    if unknown := held.keys() - model._fitted().inputs:
        raise OptionError(f"`at` names {sorted(unknown)}, but the inputs are {model.model_.inputs}")
    if is_from("dask.dataframe", "DataFrame", data):
        return _predict_frame(model, data, bare, held)
    if is_from("xarray", "DataArray", data):
        return _predict_rasters(model, _bands(data), bare, held)
    if isinstance(data, Mapping):
        return _predict_rasters(model, data, bare, held)
    raise TypeError(f"this takes a Dask frame or xarray rasters, not {type(data).__name__}")


def _shared(model: Regressor | Classifier) -> Any:
    """The model as one node of the graph, so that each worker fetches it once. Unlike scattered
    data, it survives the loss of a worker. Dask has the threads, so the model starts none."""
    model = copy.copy(model).set_params(threads=1, verbose=False)
    model.history_ = {}
    content = pickle.dumps(model)
    name = f"netling-model-{hashlib.sha256(content).hexdigest()[:32]}"
    return dask.delayed(pickle.loads)(content, dask_key_name=name)


def _repeated(held: Mapping[str, object], rows: int) -> dict[str, Array]:
    return {name: np.full(rows, value) for name, value in held.items()}


# ---- Frames ----


def _predict_partition(
    frame: Any, model: Regressor | Classifier, bare: bool, held: Mapping[str, object]
) -> Any:
    import pandas

    inputs = frame.assign(**_repeated(held, len(frame))) if held else frame
    columns = model.predict_columns(inputs, bare=bare)
    result = pandas.DataFrame(columns, index=frame.index)
    if isinstance(model, Classifier):
        first = result.columns[0]
        result[first] = pandas.Categorical(columns[first], model.classes_)
    return result


def _predict_frame(
    model: Regressor | Classifier, frame: Any, bare: bool, held: Mapping[str, object]
) -> Any:
    needed = [name for name in model.model_.inputs if name not in held]
    if set(needed) <= set(frame.columns):
        frame = frame[needed]  # so that Dask reads no others
    empty = _predict_partition(frame._meta, model, bare, held)
    return frame.map_partitions(_predict_partition, _shared(model), bare, held, meta=empty)


# ---- Rasters ----


class _Storage(NamedTuple):
    """How a layer's cells stand for values, unless its reader has already dealt with that."""

    name: str
    no_data: Any
    scale: float
    offset: float

    def present(self, cells: Array) -> Array:
        present: Array = (cells == cells) & (cells != self.no_data)
        return present

    def values(self, cells: Array) -> Array:
        is_plain = (self.scale, self.offset) == (1, 0)
        return cells if is_plain else cells.astype(np.float64) * self.scale + self.offset


def _storage(name: str, attributes: Mapping[str, Any]) -> _Storage:
    no_data = attributes.get("_FillValue", attributes.get("nodata"))
    return _Storage(
        name, no_data, attributes.get("scale_factor", 1), attributes.get("add_offset", 0)
    )


def _bands(raster: Any) -> dict[str, Any]:
    """rioxarray keeps the names of a file's bands in long_name, and each one's scale in scales."""
    names = raster.attrs.get("long_name", raster.name)
    if "band" not in raster.dims:
        return {raster.name or names: raster}
    if raster["band"].dtype.kind in "UO" or names is None:
        names = raster["band"].values.tolist()
    bands = {}
    for index, name in enumerate([names] if isinstance(names, str) else names):
        bands[name] = band = raster.isel(band=index, drop=True)
        if "scales" in band.attrs and "scale_factor" not in band.encoding:
            own = {"scale_factor": band.scales[index], "add_offset": band.offsets[index]}
            bands[name] = band.assign_attrs(own)
    return bands


def _class_codes(names: list[str]) -> Array:
    """As on a map: classes that are all whole numbers keep those, and others count from 0."""
    are_codes = all(re.fullmatch(r"-?\d+", name) and abs(int(name)) <= 2**24 for name in names)
    codes = [int(name) for name in names] if are_codes else []
    return np.array(codes if len(set(codes)) == len(names) else range(len(names)))


def _predict_block(
    estimator: Regressor | Classifier,
    *blocks: Array,
    storages: list[_Storage],
    bare: bool,
    held: Mapping[str, object],
) -> Array:
    model = estimator.model_
    layers = list(zip(storages, np.broadcast_arrays(*blocks), strict=True))
    present = np.logical_and.reduce([storage.present(cells) for storage, cells in layers])
    columns = {storage.name: storage.values(cells[present]) for storage, cells in layers}
    found = model.predict({**columns, **_repeated(held, present.sum())}, bare=bare, threads=1)
    bands = np.full((len(found), *present.shape), np.nan, np.float32)
    for band, values in zip(bands, found.values(), strict=True):
        band[present] = values
    if model.classes:
        known = ~np.isnan(bands[0])
        bands[0][known] = _class_codes(model.classes)[bands[0][known].astype(int)]
    return bands


def _needed_layers(rasters: Mapping[str, Any], needed: list[str]) -> Any:
    """A chunked Dataset with those inputs. A model of coordinates alone takes the first layer's."""
    import xarray

    chosen = [name for name in rasters if name in needed] or list(rasters)[:1]
    layers = [rasters[name] for name in chosen]
    layers = [x.squeeze("band", drop=True) if x.sizes.get("band") == 1 else x for x in layers]
    try:
        grid = xarray.Dataset(dict(zip(chosen, xarray.align(*layers, join="exact"), strict=True)))
    except ValueError as error:
        raise DataError(
            f"the layers must share one grid; try rio.reproject_match. {error}"
        ) from None
    if absent := [name for name in needed if name not in grid.variables]:
        raise DataError(
            f"no layer or coordinate is named {absent}; the layers are {list(rasters)}. "
            "Name one so, or hold the input still with `at`"
        )
    return grid.chunk(dict(xarray.unify_chunks(grid)[0].chunksizes))


def _predict_rasters(
    model: Regressor | Classifier,
    rasters: Mapping[str, Any],
    bare: bool,
    held: Mapping[str, object],
) -> Any:
    import dask.array
    import xarray

    needed = [name for name in model.model_.inputs if name not in held]
    grid = _needed_layers(rasters, needed)
    template = max(grid.data_vars.values(), key=lambda layer: layer.ndim)
    dims, outputs = template.dims, model.model_.outputs(bare)
    layers = {name: grid[name].variable.to_base_variable() for name in [*grid, *needed]}
    chunked = [
        layer.chunk({x: grid.chunksizes[x] for x in layer.dims}) for layer in layers.values()
    ]
    axes = tuple(range(1, len(dims) + 1))
    stack = dask.array.blockwise(
        _predict_block,
        (0, *axes),
        _shared(model),
        None,
        *(item for layer in chunked for item in (layer.set_dims(dims).data, axes)),
        new_axes={0: len(outputs)},
        meta=np.empty((0,) * (len(dims) + 1), np.float32),
        token="netling-predict",
        storages=[_storage(name, layer.attrs) for name, layer in layers.items()],
        bare=bare,
        held=held,
    )
    result = xarray.Dataset(
        {name: (dims, stack[index], {"long_name": name}) for index, name in enumerate(outputs)},
        template.coords,
    )
    mapping = template.encoding.get("grid_mapping", template.attrs.get("grid_mapping"))
    for band in result.data_vars.values():
        band.encoding = {"_FillValue": np.nan} | ({"grid_mapping": mapping} if mapping else {})
    if classes := model.model_.classes:
        result[outputs[0]].attrs.update(codes=_class_codes(classes).tolist(), classes=classes)
    return result
