"""What the estimators share: reading a table and two classes, and calibrating an output."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.utils import Tags, assert_all_finite, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from firemap.analyses.occurrence.models.calibration import fit_calibration
from firemap.errors import InputError, choose, listing
from firemap.estimators.columns import Column, describe_columns
from firemap.numerics.outcomes import UNKNOWN
from firemap.scoring.scorers import fire_position

Table: TypeAlias = ArrayLike | pd.DataFrame
ColumnKeys = Sequence[int | str]
CalibrationMethod = Literal["gam", "logistic", "none"]


class TableClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A classifier of two classes, one of which stands for fire."""

    categorical_features: ColumnKeys | None
    pos_label: object

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def predict_proba(self, X: Table) -> np.ndarray:
        """Each row's probability of each class, in the order of `classes_`."""
        fire = self._fire_probability(self._read(X)).astype(float)
        is_fire_class = self.classes_ == self.pos_label_
        return np.where(is_fire_class, fire[:, None], 1 - fire[:, None])

    def predict(self, X: Table) -> np.ndarray:
        """Each row's likelier class. That is seldom a rare one, so use `predict_proba` for fires."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    @abstractmethod
    def _fire_probability(self, values: np.ndarray) -> np.ndarray: ...

    def _read_training(self, X: Table, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Learn the columns and classes. Returns columns x rows of numbers, and whether each row had fire."""
        table = self._as_frame(X, is_training=True)
        has_fire = self._read_classes(y)
        check_consistent_length(table, has_fire)
        self.columns_: list[Column] = describe_columns(table, self.categorical_features)
        return self._as_numbers(table), has_fire

    def _read(self, X: Table) -> np.ndarray:
        check_is_fitted(self)
        return self._as_numbers(self._as_frame(X, is_training=False))

    def _as_frame(self, X: Any, is_training: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            if X.empty:
                raise InputError(f"X must have rows and columns, but its shape is {X.shape}.")
            table = X
        else:
            has_categories = self.categorical_features is not None
            if not is_training:
                has_categories = any(column.categories is not None for column in self.columns_)
            dtype = object if has_categories else "numeric"
            table = pd.DataFrame(check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self), copy=False)
        validate_data(self, X, reset=is_training, skip_check_array=True)
        return table.infer_objects()

    def _as_numbers(self, table: pd.DataFrame) -> np.ndarray:
        allows_missing = self.__sklearn_tags__().input_tags.allow_nan
        values = [column.read(table.iloc[:, place], allows_missing) for place, column in enumerate(self.columns_)]
        return np.array(values)

    def _read_classes(self, y: ArrayLike) -> np.ndarray:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        labels = column_or_1d(y, warn=True)
        if missing := np.count_nonzero(pd.isna(labels)):
            raise InputError(f"y is missing (NaN) in {missing:,} rows. Leave those rows out.")
        if labels.dtype.kind not in "biu":  # whole numbers are always classes, and checking is slow beside a small fit
            assert_all_finite(labels, input_name="y")
            check_classification_targets(labels)
        classes, counts = np.unique(labels, return_counts=True)
        if len(classes) > 2:
            raise InputError(f"Only binary classification is supported. The classes in y are {listing(classes)}.")
        if len(classes) < 2:
            raise InputError(f"y must have two classes, but has only one class, {listing(classes)}.")

        position = fire_position(classes, self.pos_label)
        if position is None:
            position = 0 if counts[0] < counts[1] else 1
        self.classes_: np.ndarray = classes
        self.pos_label_ = classes.tolist()[position]
        return labels == classes[position]

    def _by_row(self, X: Table, columns: dict[Any, np.ndarray]) -> pd.DataFrame:
        return pd.DataFrame(columns, index=X.index if isinstance(X, pd.DataFrame) else None)


class CalibratedClassifier(TableClassifier):
    """Its model gives an output from 0 to 1 that is no probability. Rows held out in turn show what it means."""

    calibration: CalibrationMethod
    cv: Any

    @abstractmethod
    def _learn(self, codes: np.ndarray, has_fire: np.ndarray) -> Any:
        """A model, from predictors x rows."""

    @abstractmethod
    def _output(self, model: Any, codes: np.ndarray) -> np.ndarray: ...

    def _calibrate(self, codes: np.ndarray, has_fire: np.ndarray, groups: ArrayLike | None) -> None:
        choose("calibration", self.calibration, ("gam", "logistic", "none"))
        output = np.zeros(len(has_fire), np.float32)
        fire = np.full(len(has_fire), UNKNOWN, np.int8)  # a splitter need not hold out every row
        if self.calibration != "none":
            for training, held_out in self._folds(has_fire, groups):
                if has_fire[training].all() or not has_fire[training].any():
                    raise InputError("A fold of cv leaves only one class to learn from. Choose other folds.")
                model = self._learn(codes.take(training, axis=1), has_fire[training])
                output[held_out] = self._output(model, codes.take(held_out, axis=1))
                fire[held_out] = has_fire[held_out]
        fit = fit_calibration(self.calibration, output[None], fire[None])
        for warning in fit.warnings:
            warnings.warn(f"{type(self).__name__}: {warning}", stacklevel=3)
        self.calibration_ = fit.parameters

    def _folds(self, has_fire: np.ndarray, groups: ArrayLike | None) -> list[tuple[np.ndarray, np.ndarray]]:
        rarer_rows = np.bincount(has_fire).min()
        if rarer_rows < 2:
            raise InputError("Calibration needs at least two rows of each class, but one class has only one.")
        cv = self.cv
        if isinstance(cv, int | np.integer) and groups is not None:
            cv = GroupKFold(min(cv, len(np.unique(groups))))
        elif isinstance(cv, int | np.integer):
            cv = min(cv, rarer_rows)
        return list(check_cv(cv, has_fire, classifier=True).split(has_fire, has_fire, groups))
