"""Small neural networks for people with measurements.

>>> model = netling.Regressor().fit(X, y)
>>> model.predict(X), model.predict_interval(X), model.outside(X)

`netling.conx` runs Conx scripts, and `netling.dask` predicts on a cluster.
"""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from netling._errors import DataError, DataWarning, DivergedError, Error, OptionError
from netling._estimators import Classifier, Regressor, import_model, load
from netling._library import lib as _lib
from netling._model import Model
from netling._rasters import grid
from netling._report import Report
from netling._study import study
from netling._table import Table, read_table

__version__: str = _lib.netling_version().decode()
__all__ = [
    "Classifier",
    "DataError",
    "DataWarning",
    "DivergedError",
    "Error",
    "Model",
    "OptionError",
    "Regressor",
    "Report",
    "Table",
    "grid",
    "import_model",
    "load",
    "read_table",
    "study",
]


def __getattr__(name: str) -> _ModuleType:
    if name in ("conx", "dask"):
        return _import_module(f"netling.{name}")
    raise AttributeError(f"module 'netling' has no attribute {name!r}")
