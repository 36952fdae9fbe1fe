"""Pictures of the susceptibility maps: the whole region coarsely, and the part in view as finely as it can be seen."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from firemap.analyses.susceptibility.results.maps import FIFTH_NAMES, TWO_WAY, Maps
from firemap.analyses.susceptibility.results.stored import StoredSusceptibility
from firemap.analyses.susceptibility.views import two_way_scale
from firemap.geography.pixels import NO_DATA, Pixels, Window
from firemap.language import cache_by_reader, mark, tr
from firemap.store.bands import LAND, OVERVIEW_PIXELS
from firemap.ui.map import bridge, scales, view

TITLES = {
    "belief": mark("Belief"),
    "disbelief": mark("Disbelief"),
    "uncertainty": mark("Uncertainty"),
    "plausibility": mark("Plausibility"),
    "spread": mark("Spread"),
    TWO_WAY: mark("Belief against evidence"),
    "logistic": mark("Logistic"),
    "ensemble": mark("Ensemble"),
    "boosted": mark("Boosted"),
}
RAMPS = {"disbelief": scales.BLUE, "uncertainty": scales.PURPLE, "plausibility": scales.GREEN, "spread": scales.PURPLE}
OUTSIDE = 254  # the browser's code for a pixel beyond the boundary
MOST_PIXELS_IN_VIEW = 1_600_000
SNAP = 64  # a part's edges are multiples of this, so that a small pan needs nothing new


class Part(NamedTuple):
    """Every `step`th pixel of a rectangle."""

    step: int
    window: Window  # counts in steps


def overview(pixels: Pixels) -> Part:
    step = pixels.step_for(OVERVIEW_PIXELS)
    return Part(step, Window(0, 0, *pixels.shape_at(step)))


def parts_for(pixels: Pixels, seen: list[float] | None) -> tuple[Part, ...]:
    """The finest first. `seen` is the view's first and last row and column, and the screen's pixels to a row."""
    whole = overview(pixels)
    detail = _part_in_view(pixels, seen) if seen else None
    if detail and detail.step < whole.step:
        return detail, whole
    return (whole,)


def _part_in_view(pixels: Pixels, seen: list[float]) -> Part | None:
    *edges, screen_pixels_a_row = seen
    limits = [pixels.rows, pixels.rows, pixels.columns, pixels.columns]
    top, bottom, left, right = np.clip(edges, 0, limits).astype(int).tolist()
    in_view = Window(top, left, max(bottom - top, 1), max(right - left, 1))
    rows_a_screen_pixel = max(1 / max(screen_pixels_a_row, 1e-9), 1)
    finest_visible_step = 2 ** int(np.log2(rows_a_screen_pixel))
    step = max(pixels.step_for(MOST_PIXELS_IN_VIEW, in_view), finest_visible_step)

    all_rows, all_columns = pixels.shape_at(step)
    rows = _snapped(top // step, bottom // step, all_rows)
    columns = _snapped(left // step, right // step, all_columns)
    if not rows or not columns:
        return None
    return Part(step, Window(rows.start, columns.start, len(rows), len(columns)))


def _snapped(first: int, last: int, length: int) -> range:
    return range(first // SNAP * SNAP, min((last // SNAP + 1) * SNAP, length))


@lru_cache(maxsize=96)
def _levels(stored: StoredSusceptibility, part: Part, band: str) -> np.ndarray:
    return stored.read(band, part.window, part.step)


def scale_of(maps: Maps, name: str, in_classes: bool) -> scales.Scale:
    if name == TWO_WAY:
        return two_way_scale.two_way(maps.two_way_breaks)
    ramp = RAMPS.get(name, scales.FIRE)
    if in_classes:
        return scales.fifths(maps.breaks(name), [tr(fifth) for fifth in FIFTH_NAMES], ramp)
    return scales.fitted(maps.over_land(name), ramp)


@cache_by_reader(maxsize=24)
def picture(maps: Maps, name: str, in_classes: bool, parts: tuple[Part, ...]) -> view.Picture:
    scale = scale_of(maps, name, in_classes)
    images = []
    for part in parts:
        levels_of = partial(_levels, maps.stored, part)
        values = maps.values([name], levels_of)[name]
        codes = np.frombuffer(scale.encode(values), np.uint8)
        is_outside = levels_of(LAND).ravel() == NO_DATA
        images.append(np.where(is_outside, np.uint8(OUTSIDE), codes).tobytes())
    header = view.header(maps.stored.results, view.PIXELS, scale, tr(TITLES[name]))
    header["windows"] = [{"step": part.step, **part.window._asdict()} for part in parts]
    return view.Picture(bridge.pack(header, b"".join(images)), scale.legend(tr(TITLES[name])))
