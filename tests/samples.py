"""Small made-up tables with known answers, as dicts of columns."""

import numpy as np

NOISE = 0.1
QUICK = ("--effort", "quick")
SMALL_NETWORK = ("--hidden", 6, "--solver", "adam", "--epochs", 30)
TINY_NETWORK = ("--hidden", 4, "--solver", "adam", "--epochs", 5)
ENDLESS = ("--hidden", "64,64", "--solver", "adam", "--epochs", 10**9, "--control", 0)
XOR = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]}


def plots(rows=300, seed=0):
    """y = sin(2a) + b², plus 1 on clay, plus NOISE."""
    random = np.random.default_rng(seed)
    a, b = random.uniform(-1, 1, (2, rows))
    soil = random.choice(["clay", "sand"], rows)
    y = np.sin(2 * a) + b**2 + (soil == "clay") + random.normal(0, NOISE, rows)
    return {"a": a, "b": b, "soil": soil, "y": y}


def species(rows=300, seed=0):
    """Three classes that overlap a little."""
    random = np.random.default_rng(seed)
    kind = random.integers(0, 3, rows)
    a, b = random.normal([np.cos(2 * kind), np.sin(2 * kind)], 0.4)
    return {"a": a, "b": b, "kind": np.array(["ash", "elm", "oak"])[kind]}


def without(table, *names):
    return {name: values for name, values in table.items() if name not in names}


def blanked(values, rows):
    """A copy of a column with those rows empty."""
    return [None if row in rows else value for row, value in enumerate(values)]


def numbers(rows, name):
    """One column of the rows that the program wrote."""
    return np.array([float(row[name]) for row in rows])


def rmse(predicted, true):
    return np.sqrt(np.mean((predicted - np.asarray(true)) ** 2))
