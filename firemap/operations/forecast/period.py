"""The days after the refitted models' seasons, as what has been fed in now has them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.analyses.occurrence.fitting.strikes import Strikes
from firemap.analyses.occurrence.models.dataset import Plan, public_holidays
from firemap.names import FORECAST_DAYS
from firemap.operations.forecast import coverage, fires, weather_notes
from firemap.operations.forecast.input_log import REBUILD, InputLog, day
from firemap.operations.forecast.matching import Matching
from firemap.operations.forecast.weather_used import used_weather
from firemap.seasons import DAY, Calendar
from firemap.sources.conditions import zone_conditions
from firemap.sources.reading import Record
from firemap.weather.fields import stored_methods
from firemap.weather.fire_weather import LONGEST_MEMORY_DAYS
from firemap.weather.planning import following_weather


@dataclass(frozen=True)
class ForecastPeriod(Record):
    plan: Plan
    built_parts: list[str]
    strikes: Strikes | None
    summary: dict[str, Any]  # for the manifest

    @property
    def parts(self) -> list[str]:
        return self.built_parts


def assemble(refit: OperationalModels, fed: InputLog) -> ForecastPeriod:
    study, issued, names = refit.study, fed.issued, refit.summary.weather
    horizon, whole = issued + (FORECAST_DAYS - 1) * DAY, Calendar(study.period)
    last_season = max(whole.season_from(horizon if whole.year_round else issued), refit.first_season)
    calendar = Calendar(study.period, (refit.first_season, last_season))
    dates = calendar.dates

    summary: dict[str, Any] = {"issued": str(issued)}
    notes: list[str] = []
    stations, has_weather = None, dates <= horizon
    if built_weather := refit.results.occurrence.weather:
        assert study.weather
        used = used_weather(fed, refit)
        every_day = np.arange(refit.end + DAY, dates[-1] + DAY)
        lasting, methods = refit.weather_rows("lasting_weather"), stored_methods(built_weather.as_json())
        stations = following_weather(
            lasting, used.checked, methods, refit.terrain, every_day, study.weather.max_gap_days
        )
        has_weather &= stations.usable(dates, names)
        forecasts = {date: origin for date, origin in used.forecast_dates.items() if day(date) in dates}
        summary["forecast_weather"] = forecasts
        summary["silent"] = weather_notes.silent_stations(used.checked.rows, refit, issued, calendar)
        remembered = (calendar.season == whole.season_from(issued)) | (
            whole.year_round & (dates >= issued - LONGEST_MEMORY_DAYS * DAY)
        )
        watched = dates[remembered & (dates > day(refit.summary.weather_through or "1800"))]
        notes += fed.runs[-1].get("weather_notes", [])
        notes += weather_notes.gap_notes(stations, names, watched, forecasts, issued) + weather_notes.repeat_notes(fed)

    conditions = zone_conditions(stations, refit.land, dates)
    reports = fires.current(fed, refit)
    counted = fires.counted(reports, refit, calendar)
    reach = coverage.known_fires(fed, refit, reports, counted, conditions, calendar)
    known_days = np.any(reach.known, axis=1)
    summary["fires_through"] = str(reach.through)
    notes = reach.notes + notes
    if not names:  # nothing else would stop maps being drawn of the years in which nobody asked
        has_weather &= np.isin(calendar.season, calendar.season[known_days | (dates >= issued)])

    predictors = refit.results.occurrence.predictors
    by_day = has_weather, np.zeros(len(dates), int), public_holidays(study.holidays, dates)
    plan = Plan(refit.static, names, len(predictors.static), len(predictors.weather), *by_day)
    strikes = coverage.known_strikes(fed, refit, conditions, calendar) if study.lightning else None
    if strikes and issued in dates[1:] and not strikes.known[dates == issued - DAY].all():
        notes.append(
            "Yesterday’s strikes have not been fed in, or their file has stopped updating, so the model with observed "
            "lightning does without."
        )
    summary |= {"notes": notes, "first": str(_first_changed(refit, fed))}
    counted = counted[known_days[counted["day"]]]
    return ForecastPeriod(
        study, calendar, refit.land, counted, reach.known, stations, plan, refit.results.parts, strikes, summary
    )


def _first_changed(refit: OperationalModels, fed: InputLog) -> np.datetime64:
    """From this day on the study's own maps give way to these."""
    of_study = refit.fire_reports
    rows, reports = (table[table["replaced_in"] != REBUILD] for table in (fed.weather, fed.fires))
    corrected = of_study["date"][np.isin(np.arange(len(of_study)), Matching(of_study, reports).exactly())]
    changed = pd.concat([rows["date"], reports["date"], corrected]).to_numpy("datetime64[D]")
    stated = [run["issued"] for run in fed.runs] + [first for first, _ in fed.ranges("replaced")]
    stated += [verdict.date for verdict in fed.verdicts]
    return max(min([refit.reach + DAY, *map(day, stated), *changed[changed > refit.end]]), refit.start)
