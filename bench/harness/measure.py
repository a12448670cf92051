"""Clocks and memory gauges."""

import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def let_threads_rest() -> None:
    """Idle BLAS and OpenMP threads spin for a while, which would slow the next contender."""
    time.sleep(0.2)


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """The median time of `work`, after one run that warms caches and compiles."""
    let_threads_rest()
    work()
    return statistics.median(timed(work)[1] for _ in range(repeats))


def fastest(forms: list[T], prepare: Callable[[T], Callable[[], object]]) -> T:
    """The form whose work is quickest in a trial. Time it afresh: a minimum is biased."""
    return min(forms, key=lambda form: median_seconds(prepare(form), 3))


def peak_megabytes() -> float:
    """The most memory that this process has held so far."""
    kibibytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return int(kibibytes) * 1024 / 1e6


def reset_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")


def in_fresh_process(work: Callable[[], T]) -> T:
    """Runs `work` where earlier measurements have left no memory behind."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work).result()
