"""How long fires take to be reported. Both the adaptive model and the dashboard use this."""

import numpy as np
import pandas as pd

from firemap.seasons import DAY

LONGEST_DELAY_DAYS = 30  # a longer one counts as this


def report_dates(fires: pd.DataFrame) -> np.ndarray:
    """A fire without one counts as reported on the day that it started."""
    dates = fires["reported"].fillna(fires["date"]) if "reported" in fires else fires["date"]
    return dates.to_numpy("datetime64[D]")


def share_reported(fires: pd.DataFrame, season: np.ndarray) -> np.ndarray:
    """The share of a day's fires that is reported by the end of that day, of the next, and so on until it is 1.

    `season` has each fire's. One in which no fire was late is taken to have no report dates, and is left out.

    >>> started = pd.to_datetime(["2020-07-01"] * 4)
    >>> fires = pd.DataFrame({"date": started, "reported": started + pd.to_timedelta([0, 0, 0, 2], "D")})
    >>> share_reported(fires, season=np.full(4, 2020))
    array([0.75, 0.75, 1.  ])
    """
    delay_days = (report_dates(fires) - fires["date"].to_numpy("datetime64[D]")) // DAY
    delay_days = delay_days[np.isin(season, season[delay_days > 0])]
    if not len(delay_days):
        return np.ones(1)
    return np.bincount(delay_days.clip(0, LONGEST_DELAY_DAYS)).cumsum() / len(delay_days)
