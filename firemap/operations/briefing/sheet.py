"""The briefing as one HTML file that needs nothing else, and prints on one sheet."""

from dataclasses import replace
from pathlib import Path

from markupsafe import Markup

from firemap.analyses.occurrence.naming import chance_title
from firemap.analyses.occurrence.views.still import still_map
from firemap.errors import InputError
from firemap.exports.files import write_whole
from firemap.operations.briefing import figures, parts, typesetting, zone_tables
from firemap.operations.briefing.content import Briefing
from firemap.store import places
from firemap.ui import markup, text
from firemap.ui.templating import render

# As many as fit the sheet.
MOST_ROWS = 15
MOST_ROWS_AHEAD = 8
MOST_NOTES = 4


def sheet(briefing: Briefing, site: str | None = None) -> Markup:
    briefing = replace(briefing, printed=True)
    results = briefing.results
    map_title = chance_title(results.study, briefing.model, briefing.cause)
    return render(
        "operations/briefing/templates/sheet.html",
        study=results.name,
        date=text.day(briefing.date),
        page_style=markup.style("pages.css"),
        heading=parts.heading(briefing),
        status=parts.status_line(briefing),
        figures=figures.headline(briefing),
        map=still_map(results, briefing.probability[briefing.lead], briefing.fires, map_title),
        zones=zone_tables.of_day(briefing, MOST_ROWS),
        days_ahead=zone_tables.days_ahead(briefing, MOST_ROWS_AHEAD) if briefing.has_days_ahead else None,
        notes=_footnotes(briefing),
    )


def as_pdf(briefing: Briefing, site: str | None = None) -> bytes:
    return typesetting.pdf(sheet(briefing, site), briefing.date)


def map_png(briefing: Briefing) -> bytes:
    results = briefing.results
    map_title = chance_title(results.study, briefing.model, briefing.cause)
    drawing = still_map(results, briefing.probability[briefing.lead], briefing.fires, map_title)
    return typesetting.png(drawing, 600, 1200)


def _footnotes(briefing: Briefing) -> list[str]:
    notes = parts.notes(briefing)
    footnotes = notes[:MOST_NOTES]
    if len(notes) > MOST_NOTES:
        footnotes.append(f"The dashboard has {len(notes) - MOST_NOTES} more notes.")
    footnotes.append(f"Made by firemap on {text.day(briefing.morning.status.today)}.")
    footnotes.append(text.credit(briefing.results.study))
    if background := places.background(briefing.results):
        footnotes += background["credits"]
    return footnotes


def write_sheet(briefing: Briefing, out: Path, overwrite: bool) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError("the briefing is a web page, so end the name with .html.", file=out)
    write_whole(briefing.results, out, lambda file: file.write(sheet(briefing).encode()), overwrite)
