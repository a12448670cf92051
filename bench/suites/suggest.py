"""What choosing from a large pool costs, and whether `label` survives a kill."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

import numpy as np

from harness import program
from harness.generated import waves, write_csv
from harness.report import Line, Target, duration, print_lines, progress
from harness.settings import BUILD, Settings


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


def _kill_at_work(process: subprocess.Popen[str], pause: float) -> int:
    """Waits for a first answer, however busy the machine is. Returns how many were confirmed."""
    saved = (line for line in process.stderr or () if "Saved case" in line)
    first = next(saved, None)
    time.sleep(pause)
    process.kill()
    return (first is not None) + len([*saved])


def _kills(count: int, folder: Path) -> Line:
    """Case k gets the label k, so the file must always be the old one and some first cases."""
    progress("killing label")
    data, queries, answers = (folder / name for name in ("kept.csv", "next.csv", "answers"))
    old = "a,y\n" + "".join(f"-{row}.5,0.5\n" for row in range(2000))
    queries.write_text("a,y\n" + "".join(f"{k},\n" for k in range(1, 201)))
    answers.write_text("".join(f"{k}\n" for k in range(1, 201)))
    command: list[str | Path] = [BUILD / "netling", "label", queries, "--into", data]
    faults = saved = 0
    for pause in np.random.default_rng(0).uniform(0, 0.05, count):
        data.write_text(old)
        with answers.open() as typed:
            process = subprocess.Popen(command, stdin=typed, stderr=subprocess.PIPE, text=True)
        with process:
            confirmed = _kill_at_work(process, pause)
        rows = [f"{k},{k}\n" for k in range(1, confirmed + 2)]
        faults += data.read_text() not in (old + "".join(rows[:-1]), old + "".join(rows))
        saved += confirmed
    name = f"lost answers or damaged files in {count} kills"
    return Line(name, faults if saved else np.nan, Target(most=0), f"{saved} answers")


def run(settings: Settings) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        print_lines([*_million(settings.size(10**6), folder), _kills(settings.size(200), folder)])
