"""Putting one map, or two in step, on a page."""

import base64
import datetime as dt
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import folium
import numpy as np
import streamlit as st
from folium.template import Template
from streamlit_folium import st_folium
from xstatic.pkg import leaflet

from firemap.store.results import Results
from firemap.ui import address, shell, studies
from firemap.ui.map import bridge
from firemap.ui.map.scales import Scale

SIDES = ("left", "right")
CELLS, PIXELS = "cell_grid", "pixel_grid"
VIEW = "at"  # in the address: the latitude and longitude of the middle, and the zoom
EPOCH = np.datetime64("1970-01-01")


@dataclass(frozen=True)
class Picture:
    """What one map shows: a byte per day and cell, and the legend that explains them."""

    message: bytes
    legend: str


@dataclass(frozen=True)
class Timeline:
    first: np.datetime64
    last: np.datetime64
    shown: np.datetime64


def day_number(date: np.datetime64) -> int:
    return int((date - EPOCH) // np.timedelta64(1, "D"))


def picture(
    results: Results,
    grid: str,
    values: np.ndarray,
    scale: Scale,
    title: str,
    first: np.datetime64 = EPOCH,
    fires: list[tuple[int, float, float, str]] | None = None,
    mark: str = "Fire",
) -> Picture:
    """`values` is days x cells from the day `first`; a fire is (day number, lat, lon, description)."""
    own = header(results, grid, scale, title) | {"firstDay": day_number(first), "fires": fires or []}
    return Picture(bridge.pack(own, scale.encode(values)), scale.legend(title, mark * (fires is not None)))


def header(results: Results, grid: str, scale: Scale, title: str) -> dict[str, Any]:
    look = {"title": title, "colours": scale.colours, "labels": scale.labels}
    return {"scene": _scene_id(results, grid), "firstDay": 0, "fires": [], **look}


def base_map_switch() -> None:
    address.switch("Base map", "basemap", help="Loads OpenStreetMap tiles from the internet.")


def show(
    group: str,
    results: Results,
    grid: str,
    pictures: Sequence[Picture],
    height: int,
    timeline: Timeline | None = None,
    cell: int | None = None,
    on_report: Callable[[], None] | None = None,
    bases: dict[str, Any] | None = None,
    stations: list[dict[str, Any]] | None = None,
) -> None:
    """With `on_report`, cells can be selected; it runs once a new day or cell is in the address."""
    dated, timeline = timeline is not None, timeline or Timeline(EPOCH, EPOCH, EPOCH)
    days = {"day": timeline.shown, "firstDay": timeline.first, "lastDay": timeline.last}
    view: dict[str, Any] = {name: day_number(date) for name, date in days.items()} | {
        "cell": cell,
        "selectable": on_report is not None,
        "dated": dated,
    }
    view["bases"] = bases
    view["stations"] = stations

    def reported(report: dict[str, Any]) -> None:
        changes: dict[str, object] = {VIEW: report["at"]}
        if dated and report["dayChosen"]:
            changes["date"] = dt.date.fromisoformat(report["date"])
        if on_report:
            changes["cell"] = report["cell"]
        address.update(**changes)
        # After a rebuild the whole page must follow, or its panel and its map would be of different results.
        if studies.open_study(results.folder).manifest != results.built.manifest:
            st.rerun()
        if on_report and report["hasChosen"]:
            on_report()
        else:
            st.rerun(shell.MENU)

    _show(group, results, grid, pictures, height, view, reported)


def show_pixels(
    group: str, results: Results, pictures: Sequence[Picture], height: int, pixel: int | None, sharpens: bool
) -> None:
    """A click puts its pixel in the address. If the map `sharpens`, a pan or zoom runs the page again with `seen`."""
    view = {
        "day": 0,
        "firstDay": 0,
        "lastDay": 0,
        "cell": pixel,
        "selectable": True,
        "pixels": True,
        "sharpens": sharpens,
    }

    def reported(report: dict[str, Any]) -> None:
        numbers = report.get("seen")
        if isinstance(numbers, list) and len(numbers) == 5 and all(isinstance(own, int | float) for own in numbers):
            st.session_state[f"seen_{group}"] = _scene_id(results, PIXELS), numbers
        address.update(pixel=report["cell"], **{VIEW: report["at"]})
        if not (sharpens or report["hasChosen"]):
            st.rerun(shell.MENU)

    _show(group, results, PIXELS, pictures, height, view, reported)


def seen(group: str, results: Results) -> list[float] | None:
    """The first and last row and column in view, and the screen's pixels to a row."""
    scene, numbers = st.session_state.get(f"seen_{group}", (None, None))
    return numbers if scene == _scene_id(results, PIXELS) else None


def _show(
    group: str,
    results: Results,
    grid: str,
    pictures: Sequence[Picture],
    height: int,
    view: dict[str, Any],
    on_report: Callable[[dict[str, Any]], None],
) -> None:
    state = st.session_state.setdefault(f"map_{group}", {})
    # The browser owns the day, the cell and the view. It is told to change them only when something else has.
    at = st.query_params.get(VIEW)
    shown = (view["day"], view["cell"], at)
    if state.get("shown") != shown:
        state.update(shown=shown, command=secrets.token_hex(4))
    view = view | {"at": at, "command": state["command"], "baseMap": st.query_params.get("basemap") == "on"}

    def reported(report: dict[str, Any]) -> None:
        if report["command"] == state["command"]:
            state["shown"] = (day_number(np.datetime64(report["date"], "D")), report["cell"], report["at"])
            on_report(report)

    with st.container(key="bridges"):
        bridge.send(group, "scene", _scene(results, grid))
        bridge.send(group, "view", bridge.pack(view), reported)
        for side, shown_here in zip(SIDES, pictures, strict=False):
            bridge.send(group, side, shown_here.message)
    columns = st.container(key=f"maps_{group}").columns(len(pictures))
    for side, column, shown_here in zip(SIDES, columns, pictures, strict=False):
        with column, st.container(key=f"pane_{side}", gap="xsmall"):
            st_folium(_frame(group, side), key=f"{group}-{side}", height=height, width=None, returned_objects=[])
            st.html(shown_here.legend)


def _scene_id(results: Results, grid: str) -> str:
    return f"{results.contents.name}/{grid}"


@lru_cache(maxsize=16)
def _scene(results: Results, grid: str) -> bytes:
    scene = {"id": _scene_id(results, grid), "grid": results.document(grid), **results.document("outlines")}
    if grid == CELLS:
        numbers, names = results.table("cells")["zone"].factorize()
        scene |= {"zoneOfCell": numbers.tolist(), "zoneNames": names.tolist()}
    return bridge.pack(scene)


@cache
def _data_address(kind: str, *paths: Path) -> str:
    """Scripts and styles travel with the page, so the map needs no network."""
    content = b"\n".join(path.read_bytes() for path in paths)
    return f"data:text/{kind};charset=utf-8;base64,{base64.b64encode(content).decode()}"


class _Attach(folium.MacroElement):
    _template = Template(
        "{% macro script(this, kwargs) %}"
        "attachPane({{ this._parent.get_name() }}, {{ this.group|tojson }}, {{ this.side|tojson }});"
        "{% endmacro %}"
    )

    def __init__(self, group: str, side: str) -> None:
        super().__init__()
        self.group, self.side = group, side


def _frame(group: str, side: str) -> folium.Map:
    """The same for every study and day: `st_folium` would reload a map whose script changed."""
    frame = folium.Map(
        keyboard_pan_delta=12,
        tiles=None,
        prefer_canvas=True,
        zoom_snap=0.05,
        zoom_delta=0.75,
        zoom_animation=False,
        scroll_wheel_zoom=False,
        track_resize=False,
    )
    here, library = Path(__file__).parent, Path(leaflet.BASE_DIR)
    scripts = (library / "leaflet.js", here / "cells.js", here / "slider.js", here / "pane.js")
    frame.default_js = [("map", _data_address("javascript", *scripts))]
    frame.default_css = [
        ("style", _data_address("css", library / "leaflet.css", here / "pane.css", here / "stations.css"))
    ]
    frame.add_child(_Attach(group, side))
    return frame
