"""The stored analysis of fire size."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.distribution import Distribution
from firemap.analyses.fire_size.distribution_files import read_distribution
from firemap.analyses.fire_size.summary import BEFORE_FIRE, FireSizeSummary
from firemap.analyses.fire_size.variables import COLUMN_SUFFIX, as_values
from firemap.errors import InputError, choose
from firemap.store.results import Results


def table(results: Results, name: str) -> pd.DataFrame:
    summary = results.summary(FireSizeSummary)
    return results.built.table(f"{summary.key}/{name}")


def fires_in_training(results: Results) -> pd.DataFrame:
    fires = _fires_with_variables(results)
    return fires[fires["train"]]


def fires_in_test(results: Results) -> pd.DataFrame:
    fires = _fires_with_variables(results)
    return fires[~fires["train"]]


def _fires_with_variables(results: Results) -> pd.DataFrame:
    records = table(results, "fires")
    unclashing_names = {name: name + COLUMN_SUFFIX for name in records.columns}
    return records.join(table(results, "variables").rename(columns=unclashing_names))


def places(results: Results) -> dict[str, np.ndarray]:
    """The variables that never change, by cell. A bare table has none."""
    return as_values(table(results, "places"))


def fitted_hectares(results: Results) -> pd.DataFrame:
    """Fires x classic models."""
    log_area = table(results, "fitted").astype(float)
    return np.expm1(log_area).clip(lower=0)


@lru_cache(maxsize=16)
def distribution(results: Results, name: str) -> Distribution:
    tunings = results.summary(FireSizeSummary).distributions
    if name == BEFORE_FIRE and name not in tunings:
        raise InputError("This needs [burned_area] on the study's own fires, not on a table with a path of its own.")
    choose("size distribution", name, tunings)
    return read_distribution(results, name, tunings[name])
