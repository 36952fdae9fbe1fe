"""`firemap export`, whose options are the choices that the tables declare."""

from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

import firemap
from firemap import printing
from firemap.exports.catalogue import every_choice
from firemap.exports.tables import Choice


def _export(
    results: Annotated[Path, typer.Argument(metavar="RESULTS", help="A folder that `firemap build` wrote.")],
    table: Annotated[str, typer.Argument(help="Such as predictions, scores, zones, day or audit.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help=".csv, .parquet, .json; .tif, .gpkg, .geojson or .nc.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that firemap did not write.")] = False,
    **choices: Any,
) -> None:
    with printing.progress("Writing the table"):
        firemap.export(results, table, out, overwrite=overwrite, **choices)


def run(arguments: list[str]) -> None:
    choices = every_choice()

    def export(**typed: Any) -> None:
        """Write any table that a page shows."""
        for name, choice in choices.items():
            if choice.form == "pairs" and typed[name]:
                typed[name] = dict(map(_pair, typed[name]))
        _export(**typed)

    # Typer reads a command's options from its function's signature.
    *fixed, _ = signature(_export).parameters.values()
    parameters = [*fixed, *(_as_option(name, choice) for name, choice in choices.items())]
    export.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    export.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(export)
    app(arguments, prog_name="firemap export")


def _as_option(name: str, choice: Choice) -> Parameter:
    flag = f"--{choice.option or name}".replace("_", "-")
    option = typer.Option(flag, help=choice.help, metavar="NAME=VALUE" if choice.form == "pairs" else None)
    kind: Any = choice.kind if choice.form == "one" else list[str]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option])


def _pair(typed: str) -> tuple[str, str]:
    name, equals, value = typed.rpartition("=")
    if not equals:
        raise typer.BadParameter(f"write it as NAME=VALUE, not {typed!r}.")
    return name, value
