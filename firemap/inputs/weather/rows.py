"""The table that every source of weather gives: a row per place and day."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from firemap.weather.variables import MOISTURE_CODES, UPPER_AIR, readings_among

STATION_REACH_KM = 300
PLACE = ["lat", "lon", "station"]
WHOLE_DAY_H = 24
WETTEST_YEAR_MM = 12_000
# The columns that say where a row is from, each with its value where the source gives none.
ABOUT = {
    "station": "",
    "name": "",
    "elevation": np.nan,  # m
    "modelled": False,  # a point of a grid or a weather model, and no instrument
    "rain_hours": float(WHOLE_DAY_H),  # how many of the day's hours its rain was measured in
}
POSSIBLE = {
    "temp": (-70, 58),
    "temp_min": (-80, 45),
    "rh": (0, 105),  # sensors overshoot a little in fog
    "wind": (0, 250),
    "rain": (0, 750),
    "rain_24h": (0, 750),
    "ffmc": (0, 101),
    "dmc": (0, 1500),
    "dc": (0, 3000),
    **dict.fromkeys(UPPER_AIR, (-110, 45)),
    "k_index": (-120, 70),
    "total_totals": (-60, 90),
    "c_haines": (-30, 25),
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


def share_in_tenths(values: np.ndarray) -> float:
    """Of the values above 0: the share that have no second decimal."""
    tenths = 10 * values[values > 0]
    return float(np.isclose(tenths, tenths.round(), 0, 1e-3).mean()) if len(tenths) else np.nan


def completed(rows: pd.DataFrame) -> pd.DataFrame:
    """With every column of `ABOUT`, and none that is not part of the table."""
    about = {
        name: rows[name].where(rows[name].notna(), blank) if name in rows and rows[name].notna().any() else blank
        for name, blank in ABOUT.items()
    }
    kinds = {"date": "M8[s]", "station": "str", "name": "str", "elevation": float, "modelled": bool}
    return rows[["date", "lat", "lon", *values_among(rows.columns)]].assign(**about).astype(kinds)


def by_place_and_day(rows: pd.DataFrame) -> pd.DataFrame:
    """One row each. Readings that come in separate rows are joined, and repeated ones are averaged."""
    rows = completed(rows)
    keys = ["date", *PLACE]
    if rows.duplicated(keys).any():
        if "rain" in rows:
            rows["rain_hours"] = rows["rain_hours"].where(rows["rain"].notna())
        rows["name"] = rows["name"].replace("", None)
        ways = dict.fromkeys(values_among(rows.columns), "mean")
        ways |= {"name": "first", "elevation": "mean", "modelled": "max", "rain_hours": "max"}
        rows = completed(rows.groupby(keys, as_index=False).agg(ways))
    return rows.sort_values(keys, ignore_index=True)
