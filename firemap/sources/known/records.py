"""Which days, in which zones, a study's own fire records cover."""

import numpy as np

from firemap.inputs.audit import Audit
from firemap.inputs.fires import FireRecords
from firemap.seasons import Calendar
from firemap.sources.known.seasons import (
    LEFT_OUT,
    STRAY_SHARE,
    DailyFires,
    blank_missing_zones,
    is_vouched_for,
    missing_seasons,
)
from firemap.sources.known.silence import UNVOUCHED_LIMIT, Hole, Silences, count_by_zone, mostly_unplaced
from firemap.sources.known.usual import UsualCounts
from firemap.study import Fires

YEAR = np.timedelta64(366, "D")
HOLES_NAMED = 10


def known_in_study(
    records: FireRecords,
    zone_of_cell: np.ndarray,
    zone_names: list[str],
    conditions: np.ndarray,
    settings: Fires,
    calendar: Calendar,
    audit: Audit,
) -> np.ndarray:
    """Days x zones. What is usual is learned from the training seasons alone."""
    fires = records.fires
    days = len(calendar.dates)
    counts = count_by_zone(fires["day"].to_numpy(), zone_of_cell[fires["cell"]], days, len(zone_names))
    unplaced_day = calendar.locate(records.unplaced_dates)
    unplaced = np.bincount(unplaced_day[unplaced_day >= 0], minlength=days) * records.share_in_region

    has_records = np.isin(calendar.season, DailyFires(counts.sum(axis=1), calendar).seasons_with_records)
    first_guess = _silences(np.broadcast_to(has_records[:, None], counts.shape), counts, conditions, calendar)
    known_days = _within_records(records.dates, first_guess, settings, audit)
    known_days &= ~missing_seasons(fires, unplaced, known_days, settings, calendar, audit)

    lacks_positions = known_days & mostly_unplaced(counts, unplaced)
    if lacks_positions.any():
        audit.notes.append(
            f"On {lacks_positions.sum():,} days half or more of the fires have no position. They are unknown."
        )
    known_days &= ~lacks_positions
    known = np.repeat(known_days[:, None], len(zone_names), axis=1)
    if is_vouched_for(settings):
        return known

    if len(zone_names) > 1:
        blank_missing_zones(known, counts, zone_names, calendar, audit)
    holes = blank_holes(known, counts, conditions, calendar)
    for hole in holes[:HOLES_NAMED]:
        audit.notes.append(f"{hole.describe('fire', calendar, zone_names)}. {LEFT_OUT}")
    if len(holes) > HOLES_NAMED:
        audit.notes.append(f"So are {len(holes) - HOLES_NAMED:,} more such stretches.")
    return known


def blank_holes(known: np.ndarray, counts: np.ndarray, conditions: np.ndarray, calendar: Calendar) -> list[Hole]:
    """Take the holes out of `known`. A hole lowers what seems usual, so they are looked for until none is left."""
    every_day = np.ones(len(known), bool)
    holes: list[Hole] = []
    while True:
        new_holes = _silences(known, counts, conditions, calendar).blank_enclosed(known, doubted=every_day)
        if not new_holes:
            return sorted(holes, key=lambda hole: hole.usual, reverse=True)
        holes += new_holes


def _silences(known: np.ndarray, counts: np.ndarray, conditions: np.ndarray, calendar: Calendar) -> Silences:
    usual = UsualCounts.fit(counts, known & calendar.is_train[:, None], conditions, calendar)
    return Silences.of(counts, usual, conditions, calendar)


def _within_records(dates: np.ndarray, silences: Silences, settings: Fires, audit: Audit) -> np.ndarray:
    """The days from the first record to the last, and the rest of their seasons if that may well have been quiet."""
    calendar = silences.calendar
    first, last = _first_and_last(dates)

    if settings.complete_from:
        first = np.datetime64(settings.complete_from)
        is_earlier = calendar.dates < first
    else:
        is_earlier = _less_plausible_quiet(calendar.dates < first, first, silences)
    if is_earlier.any():
        audit.notes.append(
            f"The fire records start on {first}. Earlier days ({is_earlier.sum():,}) are unknown, not fire-free."
        )

    if settings.complete_through:
        last = np.datetime64(settings.complete_through)
        is_in_forecast_period = calendar.dates > last
    else:
        is_in_forecast_period = _less_plausible_quiet(calendar.dates > last, last, silences)
    if is_in_forecast_period.any():
        audit.notes.append(
            f"The fire records end on {last}. Later days ({is_in_forecast_period.sum():,}) are unknown, not fire-free."
        )
    return ~is_earlier & ~is_in_forecast_period


def _first_and_last(dates: np.ndarray) -> tuple[np.datetime64, np.datetime64]:
    """Of sorted dates, passing over mistyped ones: those with hardly any fires in the year inward."""
    position = np.arange(len(dates))
    in_next_year = np.searchsorted(dates, dates + YEAR) - position
    in_last_year = position + 1 - np.searchsorted(dates, dates - YEAR, side="right")
    first = dates[in_next_year >= STRAY_SHARE * np.median(in_next_year)][0]
    last = dates[in_last_year >= STRAY_SHARE * np.median(in_last_year)][-1]
    return first, last


def _less_plausible_quiet(is_beyond: np.ndarray, outermost_record: np.datetime64, silences: Silences) -> np.ndarray:
    """The days beyond the first or last record, less the rest of its season if that may well have had no fire."""
    calendar = silences.calendar
    [day] = calendar.locate(np.array([outermost_record]))
    if day < 0:
        return is_beyond
    rest_of_season = is_beyond & (calendar.season == calendar.season[day])
    if silences.in_region(rest_of_season, UNVOUCHED_LIMIT):
        return is_beyond
    return is_beyond & ~rest_of_season
