"""Monte Carlo scenarios, against closed forms."""

import json
import shutil
from statistics import NormalDist

import numpy as np
import pytest
import rasters
import samples
from conftest import Netling

SLOPES = {"a": 2, "b": -1, "c": 0.5}
NORMAL = {"normal": [0, 1]}
SPREAD = {"a": {"normal": [1, 0.5]}, "b": {"normal": {"mean": 2, "sd": 2}}, "c": NORMAL}


@pytest.fixture(scope="session")
def line_files(tmp_path_factory):
    program = Netling(tmp_path_factory.mktemp("line"))
    table = dict(zip("abc", np.random.default_rng(0).uniform(-10, 10, (3, 300)), strict=True))
    table["y"] = 3 + sum(slope * table[name] for name, slope in SLOPES.items())
    program.fit(table, "--hidden", 0, "--solver", "lm")
    return program.folder


@pytest.fixture
def line(netling, line_files):
    """The program, with y = 3 + 2a - b + c / 2 as model.netling."""
    shutil.copytree(line_files, netling.folder, dirs_exist_ok=True)
    return netling


def simulate(netling, plan, *options):
    netling.write("plan.json", json.dumps(plan))
    return netling.json("simulate", "model.netling", "plan.json", *options)


def outputs(netling, plan, *options):
    """The first output of each scenario."""
    return [scenario["outputs"][0] for scenario in simulate(netling, plan, *options)["scenarios"]]


def shares(output, kind):
    return {share["name"]: share[kind] for share in output["shares"]}


def assert_within_error(found, error, expected):
    assert error > 0
    assert abs(found - expected) < 4 * error


def test_a_linear_model_matches_the_closed_forms(line):
    plan = {"inputs": SPREAD, "threshold": [0, 5], "quantiles": [0.01, 0.5, 0.9]}
    (y,) = outputs(line, plan, "--no-model-error")
    truth = NormalDist(3, np.sqrt(1 + 4 + 0.25))
    assert_within_error(y["mean"], y["mean_error"], truth.mean)
    assert y["mean_error"] == pytest.approx(truth.stdev / np.sqrt(100_000), rel=0.01)
    assert y["sd"] == pytest.approx(truth.stdev, rel=0.01)
    for quantile in y["quantiles"]:
        level, value = quantile["level"], truth.inv_cdf(quantile["level"])
        assert_within_error(quantile["value"], quantile["error"], value)
        error = np.sqrt(level * (1 - level) / 100_000) / truth.pdf(value)
        assert quantile["error"] == pytest.approx(error, rel=0.3)
    for above in y["above"]:
        assert_within_error(above["chance"], above["error"], 1 - truth.cdf(above["threshold"]))
    for share, variance in zip(y["shares"], [1, 4, 0.25], strict=True):
        for kind in ("first", "total"):
            assert_within_error(share[kind], share[f"{kind}_error"], variance / 5.25)
            assert share[f"{kind}_error"] < 0.01

    histogram = y["histogram"]
    edges = np.linspace(histogram["min"], histogram["max"], 51)
    expected = 100_000 * np.diff([truth.cdf(edge) for edge in edges])
    assert np.all(np.abs(histogram["counts"] - expected) < 4.5 * np.sqrt(expected))
    assert sum(histogram["counts"]) + histogram["below"] + histogram["above"] == 100_000


@pytest.mark.parametrize(
    ("setting", "mean", "variance", "upper_quartile"),
    [
        ({"uniform": [1, 4]}, 2.5, 0.75, 3.25),
        ({"triangular": {"min": 0, "mode": 1, "max": 4}}, 5 / 3, 13 / 18, 4 - np.sqrt(3)),
        ({"triangular": [0, 2, 2]}, 4 / 3, 2 / 9, np.sqrt(3)),
        ({"lognormal": {"meanlog": 0, "sdlog": 0.5}}, 1.1331, 0.3647, np.exp(0.3372)),
        ({"lognormal": {"mean": 2, "sd": 1}}, 2, 1, np.exp(0.5816 + 0.6745 * 0.4724)),
        ({"categories": {"1": 0.2, "2": 0, "5": 0.8}}, 4.2, 2.56, 5),
        ({"resample": [3, 1, 1]}, 5 / 3, 8 / 9, 3),
        ({"fixed": 2, "scale": {"uniform": [0, 1]}, "shift": 1}, 2, 1 / 3, 2.5),
        ({"normal": [0, 1], "within": [0, None]}, 0.3989, 0.5 - 0.3989**2, 0.6745),
    ],
)
def test_each_distribution_has_its_moments(line, setting, mean, variance, upper_quartile):
    plan = {"inputs": {"a": setting, "b": 3, "c": 0}, "quantiles": 0.75, "shares": False}
    (y,) = outputs(line, plan, "--no-model-error")
    assert_within_error(y["mean"], y["mean_error"], 2 * mean)
    assert y["sd"] == pytest.approx(2 * np.sqrt(variance), rel=0.02)
    assert y["quantiles"][0]["value"] == pytest.approx(2 * upper_quartile, abs=0.03)


