"""Forecasters' changes as tables to export, and the tables of zones with their last word."""

import pandas as pd

from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.tables import daily
from firemap.analyses.occurrence.tables.daily import MoreThan
from firemap.exports.choices import Cause, Date, Model
from firemap.exports.tables import Tables
from firemap.names import ALL
from firemap.operations.briefing import mornings
from firemap.operations.forecaster import scores
from firemap.operations.forecaster.changes import beside_the_model, with_overrides
from firemap.store.change_log import Entry, read_change_log
from firemap.store.results import Results

TABLES = Tables()


@TABLES.add(with_forecasts=True)
def zones(
    results: Results, date: Date = None, model: Model = None, cause: Cause = ALL, more_than: MoreThan = None
) -> pd.DataFrame:
    return _as_briefed(daily.zones(results, date, model, cause, more_than), results, model, cause)


@TABLES.add(with_forecasts=True)
def outlook(results: Results, model: Model = None, cause: Cause = ALL, more_than: MoreThan = None) -> pd.DataFrame:
    return _as_briefed(daily.outlook(results, model, cause, more_than), results, model, cause)


def _as_briefed(table: pd.DataFrame, results: Results, model: str | None, cause: str) -> pd.DataFrame:
    """The days of the latest forecast have its overrides. Earlier days are the model's, from the weather that came."""
    status = forecast_status(results)
    model = model or results.occurrence.default_model
    is_forecast = status.issued is not None and table["date"].isin(results.dates[status.span]).all()
    if not (is_forecast and read_change_log(results.built).entries and results.occurrence.makes_forecasts(model)):
        return beside_the_model(table)
    return with_overrides(table, results, mornings.latest(results, status, model).forecast, cause)


@TABLES.add()
def changes(results: Results) -> pd.DataFrame:
    """A row per revision that a forecaster made."""
    entries = [entry.as_json() for entry in read_change_log(results).entries]
    table = pd.DataFrame(entries, columns=list(Entry.model_fields)).astype({"note": "Int64", "expected": float})
    table["first"] = [min(dates, default="") for dates in table["dates"]]
    table["last"] = [max(dates, default="") for dates in table["dates"]]
    table["level"] = table["level"].fillna("")
    about = ["kind", "note", "zone", "first", "last", "level", "expected", "text"]
    return table[["issued", "revision", "who", "when", *about]]


@TABLES.add()
def overrides(results: Results) -> pd.DataFrame:
    return scores.against_observed(results)


@TABLES.add()
def override_scores(results: Results) -> pd.DataFrame:
    return pd.DataFrame(scores.scores(results), columns=list(scores.Score._fields))
