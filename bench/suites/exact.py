"""The default fit at the two extremes: an exact function, and pure noise."""

import numpy as np

from harness.default_fit import default_fit
from harness.generated import Sample, saddle
from harness.report import Line, Target, figure, print_lines, print_peers
from harness.settings import Settings
from harness.tables import Dataset
from peers import learners


def _exact_function() -> Line:
    train, test = Dataset.of(saddle(1000)), Dataset.of(saddle(10_000, seed=1))
    ours = test.error(default_fit(train)[0].predict(test.inputs))
    theirs = test.error(learners.CatBoost(train).predict(test))
    name = "test RMSE from 1,000 points of x² - y²"
    return Line(name, ours, Target(most=0.005), peer=figure(theirs))


def _pure_noise(rows: int, tables: int) -> Line:
    def reported_r2(seed: int) -> float:
        rng = np.random.default_rng(seed)
        noise = Sample(rng.standard_normal((rows, 10)), rng.standard_normal(rows))
        return float(default_fit(Dataset.of(noise))[0].describe()["control"]["r2"])

    name = f"reported R² on {rows:,} rows of noise, highest of {tables}"
    return Line(name, max(map(reported_r2, range(tables))), Target(most=0.02))


def run(settings: Settings) -> None:
    print_peers([learners.version(learners.CatBoost)])
    tables = settings.size(5)
    print_lines([_exact_function(), *(_pure_noise(rows, tables) for rows in (500, 5000))])
