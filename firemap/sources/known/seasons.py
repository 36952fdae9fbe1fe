"""Whole seasons that are missing from the fire records, in the region or in one zone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.inputs.audit import Audit
from firemap.seasons import Calendar
from firemap.study import Fires

IMPLAUSIBLE_SEASON = 10  # fires in a usual season, from which an empty one means missing records
IMPLAUSIBLE_PART = 30  # the same for one cause or zone, which vary more
STRAY_SHARE = 0.05  # of the usual fires: fewer are stray records, not a quiet year
LEFT_OUT = "It is left out as unknown; if its records are whole, set fires.complete_from and complete_through."


def is_vouched_for(settings: Fires) -> bool:
    """Whether the study says between which dates its records are whole."""
    return bool(settings.complete_from and settings.complete_through)


@dataclass(frozen=True)
class DailyFires:
    """Compares one season's fires with those of the training seasons."""

    counts: np.ndarray  # by day
    calendar: Calendar

    @property
    def seasons_with_records(self) -> list[int]:
        """The training seasons that have more than stray records."""
        seasons = np.array(self.calendar.train)
        totals = np.array([self.counts[self.calendar.span(season)].sum() for season in self.calendar.train])
        # The total of the median fire's season, which empty seasons cannot drag down
        typical = np.median(np.repeat(totals, totals)) if totals.any() else 0
        return seasons[totals >= STRAY_SHARE * typical].tolist()

    def usual_on(self, days: np.ndarray) -> float:
        """The median, over the other seasons with records, on the same days of the season."""
        season_of_day = self.calendar.season
        recorded = self.seasons_with_records
        others = [season for season in recorded if season not in season_of_day[days]]
        same_days = np.isin(self.calendar.day_of_season, self.calendar.day_of_season[days])
        totals = [self.counts[same_days & (season_of_day == season)].sum() for season in others or recorded]
        return float(np.median(totals))


class _Doubt(NamedTuple):
    finding: str  # follows "Season 2019"
    is_implausible: bool


def missing_seasons(
    fires: pd.DataFrame, unplaced: np.ndarray, known: np.ndarray, settings: Fires, calendar: Calendar, audit: Audit
) -> np.ndarray:
    """The days of seasons that have stray records only, lack a whole cause, or lack most positions."""

    def by_day(some_fires: pd.DataFrame) -> DailyFires:
        return DailyFires(np.bincount(some_fires["day"], minlength=len(known)), calendar)

    all_fires = by_day(fires)
    by_cause = {cause: by_day(fires[fires["cause"] == cause]) for cause in settings.causes}
    is_missing = np.zeros(len(known), bool)
    for season in np.unique(calendar.season[known]):
        days = known & (calendar.season == season)
        doubt = _doubt_about(days, all_fires, by_cause, unplaced[days].sum())
        if doubt is None:
            continue
        if doubt.is_implausible and not is_vouched_for(settings):
            is_missing |= days
            audit.notes.append(f"Season {season} {doubt.finding}. {LEFT_OUT}")
        else:
            audit.notes.append(f"Season {season} {doubt.finding}. It is taken as complete.")
    return is_missing


def _doubt_about(
    days: np.ndarray, all_fires: DailyFires, by_cause: dict[str, DailyFires], unplaced: float
) -> _Doubt | None:
    """Of one season, on whose `days` the `unplaced` fires have no position."""
    count = all_fires.counts[days].sum()
    usual = all_fires.usual_on(days)
    if not count:
        return _Doubt(f"is empty: it has no fires where {usual:,.0f} are usual", usual >= IMPLAUSIBLE_SEASON)
    if count < STRAY_SHARE * usual:
        finding = f"is nearly empty: it has {count} fires where {usual:,.0f} are usual"
        return _Doubt(finding, usual >= IMPLAUSIBLE_SEASON)

    usual_of_absent = {cause: fires.usual_on(days) for cause, fires in by_cause.items() if not fires.counts[days].any()}
    cause = max(usual_of_absent, key=usual_of_absent.__getitem__, default=None)
    if cause and usual_of_absent[cause] >= IMPLAUSIBLE_PART:
        return _Doubt(f"has no {cause} fires where {usual_of_absent[cause]:,.0f} are usual", is_implausible=True)

    if unplaced > max(count, IMPLAUSIBLE_SEASON):
        return _Doubt(f"has {unplaced:,.0f} fires with no position, and only {count:,} with one", count < usual / 2)
    return None


def blank_missing_zones(
    known: np.ndarray, counts: np.ndarray, zone_names: list[str], calendar: Calendar, audit: Audit
) -> None:
    """Take out the seasons in which a zone has stray records only, such as a neighbour's fires across its border."""
    first_season = calendar.used[0]
    for zone, name in enumerate(zone_names):
        zone_fires = DailyFires(counts[:, zone], calendar)
        totals = np.bincount(calendar.season - first_season, zone_fires.counts)
        missing = []
        for season in np.unique(calendar.season[known[:, zone]]):
            count = totals[season - first_season]
            if count >= STRAY_SHARE * totals.max():
                continue
            days = known[:, zone] & (calendar.season == season)
            usual = zone_fires.usual_on(days)
            if usual >= IMPLAUSIBLE_PART and count < STRAY_SHARE * usual:
                known[days, zone] = False
                missing.append(str(season))
        if missing:
            audit.notes.append(f"Zone {name} has next to no fires on record in {', '.join(missing)}. {LEFT_OUT}")
