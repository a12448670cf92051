"""How many labels each generator saves when a program can label any case exactly."""

import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from harness import oracles, program
from harness.generated import write_csv
from harness.labelling import REPEATS, labels_to_reach, marked
from harness.report import Line, Target, print_lines, print_table, progress
from harness.settings import Settings

GENERATORS = ["invert", "perturb", "average", "uniform"]


def _study(path: Path, repeats: int, *options: object) -> list[Any]:
    words = ["--repeats", repeats, "--training", "full", "--threads", 1, *options]
    return list(program.run("study", path, *map(str, words))["curves"])


def _write_problem(name: str, path: Path) -> str:
    """Writes random cases with their labels, and returns the command of the oracle."""
    progress(name)
    problem = oracles.PROBLEMS[name]
    x = np.random.default_rng(0).uniform(-1, 1, (10000, problem.inputs)).round(5)
    x = (x > 0).astype(int) if problem.is_binary else x
    labels = np.array([problem.label(row) for row in x.tolist()], object)
    write_csv({**{f"x{at + 1}": column for at, column in enumerate(x.T)}, "label": labels}, path)
    return shlex.join([sys.executable, "-IS", oracles.__file__, name])


def _classes(name: str, repeats: int, path: Path) -> Line:
    oracle = _write_problem(name, path)
    (random,) = _study(path, repeats, "--labels", 400, "--start", 399, "--compare", "random")
    goal = random["points"][-1]["error"]
    rounds = ("--labels", 240, "--start", 20, "-n", 20, "--compare", "invert,perturb,average")
    needed = {}
    for curve in _study(path, repeats, *rounds, "--oracle", oracle)[1:]:
        sizes, errors = ([point[key] for point in curve["points"]] for key in ("labels", "error"))
        needed[curve["method"]] = labels_to_reach(goal, sizes, errors)
    shown = ", ".join(f"{method} {labels:.0f}" for method, labels in needed.items())
    measure = f"{name}: least share of 400 random labels that gives their {1 - goal:.1%}"
    return Line(measure, min(needed.values()) / 400, Target(most=0.5), shown)


def _numbers(name: str, repeats: int, path: Path) -> list[str]:
    oracle = _write_problem(name, path)
    rounds = ("--labels", 120, "--start", 20, "-n", 20, "--compare", ",".join(GENERATORS))
    curves = _study(path, repeats, *rounds, "--oracle", oracle)[1:]
    return [name, *(marked(curve["error_ratio"], curve["verdict"]) for curve in curves)]


def run(settings: Settings) -> None:
    repeats = settings.size(REPEATS)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "exact.csv"
        print_lines([_classes(name, repeats, path) for name in oracles.CLASSES])
        header = ["RMSE at 120 labels over random's", *GENERATORS]
        print_table(header, [_numbers(name, repeats, path) for name in oracles.NUMBERS])
