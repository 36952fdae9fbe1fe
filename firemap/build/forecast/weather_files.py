"""One run's new weather: from its files, each in its true units, or from Open-Meteo."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.build.forecast.fed import Fed
from firemap.build.forecast.files import remedy, spec_for
from firemap.build.forecast.weather_log import standing_rows
from firemap.build.refit import Refit
from firemap.build.weather import read_until_right
from firemap.errors import InputError
from firemap.inputs import open_meteo
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import NoRows
from firemap.inputs.weather import Request, read_files
from firemap.inputs.weather.rows import WeatherFiles, by_place_and_day, values_among
from firemap.names import FORECAST_DAYS, READINGS
from firemap.seasons import DAY, Calendar
from firemap.weather.checks.units import WrongUnit, wrong_units

DAYS_FETCHED_AGAIN = 7  # the service still corrects its latest days


def new_weather(
    refit: Refit,
    fed: Fed,
    paths: Sequence[Path],
    issued: np.datetime64,
    today: np.datetime64,
    files: Files,
    audit: Audit,
) -> pd.DataFrame:
    """Where several files give a reading for one place and date, the last one stands."""
    study = refit.study
    if not (study.weather and refit.results.analysis("occurrence")["weather"]):
        if paths:
            raise InputError("This study was built without weather, so its models take none. Leave --weather out.")
        return pd.DataFrame()
    if study.weather.source and not paths:
        return _fetched(refit, fed, issued, today)
    tables = []
    for number, path in enumerate(paths):
        spec = spec_for(path, study.weather, [other for other in paths if other != path])
        request = Request(spec, files, refit.land.km_outside, study.timezone, squares=refit.land.squares, issued=issued)
        try:
            tables.append(by_place_and_day(_read(request, refit, fed, audit).rows).assign(file=number))
        except NoRows:
            continue
    if not tables:
        return pd.DataFrame()
    rows = pd.concat(tables, ignore_index=True)
    for name in values_among(rows.columns):
        last = rows["file"].where(rows[name].notna()).groupby([rows["date"], rows["lat"], rows["lon"]]).transform("max")
        rows[name] = rows[name].where(rows["file"] == last)
    return by_place_and_day(rows.dropna(subset=values_among(rows.columns), how="all"))


def _read(request: Request, refit: Refit, fed: Fed, audit: Audit) -> WeatherFiles:
    def read(account: Audit) -> WeatherFiles:
        with remedy():
            return read_files(request, account)

    def faults(found: WeatherFiles) -> list[tuple[str, str, WrongUnit]]:
        listed = []
        for file, rows in found.rows.groupby("file"):
            rows = rows.assign(is_forecast=rows["date"] >= request.issued).reset_index(drop=True)
            stored = _stored_beside(rows, refit, fed)
            parts = {"": rows.index, " (its readings)": ~rows["is_forecast"], " (its forecast)": rows["is_forecast"]}
            for part, chosen in parts.items():
                wrong = wrong_units(rows.loc[chosen], found.units[file], refit.record, stored.loc[chosen])
                listed += [(file, part, fault) for fault in wrong]
        return listed

    return read_until_right(read, faults, request.files, audit)


def _stored_beside(rows: pd.DataFrame, refit: Refit, fed: Fed) -> pd.DataFrame:
    """For each row, the readings that are stored of its place and date, or else the latest forecast."""
    keys = ["date", "lat", "lon"]
    if not fed.runs:
        fed = replace(fed, runs=[{"issued": str(refit.start)}])
    stored = standing_rows(fed, refit, rows["date"].min(), rows["date"].max())
    best = stored.sort_values("is_forecast", kind="stable").groupby(keys)[list(READINGS)].first()
    return best.reindex(pd.MultiIndex.from_frame(rows[keys])).set_axis(rows.index)


def _fetched(refit: Refit, fed: Fed, issued: np.datetime64, today: np.datetime64) -> pd.DataFrame:
    """The days ahead, the last week, and any earlier days whose readings are not stored yet."""
    assert refit.study.weather
    if issued != today:
        raise InputError(
            f"Open-Meteo gives today's forecast, and today is {today}. For {issued}, what it has would pass for a "
            "forecast of that morning. Leave --issued out, or give that morning's files with --weather."
        )
    calendar = Calendar(refit.study.period)
    season = calendar.season_from(issued)
    dates = np.arange(max(calendar.days_of(season - 1)[0], refit.end + DAY), issued + FORECAST_DAYS * DAY)
    in_season = np.isin(dates, np.concatenate([calendar.days_of(season + step) for step in (-1, 0, 1)]))
    # The last weeks of the season before may still be waiting for their readings.
    needed = in_season & (dates >= min(calendar.days_of(season)[0], issued - 45 * DAY))
    spins_up = ~needed & (refit.study.weather.start_codes is None)

    stored = pd.concat([refit.weather_rows("weather"), fed.weather[fed.weather["date"] < fed.weather["issued"]]])
    read_days = stored.dropna(subset=list(READINGS))["date"].to_numpy("M8[D]")
    wanted = ~np.isin(dates, read_days) | (dates >= issued - DAYS_FETCHED_AGAIN * DAY)
    points = refit.table("stations")[["lon", "lat"]].sort_values(["lon", "lat"]).to_numpy()
    return open_meteo.noon_weather(points, dates[wanted & needed], refit.study.timezone, dates[wanted & spins_up])
