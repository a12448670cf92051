"""What the estimators learn and report, and the small inputs that break other tools."""

import datetime
import pickle

import cloudpickle
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import NOISE, SMALL, matrix, plots, rmse, species
from numpy.testing import assert_array_equal

import netling
from netling import Classifier, DataError, DataWarning, OptionError, Regressor


def test_predictions_intervals_and_importance_are_near_the_truth(model):
    X, y = plots(2000, seed=1)
    assert rmse(model.predict(X), y) < 1.6 * NOISE
    low, high = model.predict_interval(X).T
    assert np.mean((low <= y) & (y <= high)) == pytest.approx(0.9, abs=0.07)
    assert model.outside(X).mean() < 0.15
    assert model.outside(X.assign(a=9)).all()
    a, b, _ = model.feature_importances_
    assert a > b > 0
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_an_ensemble_has_a_history(model):
    epochs, errors = model.history_["epoch"], model.history_["control_error"]
    assert epochs.tolist() == list(range(1, model.describe()["epochs"] + 1))
    assert errors[0] > np.nanmin(errors) == pytest.approx(1.3 * NOISE, rel=0.4)


def test_several_targets_keep_their_shape_and_order():
    X, y = matrix()
    both = Regressor(hidden=8).fit(X, np.column_stack([y, 100 - y]))
    assert rmse(both.predict(X), np.column_stack([y, 100 - y])) < 2 * NOISE
    assert both.predict_interval(X).mean(axis=2) == pytest.approx(both.predict(X), abs=1e-3)


def test_weights_decide_between_rows_that_disagree():
    x = np.tile(np.linspace(0, 1, 50), 2)[:, None]
    y, weights = x[:, 0] + np.repeat([0, 1], 50), np.repeat([1, 3], 50)
    assert Regressor(hidden=0, control=0).fit(x, y, weights).predict([[0]]) == pytest.approx(
        0.75, abs=1e-3
    )


def test_a_table_keeps_which_numbers_are_categories():
    table = netling.Table({"soil": pd.Categorical([10, 20, None, 30] * 10), "a": np.arange(40) / 7})
    table.notes.append("Drawn by lot.")
    copy = pickle.loads(pickle.dumps(table))
    assert (copy.categorical, copy.notes) == (["soil"], table.notes)
    assert_array_equal(copy["soil"], table["soil"])
    assert table.inspect()["columns"][0]["type"] == "category"
    model = Regressor(hidden=2, epochs=2).fit(table, np.sin(table["a"]))
    assert model.describe()["columns"][0]["levels"] == ["10", "20", "30"]


def test_pickles_and_files_keep_predictions_and_parameters():
    X, y = matrix()
    model = Regressor(hidden=(4, 3), bounds=(0, None), decay=0.01, seed=5).fit(X, y)
    model.predict(X[:1])
    model.save("model.netling")
    for copy in pickle.loads(cloudpickle.dumps(model)), netling.load("model.netling"):
        assert_array_equal(copy.predict(X), model.predict(X))
        assert_array_equal(copy.predict(X[:1]), model.predict(X)[:1])
        assert (copy.hidden, copy.decay, copy.seed) == ((4, 3), 0.01, 5)
        assert_array_equal(copy.fit(X, y).predict(X), model.predict(X))


@pytest.mark.parametrize("dtype", ["f4", "f8", ">f4", "f2", "i4"])
def test_a_row_does_not_depend_on_its_batch_or_its_layout(dtype):
    X, y = matrix()
    X = (X * 50).astype(dtype)
    model = Regressor(effort="quick", categorical=[3]).fit(X, y)
    expected = model.predict(X)
    assert_array_equal([model.predict(row[None])[0] for row in X], expected)
    assert_array_equal(model.predict(np.asfortranarray(X)), expected)
    assert_array_equal(model.predict(X[::-1]), expected[::-1])
    packed = np.zeros(len(X), [("pad", "i1"), ("cells", dtype, 3)])
    packed["cells"] = X
    assert_array_equal(model.predict(packed["cells"]), expected)
    assert model.predict(X[:0]).shape == (0,)


