"""Where a large fire may start."""

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.results import stored
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.weather.variables import is_weather

CELL_DAYS_AT_ONCE = 100_000


def mapped_sizes(results: Results) -> list[float]:
    """The thresholds that have a daily map."""
    own = results.manifest.get(stored.FOLDER)
    return own["thresholds"] if own and stored.BEFORE in own["distributions"] and results.has_daily_maps else []


def places(results: Results) -> dict[str, np.ndarray]:
    table = stored.table(results, "places")
    return {str(name): own.to_numpy(object if own.dtype == "category" else float) for name, own in table.items()}


def given_fire(results: Results, size: float, causes: list[str], days: slice) -> np.ndarray:
    """Causes x days x cells: the chance that a fire grows past `size`, from what is known before it starts."""
    model, fixed = stored.distribution(results, stored.BEFORE), places(results)
    weather = {term.name: results.part(f"daily/{term.name}", days) for term in model.terms if is_weather(term.name)}
    day = np.arange(len(results.dates))[days]
    daily = weather | {DAY_OF_SEASON: 1.0 * (day - np.searchsorted(results.season, results.season[day]))[:, None]}
    chance = np.empty((len(causes), len(day), len(results.table("cells"))), np.float32)
    step = max(1, CELL_DAYS_AT_ONCE // chance.shape[2])
    for part in (slice(start, start + step) for start in range(0, len(day), step)):
        values = fixed | {name: own[part] for name, own in daily.items()} | {"cause": np.array(causes)[:, None, None]}
        chance[:, part] = model.exceedance(values, size)[-1]
    for field in weather.values():
        chance[:, np.isnan(field)] = np.nan
    return chance


def chance_of_large(results: Results, size: float, model: str, cause: str, days: slice) -> np.ndarray:
    """Days x cells: 1 - Π over causes of (1 - P(fire) x P(over `size` | fire))."""
    causes = results.parts_of(cause)
    fire = np.array([results.probability(model, own, days) for own in causes])
    return -np.expm1(np.log1p(-fire * given_fire(results, size, causes, days)).sum(axis=0))


def day_table(results: Results, day: int, model: str, cause: str) -> pd.DataFrame:
    stored.distribution(results, stored.BEFORE)
    days, table = slice(day, day + 1), results.table("cells")[["cell", "lat", "lon", "zone"]]
    table.insert(0, "date", results.dates[day])
    chances = {
        f"over_{size:g}": chance_of_large(results, size, model, cause, days)[0] for size in mapped_sizes(results)
    }
    return table.assign(probability=results.probability(model, cause, days)[0], **chances)
