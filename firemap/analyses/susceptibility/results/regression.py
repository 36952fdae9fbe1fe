"""Forward stepwise logistic regression, with the tables that SPSS prints. It is quick enough to redo on a page.

The model is equations 7 and 8 of Jaafari et al. (2019), and the tables follow their Tables 2 and 3.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

ENTER_BELOW = 0.05  # p of the likelihood-ratio test
REMOVE_ABOVE = 0.10
CANDIDATES_FITTED = 3  # at each step: the best by the score test
SINGULAR = 1e-9  # as a share of the largest singular value
Z_95 = 1.959963984540054  # standard errors on each side of a 95% interval
LARGEST_LOG_ODDS = 700  # the exponential of a larger one overflows


@dataclass(frozen=True)
class Fit:
    coefficients: np.ndarray  # the intercept's first
    covariance: np.ndarray
    deviance: float  # -2 log likelihood


class Step(NamedTuple):
    """A row of the table of steps. The last three fields describe the model after it."""

    step: int
    change: Literal["entered", "removed"]
    factor: str
    chi_squared: float
    df: int
    p_value: float
    minus_2_log_likelihood: float
    cox_snell: float
    nagelkerke: float


class Selection(NamedTuple):
    chosen: list[str]  # sorted, as their columns are in the fit
    fit: Fit
    steps: pd.DataFrame


class _Test(NamedTuple):
    """Of whether a factor adds anything."""

    factor: str
    chi_squared: float
    df: int

    @property
    def p_value(self) -> float:
        return float(special.chdtrc(self.df, self.chi_squared))

    def weakness(self) -> tuple[float, float, str]:
        """For sorting. Very small p-values are all 0, so χ² parts them."""
        return self.p_value, -self.chi_squared, self.factor


def fit(columns: np.ndarray, fire: np.ndarray) -> Fit:
    """Of rows x `columns`, with an intercept. They are standardised for the fit, and the result is in their units."""
    from firemap.analyses.susceptibility.results.ridge_logit import RidgeLogit

    means = columns.mean(axis=0)
    deviations = columns.std(axis=0)
    design = np.column_stack([np.ones(len(fire)), (columns - means) / deviations])
    model = RidgeLogit(fire.astype(float), design, check_rank=False, hasconst=True)
    standardised = model.maximise()
    covariance = np.linalg.inv(-model.hessian(standardised))

    to_units = np.diag(np.concatenate([[1], 1 / deviations]))
    to_units[0, 1:] = -means / deviations
    return Fit(to_units @ standardised, to_units @ covariance @ to_units.T, model.deviance(standardised))


def cox_snell(deviance: float, null_deviance: float, rows: int) -> float:
    """R² = 1 - exp((D - D₀) / n), where D₀ is the deviance of the intercept alone."""
    return float(-np.expm1((deviance - null_deviance) / rows))


def nagelkerke(deviance: float, null_deviance: float, rows: int) -> float:
    """Cox and Snell's R² over that of a perfect fit."""
    return cox_snell(deviance, null_deviance, rows) / cox_snell(0, null_deviance, rows)


def stepwise(columns: dict[str, np.ndarray], fire: np.ndarray) -> Selection:
    """`columns` are by factor. A factor's columns enter and leave together."""
    search = _Search(columns, fire)
    chosen: frozenset[str] = frozenset()
    null_deviance = search.fit_of(chosen).deviance
    visited = {chosen}
    steps: list[Step] = []
    while True:
        test = search.to_remove(chosen) or search.to_enter(chosen)
        if test is None:
            break
        changed = chosen.symmetric_difference({test.factor})
        if changed in visited:
            break
        chosen = changed
        visited.add(chosen)
        deviance = search.fit_of(chosen).deviance
        steps.append(
            Step(
                step=len(steps) + 1,
                change="entered" if test.factor in chosen else "removed",
                factor=test.factor,
                chi_squared=test.chi_squared,
                df=test.df,
                p_value=test.p_value,
                minus_2_log_likelihood=deviance,
                cox_snell=cox_snell(deviance, null_deviance, len(fire)),
                nagelkerke=nagelkerke(deviance, null_deviance, len(fire)),
            )
        )
    return Selection(sorted(chosen), search.fit_of(chosen), pd.DataFrame(steps, columns=Step._fields))


class _Search:
    """Finds the next step, and fits no set of factors twice."""

    def __init__(self, columns: dict[str, np.ndarray], fire: np.ndarray) -> None:
        self.columns = columns
        self.fire = fire
        self._fits: dict[frozenset[str], Fit] = {}

    def _columns_of(self, factors: frozenset[str]) -> np.ndarray:
        no_columns = np.empty((len(self.fire), 0))
        return np.hstack([no_columns, *(self.columns[name] for name in sorted(factors))])

    def fit_of(self, factors: frozenset[str]) -> Fit:
        if factors not in self._fits:
            self._fits[factors] = fit(self._columns_of(factors), self.fire)
        return self._fits[factors]

    def to_remove(self, chosen: frozenset[str]) -> _Test | None:
        tests = [self._likelihood_ratio_test(name, chosen - {name}) for name in chosen]
        weakest = max(tests, key=_Test.weakness, default=None)
        return weakest if weakest and weakest.p_value > REMOVE_ABOVE else None

    def to_enter(self, chosen: frozenset[str]) -> _Test | None:
        promising = sorted(self._score_tests(chosen), key=_Test.weakness)[:CANDIDATES_FITTED]
        tests = [self._likelihood_ratio_test(candidate.factor, chosen) for candidate in promising]
        strongest = min(tests, key=_Test.weakness, default=None)
        return strongest if strongest and strongest.p_value < ENTER_BELOW else None

    def _likelihood_ratio_test(self, name: str, others: frozenset[str]) -> _Test:
        gain = self.fit_of(others).deviance - self.fit_of(others | {name}).deviance
        return _Test(name, max(gain, 0), self.columns[name].shape[1])

    def _score_tests(self, chosen: frozenset[str]) -> list[_Test]:
        """Of each other factor. They need no fit: χ² = gᵀ I⁻¹ g, with g its gradient and I its information."""
        current = self.fit_of(chosen)
        design = np.column_stack([np.ones(len(self.fire)), self._columns_of(chosen)])
        probability = special.expit(design @ current.coefficients)
        variance = (probability * (1 - probability))[:, None]
        tests = []
        for name in sorted(self.columns.keys() - chosen):
            candidate = self.columns[name] - self.columns[name].mean(axis=0)
            candidate /= candidate.std(axis=0)
            gradient = candidate.T @ (self.fire - probability)
            weighted = variance * candidate
            shared = design.T @ weighted
            information = candidate.T @ weighted - shared.T @ current.covariance @ shared  # beyond the chosen factors'
            chi_squared = gradient @ np.linalg.pinv(information, SINGULAR) @ gradient
            tests.append(_Test(name, max(chi_squared, 0), len(gradient)))
        return tests


def coefficient_table(fitted: Fit) -> pd.DataFrame:
    """With Wald's test of each, and its odds ratio's 95% interval."""
    beta = fitted.coefficients
    standard_error = np.sqrt(np.diag(fitted.covariance))
    wald = (beta / standard_error) ** 2
    return pd.DataFrame(
        {
            "beta": beta,
            "standard_error": standard_error,
            "wald": wald,
            "p_value": special.chdtrc(1, wald),
            "odds_ratio": _odds(beta),
            "odds_low": _odds(beta - Z_95 * standard_error),
            "odds_high": _odds(beta + Z_95 * standard_error),
        }
    )


def _odds(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(log_odds.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))
