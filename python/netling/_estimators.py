"""The two estimators: what differs between numbers and classes."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from netling._columns import Array, Categories, as_array, column_of, factorize, is_number
from netling._errors import DataError, DataWarning
from netling._estimator import Estimator, Targets, scikit_learn_or, targets_of
from netling._library import Path
from netling._model import Model
from netling._table import label_text


def _weights(sample_weight: Any, known: Array) -> Array | None:
    return None if sample_weight is None else as_array(sample_weight).astype(float)[known]


class Regressor(Estimator):
    """Predicts numbers, with intervals, and says which rows are unlike those that it learnt from.

    By default it is a small ensemble that needs no scaling and no tuning. `hidden` or `solver` asks
    for one plain network. The parameters are the options of `netling fit`, listed under `__init__`.

    >>> model = Regressor().fit(X, y)
    >>> low, high = model.predict_interval(X).T
    """

    __module__ = "netling"
    _task = "regression"

    def _target_columns(self, targets: Targets, classes: Any) -> tuple[list[Any], Any]:
        columns = [column_of(values) for values in targets.columns]
        for place, column in enumerate(columns):
            if not isinstance(column, Categories):
                continue
            if not all(isinstance(label, bool) or is_number(label) for label in column.labels):
                raise DataError(
                    f'the target "{targets.names[place]}" holds text, such as '
                    f"{column.labels[0]!r}; use netling.Classifier for classes"
                )
            columns[place] = column.as_numbers()
        return columns, targets.is_flat

    def _adopt(self, model: Model, form: Any) -> None:
        self._is_flat: bool = len(model.targets) == 1 if form is None else form

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learns more rows, in `epochs` passes or else one; the first call is a whole `fit`.

        Scaling, categories, intervals and `outside` remain those of the first call.
        """
        learn = self._fit_further if self.__sklearn_is_fitted__() else self._fit
        return learn(X, y, sample_weight)

    def predict(self, X: Any) -> Array:
        """A value for each row, or a column for each target; NaN for a row with no input at all."""
        values = self._predict(X, True)
        return values.ravel() if self._is_flat else values

    def predict_interval(self, X: Any) -> Array:
        """The low and the high end for each row, which hold the share `level` of new cases.

        The shape is (rows, 2), or (rows, targets, 2) if y had two dimensions.
        """
        values = self._predict(X)[:, :-1]
        if values.shape[1] == 1:
            raise DataError("a model of presences gives a suitability, which has no interval")
        ends = values.reshape(len(values), len(self.model_.targets), 3)[:, :, 1:]
        return ends[:, 0] if self._is_flat else ends

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², averaged over targets. Rows without a target or a prediction are skipped."""
        predicted = self._predict(X, True)
        true = np.column_stack(self._target_columns(targets_of(X, y), None)[0])
        if true.shape != predicted.shape:
            raise DataError(f"y has the shape {true.shape}, and the predictions {predicted.shape}")
        known = ~np.isnan(true - predicted).any(axis=1)
        true, predicted, weights = true[known], predicted[known], _weights(sample_weight, known)
        errors = np.average((true - predicted) ** 2, 0, weights)
        spreads = np.average((true - np.average(true, 0, weights)) ** 2, 0, weights)
        pairs = zip(errors, spreads, strict=True)
        return float(
            np.mean([1 - error / spread if spread else error == 0 for error, spread in pairs])
        )

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        tags.target_tags.multi_output = True
        return tags


def _class_name(label: Any) -> str:
    """As the library keeps it."""
    return unicodedata.normalize("NFC", label_text(label).strip())


def _labels_in_file(names: list[str]) -> Array:
    if names == ["False", "True"]:
        return np.array([False, True])
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in names):
        return np.array(sorted(map(int, names)))
    return np.array(sorted(names), object)


def _classes_in(values: Any) -> tuple[Array, Array]:
    """The sorted labels, and each row's index among them, or -1 where it has none."""
    array = as_array(values)
    if array.dtype.kind in "biuf":
        classes, codes = np.unique(array, return_inverse=True)
        return classes[classes == classes], np.where(array == array, codes, -1)
    codes, labels = factorize(array)
    if len({isinstance(label, str) for label in labels}) > 1:
        raise DataError("Unknown label type: the classes mix text with other values")
    is_plain = array.dtype == object and all(isinstance(x, int | float) for x in labels)
    classes, places = np.unique(
        np.array(labels, None if is_plain else array.dtype), return_inverse=True
    )
    return classes, np.append(places, -1)[codes]


