"""What the Dataset and the series share: which days they have, and what their columns are called."""

from collections.abc import Collection

import numpy as np

from firemap.errors import choose
from firemap.store.mapped_days import has_map, latest_day
from firemap.store.results import Results


def mapped_days(results: Results, season: int | None = None) -> np.ndarray:
    latest_day(results)  # it raises if there is none
    is_wanted = has_map(results)
    if season is not None:
        choose("season with maps", str(season), map(str, results.occurrence.mapped_seasons))
        is_wanted &= results.season == int(season)
    return np.flatnonzero(is_wanted)


def spans_by_chunk(results: Results, days: np.ndarray) -> list[slice]:
    """The days as runs, each of which lies in one stored chunk."""
    starts_run = (np.diff(days) != 1) | (np.diff(results.chunk_numbers()[days]) != 0)
    runs = np.split(days, np.flatnonzero(starts_run) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs]


def periods(results: Results, days: np.ndarray) -> np.ndarray:
    """Each day's: "training", "test", or "forecast" if its map is by the operational models."""
    of_study = np.where(results.array("daily/out_of_fold")[days], "training", "test")
    is_forecast = [results.is_in_forecast_period(day) for day in days]
    return np.where(is_forecast, "forecast", of_study).astype(object)


def column_of(model: str, taken: Collection[str]) -> str:
    """An added model may have a name that is needed for something else, such as `probability`."""
    return f"{model} (model)" if model in taken else model
