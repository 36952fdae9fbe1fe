"""The tables that every study has, and those of its stations and of what its forecasts were fed."""

import pandas as pd

from firemap.errors import InputError
from firemap.exports.choices import Cause, Date, Season
from firemap.exports.tables import Tables
from firemap.names import ALL
from firemap.operations import stations as station_records
from firemap.store.mapped_days import find_day
from firemap.store.results import Results

TABLES = Tables()


@TABLES.add()
def cells(results: Results) -> pd.DataFrame:
    return results.table("cells")


@TABLES.add()
def audit(results: Results) -> pd.DataFrame:
    return results.table("audit")


@TABLES.add(with_forecasts=True)
def fires(results: Results, date: Date = None, season: Season = None, cause: Cause = ALL) -> pd.DataFrame:
    table = results.table("fires")
    if cause != ALL:
        table = table[table["cause"].isin(results.parts_of(cause))]
    if season is not None:
        days = results.whole_span(season)
        table = table[table["day"].between(days.start, days.stop - 1)]
    if date:
        table = table[table["day"] == find_day(results, date)]
    return table.drop(columns="day")


@TABLES.add()
def stations(results: Results) -> pd.DataFrame:
    return station_records.stations(results)


@TABLES.add()
def station_days(results: Results) -> pd.DataFrame:
    return station_records.station_days(results)


@TABLES.add()
def suspect_readings(results: Results) -> pd.DataFrame:
    return station_records.suspect_readings(results)


@TABLES.add()
def fed_weather(results: Results) -> pd.DataFrame:
    return _fed(results, "weather")


@TABLES.add()
def fed_fires(results: Results) -> pd.DataFrame:
    return _fed(results, "fires")


def _fed(results: Results, name: str) -> pd.DataFrame:
    """Every row that forecasts have been fed, with the run that brought it."""
    if not results.has_input_log:
        raise InputError("Nothing has been fed to these results. See: firemap forecast --help")
    return results.table(f"forecast/fed_{name}").drop(columns="row", errors="ignore")
