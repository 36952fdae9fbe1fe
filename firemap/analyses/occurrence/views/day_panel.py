"""What stands beside a map: the day's zones, or a clicked cell."""

from functools import lru_cache, partial

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, outlook, why
from firemap.analyses.occurrence.views import model_charts, reasons
from firemap.exports import gis
from firemap.names import BASELINE
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, text
from firemap.ui.markup import Column
from firemap.weather.variables import is_weather, weather_variable


def zones(results: Results, day: int, model: str, cause: str) -> None:
    table = outlook.zone_table(results, day, model, cause)
    columns = [
        Column("zone", text.day(results.dates[day]), words=True),
        Column("expected", "Expected fires", text.fires, bar=True),
        Column("range", "90% range"),
        Column("observed", "Reported", text.count),
    ]
    layout.table(table.assign(range=list(map(text.between, table["low"], table["high"]))), columns, True, 540)
    with layout.controls():
        date = results.dates[day]
        fires = days.fires_of(results, slice(day, day + 1), cause).drop(columns="day")
        day_downloads(results, day, model, cause, table)
        downloads.table("All models", "map", lambda: days.cell_table(results, day, cause), date)
        downloads.table("Fires", "fires", lambda: fires, date)


def day_downloads(results: Results, day: int, model: str, cause: str, zones: pd.DataFrame) -> None:
    date = results.dates[day]
    cells = partial(why.day_table, results, day, model, cause)
    downloads.table("Zones", "zones", lambda: zones, date)
    downloads.table("Cells", "day", cells, date)
    downloads.file("GeoTIFF", "day.tif", "image/tiff", lambda: gis.gis_bytes(results, cells(), ".tif"), date)
    geopackage = "application/geopackage+sqlite3"
    downloads.file("GeoPackage", "day.gpkg", geopackage, lambda: gis.gis_bytes(results, cells(), ".gpkg"), date)


@lru_cache(maxsize=24)
def _season(results: Results, name: str, cause: str, season: int) -> np.ndarray:
    """A season stays in memory, so that the next click reads nothing from disk."""
    span = results.span(season)
    if name in (*results.models, BASELINE):
        return results.probability(name, cause, span)
    return results.part(f"daily/{name}", span)


@lru_cache(maxsize=16)
def _weather(results: Results, day: int) -> dict[str, np.ndarray]:
    quoted = filter(reasons.is_quoted, days.weather_variables(results))
    return {name: results.part(f"daily/{name}", day) for name in quoted}


def cell(results: Results, day: int, number: int, layers: list[str], cause: str, with_season: bool = True) -> None:
    """`layers` are the models, and perhaps the weather variable, on the maps."""
    season = int(results.season[day])
    at, place = day - results.span(season).start, results.table("cells").iloc[number]
    models = [name for name in layers if name in results.models]
    probabilities = {name: _season(results, name, cause, season)[:, number] for name in models}
    table = days.cell_fires(results, number, season, cause).assign(**probabilities)

    position = text.position(place["lat"], place["lon"])
    rows = [
        (f"Chance on {text.day(results.dates[day])}, {model_name(name)}", _chance(results, values[at]))
        for name, values in probabilities.items()
    ]
    own, normal = probabilities[models[0]], _season(results, BASELINE, cause, season)[at, number]
    if not np.isnan(own[at] + normal):
        rows.append((f"Normal here for the date: {text.chance(normal)}", text.times_normal(own[at] / normal)))
    if at and not np.isnan(own[at - 1]):
        rows.append(("The day before", _chance(results, own[at - 1])))
    rows.append(("Fires reported", text.count(table["fires"].astype(float).iloc[at])))
    summary = results.occurrence
    shown = layers if summary.explained else [*summary.predictors.weather, *layers]
    for name in dict.fromkeys(name for name in shown if is_weather(name)):
        value, (label, unit) = _season(results, name, "", season)[at, number], weather_variable(name)
        rows.append((label, "No data" if np.isnan(value) else f"{round(float(value), 1):g} {unit}"))
    columns = [Column("what", f"Cell {number}, {place['zone']}", words=True), Column("value", position)]
    layout.table(pd.DataFrame(rows, columns=["what", "value"]), columns)
    if not np.isnan(own[at]):
        weather = {name: float(values[number]) for name, values in _weather(results, day).items()}
        st.html(reasons.reasons_table(results, day, number, models[0], cause, weather))
    if with_season:
        model_charts.cell_season(results, table, models, results.dates[day])
    with layout.controls():
        downloads.table(
            "Season", "cell_season", lambda: days.cell_season(results, number, season, cause), results.dates[day]
        )
        st.button("Back to zones", icon=":material/close:", type="tertiary", on_click=_clear_cell)


def _chance(results: Results, probability: np.float32) -> str:
    name = days.class_of(results, np.array([probability]))[0]
    return name if np.isnan(probability) else f"{text.chance(float(probability), 3)} ({name})"


def _clear_cell() -> None:
    address.update(cell=None)
    st.rerun()
