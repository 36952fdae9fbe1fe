"""Linear and logistic regression by statsmodels, as R's lm and glm report them.

They follow sections 3 and 4 of the Montesinho analysis, which `fitting.classic` names.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.discrete.discrete_model import Logit
from statsmodels.regression.linear_model import OLS

from firemap.analyses.fire_size.variables import is_category

FOLDS = 10
LEAST_UNEXPLAINED_SHARE = 1e-10  # of a column's sum of squares, for it to add anything to the columns before it
RIDGE = 1e-8  # on standardised columns
LEAST_DEVIANCE_GAIN = 1e-9
DEVIANCE_ROUNDING = 1e-6
MOST_NEWTON_STEPS = 40


@dataclass(frozen=True)
class Regression:
    coefficients: pd.DataFrame
    predicted: np.ndarray  # for every row
    aic: float


@dataclass(frozen=True)
class LinearRegression(Regression):
    adjusted_r2: float
    least_squares: Any  # statsmodels' results


class FTest(NamedTuple):
    smaller_rss: float  # the residual sum of squares
    larger_rss: float
    residual_df: int  # the larger model's degrees of freedom
    df: int  # its extra parameters
    f: float
    p_value: float


def dummies(variables: pd.DataFrame) -> pd.DataFrame:
    """Categories are measured against their first.

    >>> dummies(pd.DataFrame({"fuel": pd.Categorical(["grass", "pine"])})).to_dict("list")
    {'fuel: pine': [0.0, 1.0]}
    """
    columns: dict[str, np.ndarray] = {}
    for name, column in variables.items():
        if is_category(column):
            _, *other_levels = column.cat.categories
            columns |= {f"{name}: {level}": (column == level).to_numpy() for level in other_levels}
        else:
            columns[str(name)] = column.to_numpy()
    return pd.DataFrame(columns, variables.index, dtype=float)


def _estimable(columns: pd.DataFrame, is_training: np.ndarray) -> pd.DataFrame:
    """Without the columns that an intercept and earlier ones determine. R drops those, and statsmodels would not."""
    values = columns.to_numpy()[is_training]
    sums_of_squares = (values**2).sum(axis=0)
    centred = values - values.mean(axis=0)
    unexplained = centred.T @ centred
    is_kept = np.zeros(len(unexplained), bool)
    for column in range(len(unexplained)):
        if unexplained[column, column] > LEAST_UNEXPLAINED_SHARE * sums_of_squares[column]:
            is_kept[column] = True
            unexplained -= np.outer(unexplained[column], unexplained[column]) / unexplained[column, column]
    return columns.loc[:, is_kept]


def _with_intercept(values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(values)), values])


def _coefficient_table(names: pd.Index, tests: Any) -> pd.DataFrame:
    """From statsmodels' t or z tests, with 95% intervals."""
    low, high = tests.conf_int().T
    return pd.DataFrame(
        {
            "term": ["intercept", *names],
            "estimate": np.ravel(tests.effect),
            "standard_error": np.ravel(tests.sd),
            "statistic": np.ravel(tests.statistic),
            "p_value": np.ravel(tests.pvalue),
            "low": low,
            "high": high,
        }
    )


def linear(columns: pd.DataFrame, response: np.ndarray, is_training: np.ndarray) -> LinearRegression:
    columns = _estimable(columns, is_training)
    design = _with_intercept(columns.to_numpy())
    fit = OLS(response[is_training], design[is_training]).fit(method="qr")
    return LinearRegression(
        coefficients=_coefficient_table(columns.columns, fit.t_test(np.eye(len(fit.params)))),
        predicted=fit.predict(design),
        aic=fit.aic + 2,  # R counts the errors' variance as a parameter
        adjusted_r2=fit.rsquared_adj,
        least_squares=fit,
    )


def f_test(smaller: LinearRegression, larger: LinearRegression) -> FTest:
    f, p_value, extra_parameters = larger.least_squares.compare_f_test(smaller.least_squares)
    return FTest(
        smaller_rss=smaller.least_squares.ssr,
        larger_rss=larger.least_squares.ssr,
        residual_df=int(larger.least_squares.df_resid),
        df=int(extra_parameters),
        f=f,
        p_value=p_value,
    )


class _SteadyLogit(Logit):
    """For fires that the predictors part perfectly, as a rare category or the initial size often does.

    Some estimates are then infinite. A faint ridge keeps the Hessian invertible.
    """

    def cdf(self, logit: np.ndarray) -> np.ndarray:
        return special.expit(logit)

    def score(self, params: np.ndarray) -> np.ndarray:
        return super().score(params) - RIDGE * params

    def hessian(self, params: np.ndarray) -> np.ndarray:
        return super().hessian(params) - RIDGE * np.eye(len(params))

    def deviance(self, params: np.ndarray) -> float:
        with np.errstate(divide="ignore"):
            return -2 * self.loglike(params)

    def fit_by_halved_steps(self) -> Any:
        """Newton's method. That of statsmodels never shortens a step, and on such fires it diverges."""
        params = np.zeros(self.exog.shape[1])
        deviance = self.deviance(params)
        for _ in range(MOST_NEWTON_STEPS):
            gradient = self.score(params)
            step = np.linalg.solve(-self.hessian(params), gradient)
            if gradient @ step < LEAST_DEVIANCE_GAIN:
                break
            deviance_after = self.deviance(params + step)
            while deviance_after > deviance + DEVIANCE_ROUNDING:
                step /= 2
                deviance_after = self.deviance(params + step)
            params = params + step
            deviance = deviance_after
        return self.fit(start_params=params, maxiter=0, disp=False, warn_convergence=False)


def logistic(columns: pd.DataFrame, outcome: np.ndarray, is_training: np.ndarray) -> Regression:
    columns = _estimable(columns, is_training)
    values = columns.to_numpy()
    centre = values[is_training].mean(axis=0)
    spread = values[is_training].std(axis=0)
    design = _with_intercept((values - centre) / spread)
    model = _SteadyLogit(outcome[is_training], design[is_training], check_rank=False, hasconst=True)
    fit = model.fit_by_halved_steps()
    to_original_units = np.diag(1 / np.r_[1, spread])
    to_original_units[0, 1:] = -centre / spread
    coefficients = _coefficient_table(columns.columns, fit.t_test(to_original_units))
    return Regression(coefficients, special.expit(design @ fit.params), fit.aic)


def cross_validated_accuracy(columns: pd.DataFrame, outcome: np.ndarray, random: np.random.Generator) -> float:
    """Of the logistic regression. Each fold gets its share of both outcomes."""
    shuffled_within_outcome = np.lexsort([random.random(len(outcome)), outcome])
    fold = np.empty(len(outcome), int)
    fold[shuffled_within_outcome] = np.arange(len(outcome)) % FOLDS
    called = np.empty(len(outcome), bool)
    for held_out in range(FOLDS):
        is_held_out = fold == held_out
        called[is_held_out] = logistic(columns, outcome, ~is_held_out).predicted[is_held_out] > 0.5
    return float((called == outcome).mean())
