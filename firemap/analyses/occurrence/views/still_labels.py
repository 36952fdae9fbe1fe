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
THIN_SHARE = 0.3  # of the page's width. Names would hide a narrower region, so they stand beside it
LEADER_STEPS = range(40, 240, 20)  # from a zone to the edge of its name
WESTWARD = np.radians([180, 165, 195, 150, 210])  # tried in turn
ANY_WAY = np.radians(np.arange(0, 360, 30))
MOST_ZONES_WITH_LEADERS = 25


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
    leader: list[int] | None = None  # a line from the name to its area, as x, y, x, y


class _Area(NamedTuple):
    name: str
    kind: str  # one of LOOKS
    places: np.ndarray  # where its name may stand, as rows of (x, y)
    room: np.ndarray  # from each of those to its edge

    @property
    def heart(self) -> np.ndarray:
        return self.places[self.room.argmax()]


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
    areas = _areas(page, results)
    zones = [area for area in areas if area.kind == "zone"]
    writer = _Writer(page, areas, taken)
    west, _, east, _ = page.region_bounds
    if east - west < THIN_SHARE * page.width:
        writer.write_beside(sorted(zones, key=lambda zone: zone.heart[1]), WESTWARD)
    else:
        unnamed = writer.write_areas("zone")
        if len(zones) <= MOST_ZONES_WITH_LEADERS:
            writer.write_beside(unnamed, ANY_WAY)
    writer.write_towns(inside[:LEADING_TOWNS])
    writer.write_towns(outside[:LEADING_TOWNS])
    writer.write_areas("country")
    writer.write_towns(inside[LEADING_TOWNS:MOST_TOWNS_TRIED])
    writer.write_areas("state")
    writer.write_towns(outside[LEADING_TOWNS:MOST_TOWNS_TRIED])
    return writer.labels


def _size_of_capitals(lines: list[str], look: Look) -> tuple[float, float]:
    width = max(map(len, lines), default=0) * (look.size * CAPITAL_WIDTH + look.spacing)
    return width, len(lines) * look.size * LINE_SPACING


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

    def write_areas(self, kind: str) -> list[_Area]:
        """Each at the place that is furthest from the area's edge and from the page's. Returns those with no room."""
        unnamed = []
        page = self._page
        look = LOOKS[kind]
        for area in self._areas:
            if area.kind != kind:
                continue
            lines = textwrap.wrap(area.name.upper(), LONGEST_LINE, break_long_words=False)
            width, height = _size_of_capitals(lines, look)
            x, y = area.places.T
            room = np.min([area.room, x, y, page.width - x, page.height - y], axis=0)
            roomiest_first = [place for place in np.argsort(-room) if room[place] > LEAST_ROOM_SHARE * width]
            boxes = [Box(x[place], y[place], width, height, look.gap) for place in roomiest_first]
            if not self._write_in_first_clear(boxes, lines, look):
                unnamed.append(area)
        return unnamed

    def write_beside(self, zones: list[_Area], directions: np.ndarray) -> None:
        """Each at the nearest place outside the region, with a line to its zone."""
        look = LOOKS["zone"]
        ways = np.column_stack([np.cos(directions), np.sin(directions)])
        for zone in zones:
            lines = textwrap.wrap(zone.name.upper(), 2 * LONGEST_LINE, break_long_words=False)
            size = np.array(_size_of_capitals(lines, look))
            middles = [zone.heart + way * (step + size / 2) for step in LEADER_STEPS for way in ways]
            outside = [middle for middle in middles if not self._hides_cells(middle, size)]
            boxes = [Box(x, y, size[0], size[1], look.gap) for x, y in outside]
            if box := self._write_in_first_clear(boxes, lines, look):
                middle = np.array([box.x, box.y])
                start = np.clip(zone.heart, middle - size / 2, middle + size / 2)
                self.labels[-1] = self.labels[-1]._replace(leader=[round(number) for number in (*start, *zone.heart)])

    def _hides_cells(self, middle: np.ndarray, size: np.ndarray) -> bool:
        return bool((abs(self._page.middles - middle) < size / 2 + 3 * AREA_GAP).all(axis=1).any())

    def _write_in_first_clear(
        self, boxes: list[Box], lines: list[str], look: Look, dot: Box | None = None
    ) -> Box | None:
        box = next(filter(self._is_clear, boxes), None)
        if box is None:
            return None
        self._taken += [box, dot] if dot else [box]
        first_foot = box.y - box.height / 2 + 0.85 * look.size
        feet = [round(first_foot + row * look.size * LINE_SPACING) for row in range(len(lines))]
        dot_place = (round(dot.x), round(dot.y)) if dot else None
        x, anchor = _anchored(box, dot)
        self.labels.append(Label(look, round(x), anchor, list(zip(feet, lines, strict=True)), dot_place))
        return box

    def _is_clear(self, box: Box) -> bool:
        fits_across = box.width / 2 < box.x < self._page.width - box.width / 2
        fits_down = box.height / 2 < box.y < self._page.height - box.height / 2
        return fits_across and fits_down and not any(box.touches(other) for other in self._taken)