def test_correlated_inputs_match_the_closed_forms(line):
    matrix = np.array([[1, 0.7, -0.3], [0.7, 1, 0.2], [-0.3, 0.2, 1]])
    plan = {
        "inputs": dict.fromkeys("abc", NORMAL),
        "correlation": {"inputs": ["a", "b", "c"], "matrix": matrix.tolist()},
        "scenarios": {"all": {}, "held": {"b": 0}, "apart": {"correlation": [["a", "c", 0]]}},
        "model_error": False,
    }
    matrices = [matrix, matrix[::2, ::2], np.eye(3)]
    for y, names, within in zip(outputs(line, plan), ["abc", "ac", "abc"], matrices, strict=True):
        slopes = np.array([SLOPES[name] for name in names])
        variance = slopes @ within @ slopes
        assert y["sd"] == pytest.approx(np.sqrt(variance), rel=0.01)
        first = (within @ slopes) ** 2 / variance
        total = slopes**2 / np.diag(np.linalg.inv(within)) / variance
        assert shares(y, "first") == pytest.approx(dict(zip(names, first, strict=True)), abs=0.02)
        assert shares(y, "total") == pytest.approx(dict(zip(names, total, strict=True)), abs=0.02)


def test_a_correlation_keeps_each_input_its_distribution(line):
    plan = {"inputs": {"a": {"uniform": [0, 1]}, "b": {"uniform": [0, 1]}, "c": 0}}
    (y,) = outputs(line, {**plan, "correlation": [["a", "b", 0.8]]}, "--no-model-error")
    spearman = 6 / np.pi * np.arcsin(0.8 / 2)
    assert_within_error(y["mean"], y["mean_error"], 3.5)
    assert y["sd"] == pytest.approx(np.sqrt((5 - 4 * spearman) / 12), rel=0.01)


@pytest.mark.optimised
def test_sobol_indices_of_a_net_fitted_to_ishigami(netling):
    a, b, c = np.random.default_rng(0).uniform(-np.pi, np.pi, (3, 3000))
    y = np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)
    netling.fit({"a": a, "b": b, "c": c, "y": y})
    (found,) = outputs(netling, {"inputs": {name: {"uniform": [-np.pi, np.pi]} for name in "abc"}})
    first = {"a": 0.3139, "b": 0.4424, "c": 0, "model_error": 0}
    total = {"a": 0.5576, "b": 0.4424, "c": 0.2437, "model_error": 0}
    assert shares(found, "first") == pytest.approx(first, abs=0.03)
    assert shares(found, "total") == pytest.approx(total, abs=0.03)


def test_scenarios_share_their_draws(line):
    scenarios = {"now": {}, "more": {"a": {"shift": 1}}, "wider": {"b": {"normal": [2, 3]}}}
    now, more, wider = outputs(line, {"inputs": SPREAD, "scenarios": scenarios, "shares": False})
    assert now["difference"] is None
    assert more["difference"]["mean"] == pytest.approx(2, abs=1e-4)
    assert more["difference"]["sd"] < 1e-4
    assert more["difference"]["above"][0]["chance"] == 1
    assert wider["difference"]["sd"] == pytest.approx(1, rel=0.01)
    assert now["histogram"]["min"] == wider["histogram"]["min"]


def test_rows_are_drawn_whole_unless_resampled_alone(line):
    (line.folder / "plans").mkdir()
    line.write("plans/base.csv", {"b": [0, 2], "a": [0, 1]})
    line.write("plans/other.csv", {"a": [5, 6], "b": [10, 12]})
    other = {"resample": "other.csv"}
    scenarios = {"whole": {}, "alone": {"a": {"resample": True}}, "other": {"a": other, "b": other}}
    plan = {"base": "base.csv", "inputs": {"c": 0}, "scenarios": scenarios, "model_error": False}
    line.write("plans/plan.json", json.dumps(plan))
    report = line.json("simulate", "model.netling", "plans/plan.json")
    whole, alone, other = (scenario["outputs"][0] for scenario in report["scenarios"])
    assert whole["sd"] < 1e-4
    assert other["sd"] < 1e-4
    assert alone["sd"] == pytest.approx(np.sqrt(2), rel=0.01)
    assert shares(alone, "first") == pytest.approx({"a": 0.5, "base": 0.5}, abs=0.02)


