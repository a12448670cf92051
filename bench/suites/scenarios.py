"""Simulation beside plain prediction, forecasts beside simple ones, and rules beside fuzzylite."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from harness import program
from harness.generated import MEDIUM, SMALL, waves
from harness.library import Array, Model, Table
from harness.measure import median_seconds, timed
from harness.report import Line, Target, duration, figure, print_lines, progress, speed
from harness.settings import Settings
from peers import fuzzylite

DRAWS = 10_000_000
PREDICTED_ROWS = 2**19
# Table, lags, and whether the linear model must be beaten too.
SERIES = [("sunspots_yearly", 9, True), ("sunspots_monthly", 12, False), ("fulda_runoff", 7, True)]
GRIDS = [
    fuzzylite.RuleGrid(inputs, terms, output)
    for inputs, terms in [(2, 3), (3, 5)]
    for output in ("clipped", "scaled", "singleton")
]


def _simulation(
    name: str, inputs: int, options: dict[str, object], settings: Settings, folder: Path
) -> Iterator[Line]:
    progress(name)
    model = Model.fit(Table(waves(2048, inputs).columns()), **options)
    model.save(folder / "model.netling")
    draws = settings.size(DRAWS)
    plan = {"draws": draws, "inputs": {x: {"normal": [0, 1]} for x in model.inputs}}
    (folder / "plan.json").write_text(json.dumps(plan))
    command = "simulate", folder / "model.netling", folder / "plan.json"
    (_, peak), ours = timed(lambda: program.run_gauged(*command))

    table = Table(waves(PREDICTED_ROWS, inputs).inputs())
    out = np.empty((table.rows, len(model.outputs())))
    plain = median_seconds(lambda: model.predict_matrix(table, out=out), 5) * draws / table.rows
    measure = f"{name}: time of {draws:,} draws over predicting from arrays"
    yield Line(measure, ours / plain, Target(most=2), duration(ours), duration(plain))
    yield Line("its peak memory, MB", peak, Target(most=200))


def _rmse(predicted: Array, true: Array) -> float:
    return float(np.sqrt(np.mean((predicted - true) ** 2)))


def _least_squares(columns: list[Array], lags: int, first: int) -> Array:
    """Predictions of the last column from `first` on, from the lags of all the columns."""
    past = [x[lags - lag : -lag] for x in columns for lag in range(1, lags + 1)]
    inputs, cut = np.column_stack([*past, np.ones(len(past[0]))]), first - lags
    weights = np.linalg.lstsq(inputs[:cut], columns[-1][lags:first], rcond=None)[0]
    return np.asarray(inputs[cut:] @ weights)


def _forecasts(path: Path, lags: int, beats_linear: bool) -> Iterator[Line]:
    progress(path.stem)
    frame = pl.read_csv(path, try_parse_dates=True, infer_schema_length=None)
    columns = {name: frame[name].to_numpy() for name in frame.columns}
    values = [x for name, x in columns.items() if name not in ("date", "year", "month")]
    first = len(frame) - len(frame) // 5
    past, true = Table({name: x[:first] for name, x in columns.items()}), values[-1][first:]
    models = {"lags": Model.fit(past, lags=lags), "recurrent": Model.fit(past, recurrent=True)}
    errors = {
        name: _rmse(model.predict_matrix(Table(columns))[first:, 0], true)
        for name, model in models.items()
    }
    same = _rmse(values[-1][first - 1 : -1], true)
    linear = _rmse(_least_squares(values, lags, first), true)
    for name, ours, theirs, target in [
        (f"{lags} lags, over same as last time", errors["lags"], same, True),
        ("over least squares on the same lags", errors["lags"], linear, beats_linear),
        ("recurrent, over same as last time", errors["recurrent"], same, True),
    ]:
        shown = figure(ours, digits=4), figure(theirs, digits=4)
        yield Line(
            f"{path.stem}, RMSE: {name}", ours / theirs, Target(most=1) if target else None, *shown
        )


def _rules(grid: fuzzylite.RuleGrid, folder: Path) -> Iterator[Line]:
    progress(str(grid))
    (folder / "rules.fcl").write_text(grid.fcl())
    program.run("import", folder / "rules.fcl", "-o", folder / "rules.netling")
    model = Model.load(folder / "rules.netling")
    rows = np.random.default_rng(0).random((100_000, grid.inputs))
    table = Table(zip(grid.names(), rows.T, strict=True))
    out = np.empty((table.rows, len(model.outputs())))
    ours = median_seconds(lambda: model.predict_matrix(table, out=out, threads=1), 5) / table.rows
    theirs = fuzzylite.seconds_per_row(grid, rows[:4000], folder)
    yield Line(
        f"{grid}: speed", theirs / ours, Target(least=10), speed(1 / ours), speed(1 / theirs)
    )
    gap = np.abs(out[:50, 0] - fuzzylite.fine_outputs(grid, rows[:50], folder)).max()
    yield Line(
        "largest difference, in millionths of the range", float(1e6 * gap), Target(most=1000)
    )


def run(settings: Settings) -> None:
    lines: list[Line] = []
    with TemporaryDirectory() as folder:
        lines += _simulation("the default fit of 8 inputs", 8, {}, settings, Path(folder))
        for network in (MEDIUM, SMALL):
            options = {**network.options(), "solver": "adam", "epochs": 2}
            lines += _simulation(str(network), network.inputs, options, settings, Path(folder))
        for grid in GRIDS:
            lines += _rules(grid, Path(folder))
    for name, lags, beats_linear in SERIES:
        path = settings.data / "series" / f"{name}.csv"
        if path.exists():
            lines += _forecasts(path, lags, beats_linear)
        else:
            progress(f"skipped: there is no {path}")
    print_lines(lines)
