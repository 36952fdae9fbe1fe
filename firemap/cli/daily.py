"""The command that a scheduler runs every morning."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import firemap
from firemap import printing

app = typer.Typer()


@app.command()
def daily(
    job: Annotated[Path, typer.Argument(metavar="JOB.toml", help="The job file.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be sent. Change, publish and send nothing.")
    ] = False,
    date: Annotated[str | None, typer.Option("--date", metavar="DATE", help="The morning; by default today.")] = None,
) -> None:
    """Fetch the weather and fires, forecast, publish and notify."""
    from firemap.operations.daily.printing import describe
    from firemap.operations.daily.report import DailyFailed

    try:
        with printing.progress() as step:
            report = firemap.daily(job, date=date, dry_run=dry_run, progress=step)
    except DailyFailed as failure:
        print(*describe(failure.report, dry_run), sep="\n")
        raise
    print(*describe(report, dry_run), sep="\n")
