"""Netling's library, through its Python package."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import netling
import numpy as np
from netling import Table
from numpy.typing import NDArray

__all__ = ["Array", "Columns", "Model", "NetlingError", "Table", "kernel_set", "version"]

Array = NDArray[Any]
Columns = Mapping[str, Array]  # float32, float64, or objects: text and None
NetlingError = netling.Error


class Model(netling.Model):
    def bare_predictor(self, columns: Columns) -> Callable[[], object]:
        """A call that does nothing but predict these rows, into a buffer that it reuses."""
        table = Table(columns)
        buffer = np.empty((table.rows, len(self.outputs(bare=True))))
        return partial(self.predict_matrix, table, bare=True, out=buffer)


def version() -> str:
    return netling.__version__


def kernel_set() -> str:
    points = np.linspace(0, 1, 32)
    model = Model.fit(Table({"x": points, "y": points**2}), hidden=2, solver="adam", epochs=1)
    return str(model.describe()["isa"])
