"""A fitted logit that is a sum of effects, kept as look-up tables, and the tables that say what it learned."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.models.levels import position_among_levels
from firemap.numerics.parameters import Parameters
from firemap.weather.variables import LOGGED

Z_95 = 1.96
TEST_COLUMNS = ("chi_squared", "df", "p_value", "design_effect")


@dataclass(frozen=True)
class AdditiveEffects(Parameters):
    """All on the logit."""

    cell_effect: np.ndarray  # with the intercept
    day_effect: np.ndarray  # by day of the season
    daily_effects: np.ndarray  # daily predictors x levels
    daily_ranges: np.ndarray  # daily predictors x (lowest, highest) in training

    def probability(self, cube: xr.Dataset, daily: Iterable[np.ndarray]) -> np.ndarray:
        logit = self.day_effect[cube["day_of_season"].values, None] + self.cell_effect[cube["cell"].values]
        for effect in self.effects_of(daily):
            logit += effect
        return 1 / (1 + np.exp(-logit))

    def effects_of(self, daily: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Of each daily predictor's values. Beyond the range seen in training, an effect stays at its last value."""
        for values, effect, (low, high) in zip(daily, self.daily_effects, self.daily_ranges, strict=True):
            position = position_among_levels(values, low, high)
            level = np.nan_to_num(position).astype(np.intp)
            rise = np.diff(effect, append=effect[-1])
            yield effect[level] + rise[level] * (position - level)


@dataclass(frozen=True)
class AdditiveParameters(AdditiveEffects):
    terms: np.ndarray  # their names; those with a curve come first
    degrees_of_freedom: np.ndarray  # by term
    curves: np.ndarray  # terms x (value, effect, standard error) x points
    # Only a fit that was asked to explain itself has these, and standard errors that allow for clustered fires.
    tested: np.ndarray | None = None  # the names of groups of terms
    tests: np.ndarray | None = None  # groups x TEST_COLUMNS

    def term_tests(self) -> pd.DataFrame:
        assert self.tests is not None
        return pd.DataFrame({"term": self.tested, **dict(zip(TEST_COLUMNS, self.tests.T, strict=True))})

    def coefficients(self) -> pd.DataFrame:
        """Of straight effects, per unit of the predictor."""
        value, effect, error = self.curves.transpose(1, 0, 2)
        span = np.ptp(value, axis=1)
        coefficient = (effect[:, -1] - effect[:, 0]) / span
        # A centred line's error grows from zero at the centre, at the rate of its coefficient's error.
        standard_error = (error[:, -1] + error[:, 0]) / span
        terms = self.terms[: len(value)]
        return pd.DataFrame({"term": terms, "coefficient": coefficient, "standard_error": standard_error})

    def smooths(self) -> pd.DataFrame:
        """Each curve with its 95% band, against its predictor in the usual units."""
        value, effect, error = self.curves.transpose(1, 0, 2)
        return effects_table(self.terms[: len(value)], value, effect, Z_95 * error)


def effects_table(terms: np.ndarray, value: np.ndarray, effect: np.ndarray, margin: np.ndarray) -> pd.DataFrame:
    """From tables of terms x points, with values as the models take them. `margin` is half a band's width, or NaN."""
    in_units = np.array(
        [np.expm1(points) if term in LOGGED else points for term, points in zip(terms, value, strict=True)]
    )
    columns = {"value": in_units, "effect": effect, "low": effect - margin, "high": effect + margin}
    flat = {name: np.ravel(values).astype(np.float32) for name, values in columns.items()}
    return pd.DataFrame({"term": np.repeat(terms, effect.shape[1]), **flat})
