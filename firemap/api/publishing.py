"""The briefing, as files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from firemap.api.arguments import AnyPath, Date
from firemap.api.reading import open_results

if TYPE_CHECKING:
    from firemap.library.results import Results
    from firemap.operations.briefing.content import Briefing


def briefing(
    results: AnyPath | Results,
    out: AnyPath,
    *,
    issued: Date | None = None,
    revision: int | None = None,
    date: Date | None = None,
    model: str | None = None,
    cause: str | None = None,
    language: str | None = None,
    units: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write the briefing as one self-contained HTML page, or as a PDF if `out` ends with .pdf.

    With `issued`, it is that morning's as it was issued, by default in its last `revision`.
    """
    from firemap.language import Reader, reading_as
    from firemap.operations.briefing.choosing import chosen_briefing
    from firemap.operations.briefing.sheet import write_sheet

    current = open_results(results).current
    with reading_as(Reader.of_study(current.study, language, units)):
        chosen = chosen_briefing(current, issued=issued, revision=revision, date=date, model=model, cause=cause)
        write_sheet(chosen, Path(out), overwrite)


def publish(
    results: AnyPath | Results,
    out: AnyPath,
    *,
    issued: Date | None = None,
    revision: int | None = None,
    language: str | None = None,
    units: str | None = None,
    site: str | None = None,
) -> Path:
    """Write the briefing and the whole outlook into the folder `out`, whose files all change in one step.

    With `issued`, it is that morning's as it was issued. `site` is the dashboard's public address, for links.
    """
    from firemap.language import Reader, reading_as
    from firemap.operations.publishing import run

    opened = open_results(results)

    def choose() -> Briefing:
        latest = open_results(results)
        is_unchanged = latest.contents == opened.contents  # then what has been read from it serves again
        return run.briefing_to_publish((opened if is_unchanged else latest).current, issued, revision)

    with reading_as(Reader.of_study(opened.study, language, units)):
        run.publish(choose, Path(out), site)
    return Path(out)
