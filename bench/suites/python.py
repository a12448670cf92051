"""The Python package's cost over the C library, one row beside ONNX Runtime, and its import."""

import compileall
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import netling
import numpy as np
import pandas as pd
import polars as pl
from netling._library import call, lib
from netling._options import Options

from harness.generated import MEDIUM, Sample, waves
from harness.measure import timed
from harness.report import Line, Target, duration, figure, print_lines, print_peers, progress
from harness.settings import ROOT, Settings
from peers import onnx_runtime

ROWS = 100_000
ONE_NETWORK: dict[str, Any] = {**MEDIUM.options(), "solver": "adam", "epochs": 2}
FITS: dict[str, dict[str, Any]] = {str(MEDIUM): ONE_NETWORK, "the default ensemble": {}}
IMPORT = (
    "import numpy, time; t = time.perf_counter(); import netling; print(time.perf_counter() - t)"
)

Work = Callable[[], object]


def _in_turns(works: list[Work], repeats: int) -> list[float]:
    """The median time of each. Taking turns spreads any drift of the machine over them all."""
    rounds = [[timed(work)[1] for work in works] for _ in range(repeats)]
    return [statistics.median(seconds) for seconds in zip(*rounds, strict=True)]


def _over_c(name: str, in_c: Work, forms: dict[str, Work], repeats: int) -> Iterator[Line]:
    progress(name)
    base, *others = _in_turns([in_c, *forms.values()], repeats)
    for form, ours in zip(forms, others, strict=True):
        yield Line(f"{name}, {form}", ours / base, Target(most=1.1), duration(ours), duration(base))


def _overheads(name: str, sample: Sample, settings: Settings) -> Iterator[Line]:
    """In C, the time is that of the one call, with its table and options ready."""
    options, inputs = FITS[name], sample.inputs()
    forms = {"array": sample.x, "pandas": pd.DataFrame(inputs), "Polars": pl.DataFrame(inputs)}
    estimator = netling.Regressor(**options)
    table, fitting = netling.Table(sample.columns()), Options(options)
    yield from _over_c(
        f"fit, {name}",
        lambda: netling.Model(call(lib.netling_fit, table, fitting)),
        {form: partial(estimator.fit, x, sample.y) for form, x in forms.items()},
        settings.size(15 if options else 3),
    )
    bare = Options({"bare": True})

    def predict_in_c() -> None:
        out = np.empty(len(sample.y))
        call(lib.netling_predict, estimator.model_, table, out.ctypes.data, bare)

    yield from _over_c(
        f"predict, {name}",
        predict_in_c,
        {form: partial(estimator.predict, x) for form, x in forms.items()},
        settings.size(101 if options else 31),
    )


def _one_row(sample: Sample, settings: Settings) -> Line:
    """Each contender is given a fresh row, and returns a new array."""
    progress("one row")
    rows = list(sample.x[:1000, None])
    ours = netling.Regressor(**ONE_NETWORK).fit(sample.x, sample.y).predict
    run = onnx_runtime.Predictor(MEDIUM, onnx_runtime.Setting(1, 1, 1)).session.run
    works: list[Work] = [
        lambda: [ours(row) for row in rows],
        lambda: [run(["y"], {"x": row}) for row in rows],
    ]
    seconds = _in_turns(works, settings.size(101))
    ours_shown, peer = (f"{figure(total / len(rows) * 1e6)} µs" for total in seconds)
    return Line(f"one row, {MEDIUM}", seconds[1] / seconds[0], Target(least=1.5), ours_shown, peer)


def _import(settings: Settings) -> Line:
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    compileall.compile_dir(ROOT / "python" / "netling", quiet=1)  # as pip does
    seconds = statistics.median(
        float(subprocess.check_output([sys.executable, "-c", IMPORT], env=environment))
        for _ in range(settings.size(21))
    )
    return Line("`import netling` after NumPy, ms", seconds * 1e3, Target(most=30))


def run(settings: Settings) -> None:
    print_peers([onnx_runtime.version()])
    sample = waves(settings.size(ROWS), MEDIUM.inputs)
    lines = [line for name in FITS for line in _overheads(name, sample, settings)]
    print_lines([*lines, _one_row(sample, settings), _import(settings)])
