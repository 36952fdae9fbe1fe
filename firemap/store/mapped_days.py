"""Which days have maps."""

import datetime as dt

import numpy as np

from firemap.dates import read_date
from firemap.errors import InputError
from firemap.store.results import Results


def has_map(results: Results) -> np.ndarray:
    """Which of `results.dates` lie in a season with stored maps, and not after the latest day."""
    summary = results.occurrence
    is_reached = np.arange(len(results.dates)) < summary.days
    return np.isin(results.season, summary.mapped_seasons) & is_reached


def _mapped_days(results: Results) -> np.ndarray:
    days = np.flatnonzero(has_map(results))
    if not len(days):
        raise InputError("The test seasons have no weather or fire records, so there is no day to show.")
    return days


def latest_day(results: Results) -> int:
    """The first day of the latest forecast, or else the last day with a map."""
    last_mapped = int(_mapped_days(results)[-1])
    if not results.forecast:
        return last_mapped
    day_of_issue = int(np.searchsorted(results.dates, np.datetime64(results.forecast.issued)))
    return min(day_of_issue, last_mapped)


def find_day(results: Results, date: str | dt.date | None) -> int:
    """A date's position in `results.dates`; by default the latest day's."""
    if date is None:
        return latest_day(results)
    wanted = read_date(date)
    days = _mapped_days(results)
    mapped_dates = results.dates[days]
    found = days[mapped_dates == wanted]
    if not len(found):
        season_start, season_end = results.study["period"]["season"]
        raise InputError(
            f"There is no map for {wanted}. Maps run from {mapped_dates[0]} to {mapped_dates[-1]}, "
            f"in seasons from {season_start} to {season_end}."
        )
    return int(found[0])
