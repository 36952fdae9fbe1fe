"""The busiest days and the largest fires, each with what had been said of it."""

import numpy as np
import pandas as pd

from firemap.errors import choose
from firemap.names import REGION
from firemap.operations.findings import alarms, forecasts
from firemap.store import places
from firemap.store.results import Results

LEADS_QUOTED = (0, 1, 3, 7)
MOST_EVENTS = 10
KEYS = ["date", "zone"]
SAID = ["lead", "issued", "expected", "low", "high", "level"]


def busiest_days(results: Results, zone: str = REGION) -> pd.DataFrame:
    """A row per day and quoted lead."""
    choose("zone", zone, forecasts.areas(results))
    calls = alarms.busy_day_calls(results)
    calls = calls[calls["zone"] != REGION] if zone == forecasts.ALL_ZONES else calls[calls["zone"] == zone]
    each_day = calls.drop_duplicates(KEYS)
    busiest = each_day[each_day["observed"] > 0].nlargest(MOST_EVENTS, "observed")
    busiest = busiest[[*KEYS, "observed", "happened", "climatology_alarm"]].rename(columns={"happened": "busy"})
    return _with_what_was_said(busiest, calls, [*SAID, "alarm"])


def largest_fires(results: Results) -> pd.DataFrame:
    """A row per fire and quoted lead.

    An alarm is one of a large fire in its zone. Where those were not forecast, it is one of a busy day there.
    """
    calls = alarms.busy_day_calls(results)
    large_fire_calls = alarms.large_fire_calls(results)
    if large_fire_calls is None:
        calls = calls.assign(chance=np.nan)
    else:
        keys = [*KEYS, "lead"]
        verdicts = large_fire_calls[[*keys, "chance", "alarm", "climatology_alarm"]].astype(calls[keys].dtypes)
        calls = calls[[*KEYS, *SAID]].merge(verdicts)

    fires = results.current.table("fires")[[*KEYS, "lat", "lon", "cause", "size_ha"]].astype(calls[KEYS].dtypes)
    fires = fires[fires["size_ha"] > 0].merge(calls.drop_duplicates(KEYS)[[*KEYS, "climatology_alarm"]])
    rows = _with_what_was_said(fires.nlargest(MOST_EVENTS, "size_ha"), calls, [*SAID, "chance", "alarm"])
    return rows.assign(near=places.describe(results, rows["lat"], rows["lon"]))


def _with_what_was_said(events: pd.DataFrame, calls: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """An event keeps a row even if no forecast of it was issued at a quoted lead."""
    calls = calls.merge(events[KEYS].drop_duplicates())
    alarm_from = {key: _alarm_from(of_event) for key, of_event in calls.groupby(KEYS)}
    events = events.assign(alarm_from=[alarm_from[key] for key in zip(events["date"], events["zone"], strict=True)])
    events.insert(0, "rank", np.arange(len(events)) + 1)
    quoted = calls.loc[calls["lead"].isin(LEADS_QUOTED), [*KEYS, *columns]]
    return events.merge(quoted, how="left", on=KEYS).sort_values(["rank", "lead"], ignore_index=True)


def _alarm_from(calls: pd.DataFrame) -> float:
    """The lead from which every forecast of a day had an alarm. NaN if the last one had none.

    >>> _alarm_from(pd.DataFrame({"lead": [3, 2, 1, 0], "alarm": [True, False, True, True]}))
    1.0
    """
    latest_first = calls.sort_values("lead")
    is_unbroken = latest_first["alarm"].cummin()
    return float(latest_first.loc[is_unbroken, "lead"].max())
