"""Where the imagined fire is: a click on the map, or a typed position."""

from contextlib import suppress
from typing import Any, NamedTuple

import streamlit as st

from firemap.analyses.fire_size.results import fire_choices
from firemap.analyses.fire_size.views.fire_form import BOX_WIDTH, stated
from firemap.errors import InputError
from firemap.language import tr
from firemap.store import places
from firemap.store.results import Results
from firemap.ui import address, layout, text


class Position(NamedTuple):
    lat: float
    lon: float


def chosen_cell(results: Results) -> int | None:
    """The cell that was clicked or typed; by default the one with the most fires."""
    usual_cell = fire_choices.usual_cell(results)
    if usual_cell is None:
        return None
    return int(address.number("cell", usual_cell, 0, len(results.table("cells")) - 1))


def on_map_click() -> None:
    if stated("outside") is not None:
        address.update(outside=None)
    st.rerun()


def show(results: Results, cell: int) -> str:
    """The boxes of a position. Returns why it is refused, if it is."""
    place = results.table("cells").loc[cell]
    position = _typed_outside() or Position(float(place["lat"]), float(place["lon"]))
    _position_boxes(results, position)
    try:
        fire_choices.cell_at(results, position.lat, position.lon)
    except InputError as error:
        return " ".join([str(error), tr("Type a position inside it, or click the map.")])
    if stated("cell") not in (None, str(cell)):
        return tr("The link names a cell that this study does not have. Click the map to choose one.")
    if not place["covered"]:
        return tr("The fire records do not cover this place, so its fires’ sizes are unknown. Click a coloured cell.")
    where = ", ".join(filter(None, [text.zone_name(place["zone"]), places.describe_cell(results, cell)]))
    layout.note(tr("Cell {cell}, {place}. Click the map, or type a position.", cell=cell, place=where))
    return ""


def _typed_outside() -> Position | None:
    """A position that is in no cell stays in the address and the boxes, since its other half may be typed next."""
    written = stated("outside")
    if written and stated("cell") is None:
        with suppress(ValueError):
            lat, lon = written.split(",")
            return Position(float(lat), float(lon))
    return None


def _position_boxes(results: Results, position: Position) -> None:
    def move(lat: float, lon: float) -> None:
        try:
            address.update(cell=fire_choices.cell_at(results, lat, lon), outside=None)
        except InputError:
            address.update(cell=None, outside=f"{lat:.4f},{lon:.4f}")

    look: dict[str, Any] = {"step": 0.25, "format": "%.2f", "width": BOX_WIDTH}
    with layout.controls():
        st.number_input(
            text.label(tr("Latitude")),
            **look,
            **address.bound("lat", position.lat, lambda lat: move(lat, position.lon)),
        )
        st.number_input(
            text.label(tr("Longitude")),
            **look,
            **address.bound("lon", position.lon, lambda lon: move(position.lat, lon)),
        )