def test_a_date_is_shifted_by_days(netling):
    days = np.arange(200)
    table = {"sown": np.datetime64("2020-01-01") + days, "y": days / 2}
    netling.fit(table, "--inputs", "sown", "--hidden", 0, "--solver", "lm")
    plan = {
        "inputs": {"sown": "2020-03-01"},
        "scenarios": {"now": {}, "later": {"sown": {"shift": 10}}},
        "model_error": False,
    }
    expected = samples.numbers(netling.predict({"sown": ["2020-03-01", "2020-03-11"]}), "y_pred")
    assert expected[1] > expected[0] + 1
    assert [x["mean"] for x in outputs(netling, plan)] == pytest.approx(expected)


def test_a_name_without_its_unit_is_pointed_to_the_whole(netling):
    netling.fit({"soil": [1, 3, 2, 5], "Rain (mm/year)": [4, 1, 2, 7], "y": [1, 2, 4, 3]})
    netling.write("plan.json", '{"inputs": {"rain": 5}}')
    assert 'name is "Rain (mm/year)"' in netling.error("simulate", "model.netling", "plan.json")


def test_the_share_outside_the_training_data(line):
    line.write("base.csv", {"a": [0, 1, 2, 1000], "b": [0] * 4, "c": [0] * 4})
    plan = {"scenarios": {"now": {}, "far": {"b": {"shift": 100}}}, "draws": 10000}
    now, far = simulate(line, plan, "--base", "base.csv")["scenarios"]
    assert (now["outside"], far["outside"]) == (pytest.approx(0.25, abs=0.02), 1)
    done = line("simulate", "model.netling", "plan.json", "--base", "base.csv")
    assert "In far, 100" in done.stderr
    assert "change from now" in done.stdout


@pytest.mark.parametrize("options", [(), ("--transform", "log")])
def test_the_models_error_spans_its_interval(netling, options):
    table = samples.plots()
    netling.fit({**table, "y": table["y"] + 2}, *samples.SMALL_NETWORK, *options)
    (row,) = netling.predict({"a": [0.2], "b": [0.5], "soil": ["clay"]})
    plan = {"inputs": {"a": 0.2, "b": 0.5, "soil": "clay"}}
    (y,) = outputs(netling, plan)
    expected = [float(row[name]) for name in ("y_lo", "y_pred", "y_hi")]
    assert [quantile["value"] for quantile in y["quantiles"]] == pytest.approx(expected, abs=0.01)
    assert shares(y, "total") == {"model_error": 1}
    (exact,) = outputs(netling, plan, "--no-model-error")
    assert (exact["sd"], exact["min"]) == (0, pytest.approx(expected[1]))


def test_classes_give_their_probabilities(netling):
    netling.fit(samples.species(), *samples.TINY_NETWORK)
    rows = netling.predict(samples.species())
    (scenario,) = simulate(netling, {"base": "new.csv", "shares": False})["scenarios"]
    assert [output["name"] for output in scenario["outputs"]] == ["p_ash", "p_elm", "p_oak"]
    for output in scenario["outputs"]:
        expected = samples.numbers(rows, output["name"]).mean()
        assert_within_error(output["mean"], output["mean_error"], expected)


@pytest.mark.threads
def test_the_seed_alone_decides(fitted):
    inputs = {"a": NORMAL, "soil": {"categories": {"sand": 0.5, "clay": 0.5}}}
    plan = {"base": "train.csv", "inputs": inputs, "draws": 9000, "shares": 5000}
    plan |= {"correlation": [["a", "soil", 0.5]], "scenarios": {"x": {}, "y": {"b": {"scale": 2}}}}
    one = simulate(fitted, plan, "--threads", 1)
    assert simulate(fitted, plan, "--threads", 3) == one
    assert simulate(fitted, plan, "--seed", 2)["scenarios"] != one["scenarios"]


