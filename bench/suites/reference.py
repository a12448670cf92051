"""Second-order fits against known answers: NIST's certified residuals, and a noisy sine."""

import math
import re
from pathlib import Path

import numpy as np

from harness.generated import Sample, rmse
from harness.library import Model, Table
from harness.report import Line, Target, figure, print_lines, print_text
from harness.settings import Settings

NIST_FILES = ["Hahn1.dat", "Gauss3.dat", "Thurber.dat"]
MOST_UNITS = 8


def _certified(path: Path) -> Line:
    preamble, cells = re.split(r"Data:\s+y\s+x", path.read_text())
    certified = float(re.findall(r"Residual Standard Deviation:\s*(\S+)", preamble)[0])
    y, x = np.array(cells.split(), float).reshape(-1, 2).T
    sample, rows = Sample(x[:, None], y), len(y)
    units = min(MOST_UNITS, (rows // 2 - 1) // 3)
    weights = 3 * units + 1
    model = Model.fit(Table(sample.columns()), hidden=units, solver="lm", control=0, restarts=8)
    ours = rmse(model.predict(sample.inputs())["y_pred"], y) * math.sqrt(rows / (rows - weights))
    name = f"{path.stem}: residual sd over the certified one, {weights} weights, {rows} rows"
    return Line(name, ours / certified, Target(most=1.1), figure(ours), figure(certified))


def _noisy_sine() -> Line:
    noise, rng = 0.2, np.random.default_rng(0)
    x, grid = rng.uniform(-np.pi, np.pi, 100), np.linspace(-3, 3, 1000)
    table = Table({"x": x, "y": np.sin(x) + rng.normal(0, noise, len(x))})
    model = Model.fit(table, hidden=40, solver="bayes", control=0)
    ours = rmse(model.predict({"x": grid})["y_pred"], np.sin(grid))
    name = "`bayes`, 40 units, 100 points of a sine: RMSE from the true curve over the noise"
    return Line(name, ours / noise, Target(most=1), figure(ours))


def run(settings: Settings) -> None:
    paths = [settings.data / "wild" / name for name in NIST_FILES]
    if missing := [str(path) for path in paths if not path.exists()]:
        print_text(f"Left out, as not found: {', '.join(missing)}.")
    print_lines([*(_certified(path) for path in paths if path.exists()), _noisy_sine()])
