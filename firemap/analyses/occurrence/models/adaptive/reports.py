"""A season's fires as they became known, some of them days after they started."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from firemap.numerics.outcomes import UNKNOWN
from firemap.numerics.parameters import Parameters


class DayReports(NamedTuple):
    """What came in on one day."""

    counts: np.ndarray  # that day's own fires, by cell
    late_cell: np.ndarray
    days_late: np.ndarray


@dataclass(frozen=True)
class Reports(Parameters):
    counts: np.ndarray  # days x cells: the fires reported on the day they started; UNKNOWN where there are no records
    # An entry for each cell-day whose first fire was reported later. It may have started in an earlier season.
    late_day: np.ndarray  # the day of the report, from the season's first
    late_cell: np.ndarray
    days_late: np.ndarray
    share_reported: np.ndarray  # what is usual: see `report_delays.share_reported`

    @classmethod
    def on_time(cls, counts: np.ndarray) -> Self:
        """Every fire counts on the day of its report."""
        none = np.empty(0, int)
        return cls(counts, late_day=none, late_cell=none, days_late=none, share_reported=np.ones(1))

    @property
    def share_by_delay(self) -> np.ndarray:
        """Of a day's fires, the share that usually comes in 0, 1, 2... days later."""
        return np.diff(self.share_reported, prepend=0)

    @property
    def has_records(self) -> np.ndarray:
        """By day, in any cell."""
        return (self.counts != UNKNOWN).any(axis=1)

    def of_day(self, day: int) -> DayReports:
        came_in = self.late_day == day
        return DayReports(self.counts[day], self.late_cell[came_in], self.days_late[came_in])
