"""Figures beside their targets, as Markdown."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


def figure(value: float, digits: int = 3) -> str:
    """That many significant digits, or a whole number; never an exponent."""
    if math.isnan(value):
        return "not given"
    if isinstance(value, int) or math.isinf(value) or value == 0:
        return f"{value:,}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1e3)} ms"


def speed(rows_per_second: float) -> str:
    return f"{figure(rows_per_second / 1e6)} M rows/s"


@dataclass(frozen=True)
class Target:
    least: float = -math.inf
    most: float = math.inf

    def margin(self, value: float) -> float:
        """The room left to the nearer limit; negative past it."""
        return -math.inf if math.isnan(value) else min(value - self.least, self.most - value)

    def __str__(self) -> str:
        if self.most == math.inf:
            return f"≥ {self.least:g}"
        if self.least == -math.inf:
            return f"≤ {self.most:g}"
        return f"{self.least:g} to {self.most:g}"


@dataclass(frozen=True)
class Line:
    """One result. `netling` and `peer` show the measurements that it comes from."""

    measure: str
    result: float
    target: Target | None = None
    netling: str = ""
    peer: str = ""
    is_lower_bound: bool = False  # the peer was stopped, so the true ratio is higher

    def verdict(self) -> str:
        if self.target is None:
            return ""
        if self.target.margin(self.result) >= 0:
            return "met"
        return "undecided" if self.is_lower_bound else "**missed**"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints aligned columns, leaving out the empty ones."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    widths = [max(3, *map(len, column)) for column in columns]
    padded = [
        [cell.ljust(width) for cell in (column[0], "-" * width, *column[1:])]
        for column, width in zip(columns, widths, strict=True)
    ]
    for cells in zip(*padded, strict=True):
        print(f"| {' | '.join(cells)} |")
    if columns:
        print(flush=True)


def print_lines(lines: Iterable[Line]) -> None:
    print_table(
        ["measure", "Netling", "peer", "result", "target", "verdict"],
        [
            [
                line.measure,
                line.netling,
                line.peer,
                (">" if line.is_lower_bound else "") + figure(line.result),
                str(line.target or ""),
                line.verdict(),
            ]
            for line in lines
        ],
    )


def print_text(text: str) -> None:
    print(text, end="\n\n", flush=True)


def print_peers(versions: Iterable[str]) -> None:
    if listed := "; ".join(versions):
        print_text(f"Peers: {listed}.")


def progress(text: str) -> None:
    print(f"  {text}", file=sys.stderr, flush=True)
