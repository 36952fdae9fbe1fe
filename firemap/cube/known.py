"""Where and when the fire records can be believed. Unknown is never zero."""

import numpy as np
import pandas as pd
from scipy import ndimage

from firemap.cube.grid import Grid
from firemap.inputs.audit import Audit
from firemap.seasons import Calendar
from firemap.study import Fires

PLAUSIBLE_SILENCE = 2  # a stretch that usually has no more fires than this may truly have had none
IMPLAUSIBLE_SEASON = 10  # fires in a usual season, from which an empty one means missing records
IMPLAUSIBLE_CAUSE = 30  # the same for one cause, which varies more
STRAY_SHARE = 0.05  # of the usual fires: fewer are stray records, not a quiet year
YEAR = np.timedelta64(366, "D")
LEFT_OUT = "It is left out as unknown; if its records are whole, set fires.complete_from and complete_through."
LARGE_AREA_SHARE = 0.05


class _Usual:
    """How many fires the training seasons usually have."""

    def __init__(self, fire_days: pd.Series, calendar: Calendar) -> None:
        self.calendar, self.daily = calendar, np.bincount(fire_days, minlength=len(calendar.dates))
        totals = np.array([self.daily[calendar.span(season)].sum() for season in calendar.train])
        typical = np.median(np.repeat(totals, totals))
        self.seasons = np.array(calendar.train)[totals >= STRAY_SHARE * typical]

    def on(self, days: np.ndarray) -> float:
        """The median, over the other seasons with records, on the same days of the season."""
        season, day_of_season = self.calendar.season, self.calendar.day_of_season
        others = [year for year in self.seasons if year not in season[days]] or self.seasons
        same_days = np.isin(day_of_season, day_of_season[days])
        return float(np.median([self.daily[same_days & (season == year)].sum() for year in others]))


def _edges(recorded: np.ndarray) -> tuple[np.datetime64, np.datetime64]:
    """The first and last dates, passing over mistyped ones: those with hardly any fires in the year inward."""
    position = np.arange(len(recorded))
    after = np.searchsorted(recorded, recorded + YEAR) - position
    before = position + 1 - np.searchsorted(recorded, recorded - YEAR, side="right")
    first, last = (recorded[count >= STRAY_SHARE * np.median(count)] for count in (after, before))
    return first[0], last[-1]


def known_days(
    fires: pd.DataFrame, recorded: np.ndarray, unplaced: np.ndarray, spec: Fires, calendar: Calendar, audit: Audit
) -> np.ndarray:
    """Which of the calendar's days the records cover. The other dates are those that `read_fires` returns."""
    usual, (first, last) = _Usual(fires["day"], calendar), _edges(recorded)
    known = np.ones(len(calendar.dates), bool)
    for stated, edge, beyond, words in (
        (spec.complete_from, first, np.less, "start on {}. Earlier days"),
        (spec.complete_through, last, np.greater, "end on {}. Later days"),
    ):
        edge = np.datetime64(stated) if stated else edge
        silent = beyond(calendar.dates, edge)
        if not stated and (day := calendar.locate(np.array([edge]))[0]) >= 0:
            rest_of_season = silent & (calendar.season == calendar.season[day])
            if usual.on(rest_of_season) <= PLAUSIBLE_SILENCE:
                silent &= ~rest_of_season
        if silent.any():
            audit.notes.append(f"The fire records {words.format(edge)} ({silent.sum():,}) are unknown, not fire-free.")
        known &= ~silent

    by_cause = {cause: _Usual(fires["day"][fires["cause"] == cause], calendar) for cause in spec.causes}
    vouched_for = spec.complete_from and spec.complete_through
    for season in calendar.used:
        if not (days := known & (calendar.season == season)).any():
            continue
        count, expected = usual.daily[days].sum(), usual.on(days)
        absent = [
            cause for cause, own in by_cause.items() if not own.daily[days].any() and own.on(days) >= IMPLAUSIBLE_CAUSE
        ]
        if not count or count < STRAY_SHARE * expected:
            finding = f"is {'nearly ' * bool(count)}empty: it has {count or 'no'} fires where {expected:,.0f} are usual"
            missing = expected >= IMPLAUSIBLE_SEASON
        elif absent:
            finding, missing = f"has no {absent[0]} fires where {by_cause[absent[0]].on(days):,.0f} are usual", True
        elif (lost := np.isin(unplaced, calendar.dates[days]).sum()) > max(count, IMPLAUSIBLE_SEASON):
            finding, missing = f"has {lost:,} fires with no position, and only {count:,} with one", count < expected / 2
        else:
            continue
        missing = missing and not vouched_for
        audit.notes.append(f"Season {season} {finding}. {LEFT_OUT if missing else 'It is taken as complete.'}")
        known &= ~(days & missing)
    return known


def note_empty_areas(fires: pd.DataFrame, grid: Grid, covered: np.ndarray, audit: Audit) -> None:
    """Flag large stretches with no fire on record, which the records may simply not cover."""
    burnt, land = np.zeros((2, *grid.mask.shape), bool)
    burnt[grid.row[fires["cell"]], grid.column[fires["cell"]]] = True
    land[grid.row, grid.column] = covered
    areas = ndimage.label(land & ~ndimage.binary_dilation(burnt))[0][grid.row, grid.column]
    sizes = np.bincount(areas)
    for area in np.flatnonzero(sizes >= max(9, LARGE_AREA_SHARE * covered.sum())):
        # Where fires are sparse everywhere, a blank says nothing.
        if area and len(fires) * sizes[area] / covered.sum() >= 50:
            lon, lat = (np.median(degrees[areas == area]) for degrees in grid.lon_lat)
            audit.caution(
                f"No fire is on record in {sizes[area] * (grid.size / 1000) ** 2:,.0f} km² around latitude "
                f"{lat:.1f}, longitude {lon:.1f}. If the records do not cover that land, set region.coverage."
            )


def runs(flags: np.ndarray) -> list[slice]:
    """The stretches of consecutive true values."""
    return [
        slice(*edges) for edges in np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    ]


def silence_limit(fires: np.ndarray, known: np.ndarray, calendar: Calendar) -> tuple[np.ndarray, float]:
    """The usual fires by day of the season, and how many of them a stretch with none may pass over and be believed."""
    day = calendar.day_of_season
    sums = [np.bincount(day[known], weights, calendar.longest_season) * 1.0 for weights in (fires[known], None)]
    seen, days = ndimage.gaussian_filter1d(sums, 7, mode="nearest")
    usual = seen / np.maximum(days, 1e-9)
    longest = max((usual[day[run]].sum() for run in runs(known & (fires == 0))), default=0)
    return usual, float(max(IMPLAUSIBLE_SEASON, 1.5 * longest))
