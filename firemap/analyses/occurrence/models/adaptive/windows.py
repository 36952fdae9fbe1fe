"""The spans of distance and time over which the adaptive model remembers fires, and the predictors that they give."""

from typing import NamedTuple

import numpy as np

from firemap.names import Reason

CELL, NEAR, AROUND, WIDE, REGION = range(5)  # reaches
LONG_RUN_DAYS = 3000
LONGEST_LATELY_DAYS = 30  # a sum over longer speaks of the place, and not of recent fires


class Radius(NamedTuple):
    """The standard deviation of a Gaussian neighbourhood: the larger of the two."""

    cells: float
    km: float


RADII = {NEAR: Radius(1, 6), AROUND: Radius(3, 30), WIDE: Radius(8, 80)}


class Window(NamedTuple):
    reach: int
    days: float  # in which a fire's weight falls by a factor of e
    prior_fires: float


# From wide to narrow, each shrunk towards the one before. Their result is the cell's long-run record.
LONG_RUN = [
    Window(WIDE, LONG_RUN_DAYS, 2),
    Window(AROUND, LONG_RUN_DAYS, 1.5),
    Window(NEAR, LONG_RUN_DAYS, 1.5),
    Window(CELL, LONG_RUN_DAYS, 1.5),
]
# These are set against the background times that record.
RECENT = [
    *(Window(CELL, 1, 0.1), Window(CELL, 5, 0.3), Window(CELL, 30, 0.7), Window(CELL, 120, 1), Window(CELL, 400, 2)),
    *(Window(NEAR, 1, 0.2), Window(NEAR, 5, 0.5), Window(NEAR, 30, 1.5), Window(NEAR, 120, 2)),
    *(Window(AROUND, 1, 0.4), Window(AROUND, 5, 1), Window(AROUND, 30, 3)),
    *(Window(WIDE, 1, 0.7), Window(WIDE, 5, 2), Window(WIDE, 30, 5)),
    *(Window(REGION, 1, 1), Window(REGION, 5, 4), Window(REGION, 30, 10)),
]
KIND_OF_DAY = Window(NEAR, LONG_RUN_DAYS, 8)  # kept twice: for working days, and for days off
REPEATS = Window(CELL, LONG_RUN_DAYS, 1)  # fires beyond a cell's first of the day
# The same time of year in earlier seasons. Here `days` is the standard deviation of a Gaussian around the date.
TIME_OF_YEAR = [Window(CELL, 35, 3), Window(NEAR, 25, 3), Window(AROUND, 20, 3), Window(WIDE, 12, 3)]

# The fading sums that are kept, and their places.
SUMS = [*LONG_RUN, *RECENT, KIND_OF_DAY, KIND_OF_DAY, REPEATS]
LONG_RUN_SUMS = slice(len(LONG_RUN))
CELL_LONG_RUN_SUM = len(LONG_RUN) - 1
RECENT_SUMS = slice(len(LONG_RUN), len(LONG_RUN) + len(RECENT))
WORKING_DAYS_SUM = RECENT_SUMS.stop
DAYS_OFF_SUM = WORKING_DAYS_SUM + 1
REPEATS_SUM = DAYS_OFF_SUM + 1

# The places of the memory's predictors. Those of LONG_RUN come first.
RECORD = len(LONG_RUN) - 1
LESS_SHRUNK_RECORD = RECORD + 1
REPEATS_PREDICTOR = LESS_SHRUNK_RECORD + 1
KIND_OF_DAY_PREDICTOR = REPEATS_PREDICTOR + 1
FIRST_RECENT = KIND_OF_DAY_PREDICTOR + 1
FIRST_TIME_OF_YEAR = FIRST_RECENT + len(RECENT)
MEMORY_PREDICTORS = FIRST_TIME_OF_YEAR + len(TIME_OF_YEAR)

# More fires may not make fire less likely. The record itself may be weighed down, since the logit starts from it.
RISING_PREDICTORS = np.setdiff1d(np.arange(MEMORY_PREDICTORS), [RECORD, REPEATS_PREDICTOR])


def recent_predictor(reach: int, days: float) -> int:
    return FIRST_RECENT + [(window.reach, window.days) for window in RECENT].index((reach, days))


def time_of_year_predictor(reach: int) -> int:
    return FIRST_TIME_OF_YEAR + [window.reach for window in TIME_OF_YEAR].index(reach)


def memory_reasons() -> list[Reason]:
    """What each of the memory's predictors speaks of."""
    of_place = [Reason.PLACE] * KIND_OF_DAY_PREDICTOR
    of_season = [Reason.SEASON] * len(TIME_OF_YEAR)
    return [*of_place, Reason.CALENDAR, *map(_reason_of_recent, RECENT), *of_season]


def _reason_of_recent(window: Window) -> Reason:
    if window.reach >= WIDE:
        return Reason.REGION
    return Reason.NEARBY if window.days <= LONGEST_LATELY_DAYS else Reason.PLACE
