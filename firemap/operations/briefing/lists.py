"""The briefing's opening, its hot spots and its basing, for the page and for the sheet."""

from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup

from firemap.operations.briefing import zone_tables
from firemap.operations.briefing.content import Briefing
from firemap.ui import text
from firemap.ui.templating import render

STYLE = "../operations/briefing/templates/briefing.css"  # for `markup.style`


class _Spot(NamedTuple):
    near: str
    zone: str
    chance: str
    link: str


def opening(briefing: Briefing) -> Markup:
    return render("operations/briefing/templates/opening.html", sentences=briefing.opening)


def hot_spots(briefing: Briefing, link: Callable[[str], str]) -> Markup:
    """`link` makes an address of a query for the daily map, and may leave it empty. Empty if there are none."""
    spots = [
        _Spot(
            near=spot.near or text.position(spot.lat, spot.lon),
            zone=zone_tables.zone_name(spot.zone),
            chance=text.chance(spot.chance),
            link=link(spot.query),
        )
        for spot in briefing.hot_spots.itertuples()
    ]
    return render("operations/briefing/templates/hot_spots.html", spots=spots) if spots else Markup()
