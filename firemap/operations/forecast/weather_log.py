"""Merging new weather with the old. A row dated on or after its run's morning of issue is a forecast."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.inputs.weather.rain import HOURS_NEEDED
from firemap.inputs.weather.rows import WHOLE_DAY_H, values_among
from firemap.operations.forecast.input_log import RUN_COLUMNS, STANDING, InputLog, as_weather_log

# A row's `origin` is the morning on which it was forecast. A reading's is this, so that it outranks every forecast.
OBSERVED = np.datetime64("9999-12-31", "s")
# A run speaks for a whole position, so that a file with no station ids can correct one with them.
SLOT = ["date", "lat", "lon", "origin"]
SAME_VALUE_WITHIN = 1e-6
RANKS_AN_HOUR = 1e6  # more than there are runs or files


def latest_values(rows: pd.DataFrame, sequence: pd.Series, slot: pd.Series) -> pd.DataFrame:
    """Of the rows in each `slot`, only the values that come last in `sequence`. Rows with none left are dropped.

    A blank replaces nothing, and part of a day's rain does not replace more of it.
    """
    rows = rows.copy()
    readings = values_among(rows.columns)
    for reading in readings:
        rank = sequence.astype(float)
        if reading == "rain":
            hours = rows["rain_hours"].where(rows["rain_hours"] >= HOURS_NEEDED, WHOLE_DAY_H)
            rank = rank + RANKS_AN_HOUR * hours
        rank = rank.where(rows[reading].notna())
        rows[reading] = rows[reading].where(rank == rank.groupby(slot).transform("max"))
    return rows.dropna(subset=readings, how="all")


def _not_replaced(logged: pd.DataFrame) -> pd.DataFrame:
    """The rows with their `origin`, and only the values that no later run has replaced."""
    rows = logged[logged["replaced_in"] == STANDING].reset_index(drop=True)
    rows["origin"] = rows["issued"].where(rows["date"] >= rows["issued"], OBSERVED)
    return latest_values(rows, rows["run"], rows.groupby(SLOT).ngroup())


def merge(log: InputLog, new: pd.DataFrame, issued: np.datetime64) -> pd.DataFrame:
    """The log's rows, and those of the new that say something else."""
    run = log.next_run_number
    new = as_weather_log(new.assign(issued=issued, run=run, replaced_in=STANDING))
    every_row = as_weather_log(pd.concat([log.weather, new], ignore_index=True))
    affected = every_row[(every_row["issued"] <= issued) & every_row["date"].isin(new["date"])]
    readings = values_among(every_row.columns)

    standing = _not_replaced(affected)
    after = standing.groupby(SLOT)[readings].mean()
    before = _not_replaced(affected[affected["run"] < run]).groupby(SLOT)[readings].mean().reindex(after.index)
    is_same = np.isclose(after, before, rtol=0, atol=SAME_VALUE_WITHIN, equal_nan=True).all(axis=1)
    is_in_changed_slot = pd.MultiIndex.from_frame(standing[SLOT]).isin(after.index[~is_same])
    added = standing[is_in_changed_slot & (standing["run"] == run)]
    return as_weather_log(pd.concat([log.weather, added], ignore_index=True))


def standing_rows(log: InputLog, models: OperationalModels, first: np.datetime64, last: np.datetime64) -> pd.DataFrame:
    """Every reading, and for each date and kind of reading the latest forecast. `is_forecast` tells them apart."""
    of_study = as_weather_log(models.study_weather.assign(issued=OBSERVED, run=0, replaced_in=STANDING))
    every_row = as_weather_log(pd.concat([of_study, log.weather_so_far]))
    rows = _not_replaced(every_row[every_row["date"].between(first, last)])
    rows["is_forecast"] = rows["origin"] < OBSERVED
    readings = values_among(rows.columns)
    for reading in readings:
        origins = rows["origin"].where(rows[reading].notna())
        latest_origin = origins.groupby([rows["date"], rows["is_forecast"]]).transform("max")
        rows[reading] = rows[reading].where(rows["origin"] == latest_origin)
    rows = rows.dropna(subset=readings, how="all").drop(columns=list(RUN_COLUMNS))
    return rows.sort_values(list(rows.columns), ignore_index=True)
