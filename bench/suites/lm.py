"""Levenberg-Marquardt's median time to a goal error beside other solvers', and its memory."""

import statistics
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from types import ModuleType

from threadpoolctl import threadpool_limits

from harness.generated import friedman, saddle, sinc
from harness.library import Model, Table
from harness.machine import cores
from harness.measure import in_fresh_process, let_threads_rest, peak_megabytes, reset_peak, timed
from harness.race import NEVER, Race, Runner
from harness.report import Line, Target, duration, print_lines, print_peers, print_text, progress
from harness.settings import Settings, UnavailableError
from peers import fann_rprop, numpy_lm, r_nnet, sklearn_lbfgs

# The sample, hidden units and goal RMSE.
PROBLEMS = {
    "saddle": (partial(saddle, 1000), 10, 0.002),
    "sinc": (partial(sinc, 10_000), 35, 0.002),
    "friedman": (partial(friedman, 20_000), 30, 0.01),
}
PEERS = {"numpy": numpy_lm, "fann": fann_rprop, "nnet": r_nnet, "lbfgs": sklearn_lbfgs}
ON_BLAS = ("numpy", "lbfgs")


def _netling(race: Race, seed: int) -> float:
    table = Table(race.sample.columns())
    options = {"hidden": race.units, "goal": race.goal, "time": race.limit, "seed": seed}
    model, seconds = timed(
        lambda: Model.fit(table, solver="lm", control=0, epochs=10**6, **options)
    )
    return seconds if model.describe()["stopped"] == "goal" else NEVER


def _median_seconds(runner: Runner, race: Race, seeds: int) -> float:
    let_threads_rest()
    times = []
    for seed in range(1, seeds + 1):
        seconds = runner(race, seed)
        times.append(seconds if seconds <= race.limit else NEVER)
        if times.count(NEVER) > seeds // 2:
            return NEVER
    return statistics.median(times)


def _best_blas_threads(runner: Runner, race: Race) -> int:
    """Small products run faster on one thread. The trial is a race to an easier goal."""
    trial = replace(race, goal=10 * race.goal, limit=race.limit / 5)

    def seconds(threads: int) -> float:
        with threadpool_limits(threads):
            return _median_seconds(runner, trial, 3)

    return min((cores(), 1), key=seconds)


def _peer_seconds(name: str, race: Race, seeds: int) -> float:
    runner = PEERS[name].seconds_to_goal
    with threadpool_limits(_best_blas_threads(runner, race) if name in ON_BLAS else 1):
        return _median_seconds(runner, race, seeds)


def _race_lines(problem: str, peers: list[str], settings: Settings) -> Iterator[Line]:
    sample, units, goal = PROBLEMS[problem]
    race = Race(sample(), units, goal, settings.limit / (10 if settings.short else 1))
    seeds = 1 if settings.short else 9

    def shown(seconds: float) -> str:
        return f">{race.limit:g} s" if seconds == NEVER else duration(seconds)

    progress(problem)
    ours = _median_seconds(_netling, race, seeds)
    times = {}
    for name in peers:
        progress(f"{problem}: {name}")
        times[name] = _peer_seconds(name, race, seeds)
    if not times:
        yield Line(f"{problem}, ms", ours * 1e3)
    others = [name for name in peers if name != "numpy"]
    for names, target in ([name for name in peers if name not in others], 4), (others, 20):
        if names:
            best = min(times[name] for name in names)
            yield Line(
                f"{problem} to RMSE {goal:g}",
                min(best, race.limit) / ours,
                Target(least=target),
                shown(ours),
                ", ".join(f"{name} {shown(times[name])}" for name in names),
                is_lower_bound=best == NEVER and ours != NEVER,
            )


def _extra_megabytes(rows: int) -> float:
    """What a fit of 505 weights adds to the memory that holds the caller's table."""
    table = Table(friedman(rows).columns())
    reset_peak()
    before = peak_megabytes()
    Model.fit(table, hidden=42, solver="lm", control=0, epochs=1)
    return peak_megabytes() - before


def _memory_line(rows: int) -> Line:
    progress(f"memory for {rows:,} rows")
    extra = in_fresh_process(partial(_extra_megabytes, rows))
    return Line(f"MB beyond the table: 505 weights, {rows:,} rows", extra, Target(most=50))


def _installed(peers: dict[str, ModuleType]) -> dict[str, str]:
    """Each usable peer's version."""
    versions = {}
    for name, peer in peers.items():
        try:
            versions[name] = peer.version()
        except UnavailableError as reason:
            print_text(f"Left out: {reason}.")
    return versions


def run(settings: Settings) -> None:
    peers = _installed({name: peer for name, peer in PEERS.items() if name in settings.peers})
    print_peers(peers.values())
    lines: list[Line] = []
    for problem in settings.problems:
        if problem == "memory":
            lines += (_memory_line(settings.size(rows)) for rows in (100_000, 1_000_000))
        else:
            lines += _race_lines(problem, list(peers), settings)
    print_lines(lines)
