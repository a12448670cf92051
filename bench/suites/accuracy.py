"""The default fit on real tables beside CatBoost: error, time, trust and prediction speed."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean, geometric_mean

import numpy as np

from harness import trust
from harness.default_fit import default_fit
from harness.measure import median_seconds
from harness.report import (
    Line,
    Target,
    figure,
    print_lines,
    print_peers,
    print_table,
    print_text,
    progress,
)
from harness.settings import Settings
from harness.tables import TASKS, Dataset, find_tables
from peers import learners

ERROR, FIT, PREDICT = "error", "fit seconds", "prediction seconds"
BASELINE = "catboost"
PREDICTED_ROWS = 100_000
LARGE_TABLE = 4000  # rows; on fewer, test figures are too noisy to judge coverage by


@dataclass(frozen=True)
class Result:
    table: Dataset
    figures: dict[str, dict[str, float]]  # by contender and measure, averaged over splits

    def ratio(self, contender: str, measure: str) -> float:
        return self.figures[contender][measure] / self.figures[BASELINE][measure]


def _split_figures(
    contender: str, train: Dataset, test: Dataset, many: Dataset | None
) -> dict[str, float]:
    """Fits once, and takes every figure from that model. `many` is for timing predictions."""
    predictor: Callable[[], object] | None = None
    if contender in learners.LEARNERS:
        peer = learners.LEARNERS[contender](train)
        figures = {ERROR: test.error(peer.predict(test)), FIT: peer.seconds}
        if many and isinstance(peer, learners.CatBoost):
            predictor = peer.predictor(many)
    else:
        model, seconds = default_fit(train, contender)
        figures = {ERROR: test.error(model.predict(test.inputs)), FIT: seconds}
        if contender == "standard":
            figures |= trust.trust_figures(model, train, test)
            predictor = model.bare_predictor(many.inputs) if many else None
    if predictor:
        figures[PREDICT] = median_seconds(predictor, 3)
    return figures


def _measure(table: Dataset, contenders: list[str], predicted_rows: int) -> Result:
    figures = {}
    for contender in contenders:
        by_split = defaultdict(list)
        for index, (train, test) in enumerate(table.splits()):
            many = test.take(np.arange(predicted_rows) % len(test)) if index == 0 else None
            for measure, value in _split_figures(contender, train, test, many).items():
                by_split[measure].append(value)
        means = figures[contender] = {name: fmean(values) for name, values in by_split.items()}
        if trust.REPORTED_ERROR in means:  # a ratio of means, since one split's error can be 0
            means[trust.REPORTED] = means[trust.REPORTED_ERROR] / means[ERROR]
        progress(f"{table.name}: {contender} {means[ERROR]:.4g} in {figure(means[FIT])} s")
    return Result(table, figures)


def _print_comparison(results: list[Result], measure: str, contenders: list[str]) -> None:
    """The baseline's own figure, and the others' as ratios to it."""
    present = [name for name in contenders if measure in results[0].figures[name]]
    relative = [name for name in present if name != BASELINE and BASELINE in present]

    def cell(result: Result, name: str) -> str:
        if name in relative:
            return figure(result.ratio(name, measure))
        return figure(result.figures[name][measure], digits=4)

    def mean(name: str) -> str:
        return figure(geometric_mean(result.ratio(name, measure) for result in results))

    rows = [[result.table.name, *(cell(result, name) for name in present)] for result in results]
    if relative:
        rows.append(
            ["geometric mean", *(mean(name) if name in relative else "" for name in present)]
        )
    header = [f"{name} / {BASELINE}" if name in relative else name for name in present]
    if present:
        print_table([measure, *header], rows)


def _print_trust(results: list[Result]) -> None:
    figures = {result.table.name: result.figures["standard"] for result in results}
    measures = [trust.COVERAGE, trust.REPORTED, trust.ORDINARY, trust.MOVED]
    rows = [
        [table, *(figure(values[name]) if name in values else "" for name in measures)]
        for table, values in figures.items()
    ]
    print_table(["standard", *measures], rows)


def _worst(name: str, by_table: dict[str, float], target: Target) -> Iterator[Line]:
    """The table that is nearest to missing the target, or furthest past it."""
    if by_table:
        table = min(by_table, key=lambda table: target.margin(by_table[table]))
        yield Line(f"{name}, worst table ({table})", by_table[table], target)


def _baseline_lines(results: list[Result], effort: str) -> Iterator[Line]:
    def ratios(measure: str, task: str | None = None) -> dict[str, float]:
        chosen = [result for result in results if task in (None, result.table.task)]
        return {result.table.name: result.ratio(effort, measure) for result in chosen}

    def mean(measure: str, most: float, task: str | None = None) -> Iterator[Line]:
        if values := ratios(measure, task).values():
            name = f"{effort}: {measure} ratio, geometric mean" + (f" of {task}" if task else "")
            yield Line(name, geometric_mean(values), Target(most=most))

    def worst(measure: str, most: float) -> Iterator[Line]:
        return _worst(f"{effort}: {measure} ratio", ratios(measure), Target(most=most))

    def wins(of_seventeen: int) -> Line:
        name = f"{effort}: tables with the lower error, of {len(results)}"
        count = sum(ratio < 1 for ratio in ratios(ERROR).values())
        return Line(name, count, Target(least=math.ceil(of_seventeen * len(results) / 17)))

    if effort == "quick":
        yield from mean(ERROR, 1)
        yield from mean(FIT, 0.1)
    elif effort == "best":
        yield wins(16)
        yield from mean(FIT, 5)
    else:
        yield wins(14)
        yield from mean(ERROR, 1.15)
        yield from mean(ERROR, 0.9)
        yield from worst(ERROR, 1.05)
        for task in TASKS:
            yield from mean(FIT, 0.5, task)
        yield from worst(FIT, 1)
        yield from mean(PREDICT, 1)
        yield from worst(PREDICT, 1)


def _trust_lines(results: list[Result]) -> Iterator[Line]:
    large = [r for r in results if r.table.task == "regression" and len(r.table) > LARGE_TABLE]
    diamonds = [result for result in results if result.table.name == "diamonds"]
    for measure, chosen, target in [
        (trust.COVERAGE, large, Target(87, 94)),
        (trust.CHEAPEST, diamonds, Target(85, 95)),
        (trust.DEAREST, diamonds, Target(85, 95)),
        (trust.REPORTED, large, Target(0.9, 1.1)),
        (trust.ORDINARY, results, Target(most=10)),
        (trust.MOVED, results, Target(least=90)),
    ]:
        by_table = {r.table.name: r.figures["standard"].get(measure, math.nan) for r in chosen}
        yield from _worst(f"standard: {measure}", by_table, target)


def run(settings: Settings) -> None:
    paths = find_tables(settings.data, settings.tables)
    if settings.short and not settings.tables:
        paths = sorted(paths, key=lambda path: path.stat().st_size)[:3]
    peers = [name for name in learners.LEARNERS if name in settings.peers]
    print_peers(learners.version(learners.LEARNERS[name]) for name in peers)
    contenders = [*settings.efforts, *peers]
    predicted_rows = settings.size(PREDICTED_ROWS)
    results = [_measure(Dataset.read(path), contenders, predicted_rows) for path in paths]

    print_text(f"Fits are timed on data in memory, predictions on {predicted_rows:,} rows.")
    for measure in (ERROR, FIT, PREDICT):
        _print_comparison(results, measure, contenders)
    lines: list[Line] = []
    if BASELINE in peers:
        lines += (line for effort in settings.efforts for line in _baseline_lines(results, effort))
    if "standard" in settings.efforts:
        _print_trust(results)
        lines += _trust_lines(results)
    print_lines(lines)
