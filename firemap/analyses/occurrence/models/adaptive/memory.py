"""Reported against expected fires, as fading sums over several spans of time and distance.

Each predictor is ln((reported + prior) / (expected + prior)). A day with no records adds to neither sum,
so the predictors drift back to "as expected" and never to "no fires".

A fire that is reported late enters the recent sums when it comes in, faded as if from the day that it started. Expected
fires enter them in the same way, as fast as reports usually come. So a count that is incomplete is no quiet spell.
"""

from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.adaptive import windows
from firemap.analyses.occurrence.models.adaptive.reports import DayReports
from firemap.analyses.occurrence.models.adaptive.state import EXPECTED, REPORTED, State
from firemap.analyses.occurrence.models.adaptive.windows import CELL, NEAR, REGION, SUMS
from firemap.numerics.outcomes import UNKNOWN
from firemap.seasons import DAY

REACHES = np.array([window.reach for window in SUMS])
FADING_DAYS = np.array([window.days for window in SUMS])
PRIOR_FIRES = np.array([window.prior_fires for window in SUMS], np.float32)
RECENT_REACHES = REACHES[windows.RECENT_SUMS]
# The distinct spans of the recent sums, and which of them each has.
RECENT_SPANS_DAYS, SPAN_OF_RECENT = np.unique(FADING_DAYS[windows.RECENT_SUMS], return_inverse=True)

LESS_SHRUNK_PRIOR_FIRES = 0.5  # for the few cells that burn far more often than their neighbours
KEPT_A_SEASON = 0.92  # of the sums by time of year
KNOT_DAYS = 10
YEAR_DAYS = 365
WINTER_DAYS = 180
FARTHEST_RADII = 4.3
EVERY_CELL = slice(None)
SUM_FLOOR = np.float32(1e-12)  # numbers that fade to almost nothing are slow to compute with


@dataclass(frozen=True)
class CalendarDay:
    date: np.datetime64
    day_of_season: int
    weekday: int  # Monday is 0
    is_holiday: bool
    is_day_off: bool

    @property
    def sum_of_other_kind(self) -> int:
        """Of the sums for working days and for days off, the one that it does not add to."""
        return windows.WORKING_DAYS_SUM if self.is_day_off else windows.DAYS_OFF_SUM


@dataclass(frozen=True)
class Morning:
    """What was known on one morning."""

    date: np.datetime64
    sums: np.ndarray  # (REPORTED, EXPECTED) x SUMS x cells
    days_unreported: int  # the days just before it that have no records

    def sums_on(self, date: np.datetime64) -> np.ndarray:
        if date == self.date:
            return self.sums
        # Test seasons may lie before the training seasons, and then follow them as if after a winter.
        elapsed_days = (date - self.date) / DAY if date > self.date else WINTER_DAYS
        return _faded(self.sums, elapsed_days)


