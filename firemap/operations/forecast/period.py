"""The forecast period: the days after the operational models' seasons, as the input log now has them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.fitting.strikes import Strikes
from firemap.analyses.occurrence.models.dataset import Plan
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast import coverage, fires, weather_notes
from firemap.operations.forecast.input_log import REBUILT, InputLog, as_day
from firemap.operations.forecast.matching import Matching
from firemap.operations.forecast.members import standing_members
from firemap.operations.forecast.weather_used import used_weather
from firemap.seasons import DAY, Calendar
from firemap.sources.conditions import zone_conditions
from firemap.sources.reading import Record
from firemap.store.summaries import SilentStation
from firemap.weather.fields import StationWeather, stored_methods
from firemap.weather.fire_weather import LONGEST_MEMORY_DAYS
from firemap.weather.planning import following_weather

NO_STRIKES_YESTERDAY = (
    "Yesterday’s strikes have not been fed in, or their file has stopped updating, so the model with observed "
    "lightning does without."
)


@dataclass(frozen=True)
class ForecastPeriod(Record):
    plan: Plan
    study_parts: list[str]
    strikes: Strikes | None
    members: pd.DataFrame | None  # the rows of an ensemble's members, of which `weather` has the mean
    issued: np.datetime64
    first_changed: np.datetime64  # from this day on, the study's maps give way to the period's
    fires_through: np.datetime64
    forecast_weather: dict[str, str]  # by date: the morning on which its weather was forecast
    silent: list[SilentStation]
    notes: list[str]

    @property
    def parts(self) -> list[str]:
        """The study's, whether or not each has had a fire in the period."""
        return self.study_parts


@dataclass(frozen=True)
class _PeriodWeather:
    """The defaults are those of a study without weather."""

    stations: StationWeather | None = None
    forecast_dates: dict[str, str] = field(default_factory=dict)
    silent: list[SilentStation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def assemble(models: OperationalModels, log: InputLog) -> ForecastPeriod:
    last_forecast_day = log.issued + (FORECAST_DAYS - 1) * DAY
    calendar = _calendar(models, log.issued, last_forecast_day)
    dates = calendar.dates
    weather = _weather(models, log, calendar)
    conditions = zone_conditions(weather.stations, models.land, dates)

    reports = fires.standing_reports(log, models)
    counted = fires.counted(reports, models, calendar)
    known_fires = coverage.known_fires(log, models, reports, counted, conditions, calendar)
    is_known_day = np.any(known_fires.known, axis=1)
    notes = known_fires.notes + weather.notes

    is_mapped = dates <= last_forecast_day
    if weather.stations:
        is_mapped &= weather.stations.usable(dates, models.summary.weather)
    if not models.summary.weather:  # nothing else would stop maps being drawn of the years in which nobody asked
        seasons_in_use = calendar.season[is_known_day | (dates >= log.issued)]
        is_mapped &= np.isin(calendar.season, seasons_in_use)

    strikes = None
    if models.study.lightning:
        strikes = coverage.known_strikes(log, models, conditions, calendar)
        if log.issued in dates[1:] and not strikes.known[dates == log.issued - DAY].all():
            notes.append(NO_STRIKES_YESTERDAY)

    return ForecastPeriod(
        study=models.study,
        calendar=calendar,
        land=models.land,
        fires=counted[is_known_day[counted["day"]]],
        known=known_fires.known,
        weather=weather.stations,
        plan=models.plan(dates, is_mapped),
        study_parts=models.results.parts,
        strikes=strikes,
        members=standing_members(log, models),
        issued=log.issued,
        first_changed=_first_changed(models, log),
        fires_through=known_fires.through,
        forecast_weather=weather.forecast_dates,
        silent=weather.silent,
        notes=notes,
    )


def _calendar(models: OperationalModels, issued: np.datetime64, last_forecast_day: np.datetime64) -> Calendar:
    """Through the morning's season, or the next if it is winter. In a year-round study a forecast may span two."""
    last_day = last_forecast_day if models.calendar.year_round else issued
    last_season = max(models.calendar.season_from(last_day), models.first_season)
    return Calendar(models.study.period, (models.first_season, last_season))


def _weather(models: OperationalModels, log: InputLog, calendar: Calendar) -> _PeriodWeather:
    summary = models.results.occurrence.weather
    settings = models.study.weather
    if not (summary and settings):
        return _PeriodWeather()
    used = used_weather(log, models)
    every_day = np.arange(models.last_fitted_day + DAY, calendar.dates[-1] + DAY)
    methods = stored_methods(summary.as_json())
    stations = following_weather(
        models.lasting_weather, used.checked, methods, models.terrain, every_day, settings.max_gap_days
    )
    forecast_dates = {date: morning for date, morning in used.forecast_dates.items() if as_day(date) in calendar.dates}
    remembered = _remembered_dates(models, log.issued, calendar)
    notes = [
        *log.last_run.weather_notes,
        *weather_notes.gap_notes(stations, models.summary.weather, remembered, forecast_dates, log.issued),
        *weather_notes.repeat_notes(log),
    ]
    silent = weather_notes.silent_stations(used.checked.rows, models, log.issued, calendar)
    return _PeriodWeather(stations, forecast_dates, silent, notes)


def _remembered_dates(models: OperationalModels, issued: np.datetime64, calendar: Calendar) -> np.ndarray:
    """The days after the study's weather that still bear on the moisture codes."""
    is_remembered = calendar.season == models.calendar.season_from(issued)
    if models.calendar.year_round:
        is_remembered |= calendar.dates >= issued - LONGEST_MEMORY_DAYS * DAY
    if models.summary.weather_through:
        is_remembered &= calendar.dates > as_day(models.summary.weather_through)
    return calendar.dates[is_remembered]


def _first_changed(models: OperationalModels, log: InputLog) -> np.datetime64:
    """The first day that the study does not reach, or of which a run has said anything."""
    weather = log.weather[log.weather["replaced_in"] != REBUILT]
    reports = log.fires[log.fires["replaced_in"] != REBUILT]
    study_reports = models.fire_reports
    matching = Matching(study_reports, reports)
    matching.exactly()
    corrected = study_reports[matching.is_listed]
    row_dates = pd.concat([weather["date"], reports["date"], corrected["date"]]).to_numpy("datetime64[D]")

    named_dates = [run.morning for run in log.runs]
    named_dates += [span.first_day for span in log.ranges(lambda run: run.replaced)]
    named_dates += [as_day(verdict.date) for verdict in log.verdicts]
    first = min([models.study_reach + DAY, *named_dates, *row_dates[row_dates > models.last_fitted_day]])
    return max(first, models.period_start)
