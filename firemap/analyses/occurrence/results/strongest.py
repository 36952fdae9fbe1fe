"""Which predictors move a model's chance of fire most."""

import numpy as np
import pandas as pd

SIGNIFICANT = 0.05


def allows_for_clusters(tests: pd.DataFrame | None) -> bool:
    """Whether a model's tests and bands do. Those of results from the first release take cell-days as independent."""
    return tests is not None and "design_effect" in tests


def spans(effects: pd.DataFrame) -> pd.DataFrame:
    """A row per curve, strongest first: the values at which it is `lowest` and `highest`, and the odds' `factor`.

    With a band, these are the two points that lie most surely apart, so that a wild and unsure end counts for little.
    `is_clear` says whether their bands are apart at all.
    """
    entries = []
    for term, curve in effects.groupby("term", sort=False):
        floor = curve["low"].fillna(curve["effect"])
        ceiling = curve["high"].fillna(curve["effect"])
        top = curve.iloc[floor.argmax()]
        bottom = curve.iloc[ceiling.argmin()]
        factor = np.exp(top["effect"] - bottom["effect"])
        entries.append((term, bottom["value"], top["value"], factor, floor.max() - ceiling.min()))
    table = pd.DataFrame(entries, columns=["term", "lowest", "highest", "factor", "gap"])
    return table.assign(is_clear=table["gap"] > 0).sort_values("gap", ascending=False, kind="stable")


def clear_terms(tests: pd.DataFrame) -> list[str]:
    """Those that pass their test, by falling gain in fit."""
    passed = tests[tests["p_value"] < SIGNIFICANT]
    return passed.sort_values("chi_squared", ascending=False)["term"].tolist()


def unclear_terms(tests: pd.DataFrame) -> list[str]:
    return tests["term"][tests["p_value"] >= SIGNIFICANT].tolist()
