"""Scenarios, forecasts and rules from Python give what the program gives."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PROGRAM, ROOT, plots, run

import netling


def program(*arguments):
    return json.loads(run(PROGRAM, *arguments, "--json", "--quiet"))


def test_scenarios_are_those_of_the_program(model):
    X, _ = plots()
    plan = {"scenarios": {"now": {}, "more": {"a": {"shift": 0.25}}}, "threshold": 1}
    model.save("model.netling")
    X.to_csv("base.csv", index=False)
    Path("plan.json").write_text(json.dumps(plan))
    expected = program("simulate", "model.netling", "plan.json", "--base=base.csv", "--draws=500")
    plan["threshold"] = np.float32(1)
    assert model.simulate(plan, X, draws=500) == expected
    assert model.simulate("plan.json", "base.csv", draws=500) == expected
    with pytest.raises(netling.DataError, match='nearest name is "soil"'):
        model.simulate({"inputs": {"soyl": "clay"}})
    with pytest.raises(netling.DataError, match="in a file"):
        model.simulate({"base": "base.csv"})


@pytest.mark.parametrize("options", [{"lags": 2, "effort": "quick"}, {"recurrent": True}])
def test_forecasts_are_those_of_the_program(options):
    level = np.sin(np.arange(100) / 3) + np.random.default_rng(0).normal(0, 0.05, 100)
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=100), "level": level})
    model = netling.Regressor(time_column="day", **options).fit(frame, "level")
    model.save("model.netling")
    frame.to_csv("past.csv", index=False)
    expected = program("forecast", "model.netling", "past.csv", "--steps", 3)["rows"]
    for estimator in (model, netling.load("model.netling"), pickle.loads(pickle.dumps(model))):
        ahead = estimator.forecast(frame, 3)
        assert ahead["level_hi"].tolist() == [row[4] for row in expected]
        assert ahead["day"][0] == np.datetime64("2020-04-10")
        assert np.abs(estimator.predict(frame) - level)[10:].mean() < 0.15
    with pytest.raises(netling.OptionError, match="fit it again"):
        model.model_._fit_further(netling.Table(frame), None)


def test_a_series_may_be_one_column():
    wave = {"y": np.sin(np.arange(103) / 3)}
    past = {"y": wave["y"][:100]}
    model = netling.Regressor(lags=2, hidden=0).fit(past, "y")
    assert model.forecast(past, 3)["y_pred"] == pytest.approx(wave["y"][100:], abs=0.01)


@pytest.mark.parametrize("name", ["day", None])
def test_the_time_may_be_the_index(name):
    days = pd.date_range("2020-01-01", periods=100, name=name)
    level = pd.Series(np.sin(np.arange(100) / 3), days, name="level")[::-1]
    for past in (level, level.to_frame()):
        model = netling.Regressor(lags=2, hidden=0, time_column=name).fit(past, "level")
        ahead = model.forecast(past, 2)
        assert ahead[name or "time"][0] == np.datetime64("2020-04-10")
        assert ahead["level_pred"] == pytest.approx(np.sin(np.array([100, 101]) / 3), abs=0.01)


def test_a_series_may_be_arrays():
    rain = np.random.default_rng(0).random((100, 1))
    flow = 2 * np.roll(rain[:, 0], 1)
    model = netling.Regressor(lags=1, hidden=0).fit(rain, flow)
    ahead = model.forecast(np.column_stack([rain, flow]))
    assert ahead["y_pred"] == pytest.approx(2 * rain[-1], abs=0.001)
    with pytest.raises(netling.DataError, match="the target too"):
        model.predict(rain)


def test_rules_predict_and_explain():
    model = netling.import_model(ROOT / "examples" / "rules" / "habitat.fcl")
    reaches = pd.DataFrame({"depth": [80, 25, 280], "temperature": [14, 18, 14]})
    assert model.predict(reaches)[0] == pytest.approx(260 / 3)
    assert model.predict(np.array([[14.0, 80]])) == pytest.approx([260 / 3])
    assert model.outside(reaches).tolist() == [False, False, True]
    strengths = pd.DataFrame(model.explain(reaches))
    assert strengths.loc[1].to_dict() == pytest.approx({"1": 0.5, "2": 0, "3": 0.35, "4": 1 / 3})
    Path("bad.fcl").write_text("FUNCTION_BLOCK x\n  RULES")
    with pytest.raises(netling.DataError, match="line 2, column 3") as raised:
        netling.import_model("bad.fcl")
    assert raised.value.row == 2
