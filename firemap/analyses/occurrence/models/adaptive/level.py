"""The level: all odds are scaled by reported over predicted fires so far, shrunk by a prior.

Fresh predictions take up much of a busy or a quiet year through yesterday's fires, and stale ones take up less. So
each is held to its own record: there is a level for fresh predictions, and one for each of a few gaps in the reports.
"""

from typing import NamedTuple

import numpy as np

from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.adaptive.state import EXPECTED, REPORTED, State

LEVEL_GAPS = (0, 1, 3, 7, 13)  # days without reports
STALE_GAPS = LEVEL_GAPS[1:]
# The days of the season in which a day's weight falls by a factor of e. Stale predictions miss by more, and more by
# chance, so their record is longer.
FRESH_LEVEL_DAYS = 100
STALE_LEVEL_DAYS = 400
LEVEL_DAYS = np.array([FRESH_LEVEL_DAYS, *[STALE_LEVEL_DAYS] * len(STALE_GAPS)])
LEVEL_PRIOR_FIRES = 50


class Levels(NamedTuple):
    by_morning: np.ndarray  # mornings x LEVEL_GAPS, on the logit. A fit of format 1 has only the first, for all gaps
    # After the last day, as `State` has them.
    sums: np.ndarray
    awaited: np.ndarray


def level_for(by_morning: np.ndarray, morning: np.ndarray, days_unreported: np.ndarray) -> np.ndarray:
    """What to add to the logit of a day that is seen from `morning`, with so many days without reports before it.

    >>> level_for(np.array([[0, 1, 2, 3, 4]]), morning=np.zeros(4, int), days_unreported=np.array([0, 2, 7, 30]))
    array([0. , 1.5, 3. , 4. ], dtype=float32)
    """
    gaps = LEVEL_GAPS[: by_morning.shape[1]]
    weights = np.stack([np.interp(days_unreported, gaps, is_this_gap) for is_this_gap in np.eye(len(gaps))], axis=-1)
    return (weights * by_morning[morning]).sum(axis=-1, dtype=np.float32)


def follow_levels(expected_cells: np.ndarray, is_counted: np.ndarray, reports: Reports, state: State | None) -> Levels:
    """The reports that have come in by each morning, against the predicted fires that were due to have come in.

    `expected_cells` is days x LEVEL_GAPS: the summed probabilities of the cell-days that are counted.
    """
    days, gaps = expected_cells.shape
    burning_cells = ((reports.counts > 0) & is_counted).sum(axis=1) + _late_cells(reports, is_counted)
    has_records = reports.has_records
    share_by_delay = reports.share_by_delay
    fading = np.exp(-1 / LEVEL_DAYS[:gaps])

    sums = np.zeros((2, gaps))
    if state and state.level_sums is not None:
        sums = state.level_sums.reshape(2, gaps)
    awaited = np.zeros((len(share_by_delay), gaps))
    if state and state.level_awaited is not None:
        awaited = state.level_awaited

    by_morning = np.empty((days, gaps), np.float32)
    for day in range(days):
        by_morning[day] = np.log((sums[REPORTED] + LEVEL_PRIOR_FIRES) / (sums[EXPECTED] + LEVEL_PRIOR_FIRES))
        awaited = awaited + np.outer(share_by_delay, expected_cells[day])
        sums = sums * fading
        if has_records[day]:
            sums[REPORTED] += burning_cells[day]
            sums[EXPECTED] += awaited[0]
        awaited = np.vstack([awaited[1:], np.zeros(gaps)])
    return Levels(by_morning, sums, awaited)


def _late_cells(reports: Reports, is_counted: np.ndarray) -> np.ndarray:
    """By the day of their report, those that started on a cell-day that `is_counted`, or in an earlier season."""
    start_day = reports.late_day - reports.days_late
    was_predicted = (start_day < 0) | is_counted[start_day.clip(min=0), reports.late_cell]
    return np.bincount(reports.late_day[was_predicted], minlength=len(is_counted))
