"""The table that every source of weather gives: a row per place and day."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from firemap.weather.variables import MOISTURE_CODES, readings_among

STATION_REACH_KM = 300
PLACE = ["lat", "lon", "station"]
# The columns that tell several forecasts of one place apart. Only a table that holds several has them.
MEMBER = "member"  # of an ensemble, as text. It is "" on readings and on a plain forecast
MORNING = "morning"  # of issue, in an archive of forecasts
WHOLE_DAY_H = 24
DAYS_A_YEAR = 365
WETTEST_YEAR_MM = 12_000
# The columns that say where a row is from, each with its value where the source gives none.
ABOUT = {
    "station": "",
    "name": "",
    "elevation": np.nan,  # m
    "modelled": False,  # a point of a grid or a weather model, and no instrument
    "rain_hours": float(WHOLE_DAY_H),  # how many of the day's hours its rain was measured in
}

Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from lon and lat to km outside the region


@dataclass(frozen=True)
class WeatherFiles:
    """What was read. A row's `file` is its key in `units`, and one place and day may have a row from several."""

    rows: pd.DataFrame
    units: dict[str, dict[str, str]]  # by file and reading: the unit that it was read in
    assumed: set[str] = field(default_factory=set)  # the readings whose unit nothing states
    named: set[str] = field(default_factory=set)  # those whose unit a column's name states, beyond the study's
    cut_days: set[np.datetime64] = field(default_factory=set)  # the files begin amid the 24 hours of their rain


def values_among(columns: pd.Index) -> list[str]:
    """The readings, and any of an agency's own codes."""
    return readings_among(columns) + [code for code in MOISTURE_CODES if code in columns]


def forecast_keys(rows: pd.DataFrame) -> list[str]:
    return [name for name in (MORNING, MEMBER) if name in rows]


def series_keys(rows: pd.DataFrame) -> list[str]:
    """The columns that are the same all through one station's readings, or through one forecast for it."""
    return [*PLACE, *forecast_keys(rows)]


def share_in_tenths(values: np.ndarray) -> float:
    """Of the values above 0: the share that have no second decimal."""
    tenths = 10 * values[values > 0]
    if not len(tenths):
        return np.nan
    return float(np.isclose(tenths, tenths.round(), rtol=0, atol=1e-3).mean())


def distinct_positions(rows: pd.DataFrame, sort: bool = False) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The number of each row's position, and the lon and the lat of each position."""
    # As one complex number, a position is told apart far faster than as a pair.
    position_of_row, positions = pd.factorize(rows["lon"].to_numpy() + 1j * rows["lat"].to_numpy(), sort=sort)
    return position_of_row, positions.real, positions.imag


def completed(rows: pd.DataFrame) -> pd.DataFrame:
    """With every column of `ABOUT`, and none that is not part of the table."""
    about: dict[str, Any] = dict(ABOUT)
    for name, blank in ABOUT.items():
        if name in rows and rows[name].notna().any():
            about[name] = rows[name].where(rows[name].notna(), blank)
    dtypes = {"date": "M8[s]", "station": "str", "name": "str", "elevation": float, "modelled": bool}
    if MEMBER in rows:
        about[MEMBER] = rows[MEMBER].fillna("").astype("str")
    kept = ["date", "lat", "lon", *forecast_keys(rows), *values_among(rows.columns)]
    return rows[kept].assign(**about).astype(dtypes)


def by_place_and_day(rows: pd.DataFrame) -> pd.DataFrame:
    """One row each, for each forecast. Readings in separate rows are joined, and repeated ones are averaged."""
    rows = completed(rows)
    keys = ["date", *series_keys(rows)]
    if rows.duplicated(keys).any():
        if "rain" in rows:
            rows["rain_hours"] = rows["rain_hours"].where(rows["rain"].notna())
        rows["name"] = rows["name"].replace("", None)
        aggregations = dict.fromkeys(values_among(rows.columns), "mean")
        aggregations |= {"name": "first", "elevation": "mean", "modelled": "max", "rain_hours": "max"}
        rows = completed(rows.groupby(keys, as_index=False).agg(aggregations))
    return rows.sort_values(keys, ignore_index=True)
