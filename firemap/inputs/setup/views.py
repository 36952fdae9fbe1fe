"""The layers and analyses of a new study, so that it has every main view, and a first build is short and sound."""

from typing import Any

import numpy as np
import pandas as pd

from firemap.inputs.setup.settings import Settings
from firemap.names import ADAPTIVE, BASELINE, INDEX
from firemap.seasons import Calendar
from firemap.study.builtin import default_layers

QUICK_MODELS = [BASELINE, INDEX, "gam", ADAPTIVE]
CELL_KM = (1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 200)

# Seconds of one core, from builds of the quick models for Alberta, British Columbia and central Chile
SECONDS_FOR_A_FIRST_BUILD = 350
SECONDS_A_MILLION_CELL_DAYS = 26  # of each cause
SECONDS_A_THOUSAND_FIRES = 4.5  # with their sizes
LEAST_MILLION_CELL_DAYS = 4.5  # however many fires there are

# [burned_area] takes half as many. The rest is a margin for those that a build drops.
FEWEST_TRAINING_SIZES = 100
FEWEST_TEST_SIZES = 20
FEWEST_EACH_SIDE = 20  # of the size that tells large from small
MOST_SIZES = 500_000
SMALLEST_LARGE_HA = 4  # the first of `burned_area.thresholds`


def quick_cell_km(finest_km: int, area_km2: float, calendar: Calendar, cause_count: int, fire_count: int) -> int:
    """The finest cell, from `finest_km` up, with which the daily models are quickly fitted."""
    seconds_left = SECONDS_FOR_A_FIRST_BUILD - SECONDS_A_THOUSAND_FIRES * fire_count / 1000
    million_cell_days = max(seconds_left / SECONDS_A_MILLION_CELL_DAYS, LEAST_MILLION_CELL_DAYS)
    most_cells = 1e6 * million_cell_days / (len(calendar.dates) * cause_count)
    needed_km = max(finest_km, np.sqrt(area_km2 / most_cells))
    return next((size for size in CELL_KM if size >= needed_km), CELL_KM[-1])


def layers(stated: Settings) -> Any:
    """The user's own, and then the built-in ones. A list that is empty, or has any built-in one, stands as it is."""
    given = stated.get("layers")
    if stated.get("simulated"):  # a fictional place has no real geography
        return "" if given is None else given
    if given is None:
        return default_layers()
    if not given or not isinstance(given, list):
        return given
    if not all(isinstance(layer, dict) and "builtin" not in layer for layer in given):
        return given
    return [*given, *default_layers(beside=[str(layer.get("name")) for layer in given])]


def analyses(has_layers: bool, fires: pd.DataFrame, calendar: Calendar) -> Settings:
    """Their tables. The 1 km map and large fires need none, since they come with the daily maps."""
    tables: Settings = {"occurrence": {"models": list(QUICK_MODELS)}}
    if has_layers:
        tables["susceptibility"] = {}
    if _has_enough_sizes(fires, calendar):
        tables["burned_area"] = {}
    return tables


def _has_enough_sizes(fires: pd.DataFrame, calendar: Calendar) -> bool:
    sized = fires[fires["size_ha"].notna()]
    training_ha = sized.loc[sized["date"].isin(calendar.dates[calendar.is_train]), "size_ha"]
    test_count = sized["date"].isin(calendar.dates[~calendar.is_train]).sum()
    if len(training_ha) < FEWEST_TRAINING_SIZES or test_count < FEWEST_TEST_SIZES:
        return False
    larger_counts = [(training_ha > size).sum() for size in (SMALLEST_LARGE_HA, training_ha.median())]
    has_large_and_small = any(min(larger, len(training_ha) - larger) >= FEWEST_EACH_SIDE for larger in larger_counts)
    return has_large_and_small and len(training_ha) + test_count <= MOST_SIZES
