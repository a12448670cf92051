"""Generated samples of known functions, and the networks that the speed suites time."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from harness.library import Array, Columns


@dataclass(frozen=True)
class Sample:
    x: Array
    y: Array

    def inputs(self) -> Columns:
        return {f"x{number}": column for number, column in enumerate(self.x.T, 1)}

    def columns(self) -> Columns:
        return {**self.inputs(), "y": self.y}

    def standardised(self) -> "Sample":
        x, y = ((values - values.mean(0)) / values.std(0) for values in (self.x, self.y))
        return Sample(x, y)


@dataclass(frozen=True)
class Network:
    inputs: int
    hidden: tuple[int, ...]
    activation: str

    def widths(self) -> tuple[int, ...]:
        return (self.inputs, *self.hidden, 1)

    def options(self) -> dict[str, object]:
        return {"hidden": ",".join(map(str, self.hidden)), "activation": self.activation}

    def random_layers(self) -> list[tuple[Array, Array]]:
        """Each layer's weights (inputs by units) and biases, in float32."""
        rng = np.random.default_rng(0)
        return [
            (rng.standard_normal((fan_in, units), "f") / fan_in**0.5, np.zeros(units, "f"))
            for fan_in, units in pairwise(self.widths())
        ]

    def __str__(self) -> str:
        return f"{'-'.join(map(str, self.widths()))} {self.activation}"


SMALL = Network(2, (35,), "tanh")
MEDIUM = Network(8, (64, 64), "relu")
LARGE = Network(54, (256, 256), "relu")


def waves(rows: int, inputs: int) -> Sample:
    """Noisy float32 rows, for timings where the function does not matter."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, inputs), "f")
    return Sample(x, np.sin(x).sum(1) / inputs**0.5 + 0.1 * rng.standard_normal(rows, "f"))


def saddle(rows: int, seed: int = 0) -> Sample:
    x = np.random.default_rng(seed).uniform(-2, 2, (rows, 2))
    return Sample(x, x[:, 0] ** 2 - x[:, 1] ** 2)


def sinc(rows: int) -> Sample:
    x = np.random.default_rng(0).uniform(-8, 8, (rows, 2))
    return Sample(x, np.sinc(x / np.pi).prod(1))


def friedman(rows: int) -> Sample:
    """Friedman's first function, without noise; five of its ten inputs do nothing."""
    x = np.random.default_rng(0).random((rows, 10))
    a, b, c, d, e = x.T[:5]
    return Sample(x, 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e)


def rugged(rows: int, seed: int) -> Sample:
    """Twenty inputs, some skewed, counted, correlated or idle; curves, steps, and noise of sd 1."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((20, rows))
    x[1] = 0.6 * x[0] + 0.8 * x[1]
    x[12:14] = np.exp(x[12:14])
    x[14:16] = rng.poisson(3, (2, rows))
    curves = 2 * np.sin(2 * x[0]) + np.abs(x[1]) + np.log1p(x[12]) + 0.3 * x[14]
    interactions = x[2] * x[3] + 2 * np.tanh(x[4] + x[5] - x[6]) + x[7] / (1 + x[13])
    steps = 2.0 * (x[8] > 0.5) + 0.5 * np.floor(2 * x[9]) + 1.5 * (x[15] % 2)
    regimes = 3.0 * ((x[10] > 0) & (x[11] < -0.3)) + np.where(x[14] > 3, x[10], -x[11])
    return Sample(x.T, curves + interactions + steps + regimes + rng.standard_normal(rows))


def write_csv(columns: Columns, file: Path | IO[bytes], header: bool = True) -> None:
    pl.DataFrame(dict(columns)).write_csv(file, include_header=header, float_precision=5)


def rmse(predicted: Array, actual: Array) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))
