"""The briefing's opening, its hot spots and its basing, for the page and for the sheet."""

from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup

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


def hot_spots(briefing: Briefing, link: Callable[[dict[str, str]], str]) -> Markup:
    """`link` makes an address of the daily map's choices, and may leave it empty. Empty if there are none."""
    spots = [
        _Spot(
            near=spot.near,
            zone=text.zone_name(spot.zone),
            chance=text.chance(spot.chance),
            link=link(spot.query),
        )
        for spot in briefing.hot_spots.itertuples()
    ]
    return render("operations/briefing/templates/hot_spots.html", spots=spots) if spots else Markup()


def basing(briefing: Briefing) -> Markup:
    """For each type of aircraft, the advice and then where they would stand. Empty if there is none."""
    bases = briefing.basing[briefing.basing["aircraft_suggested"] > 0]
    standing = []
    for aircraft in briefing.basing["aircraft"].unique():
        of_type = bases[bases["aircraft"] == aircraft]
        standing.append([f"{base.base} {text.number(base.aircraft_suggested)}" for base in of_type.itertuples()])
    types = list(zip(briefing.basing_advice, standing, strict=True))
    return render("operations/briefing/templates/basing.html", types=types)
