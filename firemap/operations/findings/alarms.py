"""Which busy days and large fires were called, and how many alarms were false."""

from functools import lru_cache

import pandas as pd

from firemap.analyses.large_fires.results.issued import issued_large_fires
from firemap.analyses.occurrence.results import outlook
from firemap.operations.findings import forecasts, rules
from firemap.store.results import Results

BUSY_DAY = "busy day"
LARGE_FIRE = "large fire"
CLIMATOLOGY_COUNTS = ["climatology_alarms", "climatology_called", "climatology_false_alarms"]


@lru_cache(maxsize=16)
def busy_day_calls(results: Results) -> pd.DataFrame:
    """The scored totals, with whether the day `happened` to be busy and who raised an alarm."""
    rows = forecasts.scored_totals(results)
    rule = rules.busy_rule(results)
    area = forecasts.zone_numbers(results, rows)
    return rows.assign(
        level=outlook.levels_of(results, rows["expected"].to_numpy(), rows["zone"].tolist()),
        happened=rows["observed"] > rule.more_than[area],
        alarm=outlook.as_shown(rows["expected"].to_numpy()) >= rule.alarm_from[area],
        climatology_alarm=rows["climatology_expected"] >= rule.climatology_alarm_from[area],
    )


@lru_cache(maxsize=16)
def large_fire_calls(results: Results) -> pd.DataFrame | None:
    """The same for each zone's chance of a large fire. None if that was not forecast."""
    rule = rules.large_fire_rule(results)
    if rule is None:
        return None
    rows = forecasts.last_revisions(issued_large_fires(results)).dropna(subset="chance")
    rows = rows[rows["zone"].isin(results.zones)]  # the rule is made for zones, and not for their sum
    return rows.assign(
        happened=rows["observed"] > 0,
        alarm=rows["chance"].round(2) >= rule.alarm_from,  # as the briefing shows it
        climatology_alarm=rows["usual"].round(2) >= rule.alarm_from,
    )


def by_lead(results: Results) -> pd.DataFrame:
    """A row per kind of event, area and lead. An event was `called` if that lead's forecast of its day had an alarm."""
    busy_days = _counted(results, busy_day_calls(results), BUSY_DAY)
    if not forecasts.has_climatology(results):
        busy_days[CLIMATOLOGY_COUNTS] = float("nan")
    large_fires = large_fire_calls(results)
    if large_fires is None:
        return busy_days
    with_final_sizes = large_fires.dropna(subset="observed")
    return pd.concat([busy_days, _counted(results, with_final_sizes, LARGE_FIRE)], ignore_index=True)


def _counted(results: Results, calls: pd.DataFrame, event: str) -> pd.DataFrame:
    calls = forecasts.by_area(results, calls)
    happened = calls["happened"]
    counts = calls[["zone", "lead"]].assign(days=1, events=happened)
    for prefix in ("", "climatology_"):
        alarm = calls[f"{prefix}alarm"]
        counts[f"{prefix}alarms"] = alarm
        counts[f"{prefix}called"] = alarm & happened
        counts[f"{prefix}false_alarms"] = alarm & ~happened
    table = counts.groupby(["zone", "lead"], observed=True).sum().reset_index().astype({"zone": str})
    table.insert(0, "event", event)
    return table
