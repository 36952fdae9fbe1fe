"""A forecaster's notes and overrides. Each call makes a new revision of the latest issue.

`who` signs it, by default with this account's name. `issued` and `revision` name the forecast that the change was made
on: if that is no longer the latest, the change is refused.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from firemap.api.arguments import AnyPath, Date
from firemap.api.reading import open_results

if TYPE_CHECKING:
    from firemap.library.results import Results
    from firemap.operations.forecaster.editing import Editor


def note(
    results: AnyPath, text: str, *, who: str | None = None, issued: Date | None = None, revision: int | None = None
) -> Results:
    """Add a note to this morning's briefing."""
    _editor(results, who, issued, revision).note(text)
    return open_results(Path(results))


def withdraw_note(
    results: AnyPath, number: int, *, who: str | None = None, issued: Date | None = None, revision: int | None = None
) -> Results:
    """A note's number is that of the revision that added it."""
    _editor(results, who, issued, revision).withdraw_note(number)
    return open_results(Path(results))


def override(
    results: AnyPath,
    zone: str,
    *,
    reason: str,
    level: str | int | None = None,
    expected: float | None = None,
    date: Date | None = None,
    through: Date | None = None,
    who: str | None = None,
    issued: Date | None = None,
    revision: int | None = None,
) -> Results:
    """Set a zone's level, its expected fires a day, or both, on `date` (by default the morning of issue) or a run."""
    _editor(results, who, issued, revision).override(zone, date, through, level, expected, reason)
    return open_results(Path(results))


def withdraw_override(
    results: AnyPath,
    zone: str,
    *,
    date: Date | None = None,
    through: Date | None = None,
    who: str | None = None,
    issued: Date | None = None,
    revision: int | None = None,
) -> Results:
    """Give those days of a zone back to the model."""
    _editor(results, who, issued, revision).withdraw_override(zone, date, through)
    return open_results(Path(results))


def _editor(results: AnyPath, who: str | None, issued: Date | None, revision: int | None) -> Editor:
    from firemap.dates import read_date
    from firemap.operations.forecaster.editing import Editor, account_name

    morning = None if issued is None else read_date(issued, "--issued")
    return Editor(Path(results), account_name() if who is None else who, morning, revision)
