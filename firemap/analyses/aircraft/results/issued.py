"""The issued targets, beside those that have been reported since."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.results import stored, targets
from firemap.analyses.aircraft.results.demand import Demand, sum_by_area
from firemap.analyses.aircraft.results.outlook import TargetOutlook
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.occurrence.results.days import region_and_zones
from firemap.errors import InputError, choose
from firemap.names import ALL, BASELINE, REGION
from firemap.scoring.ranges import interval_score
from firemap.store.issues import Issue, model_issues_of, read_issue
from firemap.store.results import Results


@lru_cache(maxsize=4)
def _outlooks(results: Results) -> dict[Issue, TargetOutlook]:
    parts = {issue: read_issue(results, issue).parts.get(Aircraft.key) for issue in model_issues_of(results)}
    return {issue: TargetOutlook.from_arrays(part) for issue, part in parts.items() if part}


def _outlooks_of(results: Results, aircraft: str) -> dict[Issue, TargetOutlook]:
    """A rebuild may have added the type since the first of them."""
    return {issue: outlook for issue, outlook in _outlooks(results.built).items() if aircraft in outlook.aircraft}


def has_any(results: Results, aircraft: str) -> bool:
    return results.has_issues and bool(_outlooks_of(results, aircraft))


def against_observed(results: Results, aircraft: str, zone: str = REGION) -> pd.DataFrame:
    """A row for each issued forecast and day. `observed` is NaN until the day's targets are known."""
    aircraft = stored.choose_type(results, aircraft)
    zone = choose("zone", zone, region_and_zones(results))
    if not has_any(results, aircraft):
        raise InputError(
            f"No {aircraft} targets have been issued from these results.",
            remedy="Issue some with: firemap forecast RESULTS",
        )
    tables = []
    for issue, outlook in _outlooks_of(results, aircraft).items():
        column = outlook.zone.tolist().index(zone)
        labels = {"issued": issue.morning, "revision": issue.revision, "date": outlook.date}
        labels |= {"lead": (outlook.date - issue.morning).astype(int), "aircraft": aircraft, "zone": zone}
        numbers = {name: outlook.of(name, aircraft, ALL)[:, column] for name in ("expected", "low", "high")}
        tables.append(pd.DataFrame(labels | numbers))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(observed=_observed(results.current, aircraft, zone, table["date"]))


def _observed(results: Results, aircraft: str, zone: str, dates: pd.Series) -> np.ndarray:
    days = np.flatnonzero(np.isin(results.dates, dates.to_numpy("M8[D]")))
    if not len(days):
        return np.full(len(dates), np.nan)
    span = slice(int(days[0]), int(days[-1]) + 1)
    is_inside = (results.table("cells")["zone"] == zone).to_numpy() | (zone == REGION)
    counts = targets.observed(results, aircraft, span)[:, is_inside]
    by_day = sum_by_area(counts, np.zeros(is_inside.sum(), int), 1)[:, 0]
    return pd.Series(by_day, results.dates[span]).reindex(dates).to_numpy()


def skill_by_lead(results: Results, aircraft: str, zone: str = REGION) -> pd.DataFrame:
    """Over each morning's last forecast, and the days whose targets are known."""
    table = against_observed(results, aircraft, zone)
    is_last = table["revision"] == table.groupby("issued")["revision"].transform("max")
    table = table[is_last].dropna(subset=["expected", "observed"])
    usual = _usual_ranges(results.current, table)
    observed = table["observed"].to_numpy()
    table = table.assign(
        in_range=table["observed"].between(table["low"], table["high"]),
        interval_score=interval_score(observed, table["low"].to_numpy(), table["high"].to_numpy()),
        usual_interval_score=interval_score(observed, usual["low"].to_numpy(), usual["high"].to_numpy()),
    )
    by_lead = table.groupby(["aircraft", "zone", "lead"])
    sums = by_lead.agg(days=("date", "size"), expected=("expected", "sum"), observed=("observed", "sum"))
    means = by_lead[["in_range", "interval_score", "usual_interval_score"]].mean(skipna=False)
    return sums.join(means).reset_index()


def _usual_ranges(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """By climatology and the base rate, for each row. A day that a rebuild has since trained on has none."""
    days = np.flatnonzero(np.isin(results.dates, rows["date"].to_numpy("M8[D]")) & stored.has_map(results))
    if not len(days) or BASELINE not in results.models:
        return pd.DataFrame(np.nan, rows.index, ["low", "high"])
    span = slice(int(days[0]), int(days[-1]) + 1)
    usual = Demand(results, rows["aircraft"].iloc[0], BASELINE, "base_rate", span).by_zone()
    return rows[["date", "zone"]].merge(usual, how="left")
