"""Forward stepwise logistic regression, with the tables that SPSS prints. It is quick enough to redo on a page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

ENTER_BELOW, REMOVE_ABOVE = 0.05, 0.10  # p of the likelihood-ratio test
RIDGE = 1e-8  # on standardised columns: it only keeps a class with no fire from running off to infinity
SEPARATED_ERROR = 10  # of a standardised column
Z = 1.959963984540054
STEPS = [
    "step",
    "change",
    "factor",
    "chi_squared",
    "df",
    "p_value",
    "minus_2_log_likelihood",
    "cox_snell",
    "nagelkerke",
]


@dataclass(frozen=True)
class Fit:
    coefficients: np.ndarray  # the intercept's first
    covariance: np.ndarray
    deviance: float


def fit(columns: np.ndarray, fire: np.ndarray) -> Fit:
    """By Newton's method with step halving."""
    centre, spread = columns.mean(axis=0), columns.std(axis=0)
    design, beta = np.column_stack([np.ones(len(fire)), (columns - centre) / spread]), np.zeros(columns.shape[1] + 1)

    def deviance(own: np.ndarray) -> float:
        return 2 * float(np.logaddexp(0, np.where(fire, -1, 1) * (design @ own)).sum())

    current = deviance(beta)
    for _ in range(40):
        p = special.expit(design @ beta)
        scaled = design * np.sqrt(p * (1 - p))[:, None]
        information = scaled.T @ scaled + RIDGE * np.eye(len(beta))
        step = np.linalg.solve(information, design.T @ (fire - p) - RIDGE * beta)
        if step @ information @ step < 1e-9:
            break
        while (trial := deviance(beta + step)) > current + 1e-6:
            step /= 2
        beta, current = beta + step, trial
    back = np.eye(len(beta)) / np.r_[1, spread]
    back[0, 1:] = -centre / spread
    return Fit(back @ beta, back @ np.linalg.inv(information) @ back.T, current)


def stepwise(columns: dict[str, np.ndarray], fire: np.ndarray) -> tuple[list[str], Fit, pd.DataFrame]:
    """The factors that stay, their fit, and the steps. A factor's columns enter and leave together."""
    fits: dict[frozenset[str], Fit] = {}

    def fit_of(names: set[str]) -> Fit:
        if (key := frozenset(names)) not in fits:
            fits[key] = fit(np.hstack([np.empty((len(fire), 0)), *(columns[name] for name in sorted(names))]), fire)
        return fits[key]

    def test(name: str, others: set[str]) -> tuple[float, float, str]:
        gain = max(fit_of(others).deviance - fit_of(others | {name}).deviance, 0)
        return float(special.chdtrc(columns[name].shape[1], gain)), -gain, name

    chosen, seen, steps, null = set[str](), [set[str]()], list[tuple](), fit_of(set()).deviance
    while True:
        weakest = max((test(name, chosen - {name}) for name in chosen), default=None)
        if weakest and weakest[0] > REMOVE_ABOVE:
            change, (p, loss, name) = "removed", weakest
        elif (
            best := min(
                (test(name, chosen) for name in _promising(columns, chosen, fit_of(chosen), fire)), default=None
            )
        ) and best[0] < ENTER_BELOW:
            change, (p, loss, name) = "entered", best
        else:
            break
        if (chosen ^ {name}) in seen:
            break
        seen.append(chosen := chosen ^ {name})
        cox_snell = -np.expm1((fit_of(chosen).deviance - null) / len(fire))
        measures = fit_of(chosen).deviance, cox_snell, cox_snell / -np.expm1(-null / len(fire))
        steps.append((len(steps) + 1, change, name, -loss, columns[name].shape[1], p, *measures))
    return sorted(chosen), fit_of(chosen), pd.DataFrame(steps, columns=STEPS)


def _promising(columns: dict[str, np.ndarray], chosen: set[str], current: Fit, fire: np.ndarray) -> list[str]:
    """The few best by the score test, which needs no fit. Only they are fitted."""
    design = np.column_stack([np.ones(len(fire)), *(columns[name] for name in sorted(chosen))])
    p = special.expit(design @ current.coefficients)
    weight, ranked = (p * (1 - p))[:, None], []
    for name in sorted(columns.keys() - chosen):
        own = columns[name] - columns[name].mean(axis=0)
        own /= own.std(axis=0)
        cross, slope = design.T @ (weight * own), own.T @ (fire - p)
        score = max(
            slope @ np.linalg.pinv(own.T @ (weight * own) - cross.T @ current.covariance @ cross, 1e-9) @ slope, 0
        )
        ranked.append((special.chdtrc(len(slope), score), -score, name))
    return [name for _, _, name in sorted(ranked)[:3]]


def coefficient_table(own: Fit) -> pd.DataFrame:
    beta, error = own.coefficients, np.sqrt(np.diag(own.covariance))
    wald, odds = (beta / error) ** 2, np.exp((beta + np.outer([0, -Z, Z], error)).clip(-700, 700))
    table = {"beta": beta, "standard_error": error, "wald": wald, "p_value": special.chdtrc(1, wald)}
    return pd.DataFrame(table | dict(zip(("odds_ratio", "odds_low", "odds_high"), odds, strict=True)))
