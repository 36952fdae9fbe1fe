"""The sentence that leads the page on what a model learned."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.models.dataset import SHARE_INSIDE
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import strongest
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.ui import text
from firemap.weather.variables import is_weather

MOST_NAMED = 3
SMALLEST_FACTOR = 1.1  # on the odds, that is worth a mention
SMALLEST_IMPORTANCE = 0.001


def answer(results: Results, model: str, tables: dict[str, pd.DataFrame]) -> str:
    """From a model's findings, by name. That a part of a cell has fewer fires than a whole one is no lesson."""
    tables = {name: table[table["term"] != SHARE_INSIDE] for name, table in tables.items()}
    name = model_name(model)
    if "effects" in tables:
        words = _of_effects(results, name, tables["effects"], tables.get("term_tests"))
    elif "term_tests" in tables:
        terms = strongest.clear_terms(tables["term_tests"])
        words = f"{name} gains most from {_named(terms[:MOST_NAMED])}." if terms else ""
    elif "importance" in tables:
        used = tables["importance"].query(f"importance >= {SMALLEST_IMPORTANCE}")
        terms = used.nlargest(MOST_NAMED, "importance")["term"].tolist()
        words = f"{name} leans most on {_named(terms)}." if terms else ""
    else:
        return ""
    return words or f"{name} found no predictor with a clear effect."


def _of_effects(results: Results, name: str, effects: pd.DataFrame, tests: pd.DataFrame | None) -> str:
    spans = strongest.spans(effects)
    spans = spans[spans["is_clear"] & (spans["factor"] >= SMALLEST_FACTOR)]
    if tests is not None:
        failed = strongest.unclear_terms(tests)
        spans = spans[
            [not any(term == group or term.startswith(f"{group}:") for group in failed) for term in spans["term"]]
        ]
    has_entangled = spans["is_entangled"].any()
    spans = spans[~spans["is_entangled"]].sort_values("factor", ascending=False, kind="stable")
    if spans.empty:
        return f"{name}’s predictors overlap too much for their effects to be told apart." if has_entangled else ""
    first = spans.iloc[0]
    highest = _value(results, first["term"], first["highest"])
    lowest = _value(results, first["term"], first["lowest"])
    among = " among the predictors that can be told apart" if has_entangled else ""
    words = (
        f"{name} finds that {_named([first['term']])} matters most{among}: "
        f"the odds of fire are {text.significant(first['factor'])} times as high {highest} as {lowest}."
    )
    others = spans.iloc[1:MOST_NAMED]
    if len(others):
        sizes = [
            f"{_named([term])} at ×{text.significant(factor)}" for term, factor in others[["term", "factor"]].values
        ]
        words += f" Next {'come' if len(others) > 1 else 'comes'} {text.listed(sizes)}."
    return words


def _named(terms: list[str]) -> str:
    names = [text.term_name(term, logged=False) if is_weather(term) else term for term in terms]
    return text.listed(f"“{text.capitalised(name)}”" for name in names)


def _value(results: Results, term: str, value: float) -> str:
    if term == DAY_OF_SEASON:
        return f"on {text.short_day(results.dates[0] + np.timedelta64(round(value), 'D'))}"
    return f"at {text.number(value) if abs(value) >= 10 else text.significant(value)}"
