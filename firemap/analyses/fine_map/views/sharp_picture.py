"""What the browser needs to draw the pixels of one view on every day of a season. `sharp.js` reads it.

It gets what is known at the season's start as images, and the season's fires as points. So a day step asks nothing
of the server.
"""

from functools import partial
from typing import Any

import numpy as np

from firemap.analyses.fine_map.models.history import HALF_LIVES, SCALES
from firemap.analyses.fine_map.results.maps import WEIGHT_OF_LEVEL, FineMaps, has_fine_map, open_maps
from firemap.analyses.occurrence.naming import model_name
from firemap.geography.pixels import Window
from firemap.language import cache_by_reader, tr
from firemap.language.units import shown_unit
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import bridge, scales, view

WAYS = ("classes", "log")  # of showing the chance that have a sharp picture
LOG_STOPS = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
MOST_PIXELS = 250_000
MOST_CELL_DAYS = 2_000_000
SQUARES_A_STEP = 2  # a window's edges move by so many cells, so that a small pan needs no new one
DROPPED_BITS = 15  # of a float32 that is never negative, which leaves 16 and an error of at most 0.2%


def sharpening(
    results: Results, mapped: list[str], cause: str, span: slice, way: str, of_day: list[str]
) -> view.Sharpening | None:
    """For the models among the `mapped` layers. None if the map stays at the cell."""
    if way not in WAYS or not has_fine_map(results) or not open_maps(results).sharpens(cause):
        return None
    pictures = [partial(of_view, results, layer, cause, span, way) for layer in mapped]
    return view.Sharpening(open_maps(results).layout.side, pictures, of_day)


def of_view(results: Results, model: str, cause: str, span: slice, way: str, seen: list[float]) -> view.Picture | None:
    """`seen` is as `view.seen` gives it. None if that is too much land, or if `model` names another kind of layer."""
    if model not in results.models:
        return None
    layout = open_maps(results).layout
    rows, columns = layout.cell_of_square.shape
    top, bottom, west, east = np.array(seen[:4]) / SQUARES_A_STEP
    top, west = (SQUARES_A_STEP * (np.ceil([top, west]) - 1)).clip(0, [rows, columns]).astype(int).tolist()
    bottom, east = (SQUARES_A_STEP * (np.floor([bottom, east]) + 1)).clip(0, [rows, columns]).astype(int).tolist()
    squares = Window(top, west, bottom - top, east - west)
    count = squares.rows * squares.columns
    if min(squares.shape) <= 0 or count * layout.places > MOST_PIXELS:
        return None
    if count * (span.stop - span.start) > MOST_CELL_DAYS:
        return None
    return _picture(results, model, cause, span.start, span.stop, way, squares)


@cache_by_reader(maxsize=8)
def _picture(
    results: Results, model: str, cause: str, start: int, stop: int, way: str, squares: Window
) -> view.Picture:
    maps = open_maps(results)
    cells = maps.layout.cell_of_square[squares.slices].ravel()
    window = Window(*(maps.layout.side * edge for edge in squares))
    dates = results.dates[start:stop]
    chances = maps.cell_chances(model, cause, slice(start, stop))

    arrays = []
    parts: list[dict[str, Any] | None] = []
    for part, of_part in zip(results.parts_of(cause), chances, strict=True):
        arrays += [of_part[:, cells], _image(maps, squares, WEIGHT_OF_LEVEL[maps.levels[part][cells]])]
        learned = maps.summary.trust[part].history
        if learned is None:
            parts.append(None)
            continue
        history = maps.histories[part]
        earlier = np.array([history.by_half_life(maps.layout.window(cell), dates[0], learned) for cell in cells])
        arrays += [_image(maps, squares, of_half_life) for of_half_life in earlier.swapaxes(0, 1)]
        parts.append(learned.as_json() | {"fires": _fires_of_season(maps, part, window, dates)})

    title = _title(maps, model, cause)
    scale = _scale(maps, way)
    header: dict[str, Any] = view.header(results, view.CELLS, scale, title) | {
        "firstDay": view.day_number(dates[0]),
        "days": len(dates),
        "side": maps.layout.side,
        "window": window._asdict(),
        "edges": scale.edges.tolist(),
        "scales": SCALES.tolist(),
        "halfLives": HALF_LIVES.tolist(),
        "parts": parts,
    }
    return view.Picture(bridge.pack(header, b"".join(map(_shortened, arrays))), scale.legend(title, tr("Fire")))


def pixel_width(maps: FineMaps) -> str:
    unit = shown_unit("km")
    return f"{text.significant(unit.of(maps.pixel_km))} {unit.symbol}"


def _title(maps: FineMaps, model: str, cause: str) -> str:
    values = {"model": model_name(model), "width": pixel_width(maps)}
    if cause == ALL:
        return tr("{model}: daily chance of fire in a {width} pixel", **values)
    return tr("{model}: daily chance of {cause} fire in a {width} pixel", cause=text.cause_word(cause), **values)


def _scale(maps: FineMaps, way: str) -> scales.Scale:
    """A class means the same chance for the area as it does in a cell, so a colour keeps its meaning."""
    if way == "log":
        return scales.logarithmic(LOG_STOPS)
    breaks = tuple(limit / maps.layout.places for limit in maps.results.occurrence.legend)
    return scales.classes(breaks, fire_shares=())


def _image(maps: FineMaps, squares: Window, by_square: np.ndarray) -> np.ndarray:
    """From squares x places. A square that is no cell gets 0."""
    side = maps.layout.side
    is_cell = maps.layout.cell_of_square[squares.slices].reshape(-1, 1) >= 0
    return np.where(is_cell, by_square, 0).reshape(*squares.shape, side, side).swapaxes(1, 2)


def _fires_of_season(maps: FineMaps, part: str, window: Window, dates: np.ndarray) -> list[list[float]]:
    """For each: the days from the season's start to its report, its row and column in the window, blur and credence."""
    history = maps.histories[part]
    fires = history.near(window, before=dates[-1])
    fires = fires[history.known_on[fires] >= dates[0]]
    days = (history.known_on[fires] - dates[0]).astype(int)
    row = history.row[fires] - window.row
    column = history.column[fires] - window.column
    return np.column_stack([days, row, column, history.blur[fires], history.credence[fires]]).round(3).tolist()


def _shortened(values: np.ndarray) -> bytes:
    bit_patterns = np.ascontiguousarray(values, np.float32).view(np.uint32)
    return ((bit_patterns + (1 << DROPPED_BITS - 1)) >> DROPPED_BITS).astype("<u2").tobytes()
