"""Reported against expected fires, as fading sums over several spans of time and distance.

Each predictor is ln((reported + prior) / (expected + prior)). A day with no records adds to neither sum,
so the predictors drift back to "as expected" and never to "no fires".
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.base import Arrays
from firemap.names import Reason
from firemap.numerics.outcomes import UNKNOWN
from firemap.seasons import DAY

CELL, NEAR, AROUND, WIDE, REGION = range(5)
RADII = ((1, 6), (3, 30), (8, 80))  # of NEAR, AROUND and WIDE: so many cells, or km if that is more
LONG_RUN_DAYS = 3000


class Sum(NamedTuple):
    reach: int
    days: float  # in which its weight falls by e
    prior: float  # in fires


# From wide to narrow, each shrunk towards the one before. Their result is the cell's long-run record.
LONG_RUN = [Sum(reach, LONG_RUN_DAYS, prior) for reach, prior in ((WIDE, 2), (AROUND, 1.5), (NEAR, 1.5), (CELL, 1.5))]
# These are against the background times that record.
RECENT_PRIORS: dict[int, dict[int, float]] = {
    CELL: {1: 0.1, 5: 0.3, 30: 0.7, 120: 1, 400: 2},
    NEAR: {1: 0.2, 5: 0.5, 30: 1.5, 120: 2},
    AROUND: {1: 0.4, 5: 1, 30: 3},
    WIDE: {1: 0.7, 5: 2, 30: 5},
    REGION: {1: 1, 5: 4, 30: 10},
}
RECENT = [Sum(reach, days, prior) for reach, priors in RECENT_PRIORS.items() for days, prior in priors.items()]
BY_KIND_OF_DAY = [Sum(NEAR, LONG_RUN_DAYS, 8)] * 2  # working days, and days off
REPEATS = Sum(CELL, LONG_RUN_DAYS, 1)  # fires beyond a cell's first of the day
SUMS = [*LONG_RUN, *RECENT, *BY_KIND_OF_DAY, REPEATS]
REACH, FADING_DAYS, PRIORS = (np.array(column) for column in zip(*SUMS, strict=True))
FIRST_RECENT, WORKING_DAYS = len(LONG_RUN), len(LONG_RUN) + len(RECENT)

# The same time of year in earlier seasons; here `days` is the width of the window.
TIME_OF_YEAR = [Sum(CELL, 35, 3), Sum(NEAR, 25, 3), Sum(AROUND, 20, 3), Sum(WIDE, 12, 3)]
KEPT_A_SEASON = 0.92
KNOT_DAYS = 10

RECORD = len(LONG_RUN) - 1  # the place of the cell's long-run record among the predictors
REASONS = [
    *[Reason.PLACE] * (len(LONG_RUN) + 2),
    Reason.CALENDAR,
    *(Reason.REGION if s.reach >= WIDE else Reason.NEARBY if s.days <= 30 else Reason.PLACE for s in RECENT),
    *[Reason.SEASON] * len(TIME_OF_YEAR),
]
# More fires may not make fire less likely. The record itself may be weighed down, since the logit starts from it.
RISING = np.setdiff1d(np.arange(len(REASONS)), [RECORD, len(LONG_RUN) + 1])


def position(reach: int, days: float) -> int:
    """The place of a recent sum among the predictors."""
    return len(LONG_RUN) + 3 + [(own.reach, own.days) for own in RECENT].index((reach, days))


@dataclass(frozen=True)
class Morning:
    """What was known on one morning."""

    date: np.datetime64
    sums: np.ndarray  # reported and expected x SUMS x cells
    unreported: int  # the days just before it that have no records

    def on(self, date: np.datetime64) -> np.ndarray:
        # Test seasons may lie before the training seasons, and then follow them as if after a winter.
        elapsed = (date - self.date) / DAY if date >= self.date else 180
        return self.sums * np.exp(-elapsed / FADING_DAYS).astype(np.float32)[:, None] if elapsed else self.sums


class Memory:
    """One season's memory. `state` is what the season before left, and is empty at first."""

    def __init__(self, cube: xr.Dataset, state: Arrays) -> None:
        self._row, self._column = cube["row"].values, cube["column"].values
        radii = [max(cells, km / cube.attrs["cell_km"]) for cells, km in RADII]
        self._down, self._across = (_bells(at.max() + 1, radii) for at in (self._row, self._column))
        self._knots = round(cube.attrs["season_days"] / KNOT_DAYS) + 2
        cells, first = len(self._row), cube["date"].values[0].astype("datetime64[D]")
        if state:
            self.morning = Morning(np.datetime64(state["date"].item()), state["sums"], int(state["unreported"]))
            self._by_date = state["by_date"] * np.float32(KEPT_A_SEASON)
        else:
            self.morning = Morning(first, np.zeros((2, len(SUMS), cells), np.float32), 0)
            self._by_date = np.zeros((2, self._knots, cells), np.float32)
        self._time_of_year = self._earlier_seasons(cube.attrs["year_round"])

    @property
    def state(self) -> Arrays:
        now = self.morning
        counters = {"date": np.array(now.date), "unreported": np.array(now.unreported)}
        return counters | {"sums": now.sums, "by_date": self._by_date}

    def _spread(self, values: np.ndarray) -> np.ndarray:
        """From maps x cells to reaches x maps x cells."""
        image = np.zeros((len(values), self._down.shape[-1], self._across.shape[-1]), np.float32)
        image[:, self._row, self._column] = values
        spread = np.empty((REGION + 1, *values.shape), np.float32)
        spread[CELL], spread[REGION] = values, values.sum(axis=1, keepdims=True)
        spread[NEAR:REGION] = (self._down @ image @ self._across)[..., self._row, self._column]
        return spread

    def _earlier_seasons(self, year_round: bool) -> np.ndarray:
        """Knots x TIME_OF_YEAR x cells."""
        apart = KNOT_DAYS * np.abs(np.subtract.outer(*[np.arange(self._knots)] * 2))
        apart = np.minimum(apart, np.abs(365 - apart)) if year_round else apart
        spread = [self._spread(table) for table in self._by_date]
        ratios = []
        for reach, width, prior in TIME_OF_YEAR:
            reported, expected = (np.exp(-((apart / width) ** 2) / 2) @ table[reach] + prior for table in spread)
            ratios.append(np.log(reported / expected))
        return np.stack(ratios, axis=1).astype(np.float32)

    def predictors(self, known: Morning, date: np.datetime64, day_of_season: int, day_off: bool) -> np.ndarray:
        """REASONS x cells for a date, from that morning or an earlier one."""
        sums = known.on(date)
        reported, expected = sums + PRIORS.astype(np.float32)[:, None]
        ratios, records = reported / expected, _records(sums)
        # Shrunk less, for the few cells that burn far more often than their neighbours.
        own_record = (sums[0, RECORD] + 0.5) / (sums[1, RECORD] + 0.5 / records[-2])
        logs = np.log([*records, own_record, ratios[-1], ratios[WORKING_DAYS + day_off]])
        knot, past = divmod(day_of_season, KNOT_DAYS)
        before, after = self._time_of_year[knot : knot + 2]
        time_of_year = before + (after - before) * (past / KNOT_DAYS)
        return np.concatenate([logs, np.log(ratios[FIRST_RECENT:WORKING_DAYS]), time_of_year])

    def add(self, date: np.datetime64, day_of_season: int, day_off: bool, fires: np.ndarray, odds: np.ndarray) -> None:
        """Take a day's reported fires by cell, and its background odds."""
        sums, known = self.morning.on(date), fires != UNKNOWN
        faded = sums * np.exp(-1 / FADING_DAYS).astype(np.float32)[:, None]
        if known.any():
            burning, background = (fires > 0).astype(np.float32), odds * known
            with_record = background * _records(sums)[-1]
            spread = self._spread(np.array([burning, background / (1 + background), with_record / (1 + with_record)]))
            today = np.zeros_like(sums)
            today[0], today[1] = spread[REACH, 0], spread[REACH, 2]
            today[1, :FIRST_RECENT] = spread[REACH[:FIRST_RECENT], 1]
            today[:, WORKING_DAYS + (not day_off)] = 0
            today[0, -1], today[1, -1] = np.maximum(fires - 1, 0), 0
            faded += today
            self._by_date[:, round(day_of_season / KNOT_DAYS)] += spread[CELL, ::2]
        faded += np.float32(1e-12)  # numbers that fade to almost nothing are slow to compute with
        self.morning = Morning(date + DAY, faded, 0 if known.any() else self.morning.unreported + 1)


def _records(sums: np.ndarray) -> list[np.ndarray]:
    records = [np.ones(1, np.float32)]
    for reported, expected, (_, _, prior) in zip(*sums, LONG_RUN, strict=False):
        records.append((reported + prior) / (expected + prior / records[-1]))
    return records[1:]


def _bells(size: int, radii: list[float]) -> np.ndarray:
    """For each radius, the matrix that smooths one side of the grid."""
    apart = np.subtract.outer(*[np.arange(size)] * 2) / np.reshape(radii, (-1, 1, 1, 1))
    return np.where(np.abs(apart) < 4.3, np.exp(-(apart**2) / 2), 0).astype(np.float32)
