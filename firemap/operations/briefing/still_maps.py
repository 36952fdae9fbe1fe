"""The briefing's maps as drawings: the day's, and small ones of the next days."""

import base64

import numpy as np
from markupsafe import Markup

from firemap.analyses.occurrence.naming import chance_title
from firemap.analyses.occurrence.views import still
from firemap.operations.briefing.content import Briefing
from firemap.ui import text
from firemap.ui.templating import render

NEXT_DAYS = 6
KM_A_DEGREE = 111


def of_day(briefing: Briefing, shape: float | None = None) -> Markup:
    """With the hot spots numbered. `shape` is the width over the height of the room that there is."""
    probability = briefing.probability[briefing.lead]
    spots = briefing.hot_spots[["lat", "lon"]].to_numpy().tolist()
    return still.still_map(
        briefing.results, probability, briefing.fires, _title(briefing), spots, shape, briefing.legend
    )


def legend(briefing: Briefing) -> Markup:
    return still.legend(briefing.legend, _title(briefing), has_fires=len(briefing.fires) > 0)


def of_next_days(briefing: Briefing, as_images: bool = False) -> Markup:
    """Empty if the day shown is the last. Streamlit shows a drawing only as an image."""
    leads = slice(briefing.lead + 1, briefing.lead + 1 + NEXT_DAYS)
    headings = [text.short_day(date, weekday=True) for date in briefing.morning.forecast.date[leads]]
    if not headings:
        return Markup()
    drawings = still.small_maps(briefing.results, briefing.probability[leads], briefing.legend, headings)
    if as_images:
        drawings = list(map(_image, drawings))
    maps = zip(headings, drawings, strict=True)
    return render("operations/briefing/templates/next_maps.html", maps=maps)


def _title(briefing: Briefing) -> str:
    return chance_title(briefing.results.study, briefing.model, briefing.cause)


def region_shape(briefing: Briefing) -> float:
    """About its width over its height."""
    cells = briefing.results.table("cells")
    a_cell = briefing.results.study["region"]["cell_km"] / KM_A_DEGREE
    across = np.ptp(np.unwrap(cells["lon"], period=360)) * np.cos(np.radians(cells["lat"].mean()))
    return float((across + a_cell) / (np.ptp(cells["lat"]) + a_cell))


def _image(drawing: Markup) -> Markup:
    encoded = base64.b64encode(drawing.encode()).decode()
    return Markup('<img src="data:image/svg+xml;base64,{}" alt="">').format(encoded)
