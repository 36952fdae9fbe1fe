"""Which days, in which zones, a study's own fire records cover."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.inputs.audit import Audit
from firemap.inputs.fires import FireRecords
from firemap.seasons import Calendar
from firemap.sources.known.silence import UNVOUCHED_LIMIT, Hole, Silences, Usual, count_by_zone, mostly_unplaced
from firemap.study import Fires

IMPLAUSIBLE_SEASON = 10  # fires in a usual season, from which an empty one means missing records
IMPLAUSIBLE_PART = 30  # the same for one cause or zone, which vary more
STRAY_SHARE = 0.05  # of the usual fires: fewer are stray records, not a quiet year
YEAR = np.timedelta64(366, "D")
HOLES_NAMED = 10
LEFT_OUT = "It is left out as unknown; if its records are whole, set fires.complete_from and complete_through."


def known_in_study(
    records: FireRecords,
    zone_of_cell: np.ndarray,
    zone_names: list[str],
    conditions: np.ndarray,
    spec: Fires,
    calendar: Calendar,
    audit: Audit,
) -> np.ndarray:
    """Days x zones. What is usual is learned from the training seasons alone."""
    fires, days = records.fires, len(calendar.dates)
    counts = count_by_zone(fires["day"].to_numpy(), zone_of_cell[fires["cell"]], days, len(zone_names))
    unplaced_day = calendar.locate(records.unplaced_dates)
    unplaced = np.bincount(unplaced_day[unplaced_day >= 0], minlength=days) * records.share_in_region
    is_vouched_for = bool(spec.complete_from and spec.complete_through)

    def silences(known: np.ndarray) -> Silences:
        usual = Usual.fit(counts, known & calendar.is_train[:, None], conditions, calendar)
        return Silences.of(counts, usual, conditions, calendar)

    with_records = np.isin(calendar.season, _Seasons(counts.sum(axis=1), calendar).with_records)
    first_guess = silences(np.broadcast_to(with_records[:, None], counts.shape))
    known_days = _within_records(records.dates, first_guess, spec, audit)
    known_days &= ~_missing_seasons(fires, unplaced, known_days, spec, calendar, audit)
    if (lacking := known_days & mostly_unplaced(counts, unplaced)).any():
        audit.notes.append(f"On {lacking.sum():,} days half or more of the fires have no position. They are unknown.")
    known = np.repeat((known_days & ~lacking)[:, None], len(zone_names), axis=1)
    if is_vouched_for:
        return known

    if len(zone_names) > 1:
        _blank_missing_zones(known, counts, zone_names, calendar, audit)
    holes = blank_holes(known, counts, conditions, calendar)
    for hole in holes[:HOLES_NAMED]:
        audit.notes.append(f"{hole.describe('fire', calendar, zone_names)}. {LEFT_OUT}")
    if len(holes) > HOLES_NAMED:
        audit.notes.append(f"So are {len(holes) - HOLES_NAMED:,} more such stretches.")
    return known


def blank_holes(known: np.ndarray, counts: np.ndarray, conditions: np.ndarray, calendar: Calendar) -> list[Hole]:
    """Take the holes out of `known`. A hole lowers what seems usual, so they are looked for until none is left."""
    holes: list[Hole] = []
    while True:
        usual = Usual.fit(counts, known & calendar.is_train[:, None], conditions, calendar)
        found = Silences.of(counts, usual, conditions, calendar).blank_enclosed(known, np.ones(len(known), bool))
        if not found:
            return sorted(holes, key=lambda hole: -hole.usual)
        holes += found


@dataclass(frozen=True)
class _Seasons:
    """Compares one season's fires with those of the training seasons."""

    daily: np.ndarray
    calendar: Calendar

    @property
    def with_records(self) -> list[int]:
        totals = np.array([self.daily[self.calendar.span(season)].sum() for season in self.calendar.train])
        # The season of the median fire, which empty seasons cannot drag down
        typical = np.median(np.repeat(totals, totals)) if totals.any() else 0
        return np.array(self.calendar.train)[totals >= STRAY_SHARE * typical].tolist()

    def usual_on(self, days: np.ndarray) -> float:
        """The median, over the other seasons with records, on the same days of the season."""
        season, day_of_season = self.calendar.season, self.calendar.day_of_season
        others = [year for year in self.with_records if year not in season[days]] or self.with_records
        same_days = np.isin(day_of_season, day_of_season[days])
        return float(np.median([self.daily[same_days & (season == year)].sum() for year in others]))


