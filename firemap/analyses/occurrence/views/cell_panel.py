"""What stands beside a map once a cell is clicked: its chance, the reasons for it, and its season."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.occurrence.figures import lines
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days
from firemap.analyses.occurrence.views import reasons
from firemap.language import tr
from firemap.names import BASELINE
from firemap.store import places
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, markup, text
from firemap.ui.markup import Column
from firemap.weather.variables import is_weather, weather_variable

Row = tuple[str, str]  # what it is, and its value


# Whole seasons stay in memory, so that the next click reads nothing from disk.
@lru_cache(maxsize=16)
def _season_probability(results: Results, model: str, cause: str, season: int) -> np.ndarray:
    return results.probability(model, cause, results.span(season))


@lru_cache(maxsize=8)
def _season_weather(results: Results, variable: str, season: int) -> np.ndarray:
    return results.part(f"daily/{variable}", results.span(season))


@dataclass(frozen=True)
class _CellDay:
    results: Results
    day: int
    cell: int
    cause: str

    @property
    def season(self) -> int:
        return int(self.results.season[self.day])

    @property
    def day_of_season(self) -> int:
        return self.day - self.results.span(self.season).start

    def chances_through_season(self, model: str) -> np.ndarray:
        return _season_probability(self.results, model, self.cause, self.season)[:, self.cell]

    def chance(self, model: str) -> np.float32:
        return self.chances_through_season(model)[self.day_of_season]

    def weather(self, variable: str) -> float:
        return float(_season_weather(self.results, variable, self.season)[self.day_of_season, self.cell])


def show(results: Results, day: int, cell: int, layers: list[str], cause: str, with_season: bool = True) -> None:
    """`layers` are the models, and perhaps the weather variable, on the maps. The first model is the chosen one."""
    chosen = _CellDay(results, day, cell, cause)
    date = results.dates[day]
    models = [name for name in layers if name in results.models]
    season = days.cell_fires(results, cell, chosen.season, cause)
    for model in models:
        season[model] = chosen.chances_through_season(model)

    fires = season["fires"].astype(float).iloc[chosen.day_of_season]
    rows = [*_chance_rows(chosen, models), (tr("Fires reported"), text.count(fires)), *_weather_rows(chosen, layers)]
    cell_table(results, cell, rows)

    if not np.isnan(chosen.chance(models[0])):
        st.html(reasons.reasons_table(results, day, cell, models[0], cause))
    if with_season:
        layout.chart(lines.cell_season(results, season, models, date), "cell_season")
    with layout.controls():
        downloads.table(
            tr("Season"), "cell_season", lambda: days.cell_season(results, cell, chosen.season, cause), date
        )
        st.button(text.label(tr("Back to zones")), icon=":material/close:", type="tertiary", on_click=_clear_cell)


def cell_table(results: Results, cell: int, rows: list[Row]) -> None:
    """Some facts about a cell, under where it is."""
    place = results.table("cells").iloc[cell]
    columns = [
        Column("what", tr("Cell {cell}, {place}", cell=cell, place=text.zone_name(place["zone"])), words=True),
        Column("value", text.position(place["lat"], place["lon"])),
    ]
    if near := places.describe_cell(results, cell):
        st.html(markup.paragraph(near[0].upper() + near[1:], "place"))
    layout.table(pd.DataFrame(rows, columns=["what", "value"]), columns)


def _chance_rows(chosen: _CellDay, models: list[str]) -> list[Row]:
    """Each model's chance, and then the first model's against normal and against the day before."""
    results = chosen.results
    date = text.day(results.dates[chosen.day])
    rows = []
    for model in models:
        label = tr("Chance on {date}, {model}", date=date, model=model_name(model))
        rows.append((label, _with_class(results, chosen.chance(model))))

    chance = chosen.chance(models[0])
    normal = chosen.chance(BASELINE)
    if not (np.isnan(chance) or np.isnan(normal)):
        label = tr("Normal here for the date: {chance}", chance=text.chance(float(normal)))
        rows.append((label, text.times_normal(float(chance / normal))))
    if chosen.day_of_season > 0:
        day_before = chosen.chances_through_season(models[0])[chosen.day_of_season - 1]
        if not np.isnan(day_before):
            rows.append((tr("The day before"), _with_class(results, day_before)))
    return rows


def _weather_rows(chosen: _CellDay, layers: list[str]) -> list[Row]:
    """The weather on the maps. Where no table of reasons quotes it, the models' weather too."""
    summary = chosen.results.occurrence
    names = layers if summary.explained else [*summary.predictors.weather, *layers]
    rows = []
    for name in dict.fromkeys(filter(is_weather, names)):
        value = chosen.weather(name)
        words = tr(text.NO_DATA) if np.isnan(value) else text.reading(value, weather_variable(name).unit)
        rows.append((text.weather_label(name), words))
    return rows


def _with_class(results: Results, probability: np.float32) -> str:
    if np.isnan(probability):
        return tr(text.NO_DATA)
    (class_name,) = days.class_of(results, np.array([probability]))
    return f"{text.chance(float(probability), digits=3)} ({tr(class_name)})"


def _clear_cell() -> None:
    address.update(cell=None)
    st.rerun()
