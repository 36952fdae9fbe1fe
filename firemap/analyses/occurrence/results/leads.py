"""Skill by days ahead: on the test seasons with observed weather, and of the forecasts that were issued."""

import pandas as pd

from firemap.errors import InputError, choose
from firemap.names import ALL, REGION
from firemap.store.results import Results


def _of_cause(results: Results, table: pd.DataFrame, cause: str) -> pd.DataFrame:
    return table[table["cause"].isin(results.parts_of(cause))].reset_index(drop=True)


def on_test_seasons(results: Results, cause: str = ALL) -> pd.DataFrame:
    if not (model := results.occurrence.explained):
        raise InputError("Only the adaptive model depends on how old the fire reports are, and this study has none.")
    return _of_cause(results, results.model_table(model, "leads"), cause)


def _issued(results: Results, name: str) -> pd.DataFrame:
    if not results.has_issues:
        raise InputError("No forecast has been issued from these results. Issue one with: firemap forecast RESULTS")
    return results.table(f"forecast/{name}")


def issued_totals(results: Results, cause: str = ALL, zone: str = REGION) -> pd.DataFrame:
    """Every issued forecast's totals, beside the fires that have been reported since."""
    results.parts_of(cause)
    choose("zone", zone, results.array("totals/zone").tolist())
    table = _issued(results, "issued").drop(columns="dispersion")
    return table[(table["cause"] == cause) & (table["zone"] == zone)].reset_index(drop=True)


def issued_skill(results: Results, cause: str = ALL) -> pd.DataFrame:
    """By cause and lead, over each morning's last forecast and the days whose fires are in."""
    totals = _issued(results, "issued")
    totals = totals[totals["zone"] == REGION]
    totals = totals[totals["revision"] == totals.groupby("issued")["revision"].transform("max")]
    totals = totals.assign(in_range=totals["observed"].between(totals["low"], totals["high"]))
    keys, scores = ["issued", "revision", "lead", "cause"], _of_cause(results, _issued(results, "issued_scores"), cause)
    scores = scores.astype(totals[keys].dtypes).merge(totals[[*keys, "in_range"]])
    sums = scores.groupby(["cause", "lead"]).agg(
        days=("rows", "size"),
        observed=("observed", "sum"),
        predicted=("predicted", "sum"),
        log_score=("log_score", "mean"),
        log_skill=("usual_log_score", "mean"),
        in_range=("in_range", "mean"),
    )
    return sums.assign(log_skill=1 - sums["log_score"] / sums["log_skill"]).reset_index()