def test_masked_cells_are_missing():
    X, y = matrix()
    model = Regressor(**SMALL).fit(X, y)
    assert_array_equal(
        model.predict(np.ma.masked_less(X, 0)), model.predict(np.where(X < 0, np.nan, X))
    )


def test_times_of_day_days_and_durations():
    minutes = np.random.default_rng(0).integers(0, 1440, 200)
    y = np.sin(minutes / 1440 * 2 * np.pi)
    columns = [
        [datetime.time(*divmod(minute, 60)) for minute in minutes],
        [datetime.timedelta(minutes=int(minute)) for minute in minutes],
        [datetime.date(2001, 1, 1) + datetime.timedelta(int(minute) // 4) for minute in minutes],
    ]
    for values in columns:
        model = Regressor(hidden=4).fit(pd.DataFrame({"when": values}), y)
        for form in {"when": values}, pl.DataFrame({"when": values}):
            assert rmse(model.predict(form), y) < 0.05


def test_inputs_are_found_by_name(model):
    X, _ = plots()
    shuffled = X[["soil", "b", "a"]].assign(notes=[[1]] * len(X))
    assert_array_equal(model.predict(shuffled), model.predict(X))
    assert_array_equal(model.predict(X.to_numpy()), model.predict(X))
    with pytest.raises(DataError, match=r'no column "soil".*nearest name is "soils"'):
        model.predict(X.rename(columns={"soil": "soils"}))


def test_records_are_rows(model):
    X, _ = plots(3)
    assert_array_equal(model.predict(X.to_dict("records")), model.predict(X))
    assert_array_equal(model.predict(X.to_records()), model.predict(X))
    assert_array_equal(model.predict(X.iloc[0].to_dict()), model.predict(X)[:1])


def test_false_and_true_are_0_and_1():
    X, y = plots()
    truths = pd.get_dummies(X)
    numbers = truths.astype(float)
    for fitted_on in truths, numbers:
        model = Regressor(**SMALL).fit(fitted_on, y)
        expected = model.predict(fitted_on)
        for form in truths, numbers, numbers.to_numpy():
            assert_array_equal(model.predict(form), expected)
        assert_array_equal(model.predict(numbers.to_numpy()[:1]), expected[:1])


def test_unknown_and_missing_values_keep_their_rows(model):
    rows = {"a": [0.1, None, None], "b": [0.1, 0.2, None], "soil": ["peat", "clay", None]}
    assert np.isnan(model.predict(rows)).tolist() == [False, False, True]
    assert model.outside(rows).all()
    classifier = Classifier(**SMALL).fit(*species())
    assert classifier.predict([[1, 0], [np.nan, np.nan]]).tolist() == ["ash", None]


def test_what_is_left_out_is_named():
    X, y = plots()
    with pytest.warns(DataWarning) as caught:
        model = Regressor(**SMALL).fit(X.assign(seven=7, id=range(len(X))), y.mask(y.index < 2))
    said = " ".join(str(warning.message) for warning in caught)
    assert all(words in said for words in ("same: seven", "`inputs` would keep it): id", "2 rows"))
    assert caught[0].filename == __file__
    assert model.feature_importances_[3:].tolist() == [0, 0]


def test_a_loaded_model_takes_the_array_that_it_was_fitted_on():
    X, y = matrix()
    X = np.column_stack([np.ones(len(y)), X])
    with pytest.warns(DataWarning):
        model = Regressor(**SMALL).fit(X, y)
    model.save("model.netling")
    assert_array_equal(netling.load("model.netling").predict(X), model.predict(X))


def test_names_and_categories_that_look_alike_stay_distinct():
    kinds = np.array(["AA", "Aa", "aa", "Na", "None", "nan"] * 20)
    y = np.arange(120) % 6
    X = pd.DataFrame({"Co": kinds, "CO": np.cos(np.arange(120)), "y": np.sin(np.arange(120))})
    assert Regressor(hidden=0).fit(X, y).predict(X) == pytest.approx(y, abs=0.01)
    assert_array_equal(Classifier(hidden=0).fit(X, kinds).predict(X), kinds)


def test_rows_without_a_class_are_left_out():
    X, y = species()
    labels = pd.Series(y).mask(np.arange(len(y)) < 5)
    with pytest.warns(DataWarning, match="5 rows"):
        assert Classifier(**SMALL).fit(X, labels).classes_.tolist() == ["ash", "elm", "oak"]


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"solver": "sgd", "rate": 1e6}, netling.DivergedError, "a smaller `rate`"),
        ({"solver": "magic"}, OptionError, "`solver` takes adam"),
        ({"rule_factor": 0}, OptionError, "`rule_factor` takes a number"),
        ({"hidden": 3, "effort": "best"}, OptionError, "do not go together"),
        ({"categorical": [0, 2]}, OptionError, "from 1"),
        ({"ignore": "soyl"}, DataError, 'nearest name is "soil"'),
        ({"control": "absent.csv"}, FileNotFoundError, "absent.csv"),
    ],
)
def test_bad_options_raise_and_leave_no_model(options, kind, words):
    estimator = Regressor(**options)
    with pytest.raises(kind, match=words):
        estimator.fit(*plots())
    assert not hasattr(estimator, "model_")


