"""Maps as SVG drawings, for print."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from firemap.analyses.occurrence.results import days
from firemap.analyses.occurrence.views.still_labels import DOT_RADIUS, Box, fitted_labels
from firemap.analyses.occurrence.views.still_page import Page
from firemap.language import tr
from firemap.language.units import shown_unit
from firemap.names import CLASS_NAMES
from firemap.store import places
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import scales
from firemap.ui.templating import render

OUTLINES = ("lakes", "rivers", "roads", "zones", "boundary")
AREAS = ("land", "region", "lakes")  # the background's other shapes are lines
FILL_OF_CLASS = dict(zip(CLASS_NAMES, scales.FIRE, strict=True)) | {days.NO_DATA: "url(#none)"}
# In the drawing's units
SPOT_RADIUS = 19
LONGEST_SCALE_BAR = 240
SCALE_BAR_INSET = 30
SCALE_BAR_HEIGHT = 50  # with its words
SMALL_MAP_DETAIL = 4
SMALL_MAP_MARGIN = 8


class _ScaleBar(NamedTuple):
    x: int  # of its left end
    y: int
    length: int
    words: str

    @property
    def box(self) -> Box:
        return Box(self.x + self.length / 2, self.y - SCALE_BAR_HEIGHT / 3, self.length, SCALE_BAR_HEIGHT, gap=0)


def still_map(
    results: Results,
    probability: np.ndarray,
    fires: pd.DataFrame,
    title: str,
    spots: Sequence[Sequence[float]] = (),
    shape: float | None = None,
    breaks: list[float] | None = None,
) -> Markup:
    """Each cell's chance of fire, with names, a scale and any `fires`.

    `spots` are places to number, as (lat, lon). `shape` is the width over the height of the room that there is.
    `breaks` part the classes, by default as the study now has them.
    """
    background = places.background(results)
    page = Page(results, background, shape)
    outlines = results.document("outlines")
    shapes = (background and background["shapes"]) or {}
    fire_places = page.place(fires[["lat", "lon"]].to_numpy(float))
    spot_places = page.place(np.array(spots, float)).round().astype(int).tolist()
    scale_bar = _scale_bar(page)
    taken = [scale_bar.box, *(Box(x, y, 2 * SPOT_RADIUS, 2 * SPOT_RADIUS, gap=0) for x, y in spot_places)]
    return render(
        "analyses/occurrence/views/templates/still_map.html",
        title=title,
        width=round(page.width),
        height=round(page.height),
        cells_by_fill=_cells_by_fill(page, probability, breaks or results.occurrence.legend),
        outlines={name: page.lines_path(outlines[name]) for name in OUTLINES},
        world={name: page.background_path(paths, is_area=name in AREAS) for name, paths in shapes.items()},
        labels=fitted_labels(page, results, taken),
        dot_radius=DOT_RADIUS,
        fires=fire_places.round().astype(int).tolist(),
        spots=spot_places,
        spot_radius=SPOT_RADIUS,
        scale_bar=scale_bar,
    )


def small_maps(results: Results, probability: np.ndarray, breaks: list[float], titles: Sequence[str]) -> list[Markup]:
    """One for each row of `probability`, in the colours of `still_map`. They show only the cells and the zones."""
    page = Page(results, places.background(results))
    west, north, east, south = page.region_bounds
    margin = SMALL_MAP_MARGIN
    view = [west - margin, north - margin, east - west + 2 * margin, south - north + 2 * margin]
    outlines = results.document("outlines")
    edges = page.lines_path([*outlines["zones"], *outlines["boundary"]], SMALL_MAP_DETAIL)
    return [
        render(
            "analyses/occurrence/views/templates/small_map.html",
            title=title,
            view=[round(number) for number in view],
            cells_by_fill=_cells_by_fill(page, of_day, breaks, decimals=0),
            edges=edges,
        )
        for of_day, title in zip(probability, titles, strict=True)
    ]


def legend(breaks: list[float], title: str, has_fires: bool) -> Markup:
    scale = scales.classes(tuple(breaks), fire_shares=())
    return scale.legend(title, mark=tr("Fire") if has_fires else "")


def _cells_by_fill(page: Page, probability: np.ndarray, breaks: list[float], decimals: int = 1) -> dict[str, str]:
    class_of_cell = days.class_by(breaks, probability)
    return {fill: page.cells_path(class_of_cell == name, decimals) for name, fill in FILL_OF_CLASS.items()}


def _scale_bar(page: Page) -> _ScaleBar:
    """A round distance in the reader's units, in the lower corner that is further from the region."""
    unit = shown_unit("km")
    longest = unit.of(LONGEST_SCALE_BAR / page.length_of_a_km)
    power_of_ten = 10 ** np.floor(np.log10(longest))
    distance = max(size * power_of_ten for size in (1, 2, 5) if size * power_of_ten <= longest)
    length = round(LONGEST_SCALE_BAR * distance / longest)
    y = round(page.height) - SCALE_BAR_INSET
    lefts = (SCALE_BAR_INSET, round(page.width) - SCALE_BAR_INSET - length)
    x = max(lefts, key=lambda left: np.hypot(*(page.middles - [left + length / 2, y]).T).min())
    return _ScaleBar(x, y, length, f"{text.significant(distance)} {unit.symbol}")
