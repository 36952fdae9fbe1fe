"""Where a large fire may start, and how large a given fire may grow."""

from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose
from firemap.explore.size import stored
from firemap.explore.size.distribution import Distribution, Values
from firemap.names import DAY_OF_SEASON, is_weather
from firemap.store.results import Results

CELL_DAYS_AT_ONCE = 100_000


def mapped_sizes(results: Results) -> list[float]:
    """The thresholds that have a daily map."""
    own = results.manifest.get(stored.FOLDER)
    return (
        own["thresholds"] if own and stored.BEFORE in own["distributions"] and "occurrence" in results.manifest else []
    )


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


def usual_model(results: Results) -> str:
    return stored.ASSESSED if stored.ASSESSED in results.analysis(stored.FOLDER)["distributions"] else stored.BEFORE


def conditions(results: Results, model: Distribution, cell: int | None, given: dict[str, Any]) -> Values:
    """The variables of one fire, or with no cell of one in each. Whatever is not given is as for a usual fire."""
    fixed, terms = places(results), {term.name: term for term in model.terms if term.name not in places(results)}
    values: dict[str, Any] = {name: np.array([term.usual]) for name, term in terms.items()}
    for name, value in given.items():
        term = terms[choose("condition", name, terms)]
        try:
            values[name] = np.array([choose(name, str(value), term.levels) if term.levels else float(value)])
        except InputError:
            raise
        except ValueError:
            raise InputError(f"{name} must be a number, but is {value!r}.") from None
    return values | {name: own if cell is None else own[cell : cell + 1] for name, own in fixed.items()}


def usual_cell(results: Results) -> int | None:
    fires = stored.fires(results, True)
    return int(fires["cell"].mode()[0]) if "cell" in fires else None


def what_if(results: Results, model: str | None, cell: int | None, given: dict[str, Any]) -> pd.DataFrame:
    """The chance that one fire passes each size, beside the share of the training fires that did."""
    name = choose("size distribution", model or usual_model(results), results.analysis(stored.FOLDER)["distributions"])
    own, cells = stored.distribution(results, name), len(stored.table(results, "places"))
    if cell is not None and not 0 <= cell < cells:
        raise InputError(f"There is no cell {cell}." + f" Cells are numbered from 0 to {cells - 1}." * bool(cells))
    chance = own.exceedance(conditions(results, own, usual_cell(results) if cell is None else cell, given))[:, 0]
    past = stored.fires(results, True)["size"].to_numpy()
    return pd.DataFrame(
        {"over_ha": own.rungs, "chance": chance, "historical": (past > own.rungs[:, None]).mean(axis=1)}
    )
