"""How many labels the default way of suggesting saves on real tables."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from harness import program
from harness.generated import rmse
from harness.labelling import REPEATS, labels_to_reach, tables_of
from harness.library import Array, Model, Table
from harness.report import Line, Target, figure, print_lines, print_text, progress
from harness.settings import Settings
from harness.tables import Dataset

MOST_TEST_ROWS = 5000

# Given the model, the labelled rows, the pool and a count, this gives positions in the pool.
Picker = Callable[[Model, Table, Table, int], Array]


def _default(model: Model, labelled: Table, pool: Table, count: int) -> Array:
    return model.suggest(labelled, count, pool=pool, threads=1)["pool_row"].astype(int) - 1


def _margin_rule(model: Model, _: Table, pool: Table, count: int) -> Array:
    """modAL's `margin_sampling`: the rows whose two likeliest classes are closest."""
    chances = np.sort(model.predict_matrix(pool, bare=True, threads=1)[:, 1:])
    return np.argsort(chances[:, -1] - chances[:, -2], kind="stable")[:count]


def _curve(data: Dataset, seed: int, sizes: range, pick: Picker | None = None) -> list[float]:
    """The test error at each number of labels. A seed gives the same start to every picker."""
    order = np.random.default_rng(seed).permutation(len(data))
    test, rest = data.take(order[: len(data) // 5][:MOST_TEST_ROWS]), order[len(data) // 5 :]
    known, hidden = rest[: sizes[0]], rest[sizes[0] :]
    errors = []
    for size in sizes:
        labelled = Table({**data.take(known).inputs, data.target: data.y[known]})
        model = Model.fit(labelled, task=data.task, effort="quick", seed=seed, threads=1)
        predicted = model.predict_matrix(Table(test.inputs), bare=True, threads=1)[:, 0]
        if model.classes:
            errors.append(float(np.mean(np.array(model.classes)[predicted.astype(int)] != test.y)))
        else:
            errors.append(rmse(predicted, test.y))
        if pick and size != sizes[-1]:
            picks = pick(model, labelled, Table(data.take(hidden).inputs), sizes.step)
            known, hidden = np.r_[known, hidden[picks]], np.delete(hidden, picks)
    return errors


def _curves(data: Dataset, repeats: int, sizes: range, pick: Picker | None = None) -> Array:
    return np.array([_curve(data, seed, sizes, pick) for seed in range(repeats)])


def _classes(tables: list[Dataset], repeats: int) -> Iterator[Line]:
    sizes = range(100, 801, 100)
    needed, ratios = [], []
    for data in tables:
        progress(data.name)
        goal = _curves(data, repeats, range(1000, 1001)).mean()
        ours, theirs = (_curves(data, repeats, sizes, x).mean(0) for x in (_default, _margin_rule))
        needed.append(labels_to_reach(goal, sizes, ours))
        ratios.append(ours[1:].mean() / theirs[1:].mean())
        peer = figure(labels_to_reach(goal, sizes, theirs))
        yield Line(
            f"{data.name}: labels to random's {1 - goal:.1%} at 1,000", needed[-1], peer=peer
        )
        own, other = (f"{curve[1:].mean():.2%}" for curve in (ours, theirs))
        yield Line(
            "its mean error from 200 to 800 labels, over the rule's", ratios[-1], None, own, other
        )
    yield Line("labels needed, geometric mean", geometric_mean(needed), Target(most=600))
    yield Line(
        "error over the margin rule's, geometric mean", geometric_mean(ratios), Target(most=1)
    )


def _numbers(tables: list[Dataset], repeats: int) -> Iterator[Line]:
    ratios = []
    for data in tables:
        progress(data.name)
        random = _curves(data, repeats, range(500, 501)).mean()
        ours = _curves(data, repeats, range(50, 501, 50), _default)[:, -1].mean()
        ratios.append(ours / random)
        name = f"{data.name}: RMSE at 500 labels over random's"
        yield Line(name, ratios[-1], Target(most=1.02), figure(ours, 4), figure(random, 4))
    yield Line("geometric mean", geometric_mean(ratios), Target(most=0.92))


def _one_network(paths: list[Path], repeats: int) -> Iterator[Line]:
    """The same rounds by `netling study`, whose learner is one plain network."""
    options = f"--labels 500 --start 50 -n 50 --repeats {repeats} --compare pool --training full"
    ratios = []
    for path in paths:
        progress(path.stem)
        ratios.append(program.run("study", path, *options.split())["curves"][1]["error_ratio"])
        yield Line(f"{path.stem}: the same with one network", ratios[-1], Target(most=1.02))
    yield Line("geometric mean", geometric_mean(ratios), Target(most=0.92))


def run(settings: Settings) -> None:
    print_text("The peer is modAL's margin rule, or random rows, with the same learner.")
    for task, measure in {"classification": _classes, "regression": _numbers}.items():
        if tables := [*map(Dataset.read, tables_of(settings, task))]:
            print_lines([*measure(tables, settings.size(REPEATS))])
    if paths := tables_of(settings, "regression"):
        print_lines([*_one_network(paths, settings.size(REPEATS))])
