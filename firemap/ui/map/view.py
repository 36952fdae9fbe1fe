"""Putting one map, or two in step, on a page. The keys of the messages are those that bridge.js and pane.js read."""

import datetime as dt
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import streamlit as st
from streamlit_folium import st_folium

from firemap.language import tr
from firemap.store import places
from firemap.store.results import Results
from firemap.ui import address, menu, studies
from firemap.ui.map import background, bridge, frame
from firemap.ui.map.links import CELLS, SPOT, VIEW
from firemap.ui.map.scales import Scale

SIDES = ("left", "right")
PIXELS = "pixel_grid"  # the stored document of the other grid that a map can have
EPOCH = np.datetime64("1970-01-01")
SHARP = "sharp_"  # with a side: the fragment that sends a zoomed-in map its pixels
NUMBERS_IN_SEEN = 5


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

    @classmethod
    def of_days(cls, results: Results, span: slice, shown: int) -> Self:
        """From places in `results.dates`."""
        return cls(results.dates[span.start], results.dates[span.stop - 1], results.dates[shown])


SharpPicture = Callable[[list[float]], Picture | None]  # of what is `seen`


@dataclass(frozen=True)
class Sharpening:
    """How a map of cells shows their pixels, once the viewer has zoomed in."""

    pixels_a_side: int  # of a cell
    pictures: Sequence[SharpPicture]  # by side
    of_day: list[str]  # the keys of the fragments that follow the map's day and cell


class Mark(NamedTuple):
    """A dot on one day's map, such as a fire."""

    day: int  # its `day_number`
    lat: float
    lon: float
    description: str


class _Position(NamedTuple):
    """What the browser shows."""

    day: int
    cell: int | None
    middle_and_zoom: str | None
    spot: str | None


@dataclass
class _BrowserState:
    """The browser owns its position. It is told to move, by a new command, only when something else has changed it."""

    position: _Position | None = None
    command: str = ""


def day_number(date: np.datetime64) -> int:
    return int((date - EPOCH) // np.timedelta64(1, "D"))


def picture(
    results: Results,
    grid: str,
    values: np.ndarray,
    scale: Scale,
    title: str,
    first: np.datetime64 = EPOCH,
    fires: Sequence[Mark] | None = None,
    mark: str = "",
) -> Picture:
    """`values` is days x cells from the day `first`. `mark` is what the legend calls the `fires`, if not "Fire"."""
    description = header(results, grid, scale, title) | {"firstDay": day_number(first), "fires": fires or []}
    legend = scale.legend(title) if fires is None else scale.legend(title, mark or tr("Fire"))
    return Picture(bridge.pack(description, scale.encode(values)), legend)


def header(results: Results, grid: str, scale: Scale, title: str) -> dict[str, Any]:
    """What the browser must know to draw a picture's bytes."""
    return {
        "scene": _scene_id(results, grid),
        "firstDay": 0,
        "fires": [],
        "title": title,
        "colours": scale.colours,
        "labels": scale.labels,
    }


def base_map_switch() -> None:
    address.switch(tr("Base map"), "basemap", help=tr("Loads OpenStreetMap tiles from the internet."))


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
    sharpening: Sharpening | None = None,
) -> None:
    """With `on_report`, cells can be selected; it runs once a new day or cell is in the address."""
    is_dated = timeline is not None
    timeline = timeline or Timeline(EPOCH, EPOCH, EPOCH)
    view = {
        "day": day_number(timeline.shown),
        "firstDay": day_number(timeline.first),
        "lastDay": day_number(timeline.last),
        "cell": cell,
        "selectable": on_report is not None,
        "dated": is_dated,
        "bases": bases,
        "stations": stations,
        "sharpens": sharpening is not None,
        "pixelsASide": sharpening and sharpening.pixels_a_side,
    }

    def follow_browser(report: dict[str, Any]) -> None:
        changes: dict[str, object] = {VIEW: report["at"], SPOT: report["spot"]}
        if is_dated and report["dayChosen"]:
            changes["date"] = dt.date.fromisoformat(report["date"])
        if on_report:
            changes["cell"] = report["cell"]
        address.update(**changes)
        # After a rebuild the whole page must follow, or its panel and its map would be of different results.
        if studies.open_study(results.folder).manifest != results.built.manifest:
            st.rerun()
        if sharpening and _note_seen(group, results, grid, report):
            sharp_fragments = [SHARP + side for side in SIDES[: len(pictures)]]
            st.rerun([*sharp_fragments, *sharpening.of_day, menu.MENU])
        if on_report and report["hasChosen"]:
            on_report()
        else:
            st.rerun(menu.MENU)

    _send(group, results, grid, pictures, view, follow_browser)
    panes = _panes(group, pictures, height)
    background.send(group, results, _scene_id(results, CELLS))
    if sharpening:
        for side, pane, picture_of in zip(SIDES, panes, sharpening.pictures, strict=False):
            with pane:
                st.fragment(_send_sharp, key=SHARP + side)(group, results, side, picture_of)


