"""The commands that lead from files to results."""

from __future__ import annotations

import sys
import tomllib
from pathlib import Path
from typing import Annotated

import typer

import firemap
from firemap import printing
from firemap.cli.options import DataDir, Folder, StudyFile
from firemap.errors import InputError

app = typer.Typer()


@app.command()
def init(
    fires: Annotated[str, typer.Argument(help="A table or map of fires, or a pattern in quotes.")],
    out: Annotated[Path, typer.Option(metavar="STUDY.toml", help="The study file to write.")],
    weather: Annotated[str | None, typer.Argument(help="A table of readings, or a NetCDF or Zarr grid.")] = None,
    boundary: Annotated[Path | None, typer.Option(metavar="FILE", help="By default drawn around the fires.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Picks the boundary's shapes; repeat it.")
    ] = None,
    zones: Annotated[Path | None, typer.Option(metavar="FILE", help="Areas to count fires by.")] = None,
    stations: Annotated[Path | None, typer.Option(metavar="FILE", help="Positions, if the weather has none.")] = None,
    places: Annotated[Path | None, typer.Option(metavar="FILE", help="Positions, if the fires have none.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Such as fires.crs=EPSG:3005; repeat it.")
    ] = None,
) -> None:
    """Write a study file for your own files."""
    given = {}
    for setting in settings or ():
        key, _, typed = setting.partition("=")
        given[key] = _value(typed)
    closing_words: list[str] = []
    is_at_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    try:
        firemap.init_study(
            fires,
            weather,
            out=out,
            boundary=boundary,
            where=_values_by_column(where or []),
            zones=zones,
            stations=stations,
            places=places,
            settings=given,
            ask=printing.ask if is_at_terminal else None,
            tell=closing_words.append,
        )
    except InputError as error:
        raise printing.as_options(error) from None
    print(out.read_text(encoding="utf-8"))
    print(f"Check what was inferred in {out}. Then: firemap build {out} --out {Path('results', out.stem)}")
    print(*closing_words, sep="\n")


def _values_by_column(conditions: list[str]) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for condition in conditions:
        column, _, value = condition.partition("=")
        if not value.strip():
            raise InputError(f"--where {condition} needs a column and a value, as in --where name=Maule.")
        wanted.setdefault(column, []).append(value)
    return wanted


def _value(typed: str) -> object:
    """As in a study file, but text needs no quotes."""
    try:
        return tomllib.loads(f"value = {typed}")["value"]
    except tomllib.TOMLDecodeError:
        return typed


@app.command()
def check(study: StudyFile, data_dir: DataDir = None) -> None:
    """Read a study's files, and say what they hold and how long a build will take."""
    with printing.progress("Reading the inputs"):
        checked = firemap.check_study(study, data_dir=data_dir)
    printing.check(checked)


@app.command()
def build(
    study: StudyFile,
    out: Annotated[Path, typer.Option(metavar="RESULTS", help="The folder to write.")],
    data_dir: DataDir = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Fit on this Dask cluster.")] = None,
) -> None:
    """Fit a study's models and store the results."""
    with printing.progress() as step:
        results = firemap.build_study(study, out, data_dir=data_dir, scheduler=scheduler, progress=step)
    printing.build(results)
    print(f"\nStored in {out}. See it with: firemap serve {out}")


@app.command()
def add_model(
    results: Folder,
    file: Annotated[Path, typer.Argument(help="Probabilities for the rows that `export predictions` writes.")],
    name: Annotated[str, typer.Option(help="What the pages will call the model.")],
    column: Annotated[str | None, typer.Option(help="By default the one named NAME, or the only new one.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an added model of this name.")] = False,
) -> None:
    """Add your own model's predictions to every page."""
    with printing.progress("Reading and scoring the model"):
        changed = firemap.add_model(results, file, name=name, column=column, replace=replace)
    print(f"Added {name}, from the column {changed.occurrence.added[name].column!r}.")
    from firemap.analyses.occurrence import printing as occurrence

    print(*occurrence.warnings(changed, [name]), occurrence.scores(firemap.score(changed)), sep="\n")
    for words in occurrence.gains_over_index(changed):
        print(words)


@app.command()
def remove_model(results: Folder, name: Annotated[str, typer.Option(help="An added model.")]) -> None:
    """Remove a model that add-model added."""
    firemap.remove_model(results, name=name)


@app.command()
def simulate(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    seed: Annotated[int, typer.Option(min=0)] = 1,
    seasons: Annotated[int, typer.Option(help="Fewer make a quicker build.")] = 21,
) -> None:
    """Write the input files and study file of a fictional district, to try or to copy from."""
    study = firemap.simulate_district(folder, seed=seed, seasons=seasons)
    print(f"Build it with: firemap build {study} --out {Path('results', folder.resolve().name)}")
