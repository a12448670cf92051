"""Netling's default fit of a table, as a user gets it back from its file."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from harness.library import Model, Table
from harness.measure import let_threads_rest, timed
from harness.tables import Dataset


def default_fit(train: Dataset, effort: str = "standard") -> tuple[Model, float]:
    """The model, saved and loaded again, and the seconds of the fit call alone."""
    table = Table({**train.inputs, train.target: train.y})
    let_threads_rest()
    model, seconds = timed(
        lambda: Model.fit(table, target=train.target, task=train.task, effort=effort)
    )
    with NamedTemporaryFile(suffix=".netling") as file:
        model.save(Path(file.name))
        return Model.load(Path(file.name)), seconds