def _send_sharp(group: str, results: Results, side: str, picture_of: SharpPicture) -> None:
    """pane.js says which of the map's two legends is to be seen."""
    window = seen(group, results, CELLS)
    sharp = picture_of(window) if window else None
    with st.container(key=f"bridges_{side}"):
        bridge.send(group, f"{side}-sharp", sharp.message if sharp else bridge.pack({}))
    if sharp:
        st.container(key=f"sharp_legend_{side}").html(sharp.legend)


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

    def follow_browser(report: dict[str, Any]) -> None:
        if report.get("seen"):
            _note_seen(group, results, PIXELS, report)
        address.update(pixel=report["cell"], **{VIEW: report["at"], SPOT: report["spot"]})
        if not (sharpens or report["hasChosen"]):
            st.rerun(menu.MENU)

    _send(group, results, PIXELS, pictures, view, follow_browser)
    _panes(group, pictures, height)
    background.send(group, results, _scene_id(results, PIXELS))


def seen(group: str, results: Results, grid: str = PIXELS) -> list[float] | None:
    """The first and last row and column in view, and the screen's pixels to a row."""
    by_scene = st.session_state.get(f"seen_{group}", {})
    return by_scene.get(_scene_id(results, grid))


def _note_seen(group: str, results: Results, grid: str, report: dict[str, Any]) -> bool:
    """Returns whether it has changed."""
    window = report["seen"] if _is_seen_window(report.get("seen")) else None
    has_changed = window != seen(group, results, grid)
    st.session_state[f"seen_{group}"] = {_scene_id(results, grid): window}
    return has_changed


def _is_seen_window(reported: object) -> bool:
    if not isinstance(reported, list) or len(reported) != NUMBERS_IN_SEEN:
        return False
    return all(isinstance(number, int | float) for number in reported)


def _send(
    group: str,
    results: Results,
    grid: str,
    pictures: Sequence[Picture],
    view: dict[str, Any],
    on_report: Callable[[dict[str, Any]], None],
) -> None:
    """Give the browser the outlines, the position and the pictures."""
    browser = st.session_state.setdefault(f"map_{group}", _BrowserState())
    position = _Position(view["day"], view["cell"], st.query_params.get(VIEW), st.query_params.get(SPOT))
    if browser.position != position:
        browser.position = position
        browser.command = secrets.token_hex(4)
    has_base_map = st.query_params.get("basemap") == "on"
    view = view | {"at": position.middle_and_zoom, "spot": position.spot}
    view |= {"command": browser.command, "baseMap": has_base_map}

    def accept_if_current(report: dict[str, Any]) -> None:
        if report["command"] == browser.command:
            day = day_number(np.datetime64(report["date"], "D"))
            browser.position = _Position(day, report["cell"], report["at"], report["spot"])
            on_report(report)

    with st.container(key="bridges"):
        bridge.send(group, "scene", _scene(results, grid))
        bridge.send(group, "view", bridge.pack(view), accept_if_current)
        for side, shown in zip(SIDES, pictures, strict=False):
            bridge.send(group, side, shown.message)


def _panes(group: str, pictures: Sequence[Picture], height: int) -> list[Any]:
    """Returns their containers."""
    panes = []
    columns = st.container(key=f"maps_{group}").columns(len(pictures))
    for side, column, shown in zip(SIDES, columns, pictures, strict=False):
        panes.append(column.container(key=f"pane_{side}", gap="xsmall"))
        with panes[-1]:
            empty_map = frame.empty_map(group, side)
            st_folium(empty_map, key=f"{group}-{side}", height=height, width=None, returned_objects=[])
            st.container(key=f"legend_{side}").html(shown.legend)
    return panes


def _scene_id(results: Results, grid: str) -> str:
    return f"{results.contents.name}/{grid}"


@lru_cache(maxsize=16)
def _scene(results: Results, grid: str) -> bytes:
    """What is the same in all of a study's pictures: the grid, the outlines and the zones."""
    scene = {"id": _scene_id(results, grid), "grid": results.document(grid), **results.document("outlines")}
    if places.has_background(results):
        scene["towns"] = []  # they come with it
    if grid == CELLS:
        zone_of_cell, zone_names = results.table("cells")["zone"].factorize()
        scene |= {"zoneOfCell": zone_of_cell.tolist(), "zoneNames": zone_names.tolist()}
    return bridge.pack(scene)
