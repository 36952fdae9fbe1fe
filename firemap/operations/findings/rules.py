"""What counts as a busy day and as an alarm. All of it is fixed by the training seasons and the study's levels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.analyses.occurrence.results import days, outlook
from firemap.names import ALL, BASELINE
from firemap.operations.findings import forecasts
from firemap.store.issues import issues_of, read_issue
from firemap.store.results import Results

# A large fire's chance is an alarm from this many times the usual one, kept within the limits.
TIMES_THE_USUAL_CHANCE = 3
ALARM_CHANCE_LIMITS = (0.1, 0.5)


@dataclass(frozen=True)
class BusyRule:
    """The arrays are by area: the region, and then its zones."""

    level: str  # an alarm is this preparedness level, or a higher one
    more_than: np.ndarray  # fires, on a busy day
    alarm_from: np.ndarray  # expected fires
    climatology_alarm_from: np.ndarray  # NaN without climatology


@dataclass(frozen=True)
class LargeFireRule:
    size_ha: float
    training_share: float  # of the zones' days, that had a large fire
    alarm_from: float  # a chance


@lru_cache(maxsize=16)
def busy_rule(results: Results) -> BusyRule:
    """An alarm is the level that the training days reached about as often as they were busy.

    Climatology's numbers are too even to reach that level often. So it gets limits of its own, at which it raises as
    many alarms in training as the model does.
    """
    built = results.built
    expected = outlook.in_training(built, days.totals(built, "expected", ALL, built.occurrence.default_model))
    limits = outlook.level_limits(built)
    days_at_level = (outlook.as_shown(expected.to_numpy())[:, :, None] >= limits).sum(axis=0)
    share_at_level = days_at_level / np.maximum(expected.count().to_numpy(), 1)[:, None]  # areas x limits
    chosen = int(np.abs(share_at_level.mean(axis=0) - _busy_share(built)).argmin())
    return BusyRule(
        level=outlook.level_names(built)[chosen + 1],  # the first level has no limit
        more_than=outlook.busy_limits(built, ALL),
        alarm_from=limits[:, chosen],
        climatology_alarm_from=_climatology_limits(built, share_at_level[:, chosen]),
    )


def _busy_share(built: Results) -> float:
    """Of the training days, over the region and its zones."""
    if outlook.stated_busy_limit(built) is None:
        return outlook.BUSY_SHARE
    observed = outlook.in_training(built, days.totals(built, "observed", ALL))
    return float((observed.gt(outlook.busy_limits(built, ALL)).sum() / observed.count()).mean())


def _climatology_limits(built: Results, alarm_shares: np.ndarray) -> np.ndarray:
    if not forecasts.has_climatology(built):
        return np.full(len(alarm_shares), np.nan)
    usual = outlook.in_training(built, days.totals(built, "expected", ALL, BASELINE))
    return np.array([usual[area].quantile(1 - share) if share else np.inf for area, share in enumerate(alarm_shares)])


@lru_cache(maxsize=16)
def large_fire_rule(results: Results) -> LargeFireRule | None:
    """None unless a forecast gave the chance of a large fire. The size is that of the last one that did."""
    latest_first = (read_issue(results, issue) for issue in reversed(issues_of(results)))
    part = next(filter(None, (forecast.parts.get(LargeFireSummary.key) for forecast in latest_first)), None)
    if not part:
        return None
    size_ha = float(part["size_ha"])
    share = _share_with_large_fire(results.built, size_ha)
    alarm_from = float(np.clip(round(TIMES_THE_USUAL_CHANCE * share, 2), *ALARM_CHANCE_LIMITS))
    return LargeFireRule(size_ha, share, alarm_from)


def _share_with_large_fire(built: Results, size_ha: float) -> float:
    """Of the training days of every zone, where their fires are known."""
    is_known = ~np.isnan(days.totals(built, "observed", ALL)[:, days.zone_columns(built)])
    is_known &= built.array("daily/out_of_fold").astype(bool)[:, None]
    fires = built.table("fires")
    large = fires[fires["size_ha"] >= size_ha]
    has_large_fire = np.zeros_like(is_known)
    has_large_fire[large["day"], pd.Index(built.zones).get_indexer(large["zone"])] = True
    return float(has_large_fire[is_known].mean())
