"""One day of the results, by zone and by cell, and one cell through a season. A day is a place in `results.dates`."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose
from firemap.names import ALL, CLASS_NAMES
from firemap.seasons import DAY
from firemap.store.mapped_days import has_map
from firemap.store.results import Results
from firemap.weather.variables import weather_variable

NO_DATA = "No data"
REGION_COLUMN = 0  # of `totals`


class BusyDay(NamedTuple):
    day: int
    fires: int


def class_of(results: Results, probability: np.ndarray) -> np.ndarray:
    """The legend's name for each probability."""
    return class_by(results.occurrence.legend, probability)


def class_by(legend: list[float], probability: np.ndarray) -> np.ndarray:
    breaks = np.array(legend, np.float32)
    names = np.array([*CLASS_NAMES, NO_DATA])
    number = np.searchsorted(breaks, probability, side="right")
    return names[np.where(np.isnan(probability), len(CLASS_NAMES), number)]


def totals(results: Results, name: str, cause: str, model: str | None = None) -> np.ndarray:
    """`observed`, or a model's `expected`, `low`, `high` or `dispersion`, as days x (the region, then its zones)."""
    causes = results.array("totals/cause").tolist()
    cause_number = causes.index(choose("cause", cause, causes))
    if model is None:
        return results.array(f"totals/{name}")[cause_number]
    model_number = results.models.index(choose("model", model, results.models))
    return results.array(f"totals/{name}")[model_number, cause_number]


def region_and_zones(results: Results) -> list[str]:
    """The names of the columns of `totals`."""
    return results.array("totals/zone").tolist()


def zone_column(results: Results, zone: str) -> int:
    """Of `totals`."""
    names = region_and_zones(results)
    return names.index(choose("zone", zone, names))


def zone_columns(results: Results) -> slice:
    """The columns of `totals` that add up to the region. In a study with no zones, that is the region's."""
    return slice(-len(results.zones), None)


def follows_a_day(results: Results, day: int) -> bool:
    """Whether the date before is among the results' dates, which skip the time between seasons."""
    return bool(day > 0 and results.dates[day - 1] + DAY == results.dates[day])


def fires_of(results: Results, days: slice, cause: str = ALL) -> pd.DataFrame:
    fires = results.table("fires")
    is_chosen = fires["day"].between(days.start, days.stop - 1)
    if cause != ALL:
        is_chosen &= fires["cause"].isin(results.parts_of(cause))
    return fires[is_chosen]


def weather_variables(results: Results) -> list[str]:
    weather = results.occurrence.weather
    return weather.variables if weather else []


def _blank_where_unknown(counts: np.ndarray, stored_counts: np.ndarray) -> pd.Series:
    """The stored counts of any one cause are NaN where the records do not reach."""
    return pd.Series(counts, dtype="Int64").where(~np.isnan(stored_counts))


def fire_counts(results: Results, days: slice, cause: str = ALL) -> np.ndarray:
    """As days x cells, with NaN where the records do not reach."""
    stored_counts = results.counts(results.causes[0], days)
    fires = fires_of(results, days, cause)
    counts = np.where(np.isnan(stored_counts), np.float32(np.nan), np.float32(0))
    np.add.at(counts, (fires["day"].to_numpy() - days.start, fires["cell"].to_numpy()), 1)
    return counts


def weather_values(results: Results, name: str, selection: Any) -> np.ndarray:
    """Part of days x cells, rounded as tables give it."""
    return results.part(f"daily/{name}", selection).round(weather_variable(name).decimals)


def cell_table(results: Results, day: int, cause: str = ALL) -> pd.DataFrame:
    """Every cell on one day: its fires, each model's probability, and the weather."""
    cells = results.table("cells")
    (counts,) = fire_counts(results, slice(day, day + 1), cause)
    table = cells[["cell", "lat", "lon", "zone"]].assign(cause=cause, fires=pd.Series(counts).astype("Int64"))
    table.insert(0, "date", results.dates[day])
    for model in results.models:
        table[model] = probability_on(results, day, model, cause)
    for name in weather_variables(results):
        table[name] = weather_values(results, name, day)
    return table


def probability_on(results: Results, day: int, model: str, cause: str) -> np.ndarray:
    """Each cell's chance of fire."""
    return results.probability(model, cause, slice(day, day + 1))[0]


def zones_without_records(results: Results, day: int) -> list[str]:
    """On a day when the other zones have them."""
    if not results.array("daily/fires_known")[day]:
        return []
    cells = results.table("cells")
    ever_recorded = set(cells["zone"][cells["covered"]])
    observed = results.array("totals/observed")[0, day, zone_columns(results)]  # any cause would do
    unknown = [zone for zone, fires in zip(results.zones, observed, strict=True) if np.isnan(fires)]
    return [zone for zone in unknown if zone in ever_recorded]


def check_cell(results: Results, cell: int) -> None:
    cell_count = len(results.table("cells"))
    if not 0 <= cell < cell_count:
        raise InputError(f"There is no cell {cell}. Cells are numbered from 0 to {cell_count - 1}.")


def cell_fires(results: Results, cell: int, season: int, cause: str = ALL) -> pd.DataFrame:
    """One cell's fires on each day of a season."""
    span = results.span(season)
    check_cell(results, cell)
    dates = results.dates[span]
    fires = fires_of(results, span, cause)
    day_of_season = fires["day"][fires["cell"] == cell] - span.start
    counts = np.bincount(day_of_season, minlength=len(dates))
    stored_counts = results.part("daily/fires", (0, span, cell))
    table = pd.DataFrame({"date": dates, "cell": cell, "cause": cause})
    return table.assign(fires=_blank_where_unknown(counts, stored_counts))


def cell_season(results: Results, cell: int, season: int, cause: str = ALL) -> pd.DataFrame:
    """One cell through a season: its fires and each model's probability."""
    table = cell_fires(results, cell, season, cause)
    for model in results.models:
        table[model] = results.probability(model, cause, results.span(season), slice(cell, cell + 1)).ravel()
    return table


def busiest_days(results: Results, cause: str = ALL, most: int = 15) -> list[BusyDay]:
    """The mapped days with most fires."""
    observed = totals(results, "observed", cause)[:, REGION_COLUMN]
    fires = np.where(has_map(results), np.nan_to_num(observed), 0)
    busiest = np.argsort(-fires, kind="stable")[:most]
    return [BusyDay(int(day), int(fires[day])) for day in busiest if fires[day] > 0]
