"""Skill by days ahead: on the test seasons with observed weather, and of the forecasts that were issued."""

import pandas as pd

from firemap.analyses.occurrence.results.days import region_and_zones
from firemap.errors import InputError, choose
from firemap.names import ALL, REGION
from firemap.store.results import Results


def _of_cause(results: Results, table: pd.DataFrame, cause: str) -> pd.DataFrame:
    return table[table["cause"].isin(results.parts_of(cause))].reset_index(drop=True)


def forecast_table(results: Results, name: str) -> pd.DataFrame:
    """`issued` or `issued_scores`."""
    if not results.has_issues:
        raise InputError(
            "No forecast has been issued from these results.", remedy="Issue one with: firemap forecast RESULTS"
        )
    return results.table(f"forecast/{name}")


def on_test_seasons(results: Results, cause: str = ALL) -> pd.DataFrame:
    model = results.occurrence.explained
    if not model:
        raise InputError("Only the adaptive model depends on how old the fire reports are, and this study has none.")
    return _of_cause(results, results.model_table(model, "leads"), cause)


def issued_totals(results: Results, cause: str = ALL, zone: str = REGION) -> pd.DataFrame:
    """Every issued forecast's totals, beside the fires that have been reported since."""
    results.parts_of(cause)  # refuses an unknown cause
    choose("zone", zone, region_and_zones(results))
    table = forecast_table(results, "issued").drop(columns="dispersion")
    return table[(table["cause"] == cause) & (table["zone"] == zone)].reset_index(drop=True)


def issued_skill(results: Results, cause: str = ALL) -> pd.DataFrame:
    """By cause and lead, over each morning's last forecast and the days whose fires are in."""
    totals = forecast_table(results, "issued")
    totals = totals[totals["zone"] == REGION]
    last_revision = totals.groupby("issued")["revision"].transform("max")
    totals = totals[totals["revision"] == last_revision]
    totals = totals.assign(in_range=totals["observed"].between(totals["low"], totals["high"]))

    keys = ["issued", "revision", "lead", "cause"]
    scores = _of_cause(results, forecast_table(results, "issued_scores"), cause)
    scores = scores.astype(totals[keys].dtypes).merge(totals[[*keys, "in_range"]])
    by_lead = scores.groupby(["cause", "lead"])
    table = by_lead.agg(
        days=("rows", "size"),
        observed=("observed", "sum"),
        predicted=("predicted", "sum"),
        log_score=("log_score", "mean"),
    )
    table["log_skill"] = 1 - table["log_score"] / by_lead["usual_log_score"].mean()
    table["in_range"] = by_lead["in_range"].mean()
    return table.reset_index()


def skill_tables(results: Results, cause: str = ALL) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Skill by lead on the test seasons, and as issued. One that the results do not have is empty."""
    of_test_seasons = on_test_seasons(results, cause) if results.occurrence.explained else pd.DataFrame()
    as_issued = issued_skill(results, cause) if results.has_issues else pd.DataFrame()
    return of_test_seasons, as_issued
