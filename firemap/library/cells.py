"""Every cell on one day, and one cell on every day."""

import datetime as dt
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days, why
from firemap.errors import choose
from firemap.exports.shapes import squares
from firemap.library.mapped import column_of, mapped_days, periods
from firemap.store.mapped_days import find_day
from firemap.store.results import Results

if TYPE_CHECKING:
    import geopandas as gpd


def chosen_model(results: Results, model: str | None) -> str:
    return results.occurrence.default_model if model is None else choose("model", str(model), results.models)


def day_cells(results: Results, date: str | dt.date | None, model: str | None, cause: str) -> "gpd.GeoDataFrame":
    import geopandas as gpd

    day = find_day(results, date)
    table = why.day_table(results, day, chosen_model(results, model), cause)
    of_every_model = days.cell_table(results, day, cause)
    taken = [*table, "geometry"]
    for name in [*results.models, *days.weather_variables(results)]:
        table[column_of(name, taken)] = of_every_model[name]
    return gpd.GeoDataFrame(table, geometry=squares(results).array)


def cell_series(results: Results, cell: int, cause: str, season: int | None) -> pd.DataFrame:
    shown_days = mapped_days(results, season)
    seasons = np.unique(results.season[shown_days]).tolist()
    span = slice(int(shown_days[0]), int(shown_days[-1]) + 1)  # read in one go, with any days between
    rows = shown_days - span.start
    this_cell = slice(cell, cell + 1)

    by_model = {model: results.probability(model, cause, span, this_cell)[rows, 0] for model in results.models}
    fires = pd.concat([days.cell_fires(results, cell, year, cause) for year in seasons])
    columns = {
        "cell": cell,
        "zone": results.table("cells")["zone"].iloc[cell],
        "period": periods(results, shown_days),
        "probability": by_model[results.occurrence.default_model],
        "fires": fires["fires"].array,
    }
    columns |= {column_of(model, columns): chances for model, chances in by_model.items()}
    for name in days.weather_variables(results):
        columns[name] = days.weather_values(results, name, (span, cell))[rows]
    return pd.DataFrame(columns, index=pd.DatetimeIndex(results.dates[shown_days], name="date"))
