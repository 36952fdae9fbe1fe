"""The calibrated balanced forest on a plain table."""

import math
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state, check_scalar

from firemap.analyses.occurrence.models.dataset import FOLDS
from firemap.analyses.occurrence.models.features import Features, LabelledRows
from firemap.analyses.occurrence.models.forests import Trees, grow_forest, vote_shares
from firemap.errors import InputError
from firemap.estimators.base import CalibratedClassifier, CalibrationMethod, ColumnKeys, Table
from firemap.numerics.votes import DAYS_AT_ONCE
from firemap.threads import CORES

MOST_PREDICTORS = 256  # a node keeps its predictor in a byte
MOST_TREES = 10_000


class BalancedForestClassifier(CalibratedClassifier):
    """A balanced random forest (Chen et al. 2004), whose votes are calibrated as in Phelps and Woolford (2021).

    With n rows in the rarer class, each tree learns from n rows of each class, drawn with replacement. Its votes
    therefore overstate the rarer class. Further forests, each without one fold, show what a share of votes means.

    Args:
        n_estimators: The number of trees.
        max_features: The predictors that each split tries: "sqrt", a number, a share, or None for all, which gives
            bagged trees. Each category counts as a predictor.
        calibration: "gam" is a rising curve of the votes, and "logistic" is Platt's scaling. With "none",
            `predict_proba` gives the share of votes, which ranks rows but is no probability.
        cv: The folds for calibration: their number, a scikit-learn splitter, or pairs of row numbers.
        categorical_features: Names or positions of further columns to take as categories. A DataFrame's text,
            booleans and categories always are.
        pos_label: The class that stands for fire. By default it is 1 or True, or else the rarer class.
        random_state: A seed, for the same forest every time.
        n_jobs: The number of threads, or -1 for all cores. It does not change the result.

    Attributes:
        classes_: The two classes, sorted.
        pos_label_: The class that stands for fire.

    Examples:
        >>> random = np.random.default_rng(1)
        >>> X = random.random((5000, 3))
        >>> fire = random.random(5000) < 0.1 * X[:, 0]
        >>> forest = BalancedForestClassifier(n_estimators=50, random_state=1).fit(X, fire)
        >>> round(float(forest.predict_proba(random.random((5000, 3)))[:, 1].mean()), 2)
        0.05
    """

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: Literal["sqrt"] | float | None = "sqrt",
        calibration: CalibrationMethod = "gam",
        cv: Any = FOLDS,
        categorical_features: ColumnKeys | None = None,
        pos_label: object = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.calibration = calibration
        self.cv = cv
        self.categorical_features = categorical_features
        self.pos_label = pos_label
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Table, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from the rows of `X`, whose classes are `y`. No value may be missing.

        Args:
            X: Rows x columns.
            y: Each row's class.
            groups: Each row's season, or the like. A group is held out whole, so that rows which move together do
                not make the forest look surer than it is.
        """
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1, max_val=MOST_TREES)
        values, has_fire = self._read_training(X, y)
        predictors = self._predictors(values)
        self._seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        # Samples are as large as the class that the trees vote for, so that must be the rarer one.
        self._votes_are_for_fire = has_fire.mean() <= 0.5
        self._calibrate(predictors, has_fire, groups)
        self._trees = self._learn(predictors, has_fire)
        return self

    def _predictors(self, values: np.ndarray) -> np.ndarray:
        """Predictors x rows, with a 0 or 1 for each category."""
        count = sum(1 if column.categories is None else len(column.categories) for column in self.columns_)
        if count > MOST_PREDICTORS:
            raise InputError(
                f"With one for each category there are {count:,} predictors, and the most is {MOST_PREDICTORS}. "
                "Merge some categories, or leave some columns out."
            )
        predictors = []
        for column, its_values in zip(self.columns_, values, strict=True):
            if column.categories is None:
                predictors.append(its_values)
            else:
                predictors += [its_values == category for category in range(len(column.categories))]
        return np.array(predictors, np.float32)

    def _features_per_split(self, predictors: int) -> int:
        if self.max_features is None:
            return predictors
        if self.max_features == "sqrt":
            return math.isqrt(predictors)
        if isinstance(self.max_features, int | np.integer):
            return int(check_scalar(self.max_features, "max_features", Integral, min_val=1))
        if not (isinstance(self.max_features, float) and 0 < self.max_features <= 1):
            raise InputError(f'max_features must be "sqrt", a number, a share or None, but is {self.max_features!r}.')
        return max(1, int(self.max_features * predictors))

    @property
    def _threads(self) -> int:
        jobs = self.n_jobs or 1
        return jobs if jobs > 0 else CORES + 1 + jobs

    def _learn(self, codes: np.ndarray, has_fire: np.ndarray) -> Trees:
        def stream(*number: int) -> np.random.Generator:
            return np.random.default_rng([self._seed, *number])

        is_rarer = has_fire == self._votes_are_for_fire
        rows = LabelledRows(Features.of_rows(codes), is_rarer[:, None])
        return grow_forest(rows, self.n_estimators, self._features_per_split(len(codes)), stream, self._threads)

    def _output(self, model: Trees, codes: np.ndarray) -> np.ndarray:
        # A cell's days go down a tree together, so the rows are laid out as the days of as few cells as will do.
        predictors, rows = codes.shape
        padded = np.pad(codes, [(0, 0), (0, -rows % DAYS_AT_ONCE)], mode="edge")
        daily = padded.reshape(predictors, DAYS_AT_ONCE, -1)
        features = Features(daily, static=np.empty((0, daily.shape[2]), np.float32))
        shares = vote_shares(model, features, self._threads).ravel()[:rows]
        return shares if self._votes_are_for_fire else 1 - shares

    def _fire_probability(self, values: np.ndarray) -> np.ndarray:
        return self.calibration_.apply(self._output(self._trees, self._predictors(values)))
