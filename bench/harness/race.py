"""A race to a goal error, with one hidden layer of tanh units."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from harness.generated import Sample

NEVER = math.inf


@dataclass(frozen=True)
class Race:
    sample: Sample
    units: int
    goal: float  # RMSE on the sample
    limit: float  # seconds

    def standardised(self) -> "Race":
        goal = self.goal / float(self.sample.y.std())
        return Race(self.sample.standardised(), self.units, goal, self.limit)

    def goal_sum_of_squares(self) -> float:
        return len(self.sample.y) * self.goal**2


# Seconds to the goal from one seed's initial weights, or NEVER.
Runner = Callable[[Race, int], float]
