"""The fires that models learn from and are scored on."""

import numpy as np

from firemap.numerics.outcomes import UNKNOWN
from firemap.sources.reading import Record

NEVER = -1  # as the number of a day


def fire_counts(record: Record, cause: str, days: slice, when_reported: bool = False) -> np.ndarray:
    """Fires as days x cells, UNKNOWN where the records do not reach."""
    calendar = record.calendar
    fires = record.fires[record.fires["cause"] == cause]
    day = fires["day"].to_numpy()
    if when_reported and "reported" in fires:
        is_test_fire = ~calendar.is_train[day]
        report_dates = fires["reported"].fillna(fires["date"]).to_numpy("datetime64[D]")
        day = np.searchsorted(calendar.dates, report_dates, side="right") - 1
        day[is_test_fire & calendar.is_train[day]] = NEVER  # no test fire may enter training
    is_wanted = (day >= days.start) & (day < days.stop)
    counts = np.zeros((days.stop - days.start, len(record.land.grid)), np.int16)
    np.add.at(counts, (day[is_wanted] - days.start, fires["cell"].to_numpy()[is_wanted]), 1)
    counts[~record.known_cells(days)] = UNKNOWN
    return counts
