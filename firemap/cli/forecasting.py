"""The commands that issue forecasts."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import firemap
from firemap import printing
from firemap.cli.options import Folder

app = typer.Typer()


@app.command()
def forecast(
    results: Folder,
    weather: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Readings, and forecasts from the day of issue on. May be repeated."),
    ] = None,
    fires: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Newly reported fires; old ones may be among them.")
    ] = None,
    issued: Annotated[str | None, typer.Option(metavar="DATE", help="The morning of issue; by default today.")] = None,
    fires_through: Annotated[
        str | None,
        typer.Option(
            metavar="DATE",
            help="The date through which fire reports are complete, or 'yesterday'; by default the last fire's.",
        ),
    ] = None,
    replace: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="FIRST LAST", help="On these dates, the file's fires replace all that are stored."),
    ] = None,
    allow_gaps: Annotated[
        bool, typer.Option("--allow-gaps", help="Go on through days for which no weather exists.")
    ] = False,
    lightning: Annotated[Path | None, typer.Option(metavar="FILE", help="The strikes since the last run.")] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="READING", help='Use a reading that was set aside, such as "Nice 2021-06-02 rain".'),
    ] = None,
    reject: Annotated[
        list[str] | None,
        typer.Option(metavar="READING", help='Set readings aside, such as "Nice 2021-06-02..2021-06-09 wind".'),
    ] = None,
) -> None:
    """Take new weather and fires, and issue up to 14 days of maps."""
    before = firemap.open_results(results)
    with printing.progress() as step:
        after = firemap.forecast(
            results,
            weather=weather or (),
            fires=fires,
            issued=issued,
            fires_through=fires_through,
            replace=replace,
            allow_gaps=allow_gaps,
            lightning=lightning,
            accept=accept or (),
            reject=reject or (),
            progress=step,
        )
    printing.forecast(after, changed=after.manifest != before.manifest)


@app.command()
def replay(
    results: Folder,
    season: Annotated[int, typer.Option(metavar="YEAR", help="A test season, by its first year.")],
    out: Annotated[Path, typer.Option(metavar="COPY", help="The folder for the replayed results.")],
    forecasts: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Archived weather forecasts, or a folder of them; by default simulated."),
    ] = None,
) -> None:
    """Issue a test season morning by morning, with only what was known then, and say how the forecasts did."""
    with printing.progress() as step:
        replayed = firemap.replay(results, season=season, out=out, forecasts=forecasts or (), progress=step)
    from firemap.operations.findings.printing import describe_replay

    print(*describe_replay(replayed), sep="\n")


@app.command()
def season(
    results: Folder,
    through: Annotated[
        str | None, typer.Option(metavar="DATE", help="By default the last day with fire reports.")
    ] = None,
) -> None:
    """Fit count and size on the season so far: what kind of year it is, and the next seven days."""
    with printing.progress() as step:
        fitted = firemap.season(results, through=through, progress=step)
    from firemap.analyses.count_and_size.printing import season_so_far

    print(*season_so_far(fitted), sep="\n")
