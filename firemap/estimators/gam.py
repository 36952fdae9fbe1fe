"""The logistic GAM on a plain table."""

import warnings
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from firemap.analyses.occurrence.models.additive import _usual_span
from firemap.analyses.occurrence.models.levels import nearest_level, position_among_levels
from firemap.errors import InputError
from firemap.estimators.base import ColumnKeys, Table, TableClassifier
from firemap.estimators.columns import Column, position_of
from firemap.numerics.design import FIRST_VARIABLE, Term
from firemap.numerics.rows import LEVELS
from firemap.numerics.solver import MOST_STEPS, solve_design
from firemap.numerics.splines import Spline, spline
from firemap.numerics.table_design import TableDesign

FEWEST_SPLINES = 4  # of a cubic
MOST_COEFFICIENTS = 4000  # each step factorises a square matrix of this side
Z_95 = float(special.ndtri(0.975))


@dataclass(frozen=True)
class _Levels:
    """One column, as at most LEVELS values."""

    values: np.ndarray  # evenly spaced numbers, or the categories' positions
    of_rows: np.ndarray


@dataclass(frozen=True)
class _Effect:
    """On the logit of fire, at each of a column's levels."""

    values: np.ndarray
    effect: np.ndarray
    standard_error: np.ndarray

    def at(self, values: np.ndarray) -> np.ndarray:
        """Beyond the levels it stays at its last value. A category that training lacked gets the average, 0."""
        return np.where(np.isnan(values), 0, np.interp(values, self.values, self.effect))