class Classifier(Estimator):
    """Predicts classes, with probabilities, and says which rows are unlike those it learnt from.

    By default it is a small ensemble that needs no scaling and no tuning. `hidden` or `solver` asks
    for one plain network. The parameters are the options of `netling fit`, listed under `__init__`.

    >>> model = Classifier().fit(X, y)
    >>> model.classes_, model.predict_proba(X)
    """

    __module__ = "netling"
    _task = "classification"

    classes_: Array
    """The labels, sorted, in the order of `predict_proba`."""

    def _target_columns(self, targets: Targets, classes: Any) -> tuple[list[Any], Any]:
        if len(targets.columns) > 1:
            raise DataError("classification takes one target; fit a model for each")
        if not targets.is_flat:
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, scikit_learn_or("DataConversionWarning", DataWarning), 4)
        present, codes = _classes_in(targets.columns[0])
        if (
            present.dtype.kind == "f"
            and not (np.isfinite(present) & (present == present.round())).all()
        ):
            raise DataError(
                "Unknown label type: y is continuous; use netling.Regressor for numbers"
            )
        known = present if classes is None else _classes_in(classes)[0]
        names = [_class_name(label) for label in known.tolist()]
        if len(set(names) - {""}) < len(names):
            raise DataError(
                f"the classes {known} must differ by more than spaces; use None for none"
            )
        # Numbers go as numbers, which puts them in the order that they have on the command line.
        if classes is None and known.dtype.kind in "iuf" and (abs(known) < 1e15).all():
            return [Categories(codes, known.tolist()).as_numbers()], known
        try:
            places = [names.index(_class_name(label)) for label in present.tolist()]
        except ValueError:
            raise DataError(
                f"y holds {present}, but the classes are {known}; give them all to the first "
                "partial_fit, as `classes`"
            ) from None
        return [Categories(np.array([*places, -1])[codes], names)], known

    def _adopt(self, model: Model, form: Any) -> None:
        self.classes_ = _labels_in_file(model.classes) if form is None else form
        self._places = _places_of(self.classes_, model.classes)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learns more rows, in `epochs` passes or else one; the first call is a whole `fit`.

        If that call's rows lack some classes, give them all as `classes`. Scaling, categories and
        `outside` remain those of the first call.
        """
        if not self.__sklearn_is_fitted__():
            return self._fit(X, y, sample_weight, classes)
        if classes is not None and not np.array_equal(_classes_in(classes)[0], self.classes_):
            raise DataError(f"`classes` must stay {self.classes_}, as in the first call")
        return self._fit_further(X, y, sample_weight)

    def _labels(self, indices: Array) -> Array:
        in_model_order = self.classes_[np.argsort(self._places)]
        if not np.isnan(indices).any():
            return in_model_order.take(indices.astype(np.intp))
        return np.array([*in_model_order.tolist(), None], object)[
            np.nan_to_num(indices, nan=-1).astype(np.intp)
        ]

    def predict(self, X: Any) -> Array:
        """The likeliest class of each row; None for a row with no input at all."""
        return self._labels(self._predict(X, True)[:, 0])

    def predict_proba(self, X: Any) -> Array:
        """Each row's probability of each of `classes_`; NaN for a row with no input at all."""
        return self._predict(X, True)[:, 1:].take(self._places, axis=1)

    def predict_columns(self, X: Any, *, bare: bool = False) -> dict[str, Array]:
        """Every column that `netling predict` adds, from one pass: `frame.assign(**columns)`."""
        columns = super().predict_columns(X, bare=bare)
        first = next(iter(columns))
        return {**columns, first: self._labels(columns[first])}

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose class is right. Those without one are skipped."""
        predicted = self.predict(X)
        classes, codes = _classes_in(targets_of(X, y).columns[0])
        if len(codes) != len(predicted):
            raise DataError(f"y has {len(codes)} rows, but X has {len(predicted)}")
        known = codes >= 0
        right = classes[codes[known]] == predicted[known]
        return float(np.average(right, weights=_weights(sample_weight, known)))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags


def _places_of(labels: Array, names: list[str]) -> Array:
    places = {name: place for place, name in enumerate(names)}
    return np.array([places[_class_name(label)] for label in labels.tolist()])


def load(path: Path) -> Regressor | Classifier:
    """The fitted estimator in a file from `save` or `netling fit`.

    Classes that are all whole numbers, or False and True, come back as those; others as strings.
    """
    return _estimator_of(Model.load(path))


def import_model(
    path: Path, *, inputs: Sequence[str] | None = None, target: str | Sequence[str] | None = None
) -> Regressor | Classifier:
    """The estimator in a file that `netling import` reads, such as a network saved by FANN.

    `inputs` and `target` name a network's columns, which are else x1, x2, ... and y1, y2, ...
    """
    return _estimator_of(Model.imported(path, inputs=inputs, target=target))


def _estimator_of(model: Model) -> Regressor | Classifier:
    return Classifier._of_model(model) if model.classes else Regressor._of_model(model)
