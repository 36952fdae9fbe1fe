"""The tables of large-fire potential that `firemap export` offers."""

from typing import Annotated

import pandas as pd

from firemap.analyses.large_fires.results import outlook, scores, stored
from firemap.analyses.large_fires.results.issued import issued_large_fires
from firemap.dates import read_date
from firemap.exports.choices import Date
from firemap.exports.tables import Choice, Tables
from firemap.store.results import Results

Zone = Annotated[str | None, Choice("By default the whole region; for large_fire_ tables, every zone.")]

TABLES = Tables()


@TABLES.add()
def large_fire_days(results: Results, zone: Zone = None) -> pd.DataFrame:
    return scores.test_days(results, zone)


@TABLES.add()
def large_fire_scores(results: Results, zone: Zone = None) -> pd.DataFrame:
    return scores.on_test_seasons(results, zone)


@TABLES.add()
def large_fire_calibration(results: Results, zone: Zone = None) -> pd.DataFrame:
    return scores.calibration(results, zone)


@TABLES.add()
def large_fire_outlook(results: Results, date: Date = None) -> pd.DataFrame:
    """The latest forecast, or two weeks of test days from a date."""
    if date is not None:
        return outlook.of_test_days(results, read_date(date)).table()
    return (outlook.latest_forecast(results) or outlook.of_test_days(results)).table()


@TABLES.add()
def large_fire_issued(results: Results) -> pd.DataFrame:
    issued = issued_large_fires(results)
    if issued.empty:
        stored.summary(results)  # refuses results that have no large-fire potential
    return issued


@TABLES.add()
def large_fire_issued_skill(results: Results, zone: Zone = None) -> pd.DataFrame:
    return scores.by_lead(results, zone)