def test_bad_data_says_where():
    X, y = plots()
    with pytest.raises(DataError, match="infinite") as caught:
        Regressor().fit(X.assign(b=X.b.mask(X.index == 4, np.inf)), y)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.row, error.column) == (5, "b")
    with pytest.raises(DataError, match='still holds the target "y"'):
        Regressor().fit(X.assign(y=y), y)
    with pytest.raises(DataError, match='"y" has 299 rows'):
        Regressor().fit(X, y[1:])
    with pytest.raises(DataError, match="Classifier"):
        Regressor().fit(X, "soil")
    with pytest.raises(DataError, match="null character"):
        Regressor().fit(X.assign(soil=["a\0b", "a\0c"] * 150), y)
    with pytest.raises(TypeError, match="read_table"):
        Regressor().fit("plots.csv", "y")
    with pytest.raises(TypeError, match="to_pandas"):
        pd.DataFrame(netling.Table(X))
    with pytest.raises(DataError, match="not a Netling model"):
        netling.Model.from_bytes(b"text")


@pytest.mark.parametrize("options", [{"effort": "quick"}, {"hidden": 12}])
def test_partial_fit_follows_a_change_and_leaves_the_earlier_model_alone(options):
    model = Regressor(**options).partial_fit(*plots())
    X, y = plots(seed=1)
    first, before = model.model_, model.predict(X)
    assert rmse(model.partial_fit(*plots(seed=2)).predict(X), y) < 1.1 * rmse(before, y)
    for seed in range(3, 43):
        batch, answers = plots(seed=seed)
        model.partial_fit(batch, answers + batch.b)
    assert rmse(model.predict(X), y + X.b) < 2 * NOISE
    assert model.describe()["further_rows"] == 41 * 300
    assert_array_equal(first.predict(X)["y_pred"], before)


def test_partial_fit_learns_a_class_that_it_was_told_of():
    X, y = species(labels=(2, 10, 30))
    model = Classifier(hidden=6, rate=0.02, epochs=20)
    with pytest.raises(DataError, match="give them all"):
        model.partial_fit(X[y < 30], y[y < 30]).partial_fit(X, y)
    model = Classifier(**model.get_params()).partial_fit(X[y < 30], y[y < 30], classes=[30, 10, 2])
    assert 30 not in model.predict(X)
    assert model.partial_fit(X[:1], y[:1]).partial_fit(X, y).score(X, y) > 0.9


def test_a_list_of_names_as_the_target_is_explained():
    frame = pd.DataFrame(np.eye(4), columns=list("abcd"))
    with pytest.raises(netling.DataError, match=r"as X\[\['c', 'd'\]\]"):
        netling.Regressor().fit(frame, ["c", "d"])
