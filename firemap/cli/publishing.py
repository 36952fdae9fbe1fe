"""The commands that write the briefing as files."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import firemap
from firemap.cli.options import Folder, Overwrite

app = typer.Typer()


Issued = Annotated[str | None, typer.Option(metavar="DATE", help="A past morning, as it was issued.")]
Revision = Annotated[int | None, typer.Option(help="Of that morning's forecast; by default its last.")]
Language = Annotated[str | None, typer.Option(help="Such as en, fr, es or pt; by default the study's.")]
Units = Annotated[str | None, typer.Option(metavar="metric|us", help="For people; by default the study's.")]


@app.command()
def briefing(
    results: Folder,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .html or .pdf file to write.")],
    issued: Issued = None,
    revision: Revision = None,
    date: Annotated[str | None, typer.Option(help="A day of the forecast; by default its first.")] = None,
    model: Annotated[str | None, typer.Option(help="By default the best in training.")] = None,
    cause: Annotated[str | None, typer.Option(help="By default all.")] = None,
    language: Language = None,
    units: Units = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the briefing as one web page that needs nothing else, or as a PDF."""
    firemap.briefing(
        results,
        out,
        issued=issued,
        revision=revision,
        date=date,
        model=model,
        cause=cause,
        language=language,
        units=units,
        overwrite=overwrite,
    )


@app.command()
def publish(
    results: Folder,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="New, empty, or published to before.")],
    issued: Issued = None,
    revision: Revision = None,
    language: Language = None,
    units: Units = None,
    site: Annotated[str | None, typer.Option(metavar="URL", help="The dashboard's address, for links.")] = None,
) -> None:
    """Write the briefing and the outlook as PDF, HTML, text, PNG, JSON, GeoJSON, NetCDF and GeoTIFF."""
    firemap.publish(results, out, issued=issued, revision=revision, language=language, units=units, site=site)
    print(f"Published to {out}.")