class Memory:
    """One season's memory. `state` is what the season before left, if there was one."""

    def __init__(self, cube: xr.Dataset, state: State | None, share_by_delay: np.ndarray) -> None:
        self._row, self._column = cube["row"].values, cube["column"].values
        radii_cells = [max(radius.cells, radius.km / cube.attrs["cell_km"]) for radius in windows.RADII.values()]
        self._smooth_down = _smoothing_matrices(self._row.max() + 1, radii_cells)
        self._smooth_across = _smoothing_matrices(self._column.max() + 1, radii_cells)
        self._knots = round(cube.attrs["season_days"] / KNOT_DAYS) + 2
        if state:
            self.morning = Morning(np.datetime64(state.date.item()), state.sums, int(state.days_unreported))
            self.by_time_of_year = state.by_time_of_year * np.float32(KEPT_A_SEASON)
        else:
            cells = cube.sizes["cell"]
            first_date = cube["date"].values[0].astype("datetime64[D]")
            self.morning = Morning(first_date, np.zeros((2, len(SUMS), cells), np.float32), 0)
            self.by_time_of_year = np.zeros((2, self._knots, cells), np.float32)
        self._earlier_seasons = self._ratios_by_time_of_year(cube.attrs["year_round"])

        delays = np.arange(len(share_by_delay))
        self._weight_by_delay = (share_by_delay * np.exp(-delays / RECENT_SPANS_DAYS[:, None])).astype(np.float32)
        self.expected_lately: np.ndarray | None = None  # days ago x reaches x cells, if any reports come late
        if len(delays) > 1:
            self.expected_lately = np.zeros((len(delays), REGION + 1, cube.sizes["cell"]), np.float32)
            if state and self.morning.date == cube["date"].values[0]:  # with no winter between
                self.expected_lately[:] = state.expected_lately

    def predictors(self, known: Morning, day: CalendarDay, cells: np.ndarray | slice = EVERY_CELL) -> np.ndarray:
        """The memory's predictors x cells for a day, from its morning or an earlier one."""
        sums = replace(known, sums=known.sums[..., cells]).sums_on(day.date)
        reported, expected = sums + PRIOR_FIRES[:, None]
        ratios = reported / expected
        *wider_records, near_record, cell_record = _long_run_records(sums)
        less_shrunk_record = _shrunk_ratio(sums[:, windows.CELL_LONG_RUN_SUM], LESS_SHRUNK_PRIOR_FIRES, near_record)
        records = [*wider_records, near_record, cell_record, less_shrunk_record]
        kind_of_day = windows.DAYS_OFF_SUM if day.is_day_off else windows.WORKING_DAYS_SUM
        long_run = np.log([*records, ratios[windows.REPEATS_SUM], ratios[kind_of_day]])

        knot, days_past_knot = divmod(day.day_of_season, KNOT_DAYS)
        before, after = self._earlier_seasons[knot : knot + 2][..., cells]
        time_of_year = before + (after - before) * (days_past_knot / KNOT_DAYS)
        return np.concatenate([long_run, np.log(ratios[windows.RECENT_SUMS]), time_of_year])

    def add(self, day: CalendarDay, reports: DayReports, background_odds: np.ndarray) -> None:
        """Take the reports that came in on a day, and move on to the next morning."""
        sums = self.morning.sums_on(day.date)
        next_sums = _faded(sums, 1)
        if self.expected_lately is not None:
            self.expected_lately = np.concatenate([np.zeros_like(self.expected_lately[:1]), self.expected_lately[:-1]])
        is_known = reports.counts != UNKNOWN
        days_unreported = self.morning.days_unreported + 1
        if is_known.any():
            days_unreported = 0
            next_sums += self._count_day(day, reports, np.where(is_known, background_odds, 0), sums)
        next_sums += SUM_FLOOR
        self.morning = Morning(day.date + DAY, next_sums, days_unreported)

    def _count_day(self, day: CalendarDay, reports: DayReports, odds: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Add a day to the sums by time of year, and return what it adds to the fading sums."""
        fires = reports.counts
        odds_with_record = odds * _long_run_records(sums)[-1]
        maps = [(fires > 0).astype(np.float32), odds / (1 + odds), odds_with_record / (1 + odds_with_record)]
        burning, expected, expected_with_record = self._summed_by_reach(np.array(maps)).swapaxes(0, 1)

        knot = round(day.day_of_season / KNOT_DAYS)
        self.by_time_of_year[REPORTED, knot] += burning[CELL]
        self.by_time_of_year[EXPECTED, knot] += expected_with_record[CELL]

        added = np.zeros_like(sums)
        added[REPORTED] = burning[REACHES]
        added[EXPECTED] = expected_with_record[REACHES]
        added[EXPECTED, windows.LONG_RUN_SUMS] = expected[REACHES[windows.LONG_RUN_SUMS]]
        added[:, day.sum_of_other_kind] = 0
        added[REPORTED, windows.REPEATS_SUM] = np.maximum(fires - 1, 0)
        added[EXPECTED, windows.REPEATS_SUM] = 0

        if self.expected_lately is not None:
            self.expected_lately[0] = expected_with_record
            due_by_span = np.tensordot(self._weight_by_delay, self.expected_lately, axes=1)
            added[EXPECTED, windows.RECENT_SUMS] = due_by_span[SPAN_OF_RECENT, RECENT_REACHES]
        if len(reports.late_cell):
            added[REPORTED] += self._count_late_fires(day, reports)
        return added

    def _count_late_fires(self, day: CalendarDay, reports: DayReports) -> np.ndarray:
        """Add them to the sums by time of year, and return what they add to the fading sums of reported fires."""
        cells = len(reports.counts)
        weights = [np.ones(len(reports.late_cell)), *np.exp(-reports.days_late / RECENT_SPANS_DAYS[:, None])]
        maps = np.array([np.bincount(reports.late_cell, weight, cells) for weight in weights], np.float32)
        summed = self._summed_by_reach(maps)
        unfaded = summed[:, 0]
        faded_by_span = summed[:, 1:]
        self.by_time_of_year[REPORTED, round(day.day_of_season / KNOT_DAYS)] += unfaded[CELL]

        added = unfaded[REACHES]
        added[windows.RECENT_SUMS] = faded_by_span[RECENT_REACHES, SPAN_OF_RECENT]
        added[[day.sum_of_other_kind, windows.REPEATS_SUM]] = 0
        return added

    def _summed_by_reach(self, maps: np.ndarray) -> np.ndarray:
        """From maps x cells to reaches x maps x cells."""
        image = np.zeros((len(maps), self._smooth_down.shape[-1], self._smooth_across.shape[-1]), np.float32)
        image[:, self._row, self._column] = maps
        summed = np.empty((REGION + 1, *maps.shape), np.float32)
        summed[CELL] = maps
        summed[NEAR:REGION] = (self._smooth_down @ image @ self._smooth_across)[..., self._row, self._column]
        summed[REGION] = maps.sum(axis=1, keepdims=True)
        return summed

    def _ratios_by_time_of_year(self, year_round: bool) -> np.ndarray:
        """Their logs, as knots x TIME_OF_YEAR x cells."""
        knots = np.arange(self._knots)
        days_apart = KNOT_DAYS * np.abs(np.subtract.outer(knots, knots))
        if year_round:
            days_apart = np.minimum(days_apart, np.abs(YEAR_DAYS - days_apart))
        reported = self._summed_by_reach(self.by_time_of_year[REPORTED])
        expected = self._summed_by_reach(self.by_time_of_year[EXPECTED])
        log_ratios = []
        for window in windows.TIME_OF_YEAR:
            weights = np.exp(-((days_apart / window.days) ** 2) / 2)
            reported_nearby = weights @ reported[window.reach] + window.prior_fires
            expected_nearby = weights @ expected[window.reach] + window.prior_fires
            log_ratios.append(np.log(reported_nearby / expected_nearby))
        return np.stack(log_ratios, axis=1).astype(np.float32)


def _faded(sums: np.ndarray, days: float) -> np.ndarray:
    return sums * np.exp(-days / FADING_DAYS).astype(np.float32)[:, None]


def _shrunk_ratio(sums: np.ndarray, prior_fires: float, prior_ratio: np.ndarray) -> np.ndarray:
    return (sums[REPORTED] + prior_fires) / (sums[EXPECTED] + prior_fires / prior_ratio)


def _long_run_records(sums: np.ndarray) -> list[np.ndarray]:
    """Reported over expected in each of LONG_RUN. The last is the cell's."""
    records = []
    record = np.ones(1, np.float32)
    for place, window in enumerate(windows.LONG_RUN):
        record = _shrunk_ratio(sums[:, place], window.prior_fires, record)
        records.append(record)
    return records


def _smoothing_matrices(size: int, radii_cells: list[float]) -> np.ndarray:
    """For each radius, the Gaussian weights along one side of the grid, as radii x 1 x size x size."""
    places = np.arange(size)
    radii_apart = np.subtract.outer(places, places) / np.reshape(radii_cells, (-1, 1, 1, 1))
    return np.where(np.abs(radii_apart) < FARTHEST_RADII, np.exp(-(radii_apart**2) / 2), 0).astype(np.float32)
