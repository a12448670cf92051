"""Real tables, their splits, and the error of a prediction."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from harness.generated import Sample, rmse
from harness.library import Array, Columns
from harness.settings import UnavailableError

TASKS = ("regression", "classification")


@dataclass(frozen=True)
class Dataset:
    name: str
    task: str
    inputs: Columns
    target: str
    y: Array

    @staticmethod
    def read(path: Path) -> "Dataset":
        """The target is the last column, and the folder's name is the task."""
        frame = pl.read_csv(path, infer_schema_length=None).cast({pl.Int64: pl.Float64})
        task, target = path.parent.name, frame.columns[-1]
        y = frame.drop_in_place(target).cast(pl.Float64 if task == "regression" else pl.String)
        inputs = {column.name: column.to_numpy() for column in frame.cast({pl.Boolean: pl.String})}
        return Dataset(path.stem, task, inputs, target, y.to_numpy())

    @staticmethod
    def of(sample: Sample) -> "Dataset":
        return Dataset("generated", "regression", sample.inputs(), "y", sample.y)

    def __len__(self) -> int:
        return len(self.y)

    def text_inputs(self) -> list[str]:
        return [name for name, values in self.inputs.items() if values.dtype == object]

    def take(self, rows: Array) -> "Dataset":
        inputs = {name: values[rows] for name, values in self.inputs.items()}
        return replace(self, inputs=inputs, y=self.y[rows])

    def splits(self) -> Iterator[tuple["Dataset", "Dataset"]]:
        """Training and test rows."""
        rows = len(self)
        for seed in range(5 if rows < 1100 else 3 if rows < 2500 else 1):
            order = np.random.default_rng(seed).permutation(rows)
            yield self.take(order[rows // 5 :]), self.take(order[: rows // 5])

    def error(self, predictions: Columns) -> float:
        """RMSE, or the root of the Brier score summed over classes."""
        if self.task == "regression":
            return rmse(predictions[f"{self.target}_pred"], self.y)
        chances = {name[2:]: values for name, values in predictions.items() if name[:2] == "p_"}
        classes = sorted({*chances, *self.y})  # a rare one may have missed the training rows
        brier = sum(np.mean((chances.get(name, 0.0) - (self.y == name)) ** 2) for name in classes)
        return float(np.sqrt(brier))


def find_tables(folder: Path, names: list[str] | None) -> list[Path]:
    paths = [path for task in TASKS for path in sorted((folder / task).glob("*.csv"))]
    if not paths:
        raise UnavailableError(f"no tables in {folder}/regression or /classification; see --data")
    if unknown := set(names or ()) - {path.stem for path in paths}:
        raise UnavailableError(f"{folder} has no table named {', '.join(sorted(unknown))}")
    return [path for path in paths if names is None or path.stem in names]
