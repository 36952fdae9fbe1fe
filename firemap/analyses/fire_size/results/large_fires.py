"""Where a large fire may start."""

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.results import levels, stored
from firemap.analyses.fire_size.summary import BEFORE_FIRE, FireSizeSummary
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.weather.variables import is_weather

CELL_DAYS_AT_ONCE = 100_000


def mapped_sizes(results: Results) -> list[float]:
    """The thresholds that have a daily map, in hectares."""
    if not (results.has(FireSizeSummary) and results.has_daily_maps):
        return []
    summary = results.summary(FireSizeSummary)
    return summary.thresholds if BEFORE_FIRE in summary.distributions else []


def chance_given_fire(results: Results, size_ha: float, causes: list[str], days: slice) -> np.ndarray:
    """Causes x days x cells: the chance that a fire grows past a size, from what is known before it starts."""
    model = stored.distribution(results, BEFORE_FIRE)
    unchanging = stored.places(results) | {"cause": np.array(causes)[:, None, None]}
    weather = {term.name: results.part(f"daily/{term.name}", days) for term in model.terms if is_weather(term.name)}
    day_positions = np.arange(len(results.dates))[days]
    daily = weather | {DAY_OF_SEASON: levels.day_of_season(results, day_positions)[:, None]}
    shifts = levels.shifts(results, BEFORE_FIRE, results.dates[days])

    cells = len(results.table("cells"))
    chance = np.empty((len(causes), len(day_positions), cells), np.float32)
    days_at_once = max(1, CELL_DAYS_AT_ONCE // cells)
    for start in range(0, len(day_positions), days_at_once):
        batch = slice(start, start + days_at_once)
        values = unchanging | {name: by_day[batch] for name, by_day in daily.items()}
        batch_shifts = None if shifts is None else shifts[:, None, batch, None]  # thresholds x causes x days x cells
        chance[:, batch] = model.exceedance(values, size_ha, batch_shifts)[-1]
    for field in weather.values():
        chance[:, np.isnan(field)] = np.nan
    return chance


def chance_of_large_fire(results: Results, size_ha: float, model: str, cause: str, days: slice) -> np.ndarray:
    """Days x cells: 1 - Π over causes of (1 - P(fire) x P(over the size | fire))."""
    causes = results.parts_of(cause)
    chance_of_fire = np.array([results.probability(model, part, days) for part in causes])
    by_cause = chance_of_fire * chance_given_fire(results, size_ha, causes, days)
    return -np.expm1(np.log1p(-by_cause).sum(axis=0))


def day_table(results: Results, day: int, model: str, cause: str) -> pd.DataFrame:
    stored.distribution(results, BEFORE_FIRE)  # refuses a bare table
    days = slice(day, day + 1)
    table = results.table("cells")[["cell", "lat", "lon", "zone"]]
    table.insert(0, "date", results.dates[day])
    table["probability"] = results.probability(model, cause, days).ravel()
    for size_ha in mapped_sizes(results):
        table[f"over_{size_ha:g}"] = chance_of_large_fire(results, size_ha, model, cause, days).ravel()
    return table
