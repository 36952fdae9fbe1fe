"""The stored burned-area analysis."""

from functools import lru_cache

import pandas as pd

from firemap.analyses.fire_size.results.distribution import Distribution
from firemap.errors import InputError, choose
from firemap.store.results import Results

FOLDER = "burned_area"
HISTORICAL, BEFORE, ASSESSED = "historical", "before_fire", "at_assessment"
QUANTILES = (0.5, 0.75, 0.9, 0.95, 0.99)


def table(results: Results, name: str) -> pd.DataFrame:
    results.analysis(FOLDER)
    return results.built.table(f"{FOLDER}/{name}")


def fires(results: Results, train: bool) -> pd.DataFrame:
    """The training fires or the test fires, with their variables."""
    records = table(results, "fires")
    both = records.join(table(results, "variables").rename(columns={name: f"{name} (column)" for name in records}))
    return both[both["train"] == train]


@lru_cache(maxsize=16)
def distribution(results: Results, model: str) -> Distribution:
    if model not in (fitted := results.analysis(FOLDER)["distributions"]):
        if model != BEFORE:
            choose("size distribution", model, fitted)
        raise InputError("This needs [burned_area] on the study's own fires, not on a table with a path of its own.")
    return Distribution.read(results.document(f"{FOLDER}/{model}"), results.arrays(f"{FOLDER}/{model}"))
