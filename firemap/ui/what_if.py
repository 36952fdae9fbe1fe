"""The form that describes one fire."""

import datetime as dt
from typing import Any

import numpy as np
import streamlit as st

from firemap.explore.size import large
from firemap.explore.size.distribution import Distribution, Term
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.ui import address, layout, text
from firemap.ui.burned_area import variable_name

WIDTH = 200


def conditions(results: Results, model: Distribution) -> dict[str, Any]:
    """Each starts as for a usual fire."""
    terms, given = [term for term in model.terms if term.name not in large.places(results)], dict[str, Any]()
    with layout.controls():
        for term in terms:
            key, label = f"if_{term.name}", text.plain(variable_name(term.name))
            if term.name == DAY_OF_SEASON:
                given[term.name] = _day(results, term)
            elif term.levels:
                given[term.name] = address.select(label, key, {n: n for n in term.levels}, str(term.usual), width=WIDTH)
            else:
                given[term.name] = value = address.number(key, float(f"{term.usual:.3g}"), -1e9, 1e9)
                st.number_input(label, -1e9, 1e9, step=1.0, format="%g", width=WIDTH, **address.bound(key, value))
    beyond = [variable_name(t.name) for t in terms if t.knots and not t.knots[0] <= given[t.name] <= t.knots[-1]]
    layout.note(
        f"Outside what nearly all training fires had, so taken as the nearest that they did: {'; '.join(beyond)}."
        * bool(beyond)
    )
    return given


def _day(results: Results, term: Term) -> float:
    period = results.study["period"]
    first = dt.date(2000, *map(int, period["season"][0].split("-")))
    days = {str(day): f"{(date := first + dt.timedelta(day)).day} {date:%b}" for day in range(366)}
    last = list(days.values()).index(text.month_day(period["season"][1]))
    days = dict(list(days.items())[: last + 1])
    return float(address.select("Date", "if_day", days, str(min(int(term.usual), last)), width=WIDTH))


def place(results: Results) -> int | None:
    """The cell that was clicked or typed; by default the one with the most fires."""
    if (usual := large.usual_cell(results)) is None:
        return None
    cells = results.table("cells")
    cell = int(address.number("cell", usual, 0, len(cells) - 1))
    here = cells.loc[cell, ["lat", "lon"]].to_dict()

    def move(**to: float) -> None:
        lat, lon = (here | to).values()
        address.update(cell=np.hypot(cells["lat"] - lat, (cells["lon"] - lon) * np.cos(np.radians(lat))).argmin())

    with layout.controls():
        look: dict[str, Any] = {"step": 0.25, "format": "%.2f", "width": WIDTH}
        st.number_input("Latitude", **look, **address.bound("lat", here["lat"], lambda lat: move(lat=lat)))
        st.number_input("Longitude", **look, **address.bound("lon", here["lon"], lambda lon: move(lon=lon)))
    layout.note(f"Cell {cell}, {cells['zone'][cell]}. Click the map, or type a position to go to the nearest cell.")
    return cell
