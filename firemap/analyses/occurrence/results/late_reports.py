"""How complete the last days' counts of fires are, in a study whose records have report dates."""

from functools import lru_cache

import numpy as np

from firemap.analyses.occurrence import report_delays
from firemap.language import forms, trn
from firemap.names import ALL
from firemap.seasons import DAY
from firemap.store.results import Results

ALL_BUT_COMPLETE = 0.95  # a count with a larger share in needs no warning


@lru_cache(maxsize=32)
def share_reported(results: Results, cause: str = ALL) -> np.ndarray:
    """The share of a day's fires that the training seasons had on record 0, 1, 2... days later. The last is 1."""
    study = results.built
    fires = study.table("fires")
    is_in_training = study.array("daily/out_of_fold")[fires["day"]]
    fires = fires[is_in_training & fires["cause"].isin(results.parts_of(cause))]
    return report_delays.share_reported(fires, study.season[fires["day"]])


def share_in(results: Results, dates: np.ndarray, cause: str = ALL) -> np.ndarray:
    """For each date, the share of its fires that is usually in by the last day of the forecasts' fire reports.

    It is 0 after that day. In results without forecasts, the records count as complete.
    """
    dates = np.asarray(dates, "datetime64[D]")
    forecast = results.forecast
    if not (forecast and forecast.fires_through):
        return np.ones(dates.shape)
    days_since = (np.datetime64(forecast.fires_through) - dates) // DAY
    return np.where(days_since < 0, 0, share_reported(results, cause).take(days_since, mode="clip"))


def incomplete_in_words(results: Results, dates: np.ndarray, cause: str = ALL) -> str:
    """A sentence for a page that shows these dates' counts, or nothing if they are all but complete."""
    dates = np.unique(np.asarray(dates, "datetime64[D]"))
    forecast = results.forecast
    if not (forecast and forecast.fires_through):
        return ""
    dates = dates[dates <= np.datetime64(forecast.fires_through)]
    shares = share_in(results, dates, cause)
    incomplete_days = np.count_nonzero(shares < ALL_BUT_COMPLETE)
    if not incomplete_days:
        return ""

    return trn(
        "The count for {date} is incomplete: usually {share} of a day’s fires have been reported by now.",
        "The counts for the {count} days to {date} are incomplete: usually {share} of that last day’s fires have "
        "been reported by now.",
        int(incomplete_days),
        date=forms.date(dates[-1].item(), "MMMMd"),
        share=forms.percent(f"{100 * shares[-1]:.0f}"),
    )
