"""Problems whose every label is known exactly. As a program, this is the oracle of one."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Problem(NamedTuple):
    inputs: int
    is_binary: bool  # else each input lies between -1 and 1
    rule: Callable[[Sequence[float]], bool | float]

    def label(self, case: Sequence[float]) -> str:
        value = self.rule(case)
        return ("yes" if value else "no") if isinstance(value, bool) else repr(value)


def _multiplexer(bits: Sequence[float]) -> bool:
    return bits[3 + int(4 * bits[0] + 2 * bits[1] + bits[2])] == 1


def _friedman(x: Sequence[float]) -> float:
    a, b, c, d, e = ((value + 1) / 2 for value in x)
    return 10 * math.sin(math.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


CLASSES = {
    "disc": Problem(2, False, lambda x: math.hypot(*x) < 0.7),
    "wave": Problem(2, False, lambda x: x[1] < 0.5 * math.sin(5 * x[0])),
    "quadrants": Problem(2, False, lambda x: (x[0] > 0.2) == (x[1] > -0.1)),
    "majority": Problem(21, True, lambda x: sum(x) > 10),
    "three rules": Problem(16, True, lambda x: all(x[0:3]) or all(x[3:7]) or all(x[7:12])),
    "multiplexer": Problem(11, True, _multiplexer),
}
NUMBERS = {
    "peak": Problem(2, False, lambda x: math.exp(-12 * math.dist(x, (0.3, -0.2)) ** 2)),
    "ripple": Problem(3, False, lambda x: math.sin(4 * x[0] * x[1]) + x[2] ** 2),
    "friedman": Problem(5, False, _friedman),
}
PROBLEMS = CLASSES | NUMBERS

if __name__ == "__main__":
    for line in list(sys.stdin)[1:]:
        print(PROBLEMS[sys.argv[1]].label([*map(float, line.split(","))]))
