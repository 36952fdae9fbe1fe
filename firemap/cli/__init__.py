"""The `firemap` command."""

import sys

import typer

from firemap.cli import building, daily, forecaster, forecasting, languages, publishing, reading
from firemap.errors import InputError

app = typer.Typer(
    help="Daily wildfire probability maps, and how far to trust each model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for subject in (building, forecasting, forecaster, languages, publishing, daily, reading):
    app.add_typer(subject.app)


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"firemap: {error}", file=sys.stderr)
        sys.exit(2)
