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
LARGE_AREA_SHARE = 0.05


def known_days(fires: pd.DataFrame, recorded: np.ndarray, spec: Fires, calendar: Calendar, audit: Audit) -> np.ndarray:
    """Which of the calendar's days the records cover. `recorded` has every fire's date, in order."""
    dates, day_of_season = calendar.dates, calendar.day_of_season
    daily = np.bincount(fires["day"], minlength=len(dates))
    totals = {season: daily[calendar.span(season)].sum() for season in calendar.used}
    reference = [season for season in calendar.train if totals[season]]

    def usual(days: np.ndarray) -> float:
        """The median number of fires that the other training seasons have on these days of the season."""
        others = [s for s in reference if s not in calendar.season[days]] or reference
        same_days = np.isin(day_of_season, day_of_season[days])
        return float(np.median([daily[same_days & (calendar.season == season)].sum() for season in others]))

    known = np.ones(len(dates), bool)
    for stated, edge, beyond, words in (
        (spec.complete_from, recorded[0], np.less, "start on {}. Earlier days"),
        (spec.complete_through, recorded[-1], np.greater, "end on {}. Later days"),
    ):
        edge = np.datetime64(stated) if stated else edge
        silent = beyond(dates, edge)
        if not stated and (day := calendar.locate(np.array([edge]))[0]) >= 0:
            rest_of_season = silent & (calendar.season == calendar.season[day])
            if usual(rest_of_season) <= PLAUSIBLE_SILENCE:
                silent &= ~rest_of_season
        if silent.any():
            audit.notes.append(f"The fire records {words.format(edge)} ({silent.sum():,}) are unknown, not fire-free.")
        known &= ~silent

    for season, total in totals.items():
        days = known & (calendar.season == season)
        if not total and days.any():
            missing = usual(days) >= IMPLAUSIBLE_SEASON and not (spec.complete_from and spec.complete_through)
            verdict = "so it is left out as unknown" if missing else "and is taken as fire-free"
            audit.notes.append(f"Season {season} is empty: it has no fire on record, {verdict}.")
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
            audit.notes.append(
                f"No fire is on record in {sizes[area] * (grid.size / 1000) ** 2:,.0f} km² around latitude "
                f"{lat:.1f}, longitude {lon:.1f}. If the records do not cover that land, set region.coverage."
            )
