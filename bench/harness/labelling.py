"""What the suites on suggesting share: their tables, and reading a learning curve."""

from pathlib import Path
from typing import Any

import numpy as np

from harness.settings import Settings
from harness.tables import find_tables

TABLES = [
    *("letter", "digits", "satellite", "phoneme"),
    *("kin8nm", "concrete", "power_plant", "california_housing", "diamonds"),
]
REPEATS = 5


def tables_of(settings: Settings, task: str) -> list[Path]:
    """Those of one task, among the usual ones or those that --tables names."""
    paths = find_tables(settings.data, settings.tables or TABLES)
    return [path for path in paths if path.parent.name == task]


def labels_to_reach(goal: float, sizes: Any, errors: Any) -> float:
    """On a straight line between rounds; infinite if the error never comes down so far."""
    for at, error in enumerate(errors):
        if error <= goal:
            span = slice(at, None if at < 2 else at - 2, -1)
            return float(np.interp(goal, errors[span], sizes[span]))
    return np.inf


def marked(ratio: float, verdict: str | None) -> str:
    """An error over that of random rows, with + or - where a study found it better or worse."""
    return f"{ratio:.2f}" + {"better": " +", "worse": " -"}.get(verdict or "", "")