class GAMClassifier(TableClassifier):
    """A logistic GAM: the logit of fire is an intercept plus one effect for each column.

    A column of numbers gets a P-spline, and one of categories an effect for each, shrunk towards their average.
    Each column's smoothing is chosen by REML (Wood and Fasiolo 2017). Numbers are fitted at 256 evenly spaced levels.

    Args:
        n_splines: The size of each curve's basis, which limits how much it can bend.
        smoothing: One λ for every column, in place of REML's choices.
        categorical_features: Names or positions of further columns to take as categories. A DataFrame's text,
            booleans and categories always are.
        pos_label: The class that stands for fire. By default it is 1 or True, or else the rarer class.

    Attributes:
        classes_: The two classes, sorted.
        pos_label_: The class whose logit the effects add to.
        intercept_: The training rows' mean logit of that class.
        degrees_of_freedom_: By column: about 1 for a straight line, and more for a curve.
        smoothing_: By column: its λ.

    Examples:
        >>> random = np.random.default_rng(1)
        >>> days = pd.DataFrame({"temp": random.uniform(0, 35, 5000), "wind": random.uniform(0, 40, 5000)})
        >>> fire = random.random(5000) < special.expit(days["temp"] / 5 - 7)
        >>> curve = GAMClassifier().fit(days, fire).partial_effect("temp")
        >>> round(curve["effect"].iloc[-1] - curve["effect"].iloc[0])  # 35 / 5
        7
    """

    def __init__(
        self,
        *,
        n_splines: int = 20,
        smoothing: float | None = None,
        categorical_features: ColumnKeys | None = None,
        pos_label: object = None,
    ) -> None:
        self.n_splines = n_splines
        self.smoothing = smoothing
        self.categorical_features = categorical_features
        self.pos_label = pos_label

    def fit(self, X: Table, y: ArrayLike) -> Self:
        """Learn from the rows of `X`, whose classes are `y`. No value may be missing."""
        check_scalar(self.n_splines, "n_splines", Integral, min_val=FEWEST_SPLINES, max_val=LEVELS)
        values, has_fire = self._read_training(X, y)
        levels = list(map(_as_levels, self.columns_, values))
        terms = self._terms(levels)
        smoothing = None
        if self.smoothing is not None:
            check_scalar(self.smoothing, "smoothing", Real, min_val=0)
            smoothing = np.full(len(terms), float(self.smoothing))

        design = TableDesign(terms, np.array([column.of_rows for column in levels]), has_fire)
        solution = solve_design(design, smoothing)
        if not solution.converged:
            warnings.warn(f"The fit did not converge in {MOST_STEPS} steps.", ConvergenceWarning, stacklevel=2)

        self.intercept_: float = solution.intercept
        self.smoothing_: np.ndarray = solution.smoothing
        self.degrees_of_freedom_: np.ndarray = np.array(solution.degrees_of_freedom)
        self._effects = list(map(_fitted_effect, levels, terms, solution.coefficients, solution.covariances))
        return self

    def _terms(self, levels: list[_Levels]) -> list[Term]:
        splines = _splines_at_levels(self.n_splines)
        terms = []
        for variable, (column, its_levels) in enumerate(zip(self.columns_, levels, strict=True)):
            if column.categories is None:
                # The first spline is the constant, which the intercept stands for.
                basis = splines.basis[:, 1:]
                penalty = splines.roughness[1:]
            else:
                basis = np.eye(LEVELS, len(column.categories))
                penalty = np.ones(len(column.categories))
            share_of_rows = np.bincount(its_levels.of_rows, minlength=LEVELS) / len(its_levels.of_rows)
            centred = basis - share_of_rows @ basis
            terms.append(Term(str(column.name), FIRST_VARIABLE + variable, centred, penalty[None]))

        coefficients = sum(term.basis.shape[1] for term in terms)
        if coefficients > MOST_COEFFICIENTS:
            raise InputError(
                f"These columns need {coefficients:,} coefficients, and the most is {MOST_COEFFICIENTS:,}. "
                "Lower n_splines, or leave some columns out."
            )
        return terms

    def partial_effect(self, column: int | str) -> pd.DataFrame:
        """What one column adds to the logit of `pos_label_`, as a departure from its average over the training rows.

        Args:
            column: Its name or position.

        Returns:
            A row for each category, or for 256 values across the column's range: `value`, `effect`, and a 95% band
            from `low` to `high`. The band takes the rows as independent, and is too narrow if they move together.
        """
        check_is_fitted(self)
        position = position_of(column, [known.name for known in self.columns_])
        fitted = self._effects[position]
        categories = self.columns_[position].categories
        margin = Z_95 * fitted.standard_error
        return pd.DataFrame(
            {
                "value": fitted.values if categories is None else categories,
                "effect": fitted.effect,
                "low": fitted.effect - margin,
                "high": fitted.effect + margin,
            }
        )

    def contributions(self, X: Table) -> pd.DataFrame:
        """Each column's effect in each row. With `intercept_`, a row adds up to its logit of `pos_label_`."""
        effects = self._effects_in_rows(self._read(X))
        return self._by_row(X, {column.name: effect for column, effect in zip(self.columns_, effects, strict=True)})

    def decision_function(self, X: Table) -> np.ndarray:
        """Each row's logit of `classes_[1]`, as scikit-learn expects."""
        logit = self._logit(self._read(X))
        return logit if self.pos_label_ == self.classes_[1] else -logit

    def _effects_in_rows(self, values: np.ndarray) -> list[np.ndarray]:
        return list(map(_Effect.at, self._effects, values))

    def _logit(self, values: np.ndarray) -> np.ndarray:
        return self.intercept_ + np.sum(self._effects_in_rows(values), axis=0)

    def _fire_probability(self, values: np.ndarray) -> np.ndarray:
        return special.expit(self._logit(values))


@cache
def _splines_at_levels(size: int) -> Spline:
    """Levels are evenly spaced, so one basis serves every column."""
    return spline(np.arange(float(LEVELS)), (0, LEVELS - 1), size)


def _as_levels(column: Column, values: np.ndarray) -> _Levels:
    if column.categories is not None:
        return _Levels(np.arange(float(len(column.categories))), values.astype(np.uint8))
    low, high = _usual_span(values)
    level_values = np.linspace(low, high, LEVELS if high > low else 1)
    return _Levels(level_values, nearest_level(position_among_levels(values, low, high)))


def _fitted_effect(levels: _Levels, term: Term, coefficients: np.ndarray, covariance: np.ndarray) -> _Effect:
    basis = term.basis[: len(levels.values)]
    variance = np.einsum("ij,ij->i", basis @ covariance, basis)
    return _Effect(levels.values, basis @ coefficients, np.sqrt(variance))
