"""How many labels each generator saves when a program can label any case exactly."""

import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from harness import oracles, program
from harness.generated import write_csv
from harness.labelling import REPEATS, labels_to_reach
from harness.report import Line, Target, print_lines, progress
from harness.settings import Settings


def _study(path: Path, repeats: int, *options: object) -> list[Any]:
    words = ["--repeats", repeats, "--training", "full", "--threads", 1, *options]
    return list(program.run("study", path, *map(str, words))["curves"])


def _exact(name: str, repeats: int, folder: Path) -> Line:
    progress(name)
    problem, path = oracles.PROBLEMS[name], folder / "exact.csv"
    x = np.random.default_rng(0).uniform(-1, 1, (10000, problem.inputs)).round(5)
    x = (x > 0).astype(int) if problem.is_binary else x
    labels = np.array(["yes" if problem.rule(row) else "no" for row in x.tolist()], object)
    write_csv({**{f"x{at + 1}": column for at, column in enumerate(x.T)}, "label": labels}, path)
    (random,) = _study(path, repeats, "--labels", 400, "--start", 399, "--compare", "random")
    goal = random["points"][-1]["error"]
    oracle = shlex.join([sys.executable, "-IS", oracles.__file__, name])
    rounds = ("--labels", 240, "--start", 20, "-n", 20, "--compare", "invert,perturb,average")
    needed = {}
    for curve in _study(path, repeats, *rounds, "--oracle", oracle)[1:]:
        sizes, errors = ([point[key] for point in curve["points"]] for key in ("labels", "error"))
        needed[curve["method"]] = labels_to_reach(goal, sizes, errors)
    shown = ", ".join(f"{method} {labels:.0f}" for method, labels in needed.items())
    measure = f"{name}: least share of 400 random labels that gives their {1 - goal:.1%}"
    return Line(measure, min(needed.values()) / 400, Target(most=0.5), shown)


def run(settings: Settings) -> None:
    with TemporaryDirectory() as folder:
        print_lines([_exact(x, settings.size(REPEATS), Path(folder)) for x in oracles.PROBLEMS])
