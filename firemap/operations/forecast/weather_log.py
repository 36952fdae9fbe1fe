"""Merging new weather with the old. A row dated on or after its run's morning of issue is a forecast."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.inputs.weather.rain import HOURS_NEEDED
from firemap.inputs.weather.rows import WHOLE_DAY_H, values_among
from firemap.operations.forecast.input_log import InputLog, as_log

OBSERVED = np.datetime64("9999-12-31", "s")  # as a time of issue, so that a reading outranks every forecast
# A run speaks for a whole position, so that a file with no station ids can correct one with them.
KEY = ["date", "lat", "lon", "origin"]


def _standing(log: pd.DataFrame) -> pd.DataFrame:
    """The log's rows with their `origin`, and only the values that no later run has replaced.

    A blank replaces nothing, and part of a day's rain does not replace more of it.
    """
    log = log[log["replaced_in"] == 0].reset_index(drop=True)
    log["origin"] = log["issued"].where(log["date"] >= log["issued"], OBSERVED)
    slot = log.groupby(KEY).ngroup()
    names = values_among(log.columns)
    for name in names:
        rank = log["run"].astype(float)
        if name == "rain":
            rank += 1e6 * log["rain_hours"].where(log["rain_hours"] >= HOURS_NEEDED, WHOLE_DAY_H)
        rank = rank.where(log[name].notna())
        log[name] = log[name].where(rank == rank.groupby(slot).transform("max"))
    return log.dropna(subset=names, how="all")


def merge(fed: InputLog, new: pd.DataFrame, issued: np.datetime64) -> pd.DataFrame:
    """The stored rows, and those of the new that say something else."""
    run = len(fed.runs) + 1
    log = as_log(pd.concat([fed.weather, as_log(new.assign(issued=issued, run=run, replaced_in=0))], ignore_index=True))
    relevant = log[(log["issued"] <= issued) & log["date"].isin(log["date"][len(fed.weather) :])]
    names = values_among(log.columns)
    before = _standing(relevant[relevant["run"] < run]).groupby(KEY)[names].mean()
    standing = _standing(relevant)
    after = standing.groupby(KEY)[names].mean()
    is_same = np.isclose(after, before.reindex(after.index), rtol=0, atol=1e-6, equal_nan=True).all(axis=1)
    changed = pd.MultiIndex.from_frame(standing[KEY]).isin(after.index[~is_same])
    return as_log(pd.concat([fed.weather, standing[changed & (standing["run"] == run)]], ignore_index=True))


def standing_rows(fed: InputLog, refit: OperationalModels, first: np.datetime64, last: np.datetime64) -> pd.DataFrame:
    """Every reading, and for each date and kind of reading the latest forecast. `is_forecast` tells them apart."""
    studys = as_log(refit.weather_rows("weather").assign(issued=OBSERVED, run=0, replaced_in=0))
    log = as_log(pd.concat([studys, fed.weather[fed.weather["issued"] <= fed.issued]]))
    rows = _standing(log[log["date"].between(first, last)])
    rows["is_forecast"] = rows["origin"] < OBSERVED
    names = values_among(rows.columns)
    for name in names:
        latest = rows["origin"].where(rows[name].notna()).groupby([rows["date"], rows["is_forecast"]]).transform("max")
        rows[name] = rows[name].where(rows["origin"] == latest)
    rows = rows.dropna(subset=names, how="all").drop(columns=["issued", "run", "replaced_in"])
    return rows.sort_values(list(rows.columns), ignore_index=True)
