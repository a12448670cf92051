"""Every generator and sorter of `suggest` beside random rows, by `netling study` on real tables."""

import statistics
from pathlib import Path
from typing import Any

from harness import program
from harness.labelling import REPEATS, marked, tables_of
from harness.report import duration, figure, print_table, progress
from harness.settings import Settings

OTHERS = "lcmd,ambiguity,closeness,both,invert,perturb,average"
ROUNDS = 4


def _curves(path: Path, repeats: int) -> dict[str, Any]:
    progress(path.stem)
    curves: dict[str, Any] = {}
    for training, ways in {"full": f"pool,{OTHERS}", "brief": "pool"}.items():
        options = f"--labels 300 --start 60 -n {240 // ROUNDS} --repeats {repeats} --threads 1"
        found = program.run(
            "study", path, *options.split(), "--compare", ways, "--training", training
        )
        curves |= {f"{x['method']}:{x['sort']}, {training}": x for x in found["curves"]}
    return curves


def _row(way: str, tables: list[dict[str, Any]]) -> list[str]:
    """Every error is over that of random rows with full training."""
    curves = [table[way] for table in tables]
    lasts = [curve["points"][-1] for curve in curves]
    randoms = [table["pool:random, full"]["points"][-1]["error"] for table in tables]
    ratios = [last["error"] / random for last, random in zip(lasts, randoms, strict=True)]
    again = [x["retrained_error"] / random for x, random in zip(curves, randoms, strict=True)]
    return [
        way,
        *map(marked, ratios, (curve["verdict"] for curve in curves)),
        figure(statistics.geometric_mean(ratios), 2),
        figure(statistics.geometric_mean(again), 2) if way.endswith("brief") else "",
        duration(statistics.mean(last["train_seconds"] for last in lasts) / (ROUNDS + 1)),
        duration(statistics.mean(last["suggest_seconds"] for last in lasts) / ROUNDS),
    ]


def run(settings: Settings) -> None:
    for paths in filter(None, [tables_of(settings, x) for x in ("classification", "regression")]):
        tables = [_curves(path, settings.size(REPEATS)) for path in paths]
        header = ["way", *(path.stem for path in paths), "mean", "retrained", "a fit", "a batch"]
        print_table(header, [_row(way, tables) for way in tables[0]])
