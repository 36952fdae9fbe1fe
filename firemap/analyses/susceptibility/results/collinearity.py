"""Which factors the others already explain, by the variance inflation factor (VIF)."""

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results.stored import StoredSusceptibility
from firemap.analyses.susceptibility.results.terms import terms_of
from firemap.names import ALL

HIGHEST_VIF = 5  # as in Jaafari et al. (2019)
HUGE_VIF = 1000  # the digits of a larger one say nothing more
EXACT_COPY_VIF = 1e6  # above it, VIFs differ by rounding alone
RIDGE = 1e-10  # keeps the VIF of an exact copy finite
MOST_ROWS = 20_000


def variance_inflation(columns: dict[str, np.ndarray]) -> dict[str, float]:
    """Each factor's VIF. For one of k columns it is the kth root of the generalised VIF of Fox and Monette (1992).

    With R the correlations of all columns, R₁ those of the factor's and R₂ those of the others,
    GVIF = det R₁ · det R₂ / det R. And det R₂ / det R is the determinant of the factor's block of R⁻¹,
    so one inverse serves every factor.

    >>> one, other = np.array([[1.0, 2, 3, 4], [1, 3, 2, 4]])[:, :, None]  # correlated by 0.8
    >>> round(variance_inflation({"one": one, "other": other})["one"], 3)  # 1 / (1 - 0.8²)
    2.778
    """
    factor_of_column = np.repeat(list(columns), [block.shape[1] for block in columns.values()])
    correlation = np.atleast_2d(np.corrcoef(np.hstack(list(columns.values())), rowvar=False))
    correlation += RIDGE * np.eye(len(factor_of_column))
    inverse = np.linalg.inv(correlation)
    vifs = {}
    for name in columns:
        in_factor = factor_of_column == name
        block = np.ix_(in_factor, in_factor)
        log_gvif = np.linalg.slogdet(correlation[block]).logabsdet + np.linalg.slogdet(inverse[block]).logabsdet
        vifs[name] = float(np.exp(log_gvif / in_factor.sum()))
    return vifs


def collinearity_table(stored: StoredSusceptibility) -> pd.DataFrame:
    """The factor with the highest VIF over 5 is dropped, again and again. A dropped one keeps the VIF it had then."""
    columns = _sample_columns(stored)
    reasons = {}
    for name in stored.factor_names:
        # A factor whose other classes are too rare for a column is still evidence.
        if name not in columns and np.count_nonzero(stored.counts(ALL, name).pixels) < 2:
            reasons[name] = "it does not vary"

    vifs: dict[str, float] = {}
    while columns:
        vifs |= variance_inflation(columns)
        worst = max(columns, key=lambda name: (_comparable(vifs[name]), name))
        if vifs[worst] <= HIGHEST_VIF:
            break
        reasons[worst] = f"the others explain it, with a VIF of {_in_words(vifs[worst])}"
        del columns[worst]

    names = stored.factor_names
    vif = np.array([vifs.get(name, np.nan) for name in names])
    return pd.DataFrame(
        {
            "factor": names,
            "vif": vif,
            "tolerance": 1 / vif,
            "kept": [name not in reasons for name in names],
            "reason": [reasons.get(name, "") for name in names],
        }
    )


def _in_words(vif: float) -> str:
    return f"over {HUGE_VIF:,}" if vif > HUGE_VIF else f"{vif:.1f}"


def _sample_columns(stored: StoredSusceptibility) -> dict[str, np.ndarray]:
    """Of each factor that varies, at random pixels of the land that is learned from."""
    rows = np.flatnonzero(stored.is_random_land("train"))
    rows = rows[:: max(1, len(rows) // MOST_ROWS)]
    columns = {}
    for name in sorted(stored.factor_names):
        levels = stored.sample_levels(name)[rows]
        terms = terms_of(stored.factors[name], levels)
        if terms:
            columns[name] = terms.columns(levels)
    return columns


def _comparable(vif: float) -> float:
    """Rounded, so that factors which explain each other tie, and the same one is dropped on any machine."""
    return float(f"{min(vif, EXACT_COPY_VIF):.5g}")
