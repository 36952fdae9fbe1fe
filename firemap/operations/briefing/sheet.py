"""The briefing as one HTML file that needs nothing else, and prints on one sheet."""

import datetime as dt
from dataclasses import replace
from pathlib import Path

from markupsafe import Markup

from firemap.analyses.occurrence.results import outlook
from firemap.analyses.occurrence.results.status import ForecastStatus, forecast_status
from firemap.analyses.occurrence.views.still import still_map
from firemap.errors import InputError, choose, listing
from firemap.exports.files import write_whole
from firemap.names import ALL
from firemap.operations.briefing import figures, parts, zone_tables
from firemap.operations.briefing.content import Briefing, models_on_offer
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.templating import render

# As many as fit the sheet.
MOST_ROWS = 15
MOST_ROWS_AHEAD = 8
MOST_NOTES = 4


def sheet(briefing: Briefing) -> Markup:
    briefing = replace(briefing, printed=True)
    results = briefing.results
    return render(
        "operations/briefing/templates/sheet.html",
        study=results.name,
        date=text.day(briefing.date),
        page_style=markup.style("pages.css"),
        heading=parts.heading(briefing),
        status=parts.status_line(briefing),
        figures=figures.headline(briefing),
        map=still_map(results, briefing.day, briefing.model, briefing.cause),
        zones=zone_tables.of_day(briefing, MOST_ROWS),
        days_ahead=zone_tables.days_ahead(briefing, MOST_ROWS_AHEAD) if briefing.has_days_ahead else None,
        notes=_footnotes(briefing),
    )


def _footnotes(briefing: Briefing) -> list[str]:
    notes = parts.notes(briefing)
    footnotes = notes[:MOST_NOTES]
    if len(notes) > MOST_NOTES:
        footnotes.append(f"The dashboard has {len(notes) - MOST_NOTES} more notes.")
    footnotes.append(f"Made by firemap on {text.day(briefing.status.today)}.")
    footnotes.append(text.credit(briefing.results.study))
    return footnotes


def write_sheet(
    results: Results, out: Path, date: str | dt.date | None, model: str | None, cause: str | None, overwrite: bool
) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError("the briefing is a web page, so end the name with .html.", file=out)
    status = forecast_status(results)
    day = mapped_days.find_day(results, date)
    cause = choose("cause", cause or ALL, results.cause_choices)
    _check_day(results, status, day)
    model = _chosen_model(results, status, model)
    briefing = Briefing(results, status, day, model, cause, outlook.usual_threshold(results, cause))
    write_whole(results, out, lambda file: file.write(sheet(briefing).encode()), overwrite)


def _check_day(results: Results, status: ForecastStatus, day: int) -> None:
    if not status.span.start <= day < status.span.stop:
        covered = results.dates[status.span]
        raise InputError(
            f"The briefing covers {covered[0]} to {covered[-1]}.",
            remedy=f"For {results.dates[day]}, use the daily map or export.",
        )


def _chosen_model(results: Results, status: ForecastStatus, model: str | None) -> str:
    on_offer = models_on_offer(results, status)
    if model in results.models and model not in on_offer:
        raise InputError(f"The model {model!r} makes no forecasts.", remedy=f"Choose from {listing(on_offer)}.")
    return choose("model", model or results.occurrence.default_model, on_offer)
