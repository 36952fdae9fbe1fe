"""One day's map as an SVG drawing, for print."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from firemap.analyses.occurrence.results import days
from firemap.analyses.occurrence.views.still_labels import DOT_RADIUS, fitted_labels
from firemap.analyses.occurrence.views.still_page import Page
from firemap.names import CLASS_NAMES
from firemap.store import places
from firemap.store.results import Results
from firemap.ui.map import scales
from firemap.ui.templating import render

LABEL_WIDTH = 230  # in the drawing's units
LABEL_HEIGHT = 45
RIGHT_EDGE_SHARE = 0.75  # of the width; beyond it a town's name stands on its left
MOST_TOWNS = 14
OUTLINES = ("lakes", "rivers", "roads", "zones", "boundary")
AREAS = ("land", "region", "lakes")  # the background's other shapes are lines
FILL_OF_CLASS = dict(zip(CLASS_NAMES, scales.FIRE, strict=True)) | {days.NO_DATA: "url(#none)"}


class _Town(NamedTuple):
    name: str
    x: int
    y: int
    is_near_right_edge: bool


def still_map(results: Results, probability: np.ndarray, fires: pd.DataFrame, title: str) -> Markup:
    """Each cell's chance of fire, with a legend and any `fires`."""
    background = places.background(results)
    page = Page(results, background)
    outlines = results.document("outlines")
    shapes = (background and background["shapes"]) or {}
    class_of_cell = days.class_of(results, probability)
    fire_places = page.place(fires[["lat", "lon"]].to_numpy(float))
    scale = scales.classes(tuple(results.occurrence.legend), fire_shares=())
    return render(
        "analyses/occurrence/views/templates/still_map.html",
        title=title,
        width=round(page.width),
        height=round(page.height),
        cells_by_fill={fill: page.cells_path(class_of_cell == name) for name, fill in FILL_OF_CLASS.items()},
        outlines={name: page.lines_path(outlines[name]) for name in OUTLINES},
        world={name: page.background_path(paths, is_area=name in AREAS) for name, paths in shapes.items()},
        labels=fitted_labels(page, places.towns(results), background["names"]) if background else [],
        dot_radius=DOT_RADIUS,
        towns=[] if background else _towns_with_room(page, outlines["towns"]),
        fires=fire_places.round().astype(int).tolist(),
        legend=scale.legend(title, mark="Fire" if len(fires) else ""),
    )


def _towns_with_room(page: Page, towns: list) -> list[_Town]:
    """For results with no background: the first towns whose names do not run into each other."""
    named: list[_Town] = []
    for lat, lon, name in towns:
        x, y = page.place([lat, lon]).ravel()
        is_crowded = any(abs(town.x - x) < LABEL_WIDTH and abs(town.y - y) < LABEL_HEIGHT for town in named)
        if not is_crowded:
            named.append(_Town(name, round(x), round(y), is_near_right_edge=x > RIGHT_EDGE_SHARE * page.width))
        if len(named) == MOST_TOWNS:
            break
    return named