@pytest.mark.threads
def test_maps_match_the_closed_forms(line):
    a = rasters.hills((9, 300))
    a[2, 3] = np.nan
    rasters.write(line.folder / "a.tif", a)
    plan = {"rasters": ["a.tif"], "inputs": {"b": NORMAL, "c": {"normal": [0, 2]}}, "threshold": 3}
    plan |= {"scenarios": {"now": {}, "twice": {"a": {"scale": 2}}}, "model_error": False}
    report = simulate(line, plan, "-o", "one.tif", "--threads", 1)
    simulate(line, plan, "-o", "three.tif", "--threads", 3)
    bands = rasters.read(line.folder / "one.tif")
    np.testing.assert_equal(rasters.read(line.folder / "three.tif"), bands)
    assert [band["name"] for band in report["bands"]] == list(bands)
    assert (report["cells"], report["draws"]) == (a.size - 1, 200)
    np.testing.assert_allclose(bands["twice_y_difference_mean"], 2 * a, atol=1e-4)

    simulate(line, {**plan, "shares": True}, "-o", "y.tif", "--window", "0,0,5,3", "--draws", 20000)
    bands = rasters.read(line.folder / "y.tif")
    mean, blank = 3 + 2 * a[:3, :5], 0 * a[:3, :5]
    chance = np.vectorize(lambda x: 1 - NormalDist(x, np.sqrt(2)).cdf(3))(mean)
    expected = {"mean": mean, "sd": blank + np.sqrt(2), "q95": mean + 1.645 * np.sqrt(2)}
    expected |= {"above_3": chance, "mean_error": blank + 0.01, "first_b": blank + 0.5}
    for name, cells in expected.items():
        np.testing.assert_allclose(bands[f"now_y_{name}"], cells, rtol=0.04, err_msg=name)
    np.testing.assert_equal(bands["now_outside"], blank)


THREE = [["a", "b", 0.9], ["a", "c", 0.9], ["b", "c", -0.9]]


def matrix(rows):
    return {"inputs": SPREAD, "correlation": {"inputs": ["a", "b"], "matrix": rows}}


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({"scenarios": {"x": {}, "dry": {"bb": 1}}}, ['scenario "dry"', '"bb"', 'name is "b"']),
        ({"inputs": {"a": {"normal": [0, -1]}}}, ['input "a"', "cannot be negative"]),
        ({"inputs": {"a": {"uniform": [2, 1]}}}, ['input "a"', "A below B"]),
        ({"inputs": {"a": {"triangular": [0, 5, 1]}}}, ["M between"]),
        ({"inputs": {"a": {"lognormal": {"mean": -1, "sd": 1}}}}, ["above 0"]),
        ({"inputs": {"a": {"lognormal": [0, 1]}}}, ["meanlog"]),
        ({"inputs": {"a": {"categories": {"1": 0.5, "2": 0.7}}}}, ["add up to 1.2"]),
        ({"inputs": {"a": {"gamma": [1, 1]}}}, ['"gamma"', "triangular"]),
        ({"inputs": {"a": {"fixed": 1, "normal": [0, 1]}}}, ["cannot be both"]),
        ({"inputs": {"a": "-20%"}}, ["a value or a change", "scale"]),
        ({"inputs": {"a": "+2"}}, ["a value or a change", "shift"]),
        ({"inputs": {"y": 1}}, ['"y" is what the model predicts']),
        ({"inputs": {"a": "much"}}, ['"much" is not a number']),
        ({"inputs": SPREAD, "correlation": THREE}, ['"c"', "not positive definite"]),
        ({"inputs": SPREAD, "correlation": [["a", "b", 1.2]]}, ['"a" with "b"', "below 1"]),
        ({"inputs": SPREAD, "correlation": [["a", "d", 0.2]]}, ['"d"']),
        ({"inputs": {"a": NORMAL}, "correlation": THREE[:1]}, ['"b"', "not drawn"]),
        (matrix([[1, 0.5], [0.4, 1]]), ["both 0.5 and 0.4"]),
        (matrix([[2, 0], [0, 1]]), ["must be 1"]),
        (matrix([[1, 0]]), ["2 rows of 2"]),
        ({"quantiles": [95]}, ["from 0 to 1"]),
        ({"treshold": 1}, ['"treshold"', "threshold"]),
    ],
)
def test_mistakes_are_named_before_any_work(line, plan, words):
    """The base table is absent and the draws are endless, so any work would show."""
    line.write("plan.json", json.dumps({**plan, "base": "absent.csv", "draws": 1e12}))
    message = line.error("simulate", "model.netling", "plan.json", timeout=60)
    for word in ["plan.json", *words]:
        assert word in message


def test_mistakes_about_categories_and_files(fitted):
    def error(text, *options, status=1):
        fitted.write("plan.json", text)
        return fitted.error("simulate", "model.netling", "plan.json", *options, status=status)

    assert 'never seen "peat"' in error('{"inputs": {"soil": "peat"}}')
    assert "needs numbers" in error('{"inputs": {"soil": {"shift": 1}}}')
    assert "needs a base table" in error('{"inputs": {"a": {"resample": true}}}')
    assert "plan.json, line 2" in error('{"inputs":\n{"a": 1, "a": 2}}')
    assert "-o OUT.tif" in error('{"rasters": ["a.tif"]}', status=2)
    assert "as UTF-8" in error("{}".encode("utf-16"))
    assert "no rasters" in error("{}", "-o", "out.tif", status=2)
