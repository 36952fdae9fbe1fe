"""What forecasters have added to a briefing, with who and when. It is all shown as text."""

from collections.abc import Iterable
from itertools import groupby

from markupsafe import Markup

from firemap.language import tr
from firemap.operations.briefing import zone_tables
from firemap.operations.briefing.content import Briefing
from firemap.operations.forecaster.changes import Note, Override
from firemap.ui import text
from firemap.ui.templating import render


def notes(shown: Iterable[Note]) -> Markup:
    return render("operations/briefing/templates/notes.html", notes=[(note.text, _signature(note)) for note in shown])


def overrides(briefing: Briefing, shown: Iterable[Override]) -> Markup:
    """One that was made for several days is told once."""
    entries = []
    in_order = sorted(shown, key=lambda override: (override.zone, override.date))
    for _, same in groupby(in_order, key=lambda override: (override.zone, override.when, override.reason)):
        of_days = list(same)
        first = of_days[0]
        dates = text.listed(text.weekday_and_day(override.date) for override in of_days)
        place = f"{text.zone_name(first.zone)}, {dates}"
        entries.append((place, _change(briefing, of_days), first.reason, _signature(first)))
    return render("operations/briefing/templates/overrides.html", entries=entries)


def _change(briefing: Briefing, of_days: list[Override]) -> str:
    """Its sentences give the model's figure for each of the days."""
    override = of_days[0]
    ahead = briefing.ahead
    rows = ahead[(ahead["zone"] == override.zone) & ahead["date"].isin([day.date for day in of_days])]
    sentences = []
    if override.level:
        by_model = text.listed(map(zone_tables.level_name, rows["model_level"]))
        sentences.append(tr("Level {level} (model: {model}).", level=override.level, model=by_model))
    if override.expected is not None:
        fires = text.listed(dict.fromkeys(map(zone_tables.tenths, rows["expected"])))
        by_model = text.listed(map(zone_tables.tenths, rows["model_expected"]))
        sentences.append(tr("Expected fires {fires} (model: {model}).", fires=fires, model=by_model))
    return " ".join(sentences)


def _signature(change: Note | Override) -> str:
    return f"{change.who}, {text.day_and_time(change.when)} {change.when.tzname() or ''}".strip()
