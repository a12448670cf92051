"""Generated tables that are large in one way each, at three sizes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from harness.library import Array

Cells = dict[str, Array]
WORDS = np.array(["loam", "wet, stony", "near the ditch", 'marked "B"', "résumé", "mown", "shaded"])


@dataclass(frozen=True)
class Shape:
    rows: int = 2000  # to fit
    new_rows: int = 20_000  # to predict; cells, draws and candidates go with them
    numbers: int = 8
    classes: int = 0
    targets: int = 1
    levels: int = 0  # of each of four categories; a column of notes has a word for every ten

    def target_names(self) -> list[str]:
        return [f"y{number + 1}" for number in range(self.targets)]

    def scaled(self, fields: tuple[str, ...], factor: float) -> Self:
        return replace(self, **{x: max(2, round(getattr(self, x) * factor)) for x in fields})

    def table(self, rows: int, seed: int) -> Cells:
        """Each target, or each class's score, is a noisy wave along its own direction."""
        world, rng = np.random.default_rng(0), np.random.default_rng(seed)
        x = rng.standard_normal((self.numbers, rows)).round(4)
        columns = {f"x{number}": values for number, values in enumerate(x, 1)}
        active = x[:8]
        directions = world.standard_normal((self.classes or self.targets, len(active)))
        y = np.sin(0.4 * directions @ active)
        y += 0.1 * rng.standard_normal(y.shape)
        for number in range(4 * bool(self.levels)):
            codes = rng.integers(self.levels, size=rows)
            columns[f"place{number}"] = _named("field by the road no. ", self.levels)[codes]
            y += 0.2 * world.standard_normal(self.levels)[codes]
        if self.levels:
            words = WORDS.astype(object)[rng.integers(len(WORDS), size=(rows, self.levels // 10))]
            columns["notes"] = np.array([" ".join([*x, str(i)]) for i, x in enumerate(words)], "O")
        if self.classes:
            return {**columns, "y1": _named("kind", self.classes)[y.argmax(0)]}
        return {**columns, **dict(zip(self.target_names(), y.round(4), strict=True))}


def _named(prefix: str, count: int) -> Array:
    return np.array([f"{prefix}{number}" for number in range(count)], object)


# The usual size of each, and what is ten times as large in the large one.
SHAPES = {
    "long": (Shape(new_rows=100_000), ("rows", "new_rows")),
    "wide": (Shape(numbers=50), ("numbers",)),
    "classes": (Shape(classes=10), ("classes",)),
    "text": (Shape(levels=50), ("levels",)),
    "targets": (Shape(targets=5), ("targets",)),
}
TINY = Shape(rows=60, new_rows=100)
