"""A study's stored test seasons, in the shape that its models were given them."""

from functools import partial

import numpy as np

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.totals import ALL_CAUSES
from firemap.seasons import Calendar
from firemap.sources.reading import Record
from firemap.sources.season_weather import SeasonWeather
from firemap.store.results import Results
from firemap.store.stages import Arrays, Stages


def weather_variables(results: Results) -> list[str]:
    return results.occurrence.weather.variables if results.occurrence.weather else []


def stored_predictors(models: OperationalModels, last_season: int, stages: Stages) -> Predictors:
    """Of the test seasons through `last_season`. A model that follows recent fires needs the earlier ones too."""
    results = models.results
    calendar = Calendar(models.study.period, (results.test_seasons[0], last_season))
    days = np.searchsorted(results.dates, calendar.dates)

    fires = results.table("fires")
    fires = fires.assign(day=calendar.locate(fires["date"].to_numpy()))
    totals_by_zone = results.array("totals/observed")[ALL_CAUSES, days, -len(results.zones) :]
    record = Record(models.study, calendar, models.land, fires[fires["day"] >= 0], ~np.isnan(totals_by_zone), None)

    weather = SeasonWeather(record, stages, report=lambda step: None)
    for season in calendar.used:
        weather.files[season] = stages.run("weather", [season], partial(_stored_fields, results, season))
        weather.starts[season] = models.start_of_test_season(season)
    return Predictors(weather, models.plan(calendar.dates, results.array("daily/has_weather")[days]))


def _stored_fields(results: Results, season: int) -> Arrays:
    return {name: results.part(f"daily/{name}", results.whole_span(season)) for name in weather_variables(results)}