def _first_and_last(dates: np.ndarray) -> tuple[np.datetime64, np.datetime64]:
    """Of sorted dates, passing over mistyped ones: those with hardly any fires in the year inward."""
    position = np.arange(len(dates))
    in_next_year = np.searchsorted(dates, dates + YEAR) - position
    in_last_year = position + 1 - np.searchsorted(dates, dates - YEAR, side="right")
    first = dates[in_next_year >= STRAY_SHARE * np.median(in_next_year)][0]
    last = dates[in_last_year >= STRAY_SHARE * np.median(in_last_year)][-1]
    return first, last


def _within_records(dates: np.ndarray, silences: Silences, spec: Fires, audit: Audit) -> np.ndarray:
    """The days from the first record to the last, and the rest of their seasons if that may well have been quiet."""
    calendar = silences.calendar
    first, last = _first_and_last(dates)
    known = np.ones(len(calendar.dates), bool)
    for stated, found, is_beyond, words in (
        (spec.complete_from, first, np.less, "start on {}. Earlier days"),
        (spec.complete_through, last, np.greater, "end on {}. Later days"),
    ):
        edge = np.datetime64(stated) if stated else found
        beyond = is_beyond(calendar.dates, edge)
        edge_day = calendar.locate(np.array([edge]))[0]
        if not stated and edge_day >= 0:
            rest_of_season = beyond & (calendar.season == calendar.season[edge_day])
            if not silences.in_region(rest_of_season, UNVOUCHED_LIMIT):
                beyond &= ~rest_of_season
        if beyond.any():
            audit.notes.append(f"The fire records {words.format(edge)} ({beyond.sum():,}) are unknown, not fire-free.")
        known &= ~beyond
    return known


def _missing_seasons(
    fires: pd.DataFrame, unplaced: np.ndarray, known: np.ndarray, spec: Fires, calendar: Calendar, audit: Audit
) -> np.ndarray:
    """The days of seasons that have stray records only, lack a whole cause, or lack most positions."""

    def seasons_of(chosen: pd.DataFrame) -> _Seasons:
        return _Seasons(np.bincount(chosen["day"], minlength=len(known)), calendar)

    all_fires = seasons_of(fires)
    by_cause = {cause: seasons_of(fires[fires["cause"] == cause]) for cause in spec.causes}
    missing = np.zeros(len(known), bool)
    for season in np.unique(calendar.season[known]):
        days = known & (calendar.season == season)
        count, usual, lost = all_fires.daily[days].sum(), all_fires.usual_on(days), unplaced[days].sum()
        absent = {cause: seasons.usual_on(days) for cause, seasons in by_cause.items() if not seasons.daily[days].any()}
        cause = max(absent, key=absent.__getitem__, default=None)
        if not count or count < STRAY_SHARE * usual:
            state = "nearly empty" if count else "empty"
            finding = f"is {state}: it has {count or 'no'} fires where {usual:,.0f} are usual"
            is_missing = usual >= IMPLAUSIBLE_SEASON
        elif cause and absent[cause] >= IMPLAUSIBLE_PART:
            finding = f"has no {cause} fires where {absent[cause]:,.0f} are usual"
            is_missing = True
        elif lost > max(count, IMPLAUSIBLE_SEASON):
            finding = f"has {lost:,.0f} fires with no position, and only {count:,} with one"
            is_missing = count < usual / 2
        else:
            continue
        if is_missing and not (spec.complete_from and spec.complete_through):
            missing |= days
            audit.notes.append(f"Season {season} {finding}. {LEFT_OUT}")
        else:
            audit.notes.append(f"Season {season} {finding}. It is taken as complete.")
    return missing


def _blank_missing_zones(
    known: np.ndarray, counts: np.ndarray, zone_names: list[str], calendar: Calendar, audit: Audit
) -> None:
    """Take out the seasons in which a zone has stray records only, such as a neighbour's fires across its border."""
    for zone, name in enumerate(zone_names):
        seasons = _Seasons(counts[:, zone], calendar)
        by_season = np.bincount(calendar.season - calendar.used[0], counts[:, zone])
        missing = []
        for season in np.unique(calendar.season[known[:, zone]]):
            count = by_season[season - calendar.used[0]]
            if count >= STRAY_SHARE * by_season.max():
                continue
            days = known[:, zone] & (calendar.season == season)
            usual = seasons.usual_on(days)
            if usual >= IMPLAUSIBLE_PART and count < STRAY_SHARE * usual:
                known[days, zone] = False
                missing.append(str(season))
        if missing:
            audit.notes.append(f"Zone {name} has next to no fires on record in {', '.join(missing)}. {LEFT_OUT}")
