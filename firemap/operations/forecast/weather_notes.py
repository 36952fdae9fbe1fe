"""What a forecast says of its weather: gaps, silent stations, and a file that has stopped changing."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.operations.forecast.input_log import InputLog, as_day
from firemap.seasons import DAY, Calendar
from firemap.sources.known.silence import runs as spells
from firemap.store.runs import in_ranges
from firemap.store.summaries import SilentStation
from firemap.weather.fields import StationWeather
from firemap.weather.sites import MERGE_WITHIN_M
from firemap.weather.variables import weather_variable

EVERY_READING = "weather"


def silent_stations(
    rows: pd.DataFrame, models: OperationalModels, issued: np.datetime64, calendar: Calendar
) -> list[SilentStation]:
    """The sites that reported in this season or the last, but not yesterday. The latest to fall silent come first."""
    yesterday = issued - DAY
    if yesterday not in calendar.dates:
        return []
    start_of_last_season = calendar.days_of(calendar.season_from(issued) - 1)[0]
    reports = pd.concat([models.stations, rows[~rows["is_forecast"]]])
    reports = reports[reports["date"].between(start_of_last_season, yesterday) & ~reports["modelled"]]
    last_reports = reports.sort_values("date", kind="stable").drop_duplicates(["lon", "lat"], keep="last")
    is_silent = (last_reports["date"] < yesterday) & ~_has_successor(last_reports, models)
    return [
        SilentStation(station=row.name or row.station, lat=row.lat, lon=row.lon, last=f"{row.date:%Y-%m-%d}")
        for row in last_reports[is_silent][::-1].itertuples()
    ]


def _has_successor(last_reports: pd.DataFrame, models: OperationalModels) -> np.ndarray:
    """Of stations that stand together, the last to report speaks for all. The rows are in order of date."""
    x, y = models.land.grid.to_metres(last_reports["lon"].to_numpy(), last_reports["lat"].to_numpy())
    earlier, _later = KDTree(np.column_stack([x, y])).query_pairs(MERGE_WITHIN_M, output_type="ndarray").T
    return np.isin(np.arange(len(last_reports)), earlier)


def _when(dates: np.ndarray) -> str:
    return f"on {dates[0]}" if len(dates) == 1 else f"from {dates[0]} to {dates[-1]}"


def _what_is_lacking(weather: StationWeather, dates: np.ndarray) -> str:
    days = weather.positions(dates)
    lacking = [reading for reading, series in weather.series.items() if series.missing[days].any()]
    if len(lacking) == len(weather.series):
        return EVERY_READING
    return " or ".join(weather_variable(reading).label.lower() for reading in lacking)


def long_gaps(
    weather: StationWeather, models: OperationalModels, log: InputLog, calendar: Calendar
) -> list[np.ndarray]:
    """The dates of each in this season, up to the day of issue, that neither the build nor a run has let pass."""
    dates = calendar.days_of(calendar.season_from(log.issued))
    dates = dates[dates <= log.issued]
    is_after_study = dates > as_day(str(models.summary.weather_through))
    is_allowed = in_ranges(dates, log.ranges(lambda run: run.allowed_gaps))
    is_usable = weather.usable(dates, models.summary.weather)
    return [dates[gap] for gap in spells(is_after_study & ~is_allowed & ~is_usable)]


def refusal(weather: StationWeather, gap: np.ndarray, issued: np.datetime64, calendar: Calendar) -> InputError:
    lacking = _what_is_lacking(weather, gap)
    problem = f"There is no {lacking} {_when(gap)}."
    if weather.suspects["date"].isin(gap).any():
        problem += " Some readings of those days were set aside as suspect; --accept takes them as they are."
    elif lacking == EVERY_READING and weather.sites.rows["date"].isin(gap).any():
        problem += " The only readings of those days are too far away to speak for the region."
    season_start = calendar.days_of(calendar.season_from(issued))[0]
    if gap[0] == season_start and season_start < issued:
        problem += f" The moisture codes need weather from the season's start, {season_start}."
    if gap[-1] == issued:
        remedy = f"Give readings up to the day before {issued} and a forecast from that day on, or another --issued."
    else:
        remedy = "Feed those days in. If no readings exist, add --allow-gaps, and an earlier year's will stand in."
    return InputError(problem, remedy=f"{remedy} Nothing was changed.")


def gap_notes(
    weather: StationWeather,
    predictors: list[str],
    dates: np.ndarray,
    forecast_dates: dict[str, str],
    issued: np.datetime64,
) -> list[str]:
    """What is amiss with the weather on a season's `dates`."""
    notes = []
    is_usable = weather.usable(dates, predictors)
    is_followed_by_usable = np.logical_or.accumulate(is_usable[::-1])[::-1]
    for gap in spells(~is_usable & is_followed_by_usable):
        notes.append(
            f"There is no {_what_is_lacking(weather, dates[gap])} {_when(dates[gap])}: those days have no map, and an "
            "earlier year's readings carry the moisture codes through them."
        )
    for gap in spells(weather.filled_on(dates, predictors)):
        notes.append(f"No station near enough has a reading {_when(dates[gap])}: the last one stands in, with no rain.")
    is_still_forecast = np.isin(dates.astype(str), list(forecast_dates)) & (dates < issued)
    for gap in spells(is_still_forecast):
        notes.append(f"Readings have not yet replaced the forecast {_when(dates[gap])}.")
    return notes


def repeat_notes(log: InputLog) -> list[str]:
    """A daily job whose download has failed feeds the same file again."""
    digests = log.last_run.weather_files
    first_run = next(run for run in log.runs if run.weather_files == digests)
    if not digests or first_run.morning >= log.issued:
        return []
    return [
        f"The weather file has not changed since {first_run.issued}. Its rows from that day on may be old forecasts."
    ]
