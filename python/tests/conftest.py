"""Fixtures for the tests of the Python package, which loads the library in build/."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netling

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "netling"
NOISE = 0.1
SMALL = {"hidden": 6, "solver": "adam", "epochs": 30}
ENVIRONMENT = {
    **os.environ,
    "PYTHONPATH": str(ROOT / "python"),
    "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
    "MPLBACKEND": "agg",
}


def run(*command, **settings):
    """What a command that must succeed prints."""
    settings = {
        "env": ENVIRONMENT,
        "text": True,
        "timeout": 600,
        "stdout": subprocess.PIPE,
        **settings,
    }
    return subprocess.run(list(map(str, command)), check=True, **settings).stdout


def python(*arguments, **settings):
    return run(sys.executable, *arguments, **settings)


def plots(rows=300, seed=0):
    """y = sin(2a) + b², plus 1 on clay, plus NOISE."""
    random = np.random.default_rng(seed)
    a, b = random.uniform(-1, 1, (2, rows))
    soil = random.choice(["clay", "sand"], rows)
    y = np.sin(2 * a) + b**2 + (soil == "clay") + random.normal(0, NOISE, rows)
    return pd.DataFrame({"a": a, "b": b, "soil": soil}), pd.Series(y, name="y")


def matrix(rows=300, seed=0):
    """The same, with clay as 1 and sand as 0."""
    X, y = plots(rows, seed)
    return np.ascontiguousarray(X.assign(soil=X.soil == "clay"), float), y.to_numpy()


def species(rows=300, seed=0, labels=("ash", "elm", "oak")):
    """Classes that overlap a little."""
    random = np.random.default_rng(seed)
    kind = random.integers(0, len(labels), rows)
    return random.normal([np.cos(2 * kind), np.sin(2 * kind)], 0.3).T, np.array(labels)[kind]


def rmse(predicted, true):
    return np.sqrt(np.mean((predicted - np.asarray(true)) ** 2))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def model():
    return netling.Regressor(effort="quick").fit(*plots())
