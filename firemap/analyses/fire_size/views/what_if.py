"""The form that describes one fire. The address holds only what was typed; the rest follows the place and day."""

import datetime as dt
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from firemap.analyses.fire_size.results import what_if
from firemap.analyses.fire_size.results.distribution import Term
from firemap.analyses.fire_size.results.stored import ASSESSED
from firemap.analyses.fire_size.results.what_if import Fire
from firemap.analyses.fire_size.views.burned_area import NAMES, variable_name
from firemap.analyses.occurrence.results import status
from firemap.errors import InputError
from firemap.names import DAY_OF_SEASON
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.store.today import today
from firemap.ui import address, layout, text
from firemap.weather.variables import RAIN_MEMORIES, READINGS, is_weather

WIDTH = 170
OUTSIDE = "outside"  # in the address: a typed position that is in no cell


def _key(name: str) -> str:
    return "if_day" if name == DAY_OF_SEASON else f"if_{name}"


def chosen_day(results: Results) -> int | None:
    """The address's day, or the opening one where that has no map."""
    with suppress(InputError):
        return what_if.opening_day(results, st.query_params.get("date"))
    return what_if.opening_day(results, None)


def typed(fire: Fire) -> dict[str, Any]:
    """As written in the address, and not yet checked. A chosen day gives the day of the season."""
    names = [name for name in fire.terms if name != DAY_OF_SEASON or fire.day is None]
    return {name: st.query_params[_key(name)] for name in names if _key(name) in st.query_params}


def is_folded(name: str) -> bool:
    """Codes and upper air are seldom typed, so their boxes are folded away."""
    return is_weather(name) and name not in READINGS


def form(fire: Fire) -> None:
    with layout.controls():
        if fire.day is not None or what_if.daily_weather(fire.results):
            _date(fire)
        for name, term in fire.terms.items():
            if name == DAY_OF_SEASON:
                if fire.day is None:
                    _day_of_season(fire.results, term)
            elif term.levels:
                levels = {level: level for level in term.levels}
                label = text.plain(variable_name(name))
                address.select(label, _key(name), levels, str(fire.start[name][0]), width=WIDTH)
            elif not is_folded(name):
                _number(fire, name, _rounded(fire.start[name][0]))
    cleared = dict.fromkeys(map(_key, fire.terms))
    with st.container(horizontal=True, vertical_alignment="center"):
        layout.note(_origin(replace(fire, given={})))
        st.button("Undo my changes", on_click=lambda: address.update(**cleared), disabled=not fire.given)


def folded_form(fire: Fire) -> None:
    if names := list(filter(is_folded, fire.terms)):
        with st.expander("Set more of the weather yourself, as for a longer drought"), layout.controls():
            for name in names:
                _number(fire, name, None)


def _rounded(value: float) -> float:
    return round(float(value), 1) if abs(value) >= 1 else float(f"{value:.2g}")


def _number(fire: Fire, name: str, default: float | None) -> None:
    """The box has no limits of its own, so that an impossible value is refused in the same words as in an export."""
    value = default
    if name in fire.given:
        value = address.number(_key(name), 0.0, -1e12, 1e12)
    look: dict[str, Any] = {"step": 1.0, "format": "%g", "width": WIDTH}
    if default is None:
        look |= {"value": None, "placeholder": "Automatic", "width": 250}
    st.number_input(text.plain(variable_name(name)), **look, **address.bound(_key(name), value))


def _date(fire: Fire) -> None:
    results = fire.results
    mapped = results.dates[mapped_days.has_map(results)]

    def store(date: dt.date | None) -> None:
        try:
            what_if.opening_day(results, date.isoformat() if date else None)
        except InputError as error:
            st.toast(str(error))
        else:
            address.update(date=date)

    shown = None if fire.day is None else results.dates[fire.day].item()
    look: dict[str, Any] = {"min_value": mapped[0].item(), "max_value": mapped[-1].item(), "width": WIDTH}
    label = "Take the weather of" if fire.day is None else "Date"
    st.date_input(label, None, format="YYYY-MM-DD", **look, **address.bound("size_date", shown, store))


def _day_of_season(results: Results, term: Term) -> None:
    opening, closing = results.study["period"]["season"]
    first = dt.date.fromisoformat(f"2000-{opening}")
    labels = [text.month_day(f"{first + dt.timedelta(day):%m-%d}") for day in range(366)]
    last = labels.index(text.month_day(closing)) if text.month_day(closing) in labels else len(labels) - 1
    options = {str(day): labels[day] for day in range(last + 1)}
    address.select("Date", _key(DAY_OF_SEASON), options, str(min(int(term.usual), last)), width=WIDTH)


