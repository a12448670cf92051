"""The estimators keep scikit-learn's conventions, and work inside its tools."""

import inspect

import numpy as np
import pytest
import sklearn
from conftest import SMALL, matrix, plots, python, species
from sklearn.base import clone
from sklearn.inspection import PartialDependenceDisplay
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import write_parameters
from netling import Classifier, Regressor

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "repeating a row changes the random folds and batches, which weighting it does not"
    )
}


@parametrize_with_checks(
    [
        Regressor(effort="quick"),
        Classifier(effort="quick"),
        Regressor(hidden=5),
        Classifier(hidden=5),
    ],
    expected_failed_checks=lambda estimator: EXPECTED_FAILURES,
)
@pytest.mark.filterwarnings("ignore::netling.DataWarning")
def test_check_estimator(estimator, check):
    check(estimator)


def test_a_search_over_a_pipeline_finds_that_a_curve_needs_hidden_units():
    pipeline = make_pipeline(StandardScaler(), Regressor(solver="lm"))
    search = GridSearchCV(pipeline, {"regressor__hidden": [(), (6,)]}, cv=3).fit(*matrix())
    assert search.best_params_ == {"regressor__hidden": (6,)}
    assert search.score(*matrix(seed=1)) > 0.95


def test_cross_validation_of_classes():
    scores = cross_val_score(Classifier(hidden=4), *species(), cv=3, scoring="neg_log_loss")
    assert (scores > -0.3).all()


def test_partial_dependence_shows_the_true_curve_and_the_true_step(model):
    pytest.importorskip("matplotlib").use("agg")
    display = PartialDependenceDisplay.from_estimator(
        model, plots()[0], ["a", "soil"], categorical_features=["soil"], grid_resolution=20
    )
    curve, step = display.pd_results
    assert np.std(curve["average"][0] - np.sin(2 * curve["grid_values"][0])) < 0.08
    assert np.diff(step["average"][0]) == pytest.approx(-1, abs=0.1)


def test_scores_are_those_of_scikit_learn(model):
    X, y = plots(seed=1)
    weights = np.arange(len(y))
    expected = r2_score(y, model.predict(X), sample_weight=weights)
    assert model.score(X, y, weights) == pytest.approx(expected)
    X, y = species()
    weak = Classifier(hidden=1, epochs=2).fit(X, y)
    expected = accuracy_score(y, weak.predict(X), sample_weight=weights)
    assert weak.score(X, y, weights) == pytest.approx(expected)


def test_routed_weights_reach_the_fit():
    X, y = matrix()
    weights = np.arange(1.0, len(y) + 1)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(Regressor(**SMALL)).fit(X, y, sample_weight=weights)
    assert (routed.predict(X) == Regressor(**SMALL).fit(X, y, weights).predict(X)).all()


def test_the_parameter_transform_does_not_make_a_transformer():
    estimator = clone(Regressor(transform="log", hidden=0))
    assert not hasattr(estimator, "transform")
    assert repr(estimator) == "Regressor(transform='log', hidden=0)"
    x = np.linspace(0, 5, 50)[:, None]
    assert estimator.fit(x, np.exp(x[:, 0])).predict([[2.0]]) == pytest.approx(np.exp(2), rel=1e-3)


def test_the_signatures_follow_the_option_table():
    is_fresh = write_parameters.DESTINATION.read_text() == write_parameters.source()
    assert is_fresh, "the options have changed: run python python/write_parameters.py"
    assert inspect.signature(Regressor).parameters["hidden"].default is None
    assert "by default standard" in Classifier.__init__.__doc__


def test_only_numpy_is_loaded():
    script = """
import sys, numpy
before = {name.partition(".")[0] for name in sys.modules}
import netling, netling.conx
netling.Regressor(hidden=2).fit([[0], [1], [3]], [0, 1, 2]).predict([[1]])
print(*{name.partition(".")[0] for name in sys.modules} - before - sys.stdlib_module_names)
"""
    assert python("-c", script).split() == ["netling"]
