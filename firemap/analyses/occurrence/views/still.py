"""One day's map as an SVG drawing, for print."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from markupsafe import Markup
from pyproj import Transformer

from firemap.analyses.occurrence.results import days
from firemap.exports import gis
from firemap.names import CLASS_NAMES
from firemap.store.results import Results
from firemap.ui.map import scales
from firemap.ui.templating import render

LONGER_SIDE = 1000  # in the drawing's units, as are the sizes below
LABEL_WIDTH = 230
LABEL_HEIGHT = 45
RIGHT_EDGE_SHARE = 0.75  # of the width; beyond it a town's name stands on its left
MOST_TOWNS = 14
OUTLINES = ("lakes", "rivers", "roads", "zones", "boundary")
FILL_OF_CLASS = dict(zip(CLASS_NAMES, scales.FIRE, strict=True)) | {days.NO_DATA: "url(#none)"}


class _Town(NamedTuple):
    name: str
    x: int
    y: int
    is_near_right_edge: bool


class _Drawing:
    """Where things lie on the page: x runs right and y down, from the grid's north-west corner."""

    def __init__(self, results: Results) -> None:
        self._squares = gis.squares(results)
        self._projection = Transformer.from_crs("EPSG:4326", self._squares.crs, always_xy=True)
        self._west, south, east, self._north = self._squares.total_bounds
        self._scale = LONGER_SIDE / max(east - self._west, self._north - south)
        self.width = (east - self._west) * self._scale
        self.height = (self._north - south) * self._scale

    def place(self, points: list | np.ndarray) -> np.ndarray:
        """From rows of (lat, lon) to rows of (x, y)."""
        lat, lon = np.reshape(points, (-1, 2)).T
        easting, northing = self._projection.transform(lon, lat)
        return np.column_stack([easting - self._west, self._north - northing]) * self._scale

    def squares_path(self, is_drawn: np.ndarray) -> str:
        """SVG's steps for some of the cells."""
        west, _, east, north = shapely.bounds(self._squares.to_numpy()).T
        side = f"{(east[0] - west[0]) * self._scale:.2f}"
        lefts = (west[is_drawn] - self._west) * self._scale
        tops = (self._north - north[is_drawn]) * self._scale
        return "".join(f"M{x:.1f} {y:.1f}h{side}v{side}h-{side}z" for x, y in zip(lefts, tops, strict=True))

    def lines_path(self, shapes: list) -> str:
        """SVG's steps for lines, or for the edges of polygons."""
        steps = []
        for line in _lines(shapes):
            points = " ".join(f"{x:.0f},{y:.0f}" for x, y in self.place(line))
            steps.append(f"M{points}")
        return "".join(steps)


def still_map(results: Results, probability: np.ndarray, fires: pd.DataFrame, title: str) -> Markup:
    """Each cell's chance of fire, with a legend and any `fires`."""
    drawing = _Drawing(results)
    outlines = results.document("outlines")
    class_of_cell = days.class_of(results, probability)
    fire_places = drawing.place(fires[["lat", "lon"]].to_numpy(float))
    scale = scales.classes(tuple(results.occurrence.legend), fire_shares=())
    return render(
        "analyses/occurrence/views/templates/still_map.html",
        title=title,
        width=round(drawing.width),
        height=round(drawing.height),
        squares_by_fill={fill: drawing.squares_path(class_of_cell == name) for name, fill in FILL_OF_CLASS.items()},
        outlines={name: drawing.lines_path(outlines[name]) for name in OUTLINES},
        towns=_towns_with_room(drawing, outlines["towns"]),
        fires=fire_places.round().astype(int).tolist(),
        legend=scale.legend(title, mark="Fire" if len(fires) else ""),
    )


def _towns_with_room(drawing: _Drawing, towns: list) -> list[_Town]:
    """The first towns whose names do not run into each other."""
    named: list[_Town] = []
    for lat, lon, name in towns:
        x, y = drawing.place([lat, lon]).ravel()
        is_crowded = any(abs(town.x - x) < LABEL_WIDTH and abs(town.y - y) < LABEL_HEIGHT for town in named)
        if not is_crowded:
            named.append(_Town(name, round(x), round(y), is_near_right_edge=x > RIGHT_EDGE_SHARE * drawing.width))
        if len(named) == MOST_TOWNS:
            break
    return named


def _lines(nested: list) -> list[list]:
    """The lists of points in lines or in polygons' rings, however deep they lie."""
    if not nested:
        return []
    is_list_of_points = not isinstance(nested[0][0], list)
    if is_list_of_points:
        return [nested]
    return [line for part in nested for line in _lines(part)]
