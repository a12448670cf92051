"""The workbench in Chromium, and the report, on a million rows of 20 inputs with the default fit.

A pause is a time in which the page cannot answer a key; those under 50 ms count as 0.
"""

import json
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from harness import program
from harness.generated import rugged, write_csv
from harness.library import NetlingError
from harness.machine import tool
from harness.report import Line, Target, print_lines
from harness.settings import ROOT, Settings


def _browse(folder: Path) -> Any:
    tool("chromium")
    command = [tool("node"), str(ROOT / "web" / "measure.js"), str(folder)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise NetlingError(done.stderr.strip())
    return json.loads(done.stdout)


def _report(folder: Path) -> list[Line]:
    page, start = folder / "report.html", perf_counter()
    files = [folder / "table-y.netling", folder / "table.csv"]
    program.run("report", *files, "--held-out-from", folder / "table-y.held-out.csv", "-o", page)
    return [
        Line("`netling report`, s", perf_counter() - start),
        Line("its page, MB", page.stat().st_size / 1e6, Target(most=8)),
    ]


def run(settings: Settings) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_csv(rugged(settings.size(1_000_000), seed=0).columns(), folder / "table.csv")
        timings = _browse(folder)
        lines = _report(folder)
    for page, timing in timings["pages"].items():
        lines.append(Line(f"{page}, until it is drawn, s", timing["seconds"]))
        lines.append(Line(f"{page}, longest pause, ms", timing["pause"] * 1e3))
    delays = [seconds * 1e3 for seconds in timings["slider"]]
    for statistic, delay in {"median": median(delays), "longest": max(delays)}.items():
        lines.append(Line(f"a slider's redraw, {statistic}, ms", delay, Target(most=100)))
    print_lines(lines)
