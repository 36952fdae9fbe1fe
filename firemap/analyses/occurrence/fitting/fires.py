"""The fires that models learn from and are scored on."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence import report_delays
from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.numerics.outcomes import UNKNOWN
from firemap.seasons import DAY, Calendar
from firemap.sources.reading import Record

NEVER = -1  # as the number of a day


def fire_counts(record: Record, cause: str, days: slice) -> np.ndarray:
    """Fires as days x cells, UNKNOWN where the records do not reach."""
    fires = _of_cause(record, cause)
    return _counts(record, fires["day"].to_numpy(), fires["cell"].to_numpy(), days)


def fire_reports(record: Record, cause: str, days: slice, share_reported: np.ndarray | None) -> Reports:
    """As they became known. A fit of format 1 has no `share_reported`, and dates each fire by its report."""
    calendar = record.calendar
    fires = _of_cause(record, cause)
    day = fires["day"].to_numpy()
    cell = fires["cell"].to_numpy()
    report_day = _report_days(fires, calendar)
    if share_reported is None:
        return Reports.on_time(_counts(record, report_day, cell, days))

    is_on_time = report_day == day
    is_late = _is_first_report(fires) & ~is_on_time & _is_among(report_day, days)
    return Reports(
        counts=_counts(record, day[is_on_time], cell[is_on_time], days),
        late_day=report_day[is_late] - days.start,
        late_cell=cell[is_late],
        days_late=(calendar.dates[report_day[is_late]] - calendar.dates[day[is_late]]) // DAY,
        share_reported=share_reported,
    )


def usual_share_reported(record: Record, cause: str, seasons: list[int]) -> np.ndarray:
    """Of the cell-days with fire in these seasons, the share that was known to have one after 0, 1, 2... days."""
    fires = _of_cause(record, cause)
    season = record.calendar.season[fires["day"].to_numpy()]
    is_counted = _is_first_report(fires) & np.isin(season, seasons)
    return report_delays.share_reported(fires[is_counted], season[is_counted])


def _of_cause(record: Record, cause: str) -> pd.DataFrame:
    return record.fires[record.fires["cause"] == cause]


def _report_days(fires: pd.DataFrame, calendar: Calendar) -> np.ndarray:
    """A report between two seasons counts on the last day of the first."""
    report_day = np.searchsorted(calendar.dates, report_delays.report_dates(fires), side="right") - 1
    is_test_fire = ~calendar.is_train[fires["day"].to_numpy()]
    report_day[is_test_fire & calendar.is_train[report_day]] = NEVER  # no test fire may enter training
    return report_day


def _is_first_report(fires: pd.DataFrame) -> np.ndarray:
    """Of the fires in its cell on its day."""
    order = np.argsort(report_delays.report_dates(fires), kind="stable")
    is_first = np.empty(len(fires), bool)
    is_first[order] = ~fires[["day", "cell"]].iloc[order].duplicated().to_numpy()
    return is_first


def _is_among(day: np.ndarray, days: slice) -> np.ndarray:
    return (day >= days.start) & (day < days.stop)


def _counts(record: Record, day: np.ndarray, cell: np.ndarray, days: slice) -> np.ndarray:
    is_wanted = _is_among(day, days)
    counts = np.zeros((days.stop - days.start, len(record.land.grid)), np.int16)
    np.add.at(counts, (day[is_wanted] - days.start, cell[is_wanted]), 1)
    counts[~record.known_cells(days)] = UNKNOWN
    return counts
