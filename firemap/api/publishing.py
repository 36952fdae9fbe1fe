"""The briefing, as files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from firemap.api.arguments import AnyPath, Date
from firemap.api.reading import open_results

if TYPE_CHECKING:
    from firemap.store.results import Results


def briefing(
    results: AnyPath | Results,
    out: AnyPath,
    *,
    issued: Date | None = None,
    revision: int | None = None,
    date: Date | None = None,
    model: str | None = None,
    cause: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write the briefing as one self-contained HTML page, which prints on one sheet.

    With `issued`, it is that morning's as it was issued, by default in its last `revision`.
    """
    from firemap.operations.briefing.choosing import chosen_briefing
    from firemap.operations.briefing.sheet import write_sheet

    current = open_results(results).current
    chosen = chosen_briefing(current, issued=issued, revision=revision, date=date, model=model, cause=cause)
    write_sheet(chosen, Path(out), overwrite)
