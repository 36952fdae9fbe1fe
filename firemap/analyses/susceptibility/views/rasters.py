"""Pictures of the susceptibility maps: the whole region coarsely, and the part in view as finely as it can be seen."""

from functools import lru_cache, partial

import numpy as np

from firemap.analyses.susceptibility.results.models import TWO_WAY, Maps
from firemap.analyses.susceptibility.results.stored import Stored
from firemap.analyses.susceptibility.results.validation import CLASS_NAMES
from firemap.analyses.susceptibility.views import two_way_scale
from firemap.geography.pixels import NO_DATA, Window
from firemap.store.bands import LAND, OVERVIEW_PIXELS
from firemap.ui.map import bridge, scales, view

TITLES = {
    "belief": "Belief",
    "disbelief": "Disbelief",
    "uncertainty": "Uncertainty",
    "plausibility": "Plausibility",
    "spread": "Spread",
    TWO_WAY: "Belief against evidence",
    "logistic": "Logistic",
    "ensemble": "Ensemble",
    "boosted": "Boosted",
}
RAMPS = {"disbelief": scales.BLUE, "uncertainty": scales.PURPLE, "plausibility": scales.GREEN, "spread": scales.PURPLE}
OUTSIDE = 254
MOST_PIXELS = 1_600_000  # in view
Part = tuple[int, Window]  # a step, and a window that counts in those steps


def parts_for(stored: Stored, seen: list[float] | None) -> tuple[Part, ...]:
    """`seen` is the view's first and last row and column, and how many pixels the screen gives a row."""
    pixels = stored.pixels
    whole = pixels.step_for(OVERVIEW_PIXELS)
    parts = [(whole, Window(0, 0, *pixels.shape_at(whole)))]
    if seen:
        top, bottom, left, right = np.clip(seen[:4], 0, np.repeat(pixels.whole.shape, 2)).astype(int).tolist()
        step = pixels.step_for(MOST_PIXELS, Window(top, left, max(bottom - top, 1), max(right - left, 1)))
        step = max(step, 2 ** int(np.log2(max(1 / max(seen[4], 1e-9), 1))))  # none finer than the screen
        # On a lattice, so that a small pan needs nothing new.
        (row, column), (rows, columns) = (at // step // 64 * 64 for at in (top, left)), pixels.shape_at(step)
        ends = min((bottom // step // 64 + 1) * 64, rows), min((right // step // 64 + 1) * 64, columns)
        if step < whole and ends[0] > row and ends[1] > column:
            parts.insert(0, (step, Window(row, column, ends[0] - row, ends[1] - column)))
    return tuple(parts)


@lru_cache(maxsize=96)
def _levels(stored: Stored, name: str, part: Part) -> np.ndarray:
    return stored.read(name, part[1], part[0])


def scale_of(maps: Maps, name: str, in_classes: bool) -> scales.Scale:
    if name == TWO_WAY:
        return two_way_scale.two_way(maps.two_way_breaks)
    ramp = RAMPS.get(name, scales.FIRE)
    if in_classes:
        return scales.fifths(maps.breaks(name), CLASS_NAMES, ramp)
    return scales.fitted(maps.sampled[name][maps.stored.area()], ramp)


@lru_cache(maxsize=24)
def picture(maps: Maps, name: str, in_classes: bool, parts: tuple[Part, ...]) -> view.Picture:
    stored = maps.stored
    scale = scale_of(maps, name, in_classes)
    images = []
    for part in parts:
        values = maps.values([name], partial(_levels, stored, part=part))
        codes = np.frombuffer(scale.encode(values[name]), np.uint8)
        images.append(np.where(_levels(stored, LAND, part=part).ravel() == NO_DATA, np.uint8(OUTSIDE), codes).tobytes())
    header = view.header(stored.results, view.PIXELS, scale, TITLES[name])
    header["windows"] = [{"step": step, **window._asdict()} for step, window in parts]
    return view.Picture(bridge.pack(header, b"".join(images)), scale.legend(TITLES[name]))
