"""As many names as fit the printed map without touching. The rules are those of labels.js, but zones come first."""

import textwrap
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

from firemap.analyses.occurrence.views.still_page import Page
from firemap.store import places
from firemap.store.results import Results


class Look(NamedTuple):
    """Lengths are in the drawing's units."""

    size: int
    spacing: int  # added between letters
    weight: int
    ink: str
    gap: int  # kept clear around it


AREA_GAP = 5
LOOKS = {
    "city": Look(size=26, spacing=0, weight=600, ink="#1d2126", gap=12),
    "town": Look(size=24, spacing=0, weight=400, ink="#1d2126", gap=36),
    "outside": Look(size=24, spacing=0, weight=400, ink="#5d636b", gap=60),
    "zone": Look(size=23, spacing=0, weight=700, ink="#33295a", gap=AREA_GAP),
    "country": Look(size=28, spacing=5, weight=600, ink="#6f6873", gap=AREA_GAP),
    "state": Look(size=21, spacing=2, weight=400, ink="#7b757e", gap=AREA_GAP),
}
# The typeface is the reader's, so a name's width is a generous guess: this share of its size for each letter.
SMALL_LETTER_WIDTH = 0.6
CAPITAL_WIDTH = 0.68
LINE_SPACING = 1.1  # sizes
DOT_RADIUS = 5
CITY_PEOPLE = 50_000
LEADING_TOWNS = 3  # which get their room before the countries do
MOST_TOWNS_TRIED = 600
LEAST_ROOM_SHARE = 0.1  # of a name's width
LONGEST_LINE = 14  # letters


class Box(NamedTuple):
    x: float  # of its middle
    y: float
    width: float
    height: float
    gap: float

    def touches(self, other: "Box") -> bool:
        """A name keeps its gap from those written before it, but may come close to an area's."""
        gap = AREA_GAP if other.gap == AREA_GAP else self.gap
        is_level = abs(self.y - other.y) < (self.height + other.height) / 2 + gap
        return is_level and abs(self.x - other.x) < (self.width + other.width) / 2 + gap


class Label(NamedTuple):
    look: Look
    x: int
    anchor: str  # which part of the words is at x: SVG's start, middle or end
    lines: list[tuple[int, str]]  # each with the y of its foot
    dot: tuple[int, int] | None


class _Area(NamedTuple):
    name: str
    kind: str  # one of LOOKS
    places: np.ndarray  # where its name may stand, as rows of (x, y)
    room: np.ndarray  # from each of those to its edge


def _areas(page: Page, results: Results) -> list[_Area]:
    areas = []
    if background := places.background(results):
        for area in background["names"]:
            stored = np.array(area["places"])
            room = page.length_of_steps(stored[:, 2])
            areas.append(_Area(area["name"], area["kind"], page.place_steps(stored[:, :2]), room))
    elif len(results.zones) > 1:
        for zone in results.zones:
            is_in_zone = (results.table("cells")["zone"] == zone).to_numpy()
            middles = page.middles[is_in_zone]
            room = shapely.distance(shapely.points(middles), page.area_of(is_in_zone).boundary)
            areas.append(_Area(zone, "zone", middles, room))
    return areas


def fitted_labels(page: Page, results: Results, taken: list[Box]) -> list[Label]:
    """They keep clear of what is `taken`."""
    towns = places.towns(results)
    x, y = page.place(towns[["lat", "lon"]].to_numpy()).T
    towns = towns.assign(x=x, y=y)[(x > 0) & (x < page.width) & (y > 0) & (y < page.height)]
    inside = towns[towns["in_region"]]
    outside = towns[~towns["in_region"]]
    writer = _Writer(page, _areas(page, results), taken)
    writer.write_areas("zone")
    writer.write_towns(inside[:LEADING_TOWNS])
    writer.write_towns(outside[:LEADING_TOWNS])
    writer.write_areas("country")
    writer.write_towns(inside[LEADING_TOWNS:MOST_TOWNS_TRIED])
    writer.write_areas("state")
    writer.write_towns(outside[LEADING_TOWNS:MOST_TOWNS_TRIED])
    return writer.labels


def _anchored(box: Box, dot: Box | None) -> tuple[float, str]:
    """A name keeps close to its dot, however wide it turns out."""
    if dot is None or box.x == dot.x:
        return box.x, "middle"
    return (box.x - box.width / 2, "start") if box.x > dot.x else (box.x + box.width / 2, "end")


class _Writer:
    def __init__(self, page: Page, areas: list[_Area], taken: list[Box]) -> None:
        self.labels: list[Label] = []
        self._page = page
        self._areas = areas
        self._taken = list(taken)

    def write_towns(self, towns: pd.DataFrame) -> None:
        kinds = np.select([~towns["in_region"], towns["population"] >= CITY_PEOPLE], ["outside", "city"], "town")
        for name, x, y, kind in zip(towns["name"], towns["x"], towns["y"], kinds, strict=True):
            look = LOOKS[kind]
            dot = Box(x, y, 2 * DOT_RADIUS, 2 * DOT_RADIUS, look.gap)
            if not self._is_clear(dot):
                continue
            width = len(name) * look.size * SMALL_LETTER_WIDTH
            across = width / 2 + 2 * DOT_RADIUS
            up = look.size / 2 + 2 * DOT_RADIUS
            middles = [(x + across, y), (x - across, y), (x, y - up), (x, y + up)]
            boxes = [Box(*middle, width, look.size, look.gap) for middle in middles]
            self._write_in_first_clear(boxes, [name], look, dot)

    def write_areas(self, kind: str) -> None:
        """Each at the place that is furthest from the area's edge and from the page's."""
        page = self._page
        look = LOOKS[kind]
        for area in self._areas:
            if area.kind != kind:
                continue
            lines = textwrap.wrap(area.name.upper(), LONGEST_LINE, break_long_words=False)
            width = max(map(len, lines), default=0) * (look.size * CAPITAL_WIDTH + look.spacing)
            height = len(lines) * look.size * LINE_SPACING
            x, y = area.places.T
            room = np.min([area.room, x, y, page.width - x, page.height - y], axis=0)
            roomiest_first = [place for place in np.argsort(-room) if room[place] > LEAST_ROOM_SHARE * width]
            boxes = [Box(x[place], y[place], width, height, look.gap) for place in roomiest_first]
            self._write_in_first_clear(boxes, lines, look)

    def _write_in_first_clear(self, boxes: list[Box], lines: list[str], look: Look, dot: Box | None = None) -> None:
        box = next(filter(self._is_clear, boxes), None)
        if box is None:
            return
        self._taken += [box, dot] if dot else [box]
        first_foot = box.y - box.height / 2 + 0.85 * look.size
        feet = [round(first_foot + row * look.size * LINE_SPACING) for row in range(len(lines))]
        dot_place = (round(dot.x), round(dot.y)) if dot else None
        x, anchor = _anchored(box, dot)
        self.labels.append(Label(look, round(x), anchor, list(zip(feet, lines, strict=True)), dot_place))

    def _is_clear(self, box: Box) -> bool:
        fits_across = box.width / 2 < box.x < self._page.width - box.width / 2
        fits_down = box.height / 2 < box.y < self._page.height - box.height / 2
        return fits_across and fits_down and not any(box.touches(other) for other in self._taken)
