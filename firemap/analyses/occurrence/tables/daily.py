"""Tables of maps and of numbers of fires, by day."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import coverage, days, leads, series, why
from firemap.analyses.occurrence.results import outlook as zone_outlook
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.errors import InputError, choose
from firemap.exports.choices import Cause, Cell, Date, Model, Season, Zone
from firemap.exports.tables import Choice, Tables
from firemap.names import ALL, REGION
from firemap.store.mapped_days import find_day
from firemap.store.results import Results

MoreThan = Annotated[int | None, Choice("For zones and outlook: give the chance of more fires.", int)]
TABLES = Tables()


def _seasons(results: Results, season: int | None) -> list[int]:
    return results.test_seasons if season is None else [season]


def _required(cell: int | None) -> int:
    if cell is None:
        raise InputError("This table needs a cell. Give its number with --cell.")
    return cell


@TABLES.add()
def predictions(results: Results, cause: Cause = ALL, season: Season = None) -> Iterator[pd.DataFrame]:
    """The test seasons' cell-days with a known outcome, one season and cause at a time."""
    causes = results.causes if cause == ALL else [choose("cause", cause, results.causes)]
    for year in _seasons(results, season):
        choose("test season", str(year), map(str, results.test_seasons))
        for one_cause in causes:
            yield _predictions(results, one_cause, results.whole_span(year))


def _predictions(results: Results, cause: str, span: slice) -> pd.DataFrame:
    fires = results.counts(cause, span)
    is_known = ~np.isnan(fires)
    day_of_row, cell_of_row = np.nonzero(is_known)
    cells = results.table("cells")[["cell", "lat", "lon", "zone"]].astype({"zone": "category"})
    table = cells.iloc[cell_of_row].reset_index(drop=True)
    table.insert(0, "date", results.dates[span].astype("datetime64[s]")[day_of_row])
    table["cause"] = pd.Categorical.from_codes(np.full(len(table), results.causes.index(cause)), results.causes)
    table["fire"] = (fires[is_known] > 0).astype(np.int8)
    for model in results.models:
        table[model] = results.probability(model, cause, span)[is_known]
    return table


@TABLES.add(with_forecasts=True)
def zones(
    results: Results, date: Date = None, model: Model = None, cause: Cause = ALL, more_than: MoreThan = None
) -> pd.DataFrame:
    return zone_outlook.zone_table(
        results, find_day(results, date), model or results.occurrence.default_model, cause, more_than
    )


@TABLES.add(with_forecasts=True)
def outlook(results: Results, model: Model = None, cause: Cause = ALL, more_than: MoreThan = None) -> pd.DataFrame:
    span = forecast_status(results).span
    return zone_outlook.ahead(results, span, model or results.occurrence.default_model, cause, more_than)


@TABLES.add(with_forecasts=True)
def yesterday(results: Results, date: Date = None, model: Model = None, cause: Cause = ALL) -> pd.DataFrame:
    return zone_outlook.yesterday(results, find_day(results, date), model or results.occurrence.default_model, cause)


@TABLES.add()
def levels(results: Results) -> pd.DataFrame:
    return zone_outlook.level_table(results)


@TABLES.add(with_forecasts=True)
def day(results: Results, date: Date = None, model: Model = None, cause: Cause = ALL) -> pd.DataFrame:
    return why.day_table(results, find_day(results, date), model or results.occurrence.default_model, cause)


@TABLES.add("map", with_forecasts=True)
def all_models_map(results: Results, date: Date = None, cause: Cause = ALL) -> pd.DataFrame:
    return days.cell_table(results, find_day(results, date), cause)


@TABLES.add(with_forecasts=True)
def reasons(results: Results, date: Date = None, cell: Cell = None, cause: Cause = ALL) -> pd.DataFrame:
    return why.reasons(results, find_day(results, date), _required(cell), cause)


@TABLES.add(with_forecasts=True)
def cell_season(results: Results, cell: Cell = None, season: Season = None, cause: Cause = ALL) -> pd.DataFrame:
    season = season or int(results.season[find_day(results, None)])
    choose("season with maps", str(season), map(str, results.occurrence.mapped_seasons))
    return days.cell_season(results, _required(cell), season, cause)


@TABLES.add()
def daily_totals(results: Results, season: Season = None, zone: Zone = REGION, cause: Cause = ALL) -> pd.DataFrame:
    return series.daily_totals(series.source(results, season), _seasons(results, season), zone, cause)


@TABLES.add()
def cumulative_totals(results: Results, season: Season = None, zone: Zone = REGION, cause: Cause = ALL) -> pd.DataFrame:
    return series.cumulative_totals(daily_totals(results, season, zone, cause), results.models)


@TABLES.add()
def daily_errors(results: Results, season: Season = None, zone: Zone = REGION, cause: Cause = ALL) -> pd.DataFrame:
    return series.daily_errors(daily_totals(results, season, zone, cause), results.models)


@TABLES.add()
def ranges(results: Results, season: Season = None, zone: Zone = REGION, cause: Cause = ALL) -> pd.DataFrame:
    return coverage.range_table(series.source(results, season), _seasons(results, season), zone, cause)


@TABLES.add("leads")
def skill_by_lead(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return leads.on_test_seasons(results, cause)


@TABLES.add()
def issued(results: Results, cause: Cause = ALL, zone: Zone = REGION) -> pd.DataFrame:
    return leads.issued_totals(results, cause, zone)


@TABLES.add()
def issued_skill(results: Results, cause: Cause = ALL) -> pd.DataFrame:
    return leads.issued_skill(results, cause)
