"""The one rule for days with nothing on record: they are zeros only if that much quiet is plausible.

It holds for fires and for strikes, in builds and in forecasts, in each zone and in the whole region.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from firemap.seasons import DAY, Calendar
from firemap.sources.known.usual import UsualCounts, surprise_of_none

# A silence is unknown if its surprise, which is -ln of its chance, is above a limit.
UNVOUCHED_LIMIT = np.log(100)  # where no record shows that the file went on after it
ENCLOSED_LIMIT = 30.0  # far higher, since quiet days come in spells that the weather does not wholly explain


@dataclass(frozen=True)
class Hole:
    """Days whose records are missing."""

    days: slice
    zone: int | None  # None for the whole region
    usual: float  # the events that were to be expected

    def blank(self, known: np.ndarray) -> None:
        """Take it out of days x zones `known`."""
        if self.zone is None:
            known[self.days] = False
        else:
            known[self.days, self.zone] = False

    def describe(self, event: str, calendar: Calendar, zone_names: list[str]) -> str:
        dates = calendar.dates[self.days]
        where = "" if self.zone is None else f" in {zone_names[self.zone]}"
        return f"No {event} is reported{where} from {dates[0]} to {dates[-1]}, where {self.usual:,.0f} are usual"


@dataclass(frozen=True)
class Silences:
    """Judges the quiet days of a calendar."""

    counts: np.ndarray  # days x zones
    expected: np.ndarray  # days x zones
    clustering: np.ndarray  # as in `UsualCounts`
    calendar: Calendar

    @classmethod
    def of(cls, counts: np.ndarray, usual: UsualCounts, conditions: np.ndarray, calendar: Calendar) -> Self:
        return cls(counts, usual.expected(conditions, calendar), usual.clustering, calendar)

    def in_region(self, doubted: np.ndarray, limit: float) -> list[Hole]:
        """The implausible runs of `doubted` days on which the whole region has nothing."""
        is_quiet = ~self.counts.any(axis=1)
        return self._holes(doubted & is_quiet, self.expected.sum(axis=1), None, limit)

    def in_zones(self, doubted: np.ndarray) -> list[Hole]:
        """The same for each zone, as when one district's records are left out of an export."""
        holes = []
        for zone in range(self.counts.shape[1]):
            is_quiet = self.counts[:, zone] == 0
            holes += self._holes(doubted[:, zone] & is_quiet, self.expected[:, zone], zone, ENCLOSED_LIMIT)
        return holes

    def _holes(self, is_quiet: np.ndarray, expected: np.ndarray, zone: int | None, limit: float) -> list[Hole]:
        """A run's surprise is the sum of its days'. A run ends with its season."""
        clustering = self.clustering[-1] if zone is None else self.clustering[zone]
        surprise_by_day = surprise_of_none(expected, clustering)
        follows_on = np.diff(self.calendar.dates, prepend=self.calendar.dates[0]) == DAY
        follows_quiet_day = follows_on & np.roll(is_quiet, 1)
        starts_run = is_quiet & ~follows_quiet_day
        run_of_day = np.cumsum(starts_run)[is_quiet] - 1
        first_days = np.flatnonzero(starts_run)
        lengths = np.bincount(run_of_day)
        surprise_by_run = np.bincount(run_of_day, surprise_by_day[is_quiet])
        holes = []
        for run in np.flatnonzero(surprise_by_run > limit):
            days = slice(int(first_days[run]), int(first_days[run] + lengths[run]))
            holes.append(Hole(days, zone, float(expected[days].sum())))
        return holes

    def blank_enclosed(self, known: np.ndarray, doubted: np.ndarray) -> list[Hole]:
        """Take the holes in the midst of the records out of days x zones `known`, and return them."""
        holes = self.in_region(doubted & known.any(axis=1), ENCLOSED_LIMIT)
        for hole in holes:
            hole.blank(known)
        zone_holes = self.in_zones(doubted[:, None] & known) if known.shape[1] > 1 else []
        for hole in zone_holes:
            hole.blank(known)
        return holes + zone_holes


def count_by_zone(day: np.ndarray, zone: np.ndarray, days: int, zones: int) -> np.ndarray:
    """Days x zones, from each event's day and zone."""
    day_and_zone = np.asarray(day, int) * zones + zone
    return np.bincount(day_and_zone, minlength=days * zones).reshape(days, zones)


def mostly_unplaced(counts: np.ndarray, unplaced: np.ndarray) -> np.ndarray:
    """The days on which half or more of the fires have no position, so that no cell can be said to have had none."""
    # `unplaced` counts only the share that may lie in the region, so under half a fire is none.
    return unplaced >= np.maximum(counts.sum(axis=1), 0.5)


def runs(flags: np.ndarray) -> list[slice]:
    """The stretches of consecutive true values.

    >>> runs(np.array([True, True, False, True]))
    [slice(0, 2, None), slice(3, 4, None)]
    """
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
