"""Living in a Python process: memory, threads, fork, signals and progress."""

import multiprocessing
import os
import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import SMALL, matrix, plots
from numpy.testing import assert_array_equal

import netling
from netling import Regressor

ENDLESS = {"hidden": (64, 64), "solver": "adam", "epochs": 10**9, "control": 0}


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, pd.DataFrame, pl.DataFrame])
def test_float32_is_not_copied(form):
    X = np.random.default_rng(0).random((20000, 40), "f")
    data, y = form(X), X[:, 0].copy()
    tracemalloc.start()
    Regressor(hidden=2, solver="adam", epochs=1).fit(data, y).predict(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 5


def test_a_table_sees_later_changes_to_its_array():
    values = np.zeros(3, "f")
    table = netling.Table({"a": values})
    values[1] = 5
    assert table["a"].tolist() == [0, 5, 0]


def test_other_threads_run_during_a_call():
    """The reader waits on a pipe, with no callback to let go of the GIL, until Python writes."""
    netling.Regressor(**SMALL).fit(*plots()).save("model.netling")
    os.mkfifo("pipe")
    content = Path("model.netling").read_bytes()
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(netling.load, "pipe")
        Path("pipe").write_bytes(content)
        assert loading.result().model_.to_bytes() == content


def test_threads_share_a_model_and_fit_their_own():
    X, y = matrix()
    shared = Regressor(**SMALL).fit(X, y)

    def work(_):
        rows = [shared.predict(row[None])[0] for row in X]
        return rows, shared.predict(X), Regressor(**SMALL).fit(X, y).predict(X)

    with ThreadPoolExecutor(4) as pool:
        for results in pool.map(work, range(8)):
            assert_array_equal(results, [shared.predict(X)] * 3)


def fit_on_threads():
    X, y = matrix()
    return Regressor(effort="quick", threads=2).fit(X, y).predict(X)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_threads():
    expected = fit_on_threads()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(fit_on_threads).get(120), expected)


@pytest.fixture
def ctrl_c_once_inside(monkeypatch):
    """Has another thread send SIGINT once the library has started to report, and is back in C."""
    main = threading.main_thread().ident
    sender = threading.Timer(0.01, signal.pthread_kill, (main, signal.SIGINT))
    monkeypatch.setattr(
        "netling._progress.Display.progress", lambda *_: sender.ident or sender.start()
    )
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    sender.join()
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_once_inside")
def test_ctrl_c_raises_and_keeps_the_best_so_far():
    model = Regressor(**ENDLESS, time=60)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*plots())
    assert model.describe()["stopped"] == "interrupted"
    assert np.isfinite(model.predict(plots()[0])).all()


def test_ctrl_c_stops_a_prediction(request):
    wide = Regressor(hidden=(1000, 1000), solver="adam", epochs=1).fit(*matrix(20))
    table = netling.Table({name: np.broadcast_to(0.5, 10**6) for name in wide.model_.inputs})
    out = np.full((table.rows, 1), np.nan)
    request.getfixturevalue("ctrl_c_once_inside")
    with pytest.raises(KeyboardInterrupt):
        wide.model_.predict_matrix(table, bare=True, out=out)
    assert np.isnan(out[-1, 0])


def test_progress_shows_only_when_asked(capfd):
    Regressor(**SMALL).fit(*plots())
    assert capfd.readouterr() == ("", "")
    Regressor(**SMALL, verbose=True).fit(*plots())
    said = capfd.readouterr().err
    assert "Predicting y (regression) from a, b, soil." in said
    assert "\ntraining" in said
    model = Regressor(**SMALL, report_every=10).fit(*plots())
    lines = capfd.readouterr().err.splitlines()
    assert len(lines) == 3
    assert f"epoch 20, training error {model.history_['train_error'][19]:.4g}" in lines[1]
