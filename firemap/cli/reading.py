"""The commands that show stored results."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import typer

import firemap
from firemap import printing
from firemap.cli.options import Alpha, Beta, Folder, Overwrite

app = typer.Typer()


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
    firemap.serve(
        *(results or ()), port=port, open_browser=open_browser, host=host, url=url, login=login, public=public
    )


@app.command()
def score(
    results: Folder,
    alpha: Alpha = 1,
    beta: Beta = 99,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Score every model on the test seasons."""
    scores = firemap.score(results, alpha=alpha, beta=beta)
    if as_json:
        print(json.dumps(scores.astype(object).where(scores.notna(), None).to_dict("records"), indent=1))
    else:
        from firemap.analyses.occurrence import printing as occurrence

        print(occurrence.scores(scores))
        for cause, verdict in firemap.table(results, "verdict", alpha=alpha, beta=beta).itertuples(index=False):
            print(f"{cause}: {verdict}")


@app.command()
def review(
    results: Folder,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .html file to write.")],
    alpha: Alpha = 1,
    beta: Beta = 99,
    overwrite: Overwrite = False,
) -> None:
    """Write a model review as one web page: data, split, scores, calibration and limits."""
    firemap.review(results, out, alpha=alpha, beta=beta, overwrite=overwrite)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def export(context: typer.Context) -> None:
    """Write any table that a page shows."""
    # Its options come from the tables, which the other commands need not load.
    from firemap.exports import command

    command.run(context.args)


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
        table = firemap.power_study(**given, repeats=repeats, seed=seed, progress=step)
    print(table.round(3).to_csv(index=False, lineterminator="\n"), end="")
