"""`suggest` and `study` take tables in memory, and answer as the command line does."""

import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import PROGRAM, SMALL, plots, run, species
from numpy.testing import assert_allclose, assert_array_equal

import netling


def suggested_by_program(model, X, y, *options):
    model.save("model.netling")
    X.assign(y=y).to_csv("train.csv", index=False)
    text = run(PROGRAM, "suggest", "model.netling", "train.csv", "--quiet", *options)
    return pd.read_csv(io.StringIO(text))


def test_every_kind_of_pool_gives_the_picks_of_the_command_line(model):
    pool = plots(400, seed=1)[0].assign(site=[f"S{row}" for row in range(400)])
    pool.to_csv("pool.csv", index=False)
    expected = suggested_by_program(model, *plots(), "--pool", "pool.csv", "-n", 7)
    for form in [pool, pool[pool.columns[::-1]], pl.from_pandas(pool), "pool.csv"]:
        found = model.suggest(*plots(), 7, pool=form).to_pandas()
        assert set(found) == set(expected)
        for name in ["pool_row", "nearest_row", "site", "soil", "why"]:
            assert list(found[name]) == list(expected[name])
        assert found.y.isna().all()


def test_generated_cases_are_those_of_the_command_line(model):
    options = ("--toward", 1.5, "--within", "a=0:0.5", "--at", "soil=clay")
    expected = suggested_by_program(model, *plots(), *options)
    found = model.suggest(*plots(), toward=1.5, within={"a": (0, 0.5)}, at={"soil": "clay"})
    assert_allclose(found["a"], expected.a)
    assert_allclose(model.predict(found), 1.5, atol=0.02)


@pytest.mark.parametrize("labels", [("ash", "elm", "oak"), (30, 1, 2), (True, False)])
def test_arrays_start_with_the_row_of_the_least_margin(labels):
    X, y = species(60, labels=labels)
    pool, _ = species(500, seed=1, labels=labels)
    model = netling.Classifier(**SMALL).fit(X, y)
    rows = model.suggest(X, y, 5, pool=pool)["pool_row"].astype(int) - 1
    assert rows[0] == np.diff(np.sort(model.predict_proba(pool))[:, -2:]).argmin()
    wanted = model.suggest(X, y, 3, toward=labels[0], pool=pool)["pool_row"].astype(int) - 1
    assert_array_equal(model.predict(pool[wanted]), labels[0])


def test_the_target_may_be_named_as_in_fit():
    X, y = plots(60)
    frame = X.assign(y=y.mask(y.index >= 50))
    with pytest.warns(netling.DataWarning):
        model = netling.Regressor(**SMALL).fit(frame, "y")
    found = model.suggest(frame, "y", 20, pool=frame)
    assert "Only 10 new cases" in found.notes[0]
    assert sorted(found["pool_row"]) == list(range(51, 61))


def test_mistakes_are_named(model):
    X, y = plots()
    with pytest.raises(netling.DataError, match="soil"):
        model.suggest(X, y, pool=X.drop(columns="soil"))
    with pytest.raises(netling.DataError, match="2 columns"):
        model.suggest(X, np.c_[y, y])
    with pytest.raises(netling.OptionError, match="is for classes"):
        model.suggest(X, y, sort="margin")


def test_a_study_is_that_of_the_command_line():
    X, y = plots()
    X.assign(y=y).to_csv("plots.csv", index=False)
    options = {"hidden": 6, "epochs": 20, "labels": 30, "count": 10, "repeats": 2}
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    expected = json.loads(run(PROGRAM, "study", "plots.csv", "--json", "--compare=average", *words))
    found = netling.study(X.assign(y=y), "curves.csv", compare=["average"], **options)
    errors = [[x["error"] for c in r["curves"] for x in c["points"]] for r in (found, expected)]
    assert errors[0] == errors[1]
    assert_allclose(pd.read_csv("curves.csv").error, errors[0], rtol=1e-6)
