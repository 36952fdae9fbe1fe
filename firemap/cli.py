"""The `firemap` command."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firemap import api
from firemap.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from firemap.store.results import Results

app = typer.Typer(
    help="Daily wildfire probability maps, and how far to trust each model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Folder = Annotated[Path, typer.Argument(metavar="RESULTS", help="A folder that `firemap build` wrote.")]
Alpha = Annotated[float, typer.Option(help="The Beta family's α, above -1.")]
Beta = Annotated[float, typer.Option(help="Its β. A missed fire costs as much as β/α false alarms.")]


@app.command()
def build(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The study file.")],
    out: Annotated[Path, typer.Option(metavar="RESULTS", help="The folder to write.")],
    data_dir: Annotated[
        Path | None, typer.Option(help="Where the study's paths start; by default, its own folder.")
    ] = None,
) -> None:
    """Fit a study's models and store the results."""
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Starting") as status:
        results = api.build_study(study, out, data_dir=data_dir, progress=lambda step: status.update(Text(step)))
    _report(results)
    print(f"\nStored in {out}. See it with: firemap serve {out}")


@app.command()
def serve(
    results: Annotated[list[Path] | None, typer.Argument(help="Results folders; with none, the demo.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
) -> None:
    """Run the dashboard on this computer."""
    api.serve(*(results or ()), port=port, open_browser=open_browser)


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
        _print_scores(scores)
        for cause, verdict in api.table(results, "verdict", alpha=alpha, beta=beta).itertuples(index=False):
            print(f"{cause}: {verdict}")


@app.command()
def export(
    results: Folder,
    table: Annotated[str, typer.Argument(help="Such as predictions, scores, zones, map or audit.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file.")],
    date: Annotated[str | None, typer.Option(help="YYYY-MM-DD; by default the latest day.")] = None,
    season: Annotated[int | None, typer.Option(help="By default the test seasons.")] = None,
    model: Annotated[str | None, typer.Option(help="By default the best in training.")] = None,
    cause: Annotated[str | None, typer.Option(help="By default all.")] = None,
    zone: Annotated[str | None, typer.Option(help="By default the whole region.")] = None,
    cell: Annotated[int | None, typer.Option(help="For cell_season.")] = None,
    alpha: Annotated[float | None, typer.Option(help="By default 1.")] = None,
    beta: Annotated[float | None, typer.Option(help="By default 99.")] = None,
    discount: Annotated[float | None, typer.Option(help="For the evidence tables; by default the study's.")] = None,
) -> None:
    """Write any table that a page shows."""
    api.export(
        results,
        table,
        out,
        date=date,
        season=season,
        model=model,
        cause=cause,
        zone=zone,
        cell=cell,
        alpha=alpha,
        beta=beta,
        discount=discount,
    )


@app.command()
def add_model(
    results: Folder,
    file: Annotated[Path, typer.Argument(help="Probabilities for the rows that `export predictions` writes.")],
    name: Annotated[str, typer.Option(help="What the pages will call the model.")],
    column: Annotated[str | None, typer.Option(help="By default the one named NAME, or the only new one.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an added model of this name.")] = False,
) -> None:
    """Add your own model's predictions to every page."""
    changed = api.add_model(results, file, name=name, column=column, replace=replace)
    print(f"Added {name}, from the column {changed.analysis('occurrence')['added'][name]['column']!r}.")
    _print_warnings(changed, [name])
    _print_scores(api.score(changed))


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


def _report(results: Results) -> None:
    for source, outcome, reason, rows, _ in results.table("audit").itertuples(index=False):
        print(f"{source if outcome == 'read' else '':8}{rows:>10,} {outcome}{': ' if reason else ''}{reason}")
    for note in results.manifest["notes"]:
        print(f"Note: {note}")
    if "occurrence" in results.manifest:
        _print_warnings(results, results.models)
        if results.analysis("occurrence")["scored"]:
            print()
            _print_scores(api.score(results))
        else:
            print("Nothing is scored: no day of the test seasons has both fire records and weather.")


def _print_warnings(results: Results, models: list[str]) -> None:
    for cause, model, warning in api.table(results, "warnings").itertuples(index=False):
        if model in models:
            print(f"Warning: {model}, {cause} fires: {warning}")


def _print_scores(scores: pd.DataFrame) -> None:
    forms = {
        "rows": ",",
        "observed": ",",
        "predicted": ",.0f",
        "auc_pr": ".4f",
        "log_score": ".5g",
        "beta_score": ".5g",
    }
    forms |= {"log_skill": "+.1%", "beta_skill": "+.1%"}
    print(scores.to_string(index=False, formatters={name: f"{{:{form}}}".format for name, form in forms.items()}))
    print("Rows are test cell-days. Skill is against climatology; lower scores and higher AUC-PR are better.")


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"firemap: {error}", file=sys.stderr)
        sys.exit(2)
