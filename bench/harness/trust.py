"""How far a fitted model's intervals, reported error and `outside` flag hold on test rows."""

import math

import numpy as np

from harness.library import Model
from harness.tables import Dataset

COVERAGE = "covered by 90% intervals, %"
CHEAPEST = "covered in the lowest predicted fifth, %"
DEAREST = "covered in the highest predicted fifth, %"
REPORTED_ERROR = "reported error"
REPORTED = "reported over test error"
ORDINARY = "ordinary rows flagged, %"
MOVED = "moved rows flagged, %"


def _moved(model: Model, train: Dataset, test: Dataset) -> float | None:
    """The share flagged once the most important number is 3 sd past its range."""
    numeric = [
        column
        for column in model.describe()["columns"]
        if column["type"] == "number" and column["name"] in train.inputs and "importance" in column
    ]
    if not numeric:
        return None
    name = max(numeric, key=lambda column: column["importance"])["name"]
    far = np.nanmax(train.inputs[name]) + 3 * np.nanstd(train.inputs[name])
    return float(model.predict({**test.inputs, name: np.full(len(test), far)})["outside"].mean())


def trust_figures(model: Model, train: Dataset, test: Dataset) -> dict[str, float]:
    """Each figure that the model has the outputs for."""
    predictions, control = model.predict(test.inputs), model.describe()["control"]
    reported = control["rmse"] if train.task == "regression" else math.sqrt(control["brier"])
    figures = {REPORTED_ERROR: reported}
    if f"{test.target}_lo" in predictions:
        low, middle, high = (predictions[f"{test.target}_{end}"] for end in ("lo", "pred", "hi"))
        covered = 100 * ((low <= test.y) & (test.y <= high))[np.argsort(middle)]
        fifths = np.array_split(covered, 5)
        figures |= {COVERAGE: covered.mean(), CHEAPEST: fifths[0].mean(), DEAREST: fifths[4].mean()}
    if "outside" in predictions:
        figures[ORDINARY] = 100 * predictions["outside"].mean()
        if (moved := _moved(model, train, test)) is not None:
            figures[MOVED] = 100 * moved
    return figures
