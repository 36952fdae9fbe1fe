"""The weather stations: their last readings and codes, and the readings that were doubted."""

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.language import mark
from firemap.names import STATIONS
from firemap.seasons import DAY
from firemap.store.current import FORECAST
from firemap.store.results import Results
from firemap.weather.variables import FIRE_WEATHER, READINGS

POSITION = ["lat", "lon"]
RECENT_DAYS = 14  # for which a reading that was set aside is named on the briefing
CLOSED_AFTER_DAYS = 400

# A station's status
REPORTING = mark("reporting")
DOUBTED = mark("reading set aside")
SILENT = mark("silent")
CLOSED = mark("closed")
URGENCY = {DOUBTED: 0, SILENT: 1, REPORTING: 2, CLOSED: 3}


def _stored(results: Results, name: str) -> pd.DataFrame:
    """The study's rows, and then those of the days that forecasts have taken over. Either may have no stations."""
    if STATIONS not in results.manifest:
        raise InputError("This study has no weather stations on record.", remedy="If it has some, build it again.")
    study = results.built
    tables = [study.table(name)] if study.has_table(name) else []
    if study.forecast and study.forecast.stations:
        of_period = study.table(f"{FORECAST}/{name}")
        taken_over_from = pd.Timestamp(study.forecast.first)
        if len(of_period):
            taken_over_from = min(taken_over_from, of_period["date"].min())
        tables = [table[table["date"] < taken_over_from] for table in tables]
        tables.append(of_period)
    if not tables:
        raise InputError("No station has reported since these results were built.")
    return pd.concat(tables, ignore_index=True)


def station_days(results: Results) -> pd.DataFrame:
    """Each station's last days. A reading that was set aside is blank."""
    days = _stored(results, "station_days").sort_values([*POSITION, "date"], ignore_index=True)
    values = [name for name in (*READINGS, *FIRE_WEATHER) if name in days]
    return days[["station", "id", *POSITION, "elevation", "date", *values]]


def suspect_readings(results: Results) -> pd.DataFrame:
    """The latest first."""
    return _stored(results, "suspect_readings").sort_values("date", ascending=False, kind="stable", ignore_index=True)


def last_day(results: Results) -> np.datetime64:
    """The latest that readings are due for."""
    if results.built.forecast:
        return np.datetime64(results.built.forecast.issued) - DAY
    return station_days(results)["date"].to_numpy("M8[D]").max()


def lately_set_aside(results: Results) -> pd.DataFrame:
    """Those that bear on the latest maps, the latest first. Results with no stations have none."""
    try:
        suspects = suspect_readings(results)
    except InputError:
        return pd.DataFrame()
    is_recent = suspects["date"] > last_day(results) - RECENT_DAYS * DAY
    return suspects[is_recent & (suspects["outcome"] == "set aside")]


def stations(results: Results) -> pd.DataFrame:
    """A row per station, with its last report. Those that need a look come first."""
    table = station_days(results).drop_duplicates(POSITION, keep="last").rename(columns={"date": "last_report"})
    set_aside = lately_set_aside(results).groupby(POSITION).size().rename("set_aside")
    table = table.join(set_aside, on=POSITION).fillna({"set_aside": 0}).astype({"set_aside": int})

    days_silent = _days_silent(table["last_report"].to_numpy("M8[D]"), results)
    conditions = [days_silent > CLOSED_AFTER_DAYS, days_silent > 0, table["set_aside"] > 0]
    table.insert(1, "status", np.select(conditions, [CLOSED, SILENT, DOUBTED], default=REPORTING))
    table["urgency"] = table["status"].map(URGENCY)
    return table.sort_values(["urgency", "station"], ignore_index=True).drop(columns="urgency")


def _days_silent(last_reports: np.ndarray, results: Results) -> np.ndarray:
    """Out of season no report is due, so a station is judged by the others."""
    due = last_day(results)
    is_in_season = results.has_daily_maps and due in results.current.dates
    if not is_in_season and len(last_reports):
        due = last_reports.max()
    return (due - last_reports) // DAY


def as_typed(station: str, date: pd.Timestamp, reading: str) -> str:
    """How `--accept` and `--reject` name a reading."""
    return f"{station} {date:%Y-%m-%d} {reading}"
