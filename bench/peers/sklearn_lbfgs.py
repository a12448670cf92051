"""scikit-learn's MLP under L-BFGS."""

import time
from typing import Any

import sklearn
from sklearn.neural_network import MLPRegressor

from harness.library import Array
from harness.race import NEVER, Race


class _FinishedError(Exception):
    """Carries the result out of the optimiser."""


def seconds_to_goal(race: Race, seed: int) -> float:
    race = race.standardised()
    goal_loss = race.goal**2 / 2
    model = MLPRegressor(
        hidden_layer_sizes=(race.units,),
        activation="tanh",
        solver="lbfgs",
        alpha=0,
        tol=0,
        max_iter=10**9,
        max_fun=10**9,
        random_state=seed,
    )
    objective = model._loss_grad_lbfgs

    # The estimator has no goal, time limit or callback, so its objective does the watching.
    def watched(*arguments: Any) -> tuple[float, Array]:
        loss, gradient = objective(*arguments)
        seconds = time.perf_counter() - start
        if loss <= goal_loss or seconds > race.limit:
            raise _FinishedError(seconds if loss <= goal_loss else NEVER)
        # Below a loss of 1, SciPy's test for a stall is absolute and would end the run early.
        return loss / goal_loss, gradient / goal_loss

    model._loss_grad_lbfgs = watched
    start = time.perf_counter()
    try:
        model.fit(race.sample.x, race.sample.y)
    except _FinishedError as finished:
        return float(finished.args[0])
    return NEVER


def version() -> str:
    return f"scikit-learn {sklearn.__version__}"
