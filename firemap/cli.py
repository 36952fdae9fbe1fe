"""The `firemap` command."""

from __future__ import annotations

import json
import sys
import tomllib
from pathlib import Path
from typing import Annotated

import typer

from firemap import api, printing
from firemap.errors import InputError

app = typer.Typer(
    help="Daily wildfire probability maps, and how far to trust each model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that firemap did not write.")]
Folder = Annotated[Path, typer.Argument(metavar="RESULTS", help="A folder that `firemap build` wrote.")]
StudyFile = Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The study file.")]
DataDir = Annotated[Path | None, typer.Option(help="Where the study's paths start; by default, its own folder.")]
Alpha = Annotated[float, typer.Option(help="The Beta family's α, above -1.")]
Beta = Annotated[float, typer.Option(help="Its β. A missed fire costs as much as β/α false alarms.")]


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
        api.init_study(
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
        checked = api.check_study(study, data_dir=data_dir)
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
        results = api.build_study(study, out, data_dir=data_dir, scheduler=scheduler, progress=step)
    printing.build(results)
    print(f"\nStored in {out}. See it with: firemap serve {out}")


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
    before = api.open_results(results)
    with printing.progress() as step:
        after = api.forecast(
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
        replayed = api.replay(results, season=season, out=out, forecasts=forecasts or (), progress=step)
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
        fitted = api.season(results, through=through, progress=step)
    from firemap.analyses.count_and_size.printing import season_so_far

    print(*season_so_far(fitted), sep="\n")


@app.command()
def power_study(
    level: Annotated[list[float] | None, typer.Option(help="ln(fires a day); by default -1, -0.5 and 0.")] = None,
    spread: Annotated[list[float] | None, typer.Option(help="Of the daily effect; by default 0.25, 0.5 and 1.")] = None,
    link: Annotated[list[float] | None, typer.Option(help="The true γ; by default 0, 0.5 and 1.")] = None,
    repeats: Annotated[int, typer.Option(help="Seasons for each setting. Each takes a few seconds.")] = 20,
    seed: Annotated[int, typer.Option(min=0)] = 1,
) -> None:
    """Print, as CSV, how often each test finds a link between count and size. Repeat an option for more values."""
    given = {name: values for name, values in (("levels", level), ("spreads", spread), ("links", link)) if values}
    with printing.progress() as step:
        table = api.power_study(**given, repeats=repeats, seed=seed, progress=step)
    print(table.round(3).to_csv(index=False, lineterminator="\n"), end="")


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
    api.briefing(
        results, out, issued=issued, revision=revision, date=date, model=model, cause=cause, overwrite=overwrite
    )


@app.command()
def serve(
    results: Annotated[list[Path] | None, typer.Argument(help="Results folders; with none, the demo.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 is all of them.")] = "127.0.0.1",
    url: Annotated[str | None, typer.Option(help="Where viewers reach it, as through a proxy.")] = None,
    login: Annotated[Path | None, typer.Option(metavar="FILE", help="The OIDC provider, and who may enter.")] = None,
    public: Annotated[bool, typer.Option("--public", help="Let anyone read it.")] = False,
) -> None:
    """Run the dashboard. Sharing it takes --login or --public."""
    api.serve(*(results or ()), port=port, open_browser=open_browser, host=host, url=url, login=login, public=public)


@app.command()
def score(
    results: Folder,
    alpha: Alpha = 1,
    beta: Beta = 99,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Score every model on the test seasons."""
    scores = api.score(results, alpha=alpha, beta=beta)
    if as_json:
        print(json.dumps(scores.astype(object).where(scores.notna(), None).to_dict("records"), indent=1))
    else:
        from firemap.analyses.occurrence import printing as occurrence

        print(occurrence.scores(scores))
        for cause, verdict in api.table(results, "verdict", alpha=alpha, beta=beta).itertuples(index=False):
            print(f"{cause}: {verdict}")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def export(context: typer.Context) -> None:
    """Write any table that a page shows."""
    # Its options come from the tables, which the other commands need not load.
    from firemap.exports import command

    command.run(context.args)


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
        changed = api.add_model(results, file, name=name, column=column, replace=replace)
    print(f"Added {name}, from the column {changed.occurrence.added[name].column!r}.")
    from firemap.analyses.occurrence import printing as occurrence

    print(*occurrence.warnings(changed, [name]), occurrence.scores(api.score(changed)), sep="\n")
    for words in occurrence.gains_over_index(changed):
        print(words)


@app.command()
def remove_model(results: Folder, name: Annotated[str, typer.Option(help="An added model.")]) -> None:
    """Remove a model that add-model added."""
    api.remove_model(results, name=name)


@app.command()
def simulate(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    seed: Annotated[int, typer.Option(min=0)] = 1,
) -> None:
    """Write the input files and study file of a fictional district, to try or to copy from."""
    study = api.simulate_district(folder, seed=seed)
    print(f"Build it with: firemap build {study} --out {Path('results', folder.resolve().name)}")


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"firemap: {error}", file=sys.stderr)
        sys.exit(2)