def _origin(fire: Fire) -> str:
    """Where the weather in the boxes comes from."""
    if not fire.knows_weather:
        if what_if.usual_model(fire.results) != fire.model_name:
            return f"This model has no weather. For what was seen at the fire, choose “{NAMES[ASSESSED]}”."
        return "This study has no weather, so the answer does not depend on it."
    if fire.day is None or not any(fire.source(name) == what_if.OF_DAY for name in filter(is_weather, fire.terms)):
        gap = "That day has no weather. " if fire.day is not None and what_if.daily_weather(fire.results) else ""
        return f"{gap}The weather starts as that of a usual fire, and is no forecast."
    date = fire.results.dates[fire.day]
    issued = status.forecast_status(fire.results).forecast_weather.get(str(date))
    if issued is None:
        return f"The weather starts as this place’s on {text.day(date)}."
    when = "today, " if date == today(fire.results) else ""
    return f"The weather starts as this place’s forecast for {when}{text.day(date)}, made on {_written(issued)}."


def _written(date: str) -> str:
    return text.month_day(date[len("2000-") :])


def codes(fire: Fire) -> list[tuple[str, str, str]]:
    """The values that follow from the weather, as figures."""
    entries = []
    for name in (name for name in what_if.DERIVED if name in fire.terms):
        label = variable_name(name) if name in RAIN_MEMORIES else name.upper()
        write = text.fixed(1 if name in RAIN_MEMORIES else 0)
        start = f"from {write(fire.start[name][0])}"
        remarks = {what_if.GIVEN: f"set by you, {start}", what_if.FOLLOWS: start}
        entries.append((label, write(fire.values[name][0]), remarks.get(fire.source(name), "")))
    return entries


def beyond_training(fire: Fire) -> str:
    beyond = []
    for name, term in fire.terms.items():
        if term.knots and name != DAY_OF_SEASON and fire.source(name) in (what_if.GIVEN, what_if.FOLLOWS):
            nearest = min(max(fire.values[name][0], term.knots[0]), term.knots[-1])
            if nearest != fire.values[name][0]:
                beyond.append(f"{variable_name(name)} as {text.significant(nearest, 3)}")
    if not beyond:
        return ""
    return f"Hardly any training fire had such values, so the model takes {'; '.join(beyond)}."


def chosen_cell(results: Results) -> int | None:
    """The cell that was clicked or typed; by default the one with the most fires."""
    if (usual := what_if.usual_cell(results)) is None:
        return None
    return int(address.number("cell", usual, 0, len(results.table("cells")) - 1))


def clicked() -> None:
    if OUTSIDE in st.query_params:
        address.update(**{OUTSIDE: None})
    st.rerun()


def place(results: Results, cell: int) -> str:
    """The boxes of a position. Returns why it is refused, if it is."""
    row = results.table("cells").loc[cell]
    position = {"lat": float(row["lat"]), "lon": float(row["lon"])}
    outside = st.query_params.get(OUTSIDE) if "cell" not in st.query_params else None
    if outside:  # it stays in the boxes, since its other half may be typed next
        with suppress(ValueError):
            position = dict(zip(position, map(float, outside.split(",")), strict=True))

    def move(**to: float) -> None:
        moved = position | to
        try:
            address.update(cell=what_if.cell_at(results, **moved), **{OUTSIDE: None})
        except InputError:
            address.update(cell=None, **{OUTSIDE: f"{moved['lat']:.4f},{moved['lon']:.4f}"})

    with layout.controls():
        look: dict[str, Any] = {"step": 0.25, "format": "%.2f", "width": WIDTH}
        st.number_input("Latitude", **look, **address.bound("lat", position["lat"], lambda lat: move(lat=lat)))
        st.number_input("Longitude", **look, **address.bound("lon", position["lon"], lambda lon: move(lon=lon)))
    try:
        what_if.cell_at(results, **position)
    except InputError as error:
        return f"{error} Type a position inside it, or click the map."
    if st.query_params.get("cell", str(cell)) != str(cell):
        return "The link names a cell that this study does not have. Click the map to choose one."
    if not row["covered"]:
        return "The fire records do not cover this place, so its fires’ sizes are unknown. Click a coloured cell."
    layout.note(f"Cell {cell}, {row['zone']}. Click the map, or type a position.")
    return ""
