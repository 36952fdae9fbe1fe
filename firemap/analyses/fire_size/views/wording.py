"""Names and numbers, as both pages on fire size write them."""

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.summary import AT_ASSESSMENT, BEFORE_FIRE, HISTORICAL
from firemap.analyses.fire_size.variables import INITIAL_SIZE
from firemap.language import forms, mark, tr
from firemap.ui import text
from firemap.ui.markup import Column

MOST_DECIMALS = 2  # of a percentage
SMALLEST_WITH_ONE_DECIMAL = 0.001
MODEL_NAMES = {
    "median": "The training median",
    "tree": "Regression tree",
    "forest": "Random forest",
    "forest_classifier": "Random forest",
    HISTORICAL: "Historical sizes",
    BEFORE_FIRE: mark("Known before the fire"),
    INITIAL_SIZE: "Size at assessment alone",
    AT_ASSESSMENT: mark("All known at assessment"),
}
PREDICTOR_SET_NAMES = {  # the others go by their letters
    "complete": "complete",
    "temp": "temperature",
    "none": "no predictors",
    "no_weekend": "all but the weekend",
    "temp_weekend": "temperature and weekend",
}


def model_name(model: str) -> str:
    """
    >>> model_name("linear_stm"), model_name("logistic_none")
    ('Linear, STM', 'Logistic, no predictors')
    """
    if model in MODEL_NAMES:
        return MODEL_NAMES[model]
    kind, _, predictors = model.partition("_")
    return f"{kind.capitalize()}, {PREDICTOR_SET_NAMES.get(predictors, predictors.upper())}"


MODEL_COLUMN = Column("model", "Model", model_name, words=True)


def variable_name(name: str) -> str:
    if name == INITIAL_SIZE:
        return text.titled(tr("Size at assessment"), "ha")
    return text.term_name(name, logged=False).replace("_", " ")


def signed_share(share: float, places: int = 1) -> str:
    """What rounds to zero has no sign."""
    if np.isnan(share):
        return "–"
    return forms.percent("0" if round(100 * share, places) == 0 else f"{100 * share:+,.{places}f}")


def interval(low: float, high: float) -> str:
    """With enough decimals to tell its ends apart, and from zero."""
    for places in range(MOST_DECIMALS + 1):
        low_end = signed_share(low, places)
        high_end = signed_share(high, places)
        if low_end != high_end and "0%" not in (low_end, high_end):
            break
    if low_end == high_end:
        return f"within {10.0**-places:g} points of {low_end}"
    return f"{low_end} to {high_end}"


def add_skill_column(table: pd.DataFrame, name: str, title: str) -> Column:
    """Adds to `table` what the column shows beside each skill: its interval, and its shading."""
    low = table[f"{name}_low"]
    high = table[f"{name}_high"]
    table[f"{name} interval"] = list(map(_interval_or_note, low, high, table[f"{name}_note"]))
    table[f"{name} look"] = np.select([low > 0, high < 0], ["better", "worse"], "")
    return Column(name, title, _skill, beside=f"{name} interval", look=f"{name} look")


def _interval_or_note(low: float, high: float, note: str) -> str:
    return note or interval(low, high)


def _skill(share: float) -> str:
    return signed_share(share, 1 if abs(share) >= SMALLEST_WITH_ONE_DECIMAL else MOST_DECIMALS)
