"""The evidential belief function on a plain table."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from firemap.analyses.occurrence.models.dataset import FOLDS
from firemap.analyses.susceptibility.models.classes import Coding, choose_breaks
from firemap.analyses.susceptibility.results.belief import (
    COMBINATIONS,
    MASSES,
    WEIGHTINGS,
    Combiner,
    Masses,
    class_masses,
)
from firemap.analyses.susceptibility.settings import Combination, Weighting
from firemap.errors import choose
from firemap.estimators.base import CalibratedClassifier, CalibrationMethod, ColumnKeys, Table
from firemap.estimators.columns import Column
from firemap.geography.pixels import LEVELS, NO_DATA

MOST_BINS = 20


class BeliefClassifier(CalibratedClassifier):
    """The evidential belief function (Jaafari et al. 2019): how strongly a row's values speak for and against fire.

    Each column is cut into classes, whose fires give their masses. A missing value is no evidence either way.
    Masses are no probabilities, so `predict_proba` calibrates (1 - Dis) / (2 - Bel - Dis) on held-out rows.

    Args:
        n_bins: The classes of a column of numbers.
        method: "quantile" gives each class about as many rows, and "natural" uses Jenks's breaks.
        discount: In fires. A class that expects this many by its size keeps half of its masses, and the rest
            becomes uncertainty.
        weighting: "likelihood_ratio", or "paper" for the weights of Jaafari et al. (2019).
        combination: "dempster" for Dempster's rule, or "sum" for the mean of the columns' masses.
        calibration: "gam" is a rising curve of that ratio, and "logistic" is Platt's scaling. With "none",
            `predict_proba` gives the ratio itself, which ranks rows but is no probability.
        cv: The folds for calibration: their number, a scikit-learn splitter, or pairs of row numbers.
        categorical_features: Names or positions of further columns to take as categories. A DataFrame's text,
            booleans and categories always are.
        pos_label: The class that stands for fire. By default it is 1 or True, or else the rarer class.

    Attributes:
        classes_: The two classes, sorted.
        pos_label_: The class that belief is in.

    Examples:
        >>> land = pd.DataFrame({"fuel": ["grass"] * 500 + ["pine"] * 500})
        >>> fire = np.r_[np.arange(500) % 10 == 0, np.arange(500) % 50 == 0]
        >>> model = BeliefClassifier().fit(land, fire)
        >>> model.masses(pd.DataFrame({"fuel": ["grass", None]})).round(2)
           belief  disbelief  uncertainty  plausibility
        0    0.72       0.13         0.14          0.87
        1    0.00       0.00         1.00          1.00
    """

    def __init__(
        self,
        *,
        n_bins: int = 5,
        method: str = "quantile",
        discount: float = 5,
        weighting: Weighting = "likelihood_ratio",
        combination: Combination = "dempster",
        calibration: CalibrationMethod = "gam",
        cv: Any = FOLDS,
        categorical_features: ColumnKeys | None = None,
        pos_label: object = None,
    ) -> None:
        self.n_bins = n_bins
        self.method = method
        self.discount = discount
        self.weighting = weighting
        self.combination = combination
        self.calibration = calibration
        self.cv = cv
        self.categorical_features = categorical_features
        self.pos_label = pos_label

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Table, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from the rows of `X`, whose classes are `y`.

        Args:
            X: Rows x columns. Values may be missing.
            y: Each row's class.
            groups: Each row's season or block of land. Calibration holds a group out whole.
        """
        check_scalar(self.n_bins, "n_bins", Integral, min_val=2, max_val=MOST_BINS)
        check_scalar(self.discount, "discount", Real, min_val=0)
        choose("method", self.method, ("quantile", "natural"))
        choose("weighting", self.weighting, WEIGHTINGS)
        choose("combination", self.combination, COMBINATIONS)
        values, has_fire = self._read_training(X, y)
        self._codings = list(map(self._coding, self.columns_, values))
        classes = self._classes(values)
        self._calibrate(classes, has_fire, groups)
        self._counts = self._count(classes, has_fire)
        self._masses = self._learn(classes, has_fire)
        return self

    def masses(self, X: Table) -> pd.DataFrame:
        """Each row's `belief`, `disbelief`, `uncertainty` and `plausibility`, with all columns combined.

        The first three add up to 1. Plausibility is belief plus uncertainty.
        """
        classes = self._classes(self._read(X))
        return self._by_row(X, _by_name(self._combined(self._masses, classes)))

    def class_masses(self) -> pd.DataFrame:
        """A row for each `class` of each `column`: its training `rows` and `fires`, and its four masses."""
        check_is_fitted(self)
        tables = []
        for column, coding, (rows, fires), masses in zip(
            self.columns_, self._codings, self._counts, self._masses, strict=True
        ):
            counts = {"column": column.name, "class": coding.class_names, "rows": rows, "fires": fires}
            tables.append(pd.DataFrame(counts | _by_name(masses)))
        return pd.concat(tables, ignore_index=True)

    def _coding(self, column: Column, values: np.ndarray) -> Coding:
        if np.isnan(values).all():
            return Coding.of_classes(np.zeros(1), ["any value"])
        if column.categories is not None:
            return Coding.of_classes(np.arange(len(column.categories)), list(map(str, column.categories)))
        return Coding.of_numbers(values, choose_breaks(values, self.n_bins, self.method), unit="")

    def _classes(self, values: np.ndarray) -> np.ndarray:
        """Columns x rows of class numbers, or NO_DATA."""
        classes = np.empty(values.shape, np.uint8)
        for position, coding in enumerate(self._codings):
            class_of_level = np.full(LEVELS, NO_DATA, np.uint8)
            class_of_level[: len(coding.classes)] = coding.classes
            classes[position] = class_of_level[coding.encode(values[position])]
        return classes

    def _count(self, classes: np.ndarray, has_fire: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """By column: the rows of each class, and those of them with fire."""
        counts = []
        for coding, class_of_row in zip(self._codings, classes, strict=True):
            known = slice(len(coding.class_names))
            rows = np.bincount(class_of_row, minlength=LEVELS)[known]
            fires = np.bincount(class_of_row[has_fire], minlength=LEVELS)[known]
            counts.append((rows, fires))
        return counts

    def _learn(self, codes: np.ndarray, has_fire: np.ndarray) -> list[Masses]:
        counts = self._count(codes, has_fire)
        return [class_masses(rows, fires, self.discount, self.weighting).masses for rows, fires in counts]

    def _combined(self, masses: list[Masses], classes: np.ndarray) -> Masses:
        by_level = [Masses(_with_no_data(belief), _with_no_data(disbelief)) for belief, disbelief in masses]
        return Combiner(by_level, self.combination)(list(classes))

    def _output(self, model: list[Masses], codes: np.ndarray) -> np.ndarray:
        """Fire's share of the two plausibilities, which is 0.5 with no evidence.

        Belief alone would not do: a missing value lowers it, and so would look like low risk.
        """
        allows_fire, allows_none, _ = self._combined(model, codes).commonalities
        return allows_fire / (allows_fire + allows_none)

    def _fire_probability(self, values: np.ndarray) -> np.ndarray:
        return self.calibration_.apply(self._output(self._masses, self._classes(values)))


def _with_no_data(mass: np.ndarray) -> np.ndarray:
    """For every level, with none beyond the classes."""
    return np.pad(mass, (0, LEVELS - len(mass)))


def _by_name(masses: Masses) -> dict[str, np.ndarray]:
    return {name: getattr(masses, name) for name in MASSES}
