"""Factors as columns of numbers, and which of them the others already explain."""

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results.stored import Factor, Stored

HIGHEST_VIF = 5
FEWEST_ROWS = 5  # a class with fewer joins the commonest
MOST_ROWS = 20_000


def columns_of(factor: Factor, levels: np.ndarray) -> tuple[np.ndarray, list[str], str]:
    """256 x columns by level, their names, and the class that the others are measured against.

    No data is never a class: it gets the mean among `levels`, or the commonest class.
    """
    known = levels[factor.classes[levels] >= 0]
    if not len(known):
        return np.empty((256, 0)), [], ""
    table, names, reference = factor.values[:, None], [""], ""
    if factor.categorical:
        rows = np.bincount(factor.classes[known])
        own = np.setdiff1d(np.flatnonzero(rows >= FEWEST_ROWS), rows.argmax())
        table, names, reference = (
            1.0 * (factor.classes[:, None] == own),
            [factor.names[n] for n in own],
            factor.names[rows.argmax()],
        )
    if not np.ptp(table[np.unique(known)], axis=0).any():
        return np.empty((256, 0)), [], ""
    return np.nan_to_num(table, nan=table[known].mean()), names, reference


def inflation(columns: dict[str, np.ndarray]) -> dict[str, float]:
    """Each factor's VIF. For one of k columns it is the kth root of Fox and Monette's generalised VIF."""
    owner = np.repeat(list(columns), [own.shape[1] for own in columns.values()])
    correlation = np.atleast_2d(np.corrcoef(np.hstack(list(columns.values())), rowvar=False)) + 1e-10 * np.eye(
        len(owner)
    )
    inverse = np.linalg.inv(correlation)

    def of(own: np.ndarray) -> float:
        # The other columns' determinant over that of all is the determinant of this block of the inverse.
        return float(np.exp(sum(np.linalg.slogdet(m[np.ix_(own, own)])[1] for m in (correlation, inverse)) / own.sum()))

    return {name: of(owner == name) for name in columns}


def inflation_table(stored: Stored) -> pd.DataFrame:
    """The factor with the highest VIF over 5 is dropped, again and again. A dropped one keeps the VIF it had then."""
    rows = np.flatnonzero(stored.area("train"))
    rows = rows[:: max(1, len(rows) // MOST_ROWS)]
    levels = {name: stored.sample[name][rows] for name in sorted(stored.names)}
    columns = {name: columns_of(stored.factors[name], own)[0][own] for name, own in levels.items()}
    # A factor whose other classes are too rare for a column is still evidence.
    steady = [name for name, own in columns.items() if not own.shape[1]]
    reasons = {name: "it does not vary" for name in steady if (stored.counts("all", name)[0] > 0).sum() < 2}
    columns, found = {name: own for name, own in columns.items() if name not in steady}, dict[str, float]()
    while columns:
        found |= inflation(columns)
        worst = max(columns, key=lambda name: (float(f"{min(found[name], 1e6):.5g}"), name))
        if found[worst] <= HIGHEST_VIF:
            break
        reasons[worst] = (
            f"the others explain it, with a VIF of {'over 1,000' if found[worst] > 1000 else f'{found[worst]:.1f}'}"
        )
        del columns[worst]
    table = pd.DataFrame({"factor": stored.names}).assign(vif=lambda own: own["factor"].map(found).astype(float))
    return table.assign(
        tolerance=1 / table["vif"],
        kept=~table["factor"].isin(reasons),
        reason=[reasons.get(name, "") for name in stored.names],
    )
