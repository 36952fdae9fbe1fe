"""One run's new weather: from its files, each in its true units, or from Open-Meteo."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.errors import InputError
from firemap.inputs import open_meteo
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import NoRows
from firemap.inputs.weather import Request, forms, read_files
from firemap.inputs.weather.rain import HOURS_NEEDED
from firemap.inputs.weather.rows import WHOLE_DAY_H, WeatherFiles, by_place_and_day, values_among
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast.files import remedy, spec_for
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.weather_log import standing_rows
from firemap.seasons import DAY, Calendar
from firemap.sources.weather import read_until_right
from firemap.weather.checks.units import WrongUnit, wrong_units
from firemap.weather.variables import READINGS

DAYS_FETCHED_AGAIN = 7  # the service still corrects its latest days


def new_weather(
    refit: OperationalModels,
    fed: InputLog,
    paths: Sequence[Path],
    issued: np.datetime64,
    today: np.datetime64,
    files: Files,
    audit: Audit,
) -> pd.DataFrame:
    """Where several files give a reading for one place and date, the last one stands."""
    study = refit.study
    if not (study.weather and refit.results.occurrence.weather):
        if paths:
            raise InputError("This study was built without weather, so its models take none. Leave --weather out.")
        return pd.DataFrame()
    if study.weather.source and not paths:
        return _fetched(refit, fed, issued, today)
    requests = []
    for path in paths:
        spec = spec_for(path, study.weather, [other for other in paths if other != path])
        land = refit.land
        requests.append(Request(spec, files, land.km_outside, study.timezone, squares=land.squares, issued=issued))
        files.find(str(spec.path), "--weather")  # so that the run's digests are in the order given
    with remedy():
        requests = forms.joined(requests)
    tables = []
    cut_days: dict[np.datetime64, Path] = {}
    for request in requests:
        try:
            found = _read(request, refit, fed, audit)
        except NoRows:
            continue
        members = request.paths or [Path(str(request.spec.path))]
        last_given = max(number for number, path in enumerate(paths) if path.resolve() in members)
        tables.append(by_place_and_day(found.rows).assign(file=last_given))
        cut_days |= dict.fromkeys(found.cut_days, members[0])
    if not tables:
        return pd.DataFrame()
    rows = pd.concat(tables, ignore_index=True)
    for day, path in cut_days.items():
        _refuse_lost_rain(day, path, rows, refit, fed, issued)
    for name in values_among(rows.columns):
        rank = rows["file"].astype(float)
        if name == "rain":  # part of a day's rain does not replace more of it
            rank += len(paths) * rows["rain_hours"].where(rows["rain_hours"] >= HOURS_NEEDED, WHOLE_DAY_H)
        last = rank.where(rows[name].notna()).groupby([rows["date"], rows["lat"], rows["lon"]]).transform("max")
        rows[name] = rows[name].where(rank == last)
    return by_place_and_day(rows.dropna(subset=values_among(rows.columns), how="all"))


def _refuse_lost_rain(
    day: np.datetime64, path: Path, rows: pd.DataFrame, refit: OperationalModels, fed: InputLog, issued: np.datetime64
) -> None:
    """A file begins amid the 24 hours of this day's rain. That will not do where it goes on from earlier readings."""
    calendar = Calendar(refit.study.period)
    opening = calendar.days_of(calendar.season_from(day))[0]
    if day >= issued or (day <= opening and not calendar.year_round):
        return
    stored = _stored(refit, fed, day - DAY, day)
    known = pd.concat([stored[~stored["is_forecast"]], rows])
    has_whole_rain = known["rain"].notna() & ~known["rain_hours"].between(HOURS_NEEDED, WHOLE_DAY_H, inclusive="left")
    if (known["date"] == day - DAY).any() and not (has_whole_rain & (known["date"] == day)).any():
        raise InputError(
            f"{path}: the rain of {day} is that of the 24 hours to its noon, and this file begins after noon on "
            f"{day - DAY}. Give a file that reaches back to that noon, or give the file before it too, with another "
            "--weather. Nothing was changed."
        )


def _read(request: Request, refit: OperationalModels, fed: InputLog, audit: Audit) -> WeatherFiles:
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
                wrong = wrong_units(rows.loc[chosen], found.units[file], refit.record, stored.loc[chosen], found.named)
                listed += [(file, part, fault) for fault in wrong]
        return listed

    return read_until_right(read, faults, request.files, audit)


def _stored(refit: OperationalModels, fed: InputLog, first: np.datetime64, last: np.datetime64) -> pd.DataFrame:
    if not fed.runs:
        fed = replace(fed, runs=[{"issued": str(refit.start)}])
    return standing_rows(fed, refit, first, last)


def _stored_beside(rows: pd.DataFrame, refit: OperationalModels, fed: InputLog) -> pd.DataFrame:
    """For each row, the readings that are stored of its place and date, or else the latest forecast."""
    keys = ["date", "lat", "lon"]
    stored = _stored(refit, fed, rows["date"].min(), rows["date"].max())
    best = stored.sort_values("is_forecast", kind="stable").groupby(keys)[list(READINGS)].first()
    return best.reindex(pd.MultiIndex.from_frame(rows[keys])).set_axis(rows.index)


def _fetched(refit: OperationalModels, fed: InputLog, issued: np.datetime64, today: np.datetime64) -> pd.DataFrame:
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
