"""The usual learners for tables, with their default settings."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import catboost
import lightgbm
import pandas as pd
import sklearn
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from harness.library import Columns
from harness.machine import cores
from harness.measure import let_threads_rest, timed
from harness.tables import Dataset


class Learner(ABC):
    """Fits when it is made. `seconds` covers the fit call alone, on data already in its form."""

    name: str
    version: str

    def __init__(self, train: Dataset) -> None:
        self.train = train
        self.is_regression = train.task == "regression"
        self.model = self._estimator()
        arguments = self._fit_arguments()
        let_threads_rest()
        self.seconds = timed(lambda: self.model.fit(*arguments))[1]

    @abstractmethod
    def _estimator(self) -> Any: ...

    def _inputs(self, rows: Dataset) -> Any:
        return pd.DataFrame(rows.inputs).fillna(dict.fromkeys(rows.text_inputs(), ""))

    def _fit_arguments(self) -> tuple[Any, ...]:
        return self._inputs(self.train), self.train.y

    def predict(self, rows: Dataset) -> Columns:
        if self.is_regression:
            return {f"{rows.target}_pred": self.model.predict(self._inputs(rows))}
        chances = self.model.predict_proba(self._inputs(rows)).T
        return {f"p_{name}": row for name, row in zip(self.model.classes_, chances, strict=True)}


class CatBoost(Learner):
    name, version = "CatBoost", catboost.__version__

    def _estimator(self) -> Any:
        kind = catboost.CatBoostRegressor if self.is_regression else catboost.CatBoostClassifier
        return kind(thread_count=cores(), verbose=False, allow_writing_files=False)

    def _inputs(self, rows: Dataset) -> Any:
        return catboost.Pool(super()._inputs(rows), rows.y, cat_features=rows.text_inputs())

    def _fit_arguments(self) -> tuple[Any, ...]:
        return (self._inputs(self.train),)

    def predictor(self, rows: Dataset) -> Callable[[], object]:
        """A call that does nothing but predict these rows."""
        predict = self.model.predict if self.is_regression else self.model.predict_proba
        return partial(predict, self._inputs(rows), thread_count=cores())


class LightGBM(Learner):
    name, version = "LightGBM", lightgbm.__version__

    def _estimator(self) -> Any:
        kind = lightgbm.LGBMRegressor if self.is_regression else lightgbm.LGBMClassifier
        return kind(n_jobs=cores(), verbose=-1)

    def _inputs(self, rows: Dataset) -> Any:
        frame = super()._inputs(rows).astype(dict.fromkeys(rows.text_inputs(), "category"))
        return frame.set_axis(range(frame.shape[1]), axis=1)  # it refuses some punctuation


class Mlp(Learner):
    """With the scaling that it needs, and enough epochs for its own stopping rule to decide."""

    name, version = "scikit-learn MLP", sklearn.__version__

    def _estimator(self) -> Any:
        warnings.simplefilter("ignore", ConvergenceWarning)
        imputer = SimpleImputer(strategy="median", add_indicator=True)
        encoder = make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore"), self.train.text_inputs()),
            remainder=make_pipeline(imputer, StandardScaler()),
            sparse_threshold=0,
        )
        kind = MLPRegressor if self.is_regression else MLPClassifier
        model = make_pipeline(encoder, kind(max_iter=1000, random_state=0))
        if self.is_regression:
            return TransformedTargetRegressor(model, transformer=StandardScaler())
        return model


LEARNERS: dict[str, type[Learner]] = {"catboost": CatBoost, "lightgbm": LightGBM, "mlp": Mlp}


def version(learner: type[Learner]) -> str:
    return f"{learner.name} {learner.version}"
