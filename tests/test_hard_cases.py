"""Small, clean tables of the kinds that break other tools."""

import os

import numpy as np
import pytest
from samples import QUICK, blanked, numbers, plots, rmse, species, without

both_fits = pytest.mark.parametrize("how", [QUICK, ("--hidden", 6)], ids=["default", "by hand"])


def fit_and_hear_notes(netling, table):
    netling.write("train.csv", table)
    notes = netling("fit", "train.csv", "-o", "model.netling", *QUICK).stderr
    return netling.json("show", "model.netling"), notes


def test_a_constant_column_is_left_out_and_named(netling):
    model, notes = fit_and_hear_notes(netling, {"always7": [7] * 300, **plots()})
    assert model["inputs"] == ["a", "b", "soil"]
    assert "always7" in notes


def test_minus_one_zero_one_scales_and_unscales(netling):
    x = [-1, 0, 1] * 10
    netling.fit({"x": x, "y": x}, "--hidden", 0, "--solver", "lm")
    assert numbers(netling.predict({"x": x}), "y_pred") == pytest.approx(x, abs=1e-6)


@both_fits
def test_two_rows_with_equal_targets_give_that_value_or_a_reason(netling, how):
    netling.write("train.csv", {"x": [1.5, 2], "y": [5, 5]})
    with netling.start("fit", "train.csv", "-o", "model.netling", *how, text=True) as fit:
        _, message = fit.communicate()
    if fit.returncode == 0:
        assert numbers(netling.predict({"x": [1.5, 9]}), "y_pred") == pytest.approx(5)
    else:
        assert fit.returncode == 1
        assert any(cause in message for cause in ["few", "at least", "only", "same"])
        assert netling.files() == {"train.csv"}


@both_fits
@pytest.mark.parametrize(
    ("column", "scale", "shift"),
    [("y", 1e6, 5e6), ("y", 1e-9, 0), ("y", 1, -50), ("a", 100, 1.7e9)],
)
def test_units_do_not_change_the_fit(netling, how, column, scale, shift):
    table = plots()
    ordinary = netling.fit(table, *how)["control"]["r2"]
    table[column] = table[column] * scale + shift
    assert netling.fit(table, *how)["control"]["r2"] == pytest.approx(ordinary, abs=0.005)
    assert rmse(numbers(netling.predict(table), "y_pred"), table["y"]) < 0.25 * table["y"].std()


@pytest.mark.parametrize("solver", ["sgd", "adam"])
def test_a_huge_rate_is_called_divergence_and_saves_nothing(netling, solver):
    netling.write("train.csv", plots())
    message = netling.error("fit", "train.csv", "--hidden", 6, "--solver", solver, "--rate", 1e6)
    assert "diverged" in message
    assert "--rate" in message
    assert netling.files() == {"train.csv"}


def test_column_order_and_extra_columns_do_not_matter(fitted):
    table = plots(seed=1)
    shuffled = {"soil": table["soil"], "extra": table["y"], "b": table["b"], "a": table["a"]}
    expected = numbers(fitted.predict(table), "y_pred")
    assert list(numbers(fitted.predict(shuffled), "y_pred")) == list(expected)


def test_an_absent_column_is_named_with_the_nearest_present(fitted):
    fitted.write("new.csv", "a,b,soyl\n0,0,clay\n")
    message = fitted.error("predict", "model.netling", "new.csv", "-o", "out.csv")
    assert "soil" in message
    assert "soyl" in message
    assert "out.csv" not in fitted.files()


@pytest.mark.parametrize(
    "ids", [[f"S-{i}" for i in range(300)], range(1, 301)], ids=["text", "count"]
)
def test_an_id_column_is_left_out_and_named(netling, ids):
    model, notes = fit_and_hear_notes(netling, {"sample_id": ids, **plots()})
    assert model["inputs"] == ["a", "b", "soil"]
    assert "sample_id" in notes


@pytest.mark.parametrize(("name", "first"), [("year", 1981), ("x", 1)])
def test_a_lone_counter_stays_an_input(netling, name, first):
    table = {name: range(first, first + 40), "y": np.sqrt(np.arange(40))}
    assert netling.fit(table, *QUICK)["inputs"] == [name]


def test_an_id_is_not_guessed_as_the_target(netling):
    netling.write("train.csv", {**plots(), "id": [f"S-{i}" for i in range(300)]})
    with netling.start("fit", "train.csv", text=True) as fit:
        assert "--target" in fit.communicate()[1]
    assert fit.returncode in {1, 2}


