"""The widely applicable information criterion."""

import numpy as np


def waic(log_likelihood: np.ndarray) -> float:
    """-2·(lppd - p_WAIC), from draws x observations (Becker, Woolford and Dean 2022, equation 9). Lower is better.

    lppd sums the log of each observation's mean likelihood, and p_WAIC the variance of its log likelihood.

    >>> waic(np.full((100, 3), -1.0))
    6.0
    """
    highest = log_likelihood.max(axis=0)
    log_predictive_density = highest + np.log(np.exp(log_likelihood - highest).mean(axis=0))
    effective_parameters = log_likelihood.var(axis=0, ddof=1)
    return float(-2 * (log_predictive_density - effective_parameters).sum(dtype=float))
