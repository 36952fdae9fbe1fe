"""The level of sizes on a study's days, and on those of its forecasts."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.distribution_files import read_surprises
from firemap.analyses.fire_size.level import DAYS_UNTIL_SIZE_IS_KNOWN, Level, Surprises
from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.summary import BEFORE_FIRE, FireSizeSummary
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.weather.variables import is_weather


def day_of_season(results: Results, days: np.ndarray) -> np.ndarray:
    """From 0, for positions in `results.dates`."""
    first_of_season = np.searchsorted(results.season, results.season[days])
    return (days - first_of_season).astype(float)


def shifts(results: Results, model: str, dates: np.ndarray | None) -> np.ndarray | None:
    """Thresholds x dates, or without `dates` for the latest level alone. None where no level is followed."""
    if not results.summary(FireSizeSummary).follows_level:
        return None
    return _level(results, model).shifts(_known_on(results, model, dates))


def last_followed(results: Results, model: str, dates: np.ndarray | None) -> np.datetime64 | None:
    """The date of the last fire whose size the first of those shifts rests on."""
    if not results.summary(FireSizeSummary).follows_level:
        return None
    fire_dates = _level(results, model).surprises.dates
    known_through = _known_on(results, model, dates)[0] - np.timedelta64(DAYS_UNTIL_SIZE_IS_KNOWN, "D")
    followed = fire_dates[fire_dates <= known_through]
    return followed[-1] if len(followed) else None


def _known_on(results: Results, model: str, dates: np.ndarray | None) -> np.ndarray:
    """The days ahead have the level of their forecast's morning, since no more was known then."""
    level = _level(results, model)
    if dates is None:
        dates = np.array([level.latest_date])
    if results.forecast:
        morning = max(np.datetime64(results.forecast.issued), level.surprises.dates[-1])  # the study may reach further
        return np.minimum(dates, morning)
    return dates


@lru_cache(maxsize=16)
def _level(results: Results, model: str) -> Level:
    surprises = read_surprises(results, model)
    if model == BEFORE_FIRE and results.forecast:  # the fires fed to forecasts lack what was read at assessment
        fires = _sized_fires_after(results.current, surprises.dates[-1])
        if not fires.empty:
            surprises = surprises.followed_by(_surprises_of(results.current, fires))
    return Level(surprises)


def _sized_fires_after(results: Results, date: np.datetime64) -> pd.DataFrame:
    fires = results.table("fires")
    is_covered = results.table("cells")["covered"].to_numpy()[fires["cell"]]
    return fires[(fires["date"] > date) & fires["size_ha"].notna() & is_covered]


def _surprises_of(results: Results, fires: pd.DataFrame) -> Surprises:
    model = stored.distribution(results, BEFORE_FIRE)
    day = fires["day"].to_numpy(int)
    cell = fires["cell"].to_numpy(int)
    values = {name: by_cell[cell] for name, by_cell in stored.places(results).items()}
    values["cause"] = fires["cause"].to_numpy(object)
    values[DAY_OF_SEASON] = day_of_season(results, day)
    span = slice(int(day.min()), int(day.max()) + 1)
    for term in model.terms:
        if is_weather(term.name):
            values[term.name] = results.part(f"daily/{term.name}", span)[day - span.start, cell]
    return Surprises.of_fires(results.dates[day], fires["size_ha"].to_numpy(), model.thresholds, model.logits(values))
