"""Which days have maps."""

import datetime as dt

import numpy as np

from firemap.dates import read_date
from firemap.errors import InputError
from firemap.store.results import Results


def has_map(results: Results) -> np.ndarray:
    """Which of `results.dates` lie in a season with stored maps, and not after the latest day."""
    summary = results.occurrence
    return np.isin(results.season, summary.mapped_seasons) & (np.arange(len(results.dates)) < summary.days)


def latest_day(results: Results) -> int:
    """The first day of the latest forecast, or else the last day with a map."""
    mapped = np.flatnonzero(has_map(results))
    if not len(mapped):
        raise InputError("The test seasons have no weather or fire records, so there is no day to show.")
    first = np.searchsorted(results.dates, np.datetime64(results.forecast.issued)) if results.forecast else np.inf
    return int(min(first, mapped[-1]))


def find_day(results: Results, date: str | dt.date | None) -> int:
    """A date's position in `results.dates`; by default the latest day's."""
    if date is None:
        return latest_day(results)
    wanted = read_date(date)
    found = np.flatnonzero((results.dates == wanted) & has_map(results))
    if not len(found):
        latest_day(results)
        latest, (start, end) = results.dates[has_map(results)][-1], results.study["period"]["season"]
        raise InputError(
            f"There is no map for {wanted}. Maps run from {results.dates[has_map(results)][0]} to {latest}, "
            f"in seasons from {start} to {end}."
        )
    return int(found[0])
