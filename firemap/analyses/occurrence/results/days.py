"""One day of the results, by zone and by cell, and one cell through a season."""

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose
from firemap.names import ALL, CLASS_NAMES
from firemap.store.mapped_days import has_map
from firemap.store.results import Results
from firemap.weather.variables import weather_variable

NO_DATA = "No data"


def class_of(results: Results, probability: np.ndarray) -> np.ndarray:
    """The legend's name for each probability."""
    number = np.searchsorted(np.array(results.occurrence.legend, np.float32), probability, side="right")
    return np.array([*CLASS_NAMES, NO_DATA])[np.where(np.isnan(probability), -1, number)]


def totals(results: Results, name: str, cause: str, model: str | None = None) -> np.ndarray:
    """`observed`, or a model's `expected`, `low` or `high`, as days x (the region, then its zones)."""
    causes = results.array("totals/cause").tolist()
    at = causes.index(choose("cause", cause, causes))
    if model is None:
        return results.array(f"totals/{name}")[at]
    return results.array(f"totals/{name}")[results.models.index(choose("model", model, results.models)), at]


def fires_of(results: Results, days: slice, cause: str = ALL) -> pd.DataFrame:
    fires = results.table("fires")
    of_cause = fires["cause"].isin(results.parts_of(cause)) | (cause == ALL)
    return fires[fires["day"].between(days.start, days.stop - 1) & of_cause]


def weather_variables(results: Results) -> list[str]:
    weather = results.occurrence.weather
    return weather.variables if weather else []


def cell_table(results: Results, day: int, cause: str = ALL) -> pd.DataFrame:
    """Every cell on one day: its fires, each model's probability, and the weather."""
    days, cells = slice(day, day + 1), results.table("cells")
    known = ~np.isnan(results.counts(results.causes[0], days)[0])
    fires = np.bincount(fires_of(results, days, cause)["cell"], minlength=len(cells))
    table = cells[["cell", "lat", "lon", "zone"]].assign(
        cause=cause, fires=pd.Series(fires, dtype="Int64").where(known)
    )
    table.insert(0, "date", results.dates[day])
    for model in results.models:
        table[model] = results.probability(model, cause, days)[0]
    for name in weather_variables(results):
        table[name] = results.part(f"daily/{name}", day).round(weather_variable(name).decimals)
    return table


def zones_without_records(results: Results, day: int) -> list[str]:
    """On a day when the other zones have them."""
    if not results.array("daily/fires_known")[day]:
        return []
    cells = results.table("cells")
    is_unknown = np.isnan(results.array("totals/observed")[0, day, -len(results.zones) :])
    recorded = set(cells["zone"][cells["covered"]])
    return [zone for zone, unknown in zip(results.zones, is_unknown, strict=True) if unknown and zone in recorded]


def check_cell(results: Results, cell: int) -> None:
    if not 0 <= cell < (cells := len(results.table("cells"))):
        raise InputError(f"There is no cell {cell}. Cells are numbered from 0 to {cells - 1}.")


def cell_fires(results: Results, cell: int, season: int, cause: str = ALL) -> pd.DataFrame:
    """One cell's fires on each day of a season."""
    days = results.span(season)
    check_cell(results, cell)
    fires = fires_of(results, days, cause)
    counts = np.bincount(fires["day"][fires["cell"] == cell] - days.start, minlength=len(results.dates[days]))
    known = ~np.isnan(results.part("daily/fires", (0, days, cell)))
    table = pd.DataFrame({"date": results.dates[days], "cell": cell, "cause": cause})
    return table.assign(fires=pd.Series(counts, dtype="Int64").where(known))


def cell_season(results: Results, cell: int, season: int, cause: str = ALL) -> pd.DataFrame:
    """One cell through a season: its fires and each model's probability."""
    table = cell_fires(results, cell, season, cause)
    for model in results.models:
        table[model] = results.probability(model, cause, results.span(season), slice(cell, cell + 1))[:, 0]
    return table


def busiest_days(results: Results, cause: str = ALL, most: int = 15) -> list[tuple[int, int]]:
    """(day, fires) for the mapped days with most fires."""
    fires = np.nan_to_num(totals(results, "observed", cause)[:, 0]) * has_map(results)
    return [(int(day), int(fires[day])) for day in np.argsort(-fires, kind="stable")[:most] if fires[day]]
