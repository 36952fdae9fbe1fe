"""What stands beside a map: the day's zones, or a clicked cell."""

from functools import lru_cache

import numpy as np
import pandas as pd
import streamlit as st

from firemap.explore import days
from firemap.names import WEATHER
from firemap.store.results import Results
from firemap.ui import address, layout, text
from firemap.ui.layout import Column


def zones(results: Results, day: int, model: str, cause: str) -> None:
    table = days.zone_table(results, day, model, cause)
    columns = [
        Column("zone", text.day(results.dates[day]), words=True),
        Column("expected", "Expected fires", text.fires, bar=True),
        Column("range", "90% range"),
        Column("observed", "Reported", text.count),
    ]
    layout.table(table.assign(range=list(map(text.between, table["low"], table["high"]))), columns, True, 540)
    with layout.controls():
        layout.download("Zones", f"zones-{results.dates[day]}", lambda: table)
        layout.download("Cells", f"map-{results.dates[day]}", lambda: days.cell_table(results, day, cause))
        layout.download(
            "Fires",
            f"fires-{results.dates[day]}",
            lambda: days.fires_of(results, slice(day, day + 1), cause).drop(columns="day"),
        )


@lru_cache(maxsize=24)
def _season(results: Results, name: str, cause: str, season: int) -> np.ndarray:
    """A season stays in memory, so that the next click reads nothing from disk."""
    span = results.span(season)
    return results.probability(name, cause, span) if name in results.models else results.part(f"daily/{name}", span)


def cell(results: Results, day: int, number: int, layers: list[str], cause: str) -> None:
    """`layers` are the models, and perhaps the weather variable, on the maps."""
    from firemap.ui import charts

    season = int(results.season[day])
    at, place = day - results.span(season).start, results.table("cells").iloc[number]
    models = [name for name in layers if name in results.models]
    probabilities = {name: _season(results, name, cause, season)[:, number] for name in models}
    table = days.cell_fires(results, number, season, cause).assign(**probabilities)

    position = text.position(place["lat"], place["lon"])
    rows = [
        (f"Chance on {text.day(results.dates[day])}, {text.model_name(name)}", _chance(results, values[at]))
        for name, values in probabilities.items()
    ]
    rows.append(("Fires reported", text.count(table["fires"].astype(float).iloc[at])))
    shown = [*results.analysis("occurrence")["predictors"]["weather"], *layers]
    for name in dict.fromkeys(name for name in shown if name in WEATHER):
        value = _season(results, name, "", season)[at, number]
        rows.append(
            (WEATHER[name].label, "No data" if np.isnan(value) else f"{round(float(value), 1):g} {WEATHER[name].unit}")
        )
    columns = [Column("what", f"Cell {number}, {place['zone']}", words=True), Column("value", position)]
    layout.table(pd.DataFrame(rows, columns=["what", "value"]), columns)
    charts.cell_season(results, table, models, results.dates[day])
    with layout.controls():
        layout.download("Season", f"cell-{number}-{season}", lambda: days.cell_season(results, number, season, cause))
        st.button("Back to zones", icon=":material/close:", type="tertiary", on_click=_clear_cell)


def _chance(results: Results, probability: np.float32) -> str:
    name = days.class_of(results, np.array([probability]))[0]
    return name if np.isnan(probability) else f"{text.chance(float(probability), 3)} ({name})"


def _clear_cell() -> None:
    address.update(cell=None)
    st.rerun()
