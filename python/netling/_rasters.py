"""Rasters in files, through the library's GDAL module."""

from collections.abc import Mapping, Sequence
from ctypes import c_char_p
from os import PathLike
from typing import Any, Literal, Unpack

from netling._library import Path, c_path, c_text, lib, report
from netling._options import watched
from netling._parameters import GridOptions

Rasters = Path | Sequence[Path] | Mapping[str, Path]
Operation = Literal[
    "distance", "interpolate", "slope", "aspect", "focal", "reclass", "blend", "info"
]


def c_rasters(rasters: Rasters) -> tuple[object, int]:
    """The list of [NAME=]FILE, and its length."""
    if isinstance(rasters, Mapping):
        paths = [c_text(f"{name}=") + c_path(path) for name, path in rasters.items()]
    else:
        paths = [*map(c_path, [rasters] if isinstance(rasters, str | PathLike) else rasters)]
    return (c_char_p * len(paths))(*paths), len(paths)


def grid(
    operation: Operation,
    inputs: Rasters,
    output: Path | None = None,
    *,
    verbose: bool = False,
    **options: Unpack[GridOptions],
) -> dict[str, Any]:
    """Prepares a raster as `netling grid` does, and returns its report."""
    with watched(options, verbose) as given:
        path = None if output is None else c_path(output)
        return report(lib.netling_grid, c_text(operation), *c_rasters(inputs), path, given)
