"""Linear and logistic regression as R's lm and glm report them. Categories are measured against their first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, special

from firemap.analyses.susceptibility.results import regression as logistic

FOLDS = 10


def dummies(variables: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, np.ndarray] = {}
    for name, values in variables.items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            columns |= {f"{name}: {level}": (values == level).to_numpy() for level in values.cat.categories}
            columns.pop(f"{name}: {values.cat.categories[0]}")
        else:
            columns[str(name)] = values.to_numpy()
    return pd.DataFrame(columns, variables.index, dtype=float)


def estimable(columns: np.ndarray) -> np.ndarray:
    """The columns that earlier ones and an intercept do not already determine."""
    centred = columns - columns.mean(axis=0)
    left, sizes = centred.T @ centred, (columns**2).sum(axis=0)
    kept = np.zeros(len(left), bool)
    for at in range(len(left)):
        if left[at, at] > 1e-10 * sizes[at]:
            kept[at] = True
            left -= np.outer(left[at], left[at]) / left[at, at]
    return kept


@dataclass(frozen=True)
class Fit:
    coefficients: pd.DataFrame
    predicted: np.ndarray  # for every row
    deviance: float  # for a linear model, the residual sum of squares
    freedom: int
    aic: float


def _table(names: pd.Index, estimate: np.ndarray, error: np.ndarray, freedom: float) -> pd.DataFrame:
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic, reach = estimate / error, special.stdtrit(freedom, 0.975) * error
    table = {"term": ["intercept", *names], "estimate": estimate, "standard_error": error, "statistic": statistic}
    tests = {
        "p_value": 2 * special.stdtr(freedom, -np.abs(statistic)),
        "low": estimate - reach,
        "high": estimate + reach,
    }
    return pd.DataFrame(table | tests)


def linear(columns: pd.DataFrame, response: np.ndarray, train: np.ndarray) -> Fit:
    columns = columns.loc[:, estimable(columns.to_numpy()[train])]
    design, rows = np.c_[np.ones(len(columns)), columns.to_numpy()], int(train.sum())
    orthogonal, triangle = linalg.qr(design[train], mode="economic")
    inverse = linalg.inv(triangle)
    estimate = inverse @ (orthogonal.T @ response[train])
    squares, freedom = float(((response - design @ estimate)[train] ** 2).sum()), rows - len(estimate)
    error = np.sqrt((inverse**2).sum(axis=1) * squares / freedom)
    # R counts the errors' variance as a parameter.
    aic = rows * (np.log(2 * np.pi * max(squares, 1e-300) / rows) + 1) + 2 * (len(estimate) + 1)
    return Fit(_table(columns.columns, estimate, error, freedom), design @ estimate, squares, freedom, aic)


def f_test(smaller: Fit, larger: Fit) -> tuple[int, float, float]:
    """The extra parameters, F and its p-value."""
    extra = smaller.freedom - larger.freedom
    f = (smaller.deviance - larger.deviance) / extra / max(larger.deviance / larger.freedom, 1e-300)
    return extra, f, float(special.fdtrc(extra, larger.freedom, f))


def binary(columns: pd.DataFrame, outcome: np.ndarray, train: np.ndarray) -> Fit:
    columns = columns.loc[:, estimable(columns.to_numpy()[train])]
    own = logistic.fit(columns.to_numpy()[train], outcome[train])
    table = _table(columns.columns, own.coefficients, np.sqrt(np.diag(own.covariance)), np.inf)
    chance = special.expit(own.coefficients[0] + columns.to_numpy() @ own.coefficients[1:])
    return Fit(table, chance, own.deviance, int(train.sum()) - len(table), own.deviance + 2 * len(table))


def cross_validated_accuracy(columns: pd.DataFrame, outcome: np.ndarray, random: np.random.Generator) -> float:
    """Each fold gets its share of both outcomes."""
    fold = np.empty(len(outcome), int)
    fold[np.lexsort([random.random(len(outcome)), outcome])] = np.arange(len(outcome)) % FOLDS
    right = [((binary(columns, outcome, fold != own).predicted > 0.5) == outcome)[fold == own] for own in range(FOLDS)]
    return float(np.concatenate(right).mean())
