"""Comparing ways of suggesting what to label."""

from collections.abc import Mapping
from typing import Any, Unpack

from netling._library import Path, c_path, lib, report
from netling._options import watched
from netling._parameters import StudyOptions
from netling._table import Table


def study(
    data: Mapping[str, Any],
    output: Path | None = None,
    *,
    verbose: bool = False,
    **options: Unpack[StudyOptions],
) -> dict[str, Any]:
    """Learning curves for ways of suggesting, as `netling study --json` gives them.

    `data` is a frame, a dict of columns or a `Table`. `output` also gets the curves, as a table.
    """
    table = data if isinstance(data, Table) else Table(data)
    with watched(options, verbose) as given:
        given.set("categorical", table.categorical)
        return report(lib.netling_study, table, output and c_path(output), given)
