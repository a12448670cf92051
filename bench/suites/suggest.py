"""How many labels `suggest` saves, what choosing costs, and whether `label` survives a kill."""

import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from harness import oracles, program
from harness.generated import rmse, waves, write_csv
from harness.library import Array, Model, Table
from harness.report import Line, Target, duration, figure, print_lines, print_text, progress
from harness.settings import BUILD, Settings
from harness.tables import Dataset, find_tables

CLASSES = ["letter", "digits", "satellite", "phoneme"]
NUMBERS = ["kin8nm", "concrete", "power_plant", "california_housing", "diamonds"]
REPEATS = 5
MOST_TEST_ROWS = 5000

# Given the model, the labelled rows, the pool and a count, this gives positions in the pool.
Picker = Callable[[Model, Table, Table, int], Array]


def _default(model: Model, labelled: Table, pool: Table, count: int) -> Array:
    return model.suggest(labelled, count, pool=pool, threads=1)["pool_row"].astype(int) - 1


def _margin_rule(model: Model, _: Table, pool: Table, count: int) -> Array:
    """modAL's `margin_sampling`: the rows with the least gap between their two likeliest classes."""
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


def _labels_to_reach(goal: float, sizes: Any, errors: Any) -> float:
    """On a straight line between rounds; infinite if the error never comes down so far."""
    for at, error in enumerate(errors):
        if error <= goal:
            span = slice(at, None if at < 2 else at - 2, -1)
            return float(np.interp(goal, errors[span], sizes[span]))
    return np.inf


def _mean(ratios: list[float]) -> float:
    return statistics.geometric_mean(ratios)


def _classes(tables: list[Dataset], repeats: int) -> Iterator[Line]:
    sizes = range(100, 801, 100)
    needed, ratios = [], []
    for data in tables:
        progress(data.name)
        goal = _curves(data, repeats, range(1000, 1001)).mean()
        ours, theirs = (_curves(data, repeats, sizes, x).mean(0) for x in (_default, _margin_rule))
        needed.append(_labels_to_reach(goal, sizes, ours))
        ratios.append(ours[1:].mean() / theirs[1:].mean())
        peer = figure(_labels_to_reach(goal, sizes, theirs))
        yield Line(
            f"{data.name}: labels to random's {1 - goal:.1%} at 1,000", needed[-1], peer=peer
        )
        shown = (f"{curve[1:].mean():.2%}" for curve in (ours, theirs))
        yield Line(
            "its mean error from 200 to 800 labels, over the rule's", ratios[-1], None, *shown
        )
    yield Line("labels needed, geometric mean", _mean(needed), Target(most=600))
    yield Line("error over the margin rule's, geometric mean", _mean(ratios), Target(most=1))


def _numbers(tables: list[Dataset], repeats: int) -> Iterator[Line]:
    ratios = []
    for data in tables:
        progress(data.name)
        random = _curves(data, repeats, range(500, 501)).mean()
        ours = _curves(data, repeats, range(50, 501, 50), _default)[:, -1].mean()
        ratios.append(ours / random)
        name = f"{data.name}: RMSE at 500 labels over random's"
        yield Line(name, ratios[-1], Target(most=1.02), figure(ours, 4), figure(random, 4))
    yield Line("geometric mean", _mean(ratios), Target(most=0.92))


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
        needed[curve["method"]] = _labels_to_reach(goal, sizes, errors)
    shown = ", ".join(f"{method} {labels:.0f}" for method, labels in needed.items())
    measure = f"{name}: least share of 400 random labels that gives their {1 - goal:.1%}"
    return Line(measure, min(needed.values()) / 400, Target(most=0.5), shown)


def _cpu_seconds(*arguments: str | Path) -> tuple[float, float]:
    """The least of three runs on one thread, which other work disturbs least; and the peak MB."""
    runs = []
    for _ in range(3):
        before = sum(getrusage(RUSAGE_CHILDREN)[:2])
        peak = program.run_gauged(*arguments, "--threads", "1")[1]
        runs.append((sum(getrusage(RUSAGE_CHILDREN)[:2]) - before, peak))
    return min(runs)


def _million(rows: int, folder: Path) -> Iterator[Line]:
    pool, data, model, output = (folder / x for x in ("pool.csv", "data.csv", "model", "out.csv"))
    write_csv(waves(rows, 8).inputs(), pool)
    known = waves(1000, 8)
    thirds = np.digitize(known.y, np.quantile(known.y, [1 / 3, 2 / 3]))
    for task, y in {"regression": known.y, "classification": thirds}.items():
        progress(f"a pool for {task}")
        write_csv({**known.inputs(), "y": y}, data)
        program.run("fit", data, "--task", task, "-o", model)
        predicting, _ = _cpu_seconds("predict", model, pool, "--bare", "-o", "/dev/null")
        choosing, peak = _cpu_seconds(
            "suggest", model, data, "--pool", pool, "-n", "100", "-o", output
        )
        name = f"{task}: choosing 100 of {rows:,} rows, over predicting them"
        yield Line(
            name, choosing / predicting, Target(most=5), duration(choosing), duration(predicting)
        )
        yield Line("its peak memory, MB", peak, Target(most=500))


def _kills(count: int, folder: Path) -> Line:
    """Case k gets the label k, so the file must always be the old one and some first cases."""
    progress("killing label")
    data, queries, answers = (folder / name for name in ("kept.csv", "next.csv", "answers"))
    old = "a,y\n" + "".join(f"-{row}.5,0.5\n" for row in range(2000))
    queries.write_text("a,y\n" + "".join(f"{k},\n" for k in range(1, 201)))
    answers.write_text("".join(f"{k}\n" for k in range(1, 201)))
    command = [BUILD / "netling", "label", queries, "--into", data]
    faults = saved = 0
    for pause in np.random.default_rng(0).uniform(0, 0.05, count):
        data.write_text(old)
        with answers.open() as typed:
            process = subprocess.Popen(command, stdin=typed, stderr=subprocess.PIPE, text=True)
        time.sleep(pause)
        process.kill()
        confirmed = process.communicate()[1].count("Saved case")
        rows = [f"{k},{k}\n" for k in range(1, confirmed + 2)]
        faults += data.read_text() not in (old + "".join(rows[:-1]), old + "".join(rows))
        saved += confirmed
    name = f"lost answers or damaged files in {count} kills"
    return Line(name, faults if saved else np.nan, Target(most=0), f"{saved} answers")


def run(settings: Settings) -> None:
    repeats = settings.size(REPEATS)
    with TemporaryDirectory() as name:
        folder = Path(name)
        print_lines([*_million(settings.size(10**6), folder), _kills(settings.size(200), folder)])
        print_lines([_exact(problem, repeats, folder) for problem in oracles.PROBLEMS])
    print_text("The peer is modAL's margin rule, or random rows, with the same learner.")
    for names, measure in [(CLASSES, _classes), (NUMBERS, _numbers)]:
        tables = [*map(Dataset.read, find_tables(settings.data, names))]
        print_lines([*measure(tables, repeats)])
