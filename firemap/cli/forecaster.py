"""The commands with which a forecaster has the last word."""

from __future__ import annotations

from typing import Annotated

import typer

import firemap
from firemap.cli.options import Folder
from firemap.errors import InputError

app = typer.Typer()

Who = Annotated[str | None, typer.Option(metavar="NAME", help="Who signs it; by default this account.")]
Issued = Annotated[str | None, typer.Option(metavar="DATE", help="Refuse unless this is the latest morning of issue.")]
Revision = Annotated[int | None, typer.Option(metavar="N", help="Refuse unless this is still the latest revision.")]


@app.command()
def note(
    results: Folder,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="Without it, list what is in force.")] = None,
    withdraw: Annotated[int | None, typer.Option(metavar="N", help="Withdraw the note of this number.")] = None,
    who: Who = None,
    issued: Issued = None,
    revision: Revision = None,
) -> None:
    """Add a forecaster's note to this morning's briefing, or withdraw one."""
    from firemap.operations.forecaster import printing

    if text is not None and withdraw is not None:
        raise InputError("Give either a note or --withdraw.")
    if text is not None:
        lines = printing.saved(firemap.note(results, text, who=who, issued=issued, revision=revision))
    elif withdraw is not None:
        lines = printing.saved(firemap.withdraw_note(results, withdraw, who=who, issued=issued, revision=revision))
    else:
        lines = printing.standing(firemap.open_results(results))
    print(*lines, sep="\n")


@app.command()
def override(
    results: Folder,
    zone: Annotated[str, typer.Option(metavar="NAME", help='A zone, or "Whole region".')],
    level: Annotated[str | None, typer.Option(metavar="NAME", help="By default it follows the expected fires.")] = None,
    expected: Annotated[float | None, typer.Option(metavar="FIRES", help="Fires a day, of all causes.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why. Required, unless withdrawing.")] = "",
    date: Annotated[str | None, typer.Option("--date", metavar="DATE", help="By default the morning of issue.")] = None,
    through: Annotated[str | None, typer.Option(metavar="DATE", help="The last of a run of days.")] = None,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Give these days back to the model.")] = False,
    who: Who = None,
    issued: Issued = None,
    revision: Revision = None,
) -> None:
    """Override a zone's level or expected fires, with a reason. The model's figure stays beside it."""
    from firemap.operations.forecaster import printing

    if withdraw and (level is not None or expected is not None):
        raise InputError("--withdraw takes no --level and no --expected.")
    if withdraw:
        changed = firemap.withdraw_override(
            results, zone, date=date, through=through, who=who, issued=issued, revision=revision
        )
    else:
        changed = firemap.override(
            results,
            zone,
            reason=reason,
            level=level,
            expected=expected,
            date=date,
            through=through,
            who=who,
            issued=issued,
            revision=revision,
        )
    print(*printing.saved(changed), sep="\n")
