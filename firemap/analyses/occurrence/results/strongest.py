"""Which predictors move a model's chance of fire most."""

import numpy as np
import pandas as pd

SIGNIFICANT = 0.05
HIGHEST_VIF = 10  # above it, the other predictors explain over 90% of this one


def allows_for_clusters(tests: pd.DataFrame | None) -> bool:
    """Whether a model's tests and bands do. Those of results from the first release take cell-days as independent."""
    return tests is not None and "design_effect" in tests


def vif_of(curve: pd.DataFrame) -> float:
    """Only a curve with no band has one. A band itself widens where predictors overlap."""
    return float(curve["vif"].fillna(1).iloc[0]) if "vif" in curve else 1.0


def is_entangled(curve: pd.DataFrame) -> bool:
    """Whether the other predictors all but fix this one, so that their effects may cancel its own."""
    return vif_of(curve) > HIGHEST_VIF


def spans(effects: pd.DataFrame) -> pd.DataFrame:
    """A row per curve, strongest first: the values at which it is `lowest` and `highest`, and the odds' `factor`.

    With a band, these are the two points that lie most surely apart, so that a wild and unsure end counts for little.
    `is_clear` says whether their bands are apart at all. With the others held still, a predictor has only 1 / √VIF of
    its spread left, so its strength is scaled by that.
    """
    entries = []
    for term, curve in effects.groupby("term", sort=False):
        floor = curve["low"].fillna(curve["effect"])
        ceiling = curve["high"].fillna(curve["effect"])
        top = curve.iloc[floor.argmax()]
        bottom = curve.iloc[ceiling.argmin()]
        factor = np.exp(top["effect"] - bottom["effect"])
        strength = (floor.max() - ceiling.min()) / np.sqrt(vif_of(curve))
        entries.append((term, bottom["value"], top["value"], factor, strength, is_entangled(curve)))
    table = pd.DataFrame(entries, columns=["term", "lowest", "highest", "factor", "strength", "is_entangled"])
    return table.assign(is_clear=table["strength"] > 0).sort_values("strength", ascending=False, kind="stable")


def clear_terms(tests: pd.DataFrame) -> list[str]:
    """Those that pass their test, by falling gain in fit."""
    passed = tests[tests["p_value"] < SIGNIFICANT]
    return passed.sort_values("chi_squared", ascending=False)["term"].tolist()


def unclear_terms(tests: pd.DataFrame) -> list[str]:
    return tests["term"][tests["p_value"] >= SIGNIFICANT].tolist()
