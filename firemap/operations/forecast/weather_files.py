"""One run's new weather: from its files, each in its true units, or from Open-Meteo."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.inputs import open_meteo
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.records import NoRows
from firemap.inputs.weather import WeatherRequest, forms, read_files
from firemap.inputs.weather.rain import HOURS_NEEDED
from firemap.inputs.weather.rows import WHOLE_DAY_H, WeatherFiles, by_place_and_day, completed, forecast_keys
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast.files import remedy
from firemap.operations.forecast.forms import settings_for
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.weather_log import latest_values, standing_rows
from firemap.seasons import DAY
from firemap.sources.weather import read_until_right
from firemap.study import Weather
from firemap.weather.checks.units import WrongUnit, wrong_units
from firemap.weather.variables import READINGS

PLACE_AND_DAY = ["date", "lat", "lon"]
DAYS_FETCHED_AGAIN = 7  # the service still corrects its latest days
DAYS_AWAITING_READINGS = 45  # for which the end of the season before is still fetched


def new_weather(
    models: OperationalModels,
    log: InputLog,
    paths: Sequence[Path],
    issued: np.datetime64,
    today: np.datetime64,
    files: Files,
    audit: Audit,
) -> pd.DataFrame:
    """A row per place and day, and per `member` of an ensemble."""
    settings = models.study.weather
    if not (settings and models.weather_readings):
        if paths:
            raise InputError(
                "This study was built without weather, so its models take none.",
                setting="--weather",
                remedy="Leave --weather out.",
            )
        return pd.DataFrame()
    if settings.source and not paths:
        return _fetched(settings, models, log, issued, today, audit)
    return from_files(models, log, paths, issued, files, audit)


def from_files(
    models: OperationalModels,
    log: InputLog,
    paths: Sequence[Path],
    issued: np.datetime64,
    files: Files,
    audit: Audit,
    is_archive: bool = False,
) -> pd.DataFrame:
    """Where several files give a reading for one place and day, the last file stands."""
    tables = []
    cut_days: dict[np.datetime64, Path] = {}  # each with the file that begins amid the 24 hours of its rain
    for series in _series_of_files(paths, models, issued, files, is_archive):
        try:
            found = _read_in_true_units(series, models, log, audit)
        except NoRows:
            continue
        series_paths = series.paths or [Path(str(series.settings.path))]
        last_given = max(number for number, path in enumerate(paths) if path.resolve() in series_paths)
        tables.append(by_place_and_day(found.rows).assign(file=last_given))
        cut_days |= dict.fromkeys(found.cut_days, series_paths[0])
    if not tables:
        return pd.DataFrame()
    rows = pd.concat(tables, ignore_index=True)
    rows = completed(rows).assign(file=rows["file"])
    for day, path in cut_days.items():
        if day < issued:
            _refuse_lost_rain(day, path, rows, models, log)
    slot = rows.groupby([*PLACE_AND_DAY, *forecast_keys(rows)]).ngroup()
    return by_place_and_day(latest_values(rows, rows["file"], slot))


def _series_of_files(
    paths: Sequence[Path], models: OperationalModels, issued: np.datetime64, files: Files, is_archive: bool
) -> list[WeatherRequest]:
    """Files of one form are read together, since a day's hours may lie in several."""
    land = models.land
    of_study = models.study.weather
    assert of_study
    requests = []
    for path in paths:
        other_paths = [other for other in paths if other != path]
        settings = settings_for(path, of_study, other_paths, models.weather_readings)
        request = WeatherRequest(
            settings, files, land.km_outside, models.study.timezone, squares=land.square_centres, issued=issued
        )
        requests.append(replace(request, is_archive=is_archive))
        files.find(str(settings.path), "--weather")  # so that the run's digests are in the order given
    with remedy():
        return forms.joined(requests)


def _refuse_lost_rain(
    day: np.datetime64, path: Path, new: pd.DataFrame, models: OperationalModels, log: InputLog
) -> None:
    """A file begins amid the 24 hours of this day's rain. That will not do where it goes on from earlier readings."""
    calendar = models.calendar
    season_start = calendar.days_of(calendar.season_from(day))[0]
    if day <= season_start and not calendar.year_round:
        return
    day_before = day - DAY
    stored = standing_rows(log, models, day_before, day)
    readings = pd.concat([stored[~stored["is_forecast"]], new])
    is_part_of_day = readings["rain_hours"].between(HOURS_NEEDED, WHOLE_DAY_H, inclusive="left")
    has_whole_rain = (readings["date"] == day) & readings["rain"].notna() & ~is_part_of_day
    if (readings["date"] == day_before).any() and not has_whole_rain.any():
        raise InputError(
            f"the rain of {day} is that of the 24 hours to its noon, and this file begins after noon on {day_before}.",
            file=path,
            remedy="Give a file that reaches back to that noon, or give the file before it too, with another "
            "--weather. Nothing was changed.",
        )


