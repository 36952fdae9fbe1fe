"""The briefing as files: a web page that needs nothing else, a PDF of it, and its map as a picture."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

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
    page_one,
    parts,
    still_maps,
    typesetting,
    zone_tables,
)
from firemap.operations.briefing.content import Briefing
from firemap.operations.briefing.page_one import MapRoom, Plan
from firemap.store import places
from firemap.ui import markup, text
from firemap.ui.templating import render

# In CSS pixels on paper
SLACK = 8
ROUNDING = 4  # of that slack, which the maps may take
SLACK_FOR_A_BROWSER = 70  # whose typeface may be wider
PICTURE_WIDTH = 600
PICTURE_PIXELS = 1200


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

    def spare_with(plan: Plan, room: MapRoom) -> float:
        return paper.inner_height - slack - typesetting.height(_page(values, plan, room), paper)

    for plan in page_one.plans(len(briefing.zones)):
        values["first_zones"] = _zones_and_overrides(briefing, page_one.foremost_zones(briefing, plan))
        values["zones_left"] = len(briefing.zones) - plan.row_count
        spare = spare_with(plan, page_one.LEAST_ROOM)
        if spare >= 0:
            break

    shape = still_maps.region_shape(briefing)
    *larger, sure = page_one.map_rooms(spare / plan.scale, shape, has_small_maps=bool(values["next_maps"]))
    room = next((room for room in larger if spare_with(plan, room) >= -ROUNDING), sure)
    if values["zones_left"]:
        values["all_zones"] = _zones_and_overrides(briefing, briefing.zones["zone"].tolist())
    return _page(values, plan, room, still_maps.of_day(briefing, shape=room.width / room.height))


def _page(values: dict[str, object], plan: Plan, room: MapRoom, drawing: Markup | None = None) -> Markup:
    """With no drawing it is a trial of page one, which only keeps room for the maps."""
    template = "operations/briefing/templates/sheet.html"
    return render(template, **values, plan=plan, room=room, map=drawing or "", is_trial=drawing is None)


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
        "running_title": _css_string(f"{briefing.results.name} · {text.day(briefing.date, weekday=True)}"),
    }


def _link_to_the_map(site: str, query: dict[str, str]) -> str:
    """It opens in the sheet's language and units."""
    if not site:
        return ""
    dashboard, _, study = site.partition("?")
    choices = dict(parse_qsl(study)) | query | {"lang": reader().language, "units": reader().units}
    return f"{dashboard.rstrip('/')}/map?{urlencode(choices)}"


def _css_string(words: str) -> Markup:
    """Every character is given by its number, so none can end the string."""
    return Markup('"{}"').format("".join(f"\\{ord(character):06x}" for character in words))


def _zones_and_overrides(briefing: Briefing, zones: list[str]) -> Markup:
    overrides = [
        override for override in briefing.changes.overrides if override.date == briefing.date and override.zone in zones
    ]
    return zone_tables.with_weather(briefing, zones) + forecasters_word.overrides(briefing, overrides)


def _credits(briefing: Briefing) -> list[str]:
    background = places.background(briefing.results)
    of_the_study = text.credit(briefing.results.study)
    of_background = map(tr, background["credits"]) if background else []
    of_the_map = [credit for credit in of_background if credit not in of_the_study]
    return [of_the_study, *of_the_map, tr("Made by firemap."), translation_note()]
