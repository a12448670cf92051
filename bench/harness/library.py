"""Netling's C API, through ctypes."""

import ctypes
import json
import weakref
from collections.abc import Callable, Mapping
from ctypes import c_bool, c_char, c_char_p, c_int, c_size_t, c_void_p
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.settings import BUILD

Array = NDArray[Any]
Columns = Mapping[str, Array]  # float32, float64, or objects: text and None


class NetlingError(Exception):
    """The library or the program refused or failed."""


class _Error(ctypes.Structure):
    _fields_ = (
        ("status", c_int),
        ("file", c_char * 512),
        ("row", c_size_t),
        ("column", c_char * 128),
        ("message", c_char * 1536),
    )


@cache
def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(BUILD / "libnetling.so"))
    except OSError as error:
        raise NetlingError(f"{error}; run `./dev build`") from error


def _call(name: str, result: Any, *arguments: object) -> Any:
    function = _library()[f"netling_{name}"]
    function.restype = result
    return function(*arguments)


def _checked(name: str, result: Any, *arguments: object) -> Any:
    error = _Error()
    value = _call(name, result, *arguments, ctypes.byref(error))
    if not value:
        raise NetlingError(error.message.decode(errors="replace"))
    return value


class _Handle:
    def __init__(self, kind: str, address: int) -> None:
        self._as_parameter_ = c_void_p(address)
        weakref.finalize(self, _call, f"{kind}_free", None, self._as_parameter_)


class Options(_Handle):
    def __init__(self, **values: object) -> None:
        super().__init__("options", _checked("options_new", c_void_p))
        for name, value in values.items():
            _checked("options_set", c_bool, self, name.encode(), str(value).encode())


class Table(_Handle):
    def __init__(self, columns: Columns) -> None:
        self.rows = len(next(iter(columns.values())))
        super().__init__("table", _checked("table_new", c_void_p, c_size_t(self.rows)))
        self._borrowed = dict(columns)  # the library does not copy numbers
        for name, values in columns.items():
            if values.dtype == object:
                cells = (c_char_p * self.rows)(*(cell and cell.encode() for cell in values))
                _checked("table_add_text", c_bool, self, name.encode(), cells)
            else:
                add = {"f": "table_add_floats", "d": "table_add_doubles"}[values.dtype.char]
                stride = c_size_t(values.strides[0] // values.itemsize)
                _checked(add, c_bool, self, name.encode(), c_void_p(values.ctypes.data), stride)


class Model(_Handle):
    @staticmethod
    def fit(table: Table, **options: object) -> "Model":
        return Model("model", _checked("fit", c_void_p, table, Options(**options)))

    @staticmethod
    def load(path: Path) -> "Model":
        return Model("model", _checked("model_load", c_void_p, bytes(path)))

    def save(self, path: Path) -> None:
        _checked("model_save", c_bool, self, bytes(path))

    def describe(self) -> Any:
        text = c_void_p(_checked("model_describe", c_void_p, self))
        description = json.loads(ctypes.string_at(text))
        ctypes.CDLL(None).free(text)
        return description

    def outputs(self, options: Options) -> list[str]:
        return [
            _call("model_output", c_char_p, self, options, c_size_t(index)).decode()
            for index in range(_call("model_outputs", c_size_t, self, options))
        ]

    def predict_into(self, buffer: Array, table: Table, options: Options) -> None:
        _checked("predict", c_bool, self, table, c_void_p(buffer.ctypes.data), options)

    def buffer(self, table: Table, options: Options) -> Array:
        return np.empty((table.rows, len(self.outputs(options))))

    def predict(self, columns: Columns) -> Columns:
        table, options = Table(columns), Options()
        buffer = self.buffer(table, options)
        self.predict_into(buffer, table, options)
        return dict(zip(self.outputs(options), buffer.T, strict=True))

    def bare_predictor(self, columns: Columns) -> Callable[[], None]:
        """A call that does nothing but predict these rows, into a buffer that it reuses."""
        table, options = Table(columns), Options(bare="yes")
        return partial(self.predict_into, self.buffer(table, options), table, options)


def version() -> str:
    return str(_call("version", c_char_p).decode())


def kernel_set() -> str:
    points = np.linspace(0, 1, 32)
    model = Model.fit(Table({"x": points, "y": points**2}), hidden=2, solver="adam", epochs=1)
    return str(model.describe()["isa"])
