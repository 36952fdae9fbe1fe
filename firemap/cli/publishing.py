"""The commands that write the briefing as files."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import firemap
from firemap.cli.options import Folder, Overwrite

app = typer.Typer()


@app.command()
def briefing(
    results: Folder,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    issued: Annotated[str | None, typer.Option(metavar="DATE", help="A past morning, as it was issued.")] = None,
    revision: Annotated[int | None, typer.Option(help="Of that morning's forecast; by default its last.")] = None,
    date: Annotated[str | None, typer.Option(help="A day of the forecast; by default its first.")] = None,
    model: Annotated[str | None, typer.Option(help="By default the best in training.")] = None,
    cause: Annotated[str | None, typer.Option(help="By default all.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the briefing as one page that needs nothing else and prints on one sheet."""
    firemap.briefing(
        results, out, issued=issued, revision=revision, date=date, model=model, cause=cause, overwrite=overwrite
    )