def _read_in_true_units(
    request: WeatherRequest, models: OperationalModels, log: InputLog, audit: Audit
) -> WeatherFiles:
    def read(audit_of_attempt: Audit) -> WeatherFiles:
        with remedy():
            return read_files(request, audit_of_attempt)

    return read_until_right(read, lambda found: _unit_faults(found, request, models, log), request.files, audit)


def _unit_faults(
    found: WeatherFiles, request: WeatherRequest, models: OperationalModels, log: InputLog
) -> list[tuple[str, str, WrongUnit]]:
    """Each fault with its file and its part of that. A file's readings and its forecast may have different sources."""
    faults = []
    for file, rows in found.rows.groupby("file"):
        rows = rows.assign(is_forecast=rows["date"] >= request.issued).reset_index(drop=True)
        stored = _stored_beside(rows, models, log)
        parts = {"": rows.index, " (its readings)": ~rows["is_forecast"], " (its forecast)": rows["is_forecast"]}
        for part, in_part in parts.items():
            read_in = found.units[file]
            wrong = wrong_units(rows.loc[in_part], read_in, models.station_record, stored.loc[in_part], found.named)
            faults += [(file, part, fault) for fault in wrong]
    return faults


def _stored_beside(rows: pd.DataFrame, models: OperationalModels, log: InputLog) -> pd.DataFrame:
    """For each row, the readings that are stored of its place and date, or else the latest forecast."""
    stored = standing_rows(log, models, rows["date"].min(), rows["date"].max())
    readings_first = stored.sort_values("is_forecast", kind="stable")
    best = readings_first.groupby(PLACE_AND_DAY)[list(READINGS)].first()
    return best.reindex(pd.MultiIndex.from_frame(rows[PLACE_AND_DAY])).set_axis(rows.index)


def _fetched(
    settings: Weather,
    models: OperationalModels,
    log: InputLog,
    issued: np.datetime64,
    today: np.datetime64,
    audit: Audit,
) -> pd.DataFrame:
    """The days ahead, the last week, and any earlier days whose readings are not stored yet."""
    if issued != today:
        raise InputError(
            f"Open-Meteo gives today's forecast, and today is {today}. For {issued}, what it has would pass for a "
            "forecast of that morning.",
            setting="--issued",
            remedy="Leave --issued out, or give that morning's files with --weather.",
        )
    calendar = models.calendar
    season = calendar.season_from(issued)
    first = max(calendar.days_of(season - 1)[0], models.last_fitted_day + DAY)
    dates = np.arange(first, issued + FORECAST_DAYS * DAY)
    season_days = np.concatenate([calendar.days_of(year) for year in (season - 1, season, season + 1)])
    first_needed = min(calendar.days_of(season)[0], issued - DAYS_AWAITING_READINGS * DAY)
    is_needed = np.isin(dates, season_days) & (dates >= first_needed)
    is_wanted = ~np.isin(dates, _days_with_readings(models, log)) | (dates >= issued - DAYS_FETCHED_AGAIN * DAY)

    spin_up_dates = dates[is_wanted & ~is_needed]
    if settings.start_codes is not None:  # the codes need no earlier days
        spin_up_dates = spin_up_dates[:0]
    points = models.stations[["lon", "lat"]].sort_values(["lon", "lat"]).to_numpy()
    rows = open_meteo.noon_weather(points, dates[is_wanted & is_needed], models.study.timezone, spin_up_dates)

    days_ahead = dates[is_needed & (dates >= issued)]
    if not len(days_ahead):
        return rows
    try:
        members = open_meteo.ensemble_weather(points, days_ahead, models.study.timezone)
    except InputError as refusal:
        audit.caution(
            f"The forecast is Open-Meteo's plain one, since its ensemble was not to be had. {refusal.problem}"
        )
        return rows
    return completed(pd.concat([rows, members], ignore_index=True))


def _days_with_readings(models: OperationalModels, log: InputLog) -> np.ndarray:
    logged_readings = log.weather[log.weather["date"] < log.weather["issued"]]
    readings = pd.concat([models.study_weather, logged_readings])
    return readings.dropna(subset=list(READINGS))["date"].to_numpy("M8[D]")
