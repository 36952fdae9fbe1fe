"""The briefing as one HTML file that needs nothing else, and prints on one sheet."""

import datetime as dt
from dataclasses import replace
from pathlib import Path

from firemap.analyses.occurrence.results import outlook
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.views.still import still_map
from firemap.errors import InputError, choose, listing
from firemap.exports.files import write_whole
from firemap.names import ALL
from firemap.operations.briefing.parts import Briefing, models_on_offer
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.ui import markup, text

MOST_ROWS, MOST_ROWS_AHEAD, MOST_NOTES = 15, 8, 4  # that fit the sheet


def sheet(briefing: Briefing) -> str:
    briefing = replace(briefing, printed=True)
    results, notes = briefing.results, briefing.notes()
    notes[MOST_NOTES:] = [f"The dashboard has {len(notes) - MOST_NOTES} more notes."] * (len(notes) > MOST_NOTES)
    ahead = f"<h2>The days ahead</h2>{briefing.days_ahead(MOST_ROWS_AHEAD)}" * (briefing.ahead["date"].nunique() > 1)
    source = f"Made by firemap on {text.day(briefing.standing.today)}. {text.credit(results.study)}"
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{text.escape(results.name)}, {text.day(briefing.date)}</title>{markup.style('pages.css', 'sheet.css')}"
        f'<body>{briefing.heading()}{briefing.status()}{briefing.figures()}<div class="pair">'
        f"<div>{still_map(results, briefing.day, briefing.model, briefing.cause)}</div>"
        f"<div>{briefing.zone_table(MOST_ROWS)}</div></div>"
        f"{ahead}{markup.note(' '.join([*notes, source]))}</body></html>"
    )


def write_sheet(
    results: Results, out: Path, date: str | dt.date | None, model: str | None, cause: str | None, overwrite: bool
) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out}: the briefing is a web page, so end the name with .html.")
    own, day, cause = (
        forecast_status(results),
        mapped_days.find_day(results, date),
        choose("cause", cause or ALL, results.cause_choices),
    )
    if not own.span.start <= day < own.span.stop:
        first, last = results.dates[own.span][[0, -1]]
        raise InputError(
            f"The briefing covers {first} to {last}. For {results.dates[day]}, use the daily map or export."
        )
    if model in results.models and model not in models_on_offer(results, own):
        raise InputError(
            f"The model {model!r} makes no forecasts. Choose from {listing(models_on_offer(results, own))}."
        )
    model = choose("model", model or results.occurrence.default_model, models_on_offer(results, own))
    briefing = Briefing(results, own, day, model, cause, outlook.usual_threshold(results, cause))
    write_whole(results, out, lambda file: file.write(sheet(briefing).encode()), overwrite)
