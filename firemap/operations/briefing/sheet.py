"""The briefing as files: a web page that needs nothing else, a PDF of it, and its map as a picture."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup

from firemap.errors import InputError
from firemap.exports.files import write_whole
from firemap.language import reader, tr, translation_note
from firemap.operations.briefing import (
    days_ahead,
    figures,
    forecasters_word,
    lists,
    masthead,
    parts,
    still_maps,
    typesetting,
    zone_tables,
)
from firemap.operations.briefing.content import Briefing
from firemap.store import places
from firemap.ui import markup, text
from firemap.ui.templating import render

# In CSS pixels on paper
MAP_WIDTH = 360
LEAST_MAP_HEIGHT = 225
MOST_MAP_HEIGHT = 385
SLACK = 6
SLACK_FOR_A_BROWSER = 70  # whose typeface may be wider
PICTURE_WIDTH = 600
PICTURE_PIXELS = 1200

FEWER_ZONES = (20, 16, 13, 10, 8, 6, 4, 2)  # tried in turn, where page one cannot hold them all


class _Plan(NamedTuple):
    """What page one holds. The rest follows it."""

    zone_count: int  # with the whole region
    has_days_ahead: bool


def sheet(briefing: Briefing, site: str | None = None) -> Markup:
    """For any screen, and for a browser to print on A4 or Letter. `site` is the dashboard's address, for links."""
    return _fitted(briefing, site, typesetting.ON_EITHER_PAPER, SLACK_FOR_A_BROWSER)


def as_pdf(briefing: Briefing, site: str | None = None) -> bytes:
    """On Letter for a reader of US units, and else on A4."""
    paper = typesetting.LETTER if reader().units == "us" else typesetting.A4
    return typesetting.pdf(_fitted(briefing, site, paper, SLACK), paper, briefing.date)


def map_png(briefing: Briefing) -> bytes:
    """With its heading, its warnings and its legend, since it may be passed on alone."""
    briefing = replace(briefing, printed=True)
    page = render(
        "operations/briefing/templates/map_picture.html",
        **_frame(briefing),
        map=still_maps.of_day(briefing),
        hot_spots=lists.hot_spots(briefing, link=lambda query: ""),
        credits=_credits(briefing),
    )
    return typesetting.png(page, PICTURE_WIDTH, PICTURE_PIXELS)


def write_sheet(briefing: Briefing, out: Path, overwrite: bool) -> None:
    ending = out.suffix.lower()
    if ending not in (".html", ".htm", ".pdf"):
        raise InputError("the briefing is a web page or a PDF, so end the name with .html or .pdf.", file=out)
    content = as_pdf(briefing) if ending == ".pdf" else sheet(briefing).encode()
    write_whole(briefing.results, out, lambda file: file.write(content), overwrite)


def _fitted(briefing: Briefing, site: str | None, paper: typesetting.Paper, slack: int) -> Markup:
    """By the fullest plan whose first page fits the paper. The map takes any room that is left."""
    briefing = replace(briefing, printed=True)
    values = _frame(briefing) | _contents(briefing, masthead.public_address(briefing.results, site))

    for plan in _plans(briefing):
        values |= _zones(briefing, plan)
        trial = _page(values, plan, LEAST_MAP_HEIGHT)
        spare = paper.inner_height - slack - typesetting.height(trial, paper)
        if spare >= 0:
            break

    map_height = int(min(LEAST_MAP_HEIGHT + max(spare, 0), MOST_MAP_HEIGHT))
    return _page(values, plan, map_height, still_maps.of_day(briefing, shape=MAP_WIDTH / map_height))


def _plans(briefing: Briefing) -> Iterator[_Plan]:
    """From the fullest first page down."""
    zone_count = len(briefing.zones)
    if zone_count <= max(FEWER_ZONES):
        yield _Plan(zone_count, has_days_ahead=True)
        yield _Plan(zone_count, has_days_ahead=False)
    for count in FEWER_ZONES:
        if count < zone_count:
            yield _Plan(count, has_days_ahead=False)


def _page(values: dict[str, object], plan: _Plan, map_height: int, drawing: Markup | None = None) -> Markup:
    """With no drawing it is a trial of page one, which only keeps room for the maps."""
    template = "operations/briefing/templates/sheet.html"
    return render(template, **values, plan=plan, map_height=map_height, map=drawing or "", is_trial=drawing is None)


def _frame(briefing: Briefing) -> dict[str, object]:
    """What the sheet and the picture share."""
    return {
        "language": reader().language.replace("_", "-"),
        "title": f"{briefing.results.name}, {text.day(briefing.date)}",
        "shared_style": markup.style("pages.css", lists.STYLE),
        "agency": masthead.agency(briefing.results),
        "heading": parts.heading(briefing),
        "status": parts.status_line(briefing),
        "legend": still_maps.legend(briefing),
    }


def _contents(briefing: Briefing, site: str) -> dict[str, object]:
    """What no plan changes."""
    has_days_after = briefing.lead + 1 < len(briefing.morning.forecast.date)
    later_overrides = [override for override in briefing.changes.overrides if override.date > briefing.date]
    return {
        "site": site,
        "opening": lists.opening(briefing),
        "notes": forecasters_word.notes(briefing.changes.notes),
        "figures": figures.headline(briefing),
        "zone_key": zone_tables.key(briefing),
        "next_maps": still_maps.of_next_days(briefing),
        "hot_spots": lists.hot_spots(briefing, link=lambda query: _link_to_the_map(site, query)),
        "basing": lists.basing(briefing),
        "days_ahead": days_ahead.table(briefing) if has_days_after else "",
        "later_overrides": forecasters_word.overrides(briefing, later_overrides),
        "footnotes": [briefing.records, *parts.notes(briefing), *_credits(briefing)],
        "all_zones": _zones_and_overrides(briefing, briefing.zones["zone"].tolist()),
    }


def _link_to_the_map(site: str, query: dict[str, str]) -> str:
    """It opens in the sheet's language and units."""
    choices = query | {"lang": reader().language, "units": reader().units}
    return f"{site}/map?{urlencode(choices)}" if site else ""


def _zones(briefing: Briefing, plan: _Plan) -> dict[str, object]:
    """Page one has the region, and then the zones of the highest levels. Among equals, the busiest."""
    table = briefing.zones
    rank_of_level = {level: rank for rank, level in enumerate(briefing.level_names)}
    rank = table["level"].map(rank_of_level).fillna(len(rank_of_level))  # no data must not pass for quiet
    foremost = rank.iloc[1:].sort_values(ascending=False, kind="stable").index[: plan.zone_count - 1]
    zones = [table["zone"].iloc[0], *table["zone"][foremost]]
    return {"first_zones": _zones_and_overrides(briefing, zones), "zones_left": len(table) - len(zones)}


def _zones_and_overrides(briefing: Briefing, zones: list[str]) -> Markup:
    overrides = [
        override for override in briefing.changes.overrides if override.date == briefing.date and override.zone in zones
    ]
    return zone_tables.with_weather(briefing, zones) + forecasters_word.overrides(briefing, overrides)


def _credits(briefing: Briefing) -> list[str]:
    background = places.background(briefing.results)
    of_the_map = background["credits"] if background else []
    return [text.credit(briefing.results.study), *of_the_map, tr("Made by firemap."), translation_note()]
