"""Notes, overrides and conflicts in words. What a forecaster typed is passed on as plain text."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from firemap.language import tr
from firemap.operations.forecaster.changes import Note, Override
from firemap.seasons import DAY
from firemap.store.change_log import Entry
from firemap.store.issues import Issue
from firemap.ui import text

MOST_QUOTED = 5  # changes, in a refusal


def runs(overrides: Sequence[Override]) -> list[list[Override]]:
    """Those that say the same of one zone on days in a row, taken together."""
    found: list[list[Override]] = []
    for override in sorted(overrides, key=lambda override: (override.zone, override.date)):
        if found and replace(found[-1][-1], date=found[-1][-1].date + DAY) == override:
            found[-1].append(override)
        else:
            found.append([override])
    return found


def of_note(note: Note) -> str:
    return tr("Note: “{note}” ({signature})", note=note.text, signature=_signature(note.who, note.when))


def of_run(run: Sequence[Override]) -> str:
    first = run[0]
    days = _days(first.date, run[-1].date)
    figures = _figures(first.level or first.lapsed_level, first.expected)
    words = _override(first.zone, days, figures, first.reason, _signature(first.who, first.when))
    if first.lapsed_level:
        return f"{words} {tr('The study’s levels have changed since, so this level is not applied. Set it again.')}"
    return words


def of_entry(entry: Entry) -> str:
    signature = _signature(entry.who, entry.when)
    if entry.kind == "note":
        return of_note(Note(entry.text, entry.who, entry.when, entry.revision))
    if entry.kind == "note withdrawn":
        return tr("A note was withdrawn ({signature}).", signature=signature)
    days = _days(np.datetime64(entry.dates[0]), np.datetime64(entry.dates[-1]))
    if entry.kind == "override withdrawn":
        return tr(
            "{zone}, {days}: the override was withdrawn ({signature}).", zone=entry.zone, days=days, signature=signature
        )
    return _override(entry.zone, days, _figures(entry.level, entry.expected), entry.text, signature)


def outdated(seen: Issue, latest: Issue, unseen: Sequence[Entry]) -> str:
    refusal = tr(
        "Nothing was saved. This change was made on revision {seen} of {seen_morning}, "
        "and the latest is revision {latest} of {latest_morning}.",
        seen=seen.revision,
        seen_morning=text.day(seen.morning),
        latest=latest.revision,
        latest_morning=text.day(latest.morning),
    )
    advice = tr("Read the latest, and save again if your change still holds.")
    return " ".join([refusal, *map(of_entry, unseen[-MOST_QUOTED:]), advice])


def _override(zone: str, days: str, figures: str, reason: str, signature: str) -> str:
    values = {"zone": zone, "days": days, "figures": figures, "reason": reason, "signature": signature}
    return tr("{zone}, {days}: {figures}. Reason: “{reason}” ({signature})", **values)


def _figures(level: str | None, expected: float | None) -> str:
    if expected is None:
        return tr("level {level}", level=level)
    if level is None:
        return tr("expected fires {fires}", fires=text.fires(expected))
    return tr("level {level}, expected fires {fires}", level=level, fires=text.fires(expected))


def _days(first: np.datetime64, last: np.datetime64) -> str:
    if first == last:
        return text.short_day(first)
    return tr("{first} to {last}", first=text.short_day(first), last=text.short_day(last))


def _signature(who: str, when: dt.datetime) -> str:
    """The time is the study's. A study with no time zone has UTC, and says so."""
    time = when.time().isoformat("minutes")
    if not when.utcoffset():
        time += " UTC"
    return tr("{who}, {date} at {time}", who=who, date=text.day(np.datetime64(when.date())), time=time)