@both_fits
def test_an_unknown_category_is_predicted_and_flagged(netling, how):
    netling.fit(plots(), *how)
    rows = netling.predict({"a": [0, 0, 0], "b": [0, 0, 0], "soil": ["sand", "peat", "clay"]})
    assert [row["outside"] for row in rows] == ["0", "1", "0"]
    assert -1 < numbers(rows, "y_pred")[1] < 2


@both_fits
def test_rows_with_empty_input_cells_are_used_and_predicted(netling, how):
    table = plots()
    table["b"] = blanked(table["b"], range(0, 300, 5))
    table["soil"] = blanked(table["soil"], range(1, 300, 50))
    assert netling.fit(table, *how)["rows"] == 300
    assert rmse(numbers(netling.predict(table), "y_pred"), table["y"]) < 0.3


@both_fits
def test_a_row_with_no_input_is_not_trained_on_but_keeps_its_place(netling, how):
    table = {name: blanked(values, {4}) for name, values in plots().items()}
    table["y"] = plots()["y"]
    assert netling.fit(table, *how)["rows"] == 299
    rows = netling.predict(table)
    assert [index for index, row in enumerate(rows) if row["y_pred"] == ""] == [4]
    assert (len(rows), rows[4]["outside"]) == (300, "1")


def test_columns_that_differ_only_in_case_stay_distinct(netling):
    a, b = plots()["a"], plots()["b"]
    netling.fit({"Co": a, "CO": b, "y": a - b}, "--hidden", 0)
    rows = netling.predict({"CO": [0.25], "Co": [0.75]})
    assert numbers(rows, "y_pred") == pytest.approx(0.5, abs=0.01)
    netling.write("new.csv", {"co": [0.25], "CO": [0.75]})
    assert "Co" in netling.error("predict", "model.netling", "new.csv")


def test_categories_that_differ_in_case_or_look_missing_stay_distinct(netling):
    levels = ["AA", "Aa", "aa", "Na", "None"]
    report = netling.fit({"gene": levels * 20, "y": [1, 2, 3, 4, 5] * 20}, "--hidden", 0)
    assert sorted(report["columns"][0]["levels"]) == sorted(levels)
    rows = netling.predict({"gene": levels})
    assert numbers(rows, "y_pred") == pytest.approx([1, 2, 3, 4, 5], abs=0.05)


def test_case_is_ignored_where_only_one_candidate_fits(fitted):
    (exact,) = fitted.predict({"a": [0.5], "b": [0.5], "soil": ["clay"]})
    (loose,) = fitted.predict({"A": [0.5], "B": [0.5], "Soil": ["CLAY"]})
    assert (loose["y_pred"], loose["outside"]) == (exact["y_pred"], "0")


def test_rows_without_a_target_are_left_out_and_counted(netling):
    table = plots()
    model, notes = fit_and_hear_notes(netling, {**table, "y": blanked(table["y"], range(17))})
    assert model["rows"] == 283
    assert "17 rows" in notes


@both_fits
def test_rows_sorted_by_target_are_shuffled(netling, how):
    table = plots()
    ordered = {name: values[table["y"].argsort()] for name, values in table.items()}
    assert netling.fit(ordered, *how)["control"]["r2"] > 0.9


@both_fits
def test_sorted_classes_are_stratified_even_with_a_class_of_one_row(netling, how):
    table = species()
    ordered = {name: list(values[table["kind"].argsort()]) for name, values in table.items()}
    ordered["kind"][-1] = "yew"
    control = netling.fit(ordered, *how)["control"]
    assert control["classes"] == ["ash", "elm", "oak", "yew"]
    assert control["accuracy"] > 0.85
    for name, counts in zip(control["classes"], control["confusion"], strict=True):
        fair_share = ordered["kind"].count(name) * control["rows"] / 300
        assert sum(counts) == pytest.approx(fair_share, abs=1.5)


def test_a_newly_labelled_class_joins_the_next_fit(netling):
    table = {**without(plots(), "soil", "y"), "soil": plots()["soil"]}
    assert netling.fit(table, *QUICK)["classes"] == ["clay", "sand"]
    with (netling.folder / "train.csv").open("a") as file:
        file.write("0.1,0.2,peat\n")
    assert netling.json("fit", "train.csv", *QUICK)["classes"] == ["clay", "peat", "sand"]


def test_a_german_locale_changes_nothing(fitted, german_locale):
    fitted("fit", "train.csv", "-o", "german.netling", *QUICK, env=german_locale)
    plain = fitted("predict", "german.netling", "train.csv", env={**os.environ, "LC_ALL": "C"})
    assert plain.stdout == fitted("predict", "model.netling", "train.csv", env=german_locale).stdout
