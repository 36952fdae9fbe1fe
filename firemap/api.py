"""Everything that the command line does, as Python calls. Each imports only what it needs."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from firemap.inputs.questions import Candidate, Question
    from firemap.pipeline.check import Check
    from firemap.store.results import Results

AnyPath = str | os.PathLike[str]
Date = str | dt.date


def build_study(
    study: AnyPath,
    out: AnyPath,
    *,
    data_dir: AnyPath | None = None,
    classifiers: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Fit a study and store its results in `out`, which keeps any earlier results until these are whole.

    Paths in the study resolve against `data_dir`, or else the study file's folder. `classifiers` names
    scikit-learn classifiers to fit beside the study's models. `scheduler` is the address of a Dask cluster.
    """
    from firemap.pipeline.building import build

    folder = Path(study).parent if data_dir is None else Path(data_dir)
    build(Path(study), Path(out), folder, classifiers or {}, progress, scheduler)
    return open_results(out)


def init_study(
    fires: AnyPath,
    weather: AnyPath | None = None,
    *,
    out: AnyPath,
    boundary: AnyPath | None = None,
    where: Mapping[str, str | list[str]] | None = None,
    zones: AnyPath | None = None,
    stations: AnyPath | None = None,
    places: AnyPath | None = None,
    settings: Mapping[str, Any] | None = None,
    ask: Callable[[Question], Candidate] | None = None,
    tell: Callable[[str], None] = lambda words: None,
) -> Path:
    """Write a study file for these files, with all that can be inferred from them.

    `where` picks the boundary's shapes by their attributes, as in `{"name": ["Maule", "Biobío"]}`.
    `stations` and `places` give positions to weather and fires that lack them. `settings` outrank what is inferred,
    as in `{"fires.date_format": "%d/%m/%Y"}`. Where the files leave a choice open, `ask` is given the question and
    returns one of its candidates. Without `ask`, the `InputError` has the `question`. `tell` is given what is
    still open, and where the study lies.
    """
    from firemap.errors import InputError
    from firemap.inputs.setup.writing import closing_words, write_study

    paths = {
        "fires.path": fires,
        "weather.path": weather,
        "region.boundary": boundary,
        "region.zones.path": zones,
        "weather.places.path": stations,
        "fires.places.path": places,
    }
    stated: dict[str, Any] = {setting: os.fspath(path) for setting, path in paths.items() if path}
    if where:
        if not boundary:
            raise InputError("There is no boundary to pick from.", setting="--boundary", remedy="Give --boundary too.")
        stated["region.boundary"] = {"path": os.fspath(boundary), "where": dict(where)}
    proposal = write_study(stated | dict(settings or {}), Path(out), ask)
    for words in closing_words(proposal):
        tell(words)
    return Path(out)


def check_study(study: AnyPath, *, data_dir: AnyPath | None = None) -> Check:
    """Read and check a study's files without fitting: the audit, and about how long a build will take."""
    from firemap.pipeline.check import check

    return check(Path(study), Path(study).parent if data_dir is None else Path(data_dir))


def add_model(
    results: AnyPath, file: AnyPath, *, name: str, column: str | None = None, replace: bool = False
) -> Results:
    """Add a model's probabilities for the rows of the `predictions` table, from a CSV or Parquet file."""
    from firemap.analyses.occurrence.fitting import added

    added.add_model(Path(results), Path(file), name, column, replace)
    return open_results(results)


def remove_model(results: AnyPath, *, name: str) -> Results:
    """Remove a model that `add_model` added."""
    from firemap.analyses.occurrence.fitting import added

    added.remove_model(Path(results), name)
    return open_results(results)


def forecast(
    results: AnyPath,
    *,
    weather: AnyPath | Sequence[AnyPath] = (),
    fires: AnyPath | None = None,
    issued: Date | None = None,
    fires_through: Date | None = None,
    replace: tuple[Date, Date] | None = None,
    allow_gaps: bool = False,
    lightning: AnyPath | None = None,
    accept: str | Sequence[str] = (),
    reject: str | Sequence[str] = (),
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Take new weather and fire reports, and issue up to 14 days of maps on the morning `issued`, by default today.

    `fires_through` is the date through which the reports are complete, or "yesterday". `replace` has the first
    and last dates on which `fires` takes the place of all stored fires. `accept` and `reject` overrule the checks on
    readings, which they name as in "Nice 2021-06-02 rain".
    """
    from firemap.operations.forecast import run

    request = run.Request(
        weather=_as_paths(weather),
        fires=None if fires is None else Path(fires),
        issued=issued,
        fires_through=fires_through,
        replace=replace,
        allow_gaps=allow_gaps,
        lightning=None if lightning is None else Path(lightning),
        accept=[accept] if isinstance(accept, str) else accept,
        reject=[reject] if isinstance(reject, str) else reject,
    )
    run.forecast(Path(results), request, progress)
    return open_results(results)


def replay(
    results: AnyPath,
    *,
    season: int,
    out: AnyPath,
    forecasts: AnyPath | Sequence[AnyPath] = (),
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Issue a test season morning by morning, with only what was known on each, into a copy of the results at `out`.

    `forecasts` are that season's archived weather forecasts. Without any, their errors are simulated.
    """
    from firemap.operations.replay import run

    run.replay(Path(results), season, Path(out), _as_paths(forecasts), progress)
    return open_results(out)


def _as_paths(given: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(path) for path in given or ()]


def season(
    results: AnyPath, *, through: Date | None = None, progress: Callable[[str], None] = lambda step: None
) -> Results:
    """Fit the joint model of count and size on a season so far, by default through the latest fire reports."""
    from firemap.analyses.count_and_size.fitting import so_far

    so_far.update(Path(results), through, progress)
    return open_results(results)


def power_study(
    *,
    levels: Sequence[float] = (-1, -0.5, 0),
    spreads: Sequence[float] = (0.25, 0.5, 1),
    links: Sequence[float] = (0, 0.5, 1),
    repeats: int = 20,
    seed: int = 1,
    progress: Callable[[str], None] = lambda step: None,
) -> pd.DataFrame:
    """How often each test finds a link between count and size, in `repeats` simulated seasons of each setting."""
    from firemap.analyses.count_and_size.fitting.seasons import require_numpyro

    require_numpyro()
    from firemap.analyses.count_and_size.models import power

    return power.power_study(levels, spreads, links, repeats, seed, progress)


def briefing(
    results: AnyPath | Results,
    out: AnyPath,
    *,
    issued: Date | None = None,
    revision: int | None = None,
    date: Date | None = None,
    model: str | None = None,
    cause: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write the briefing as one self-contained HTML page, which prints on one sheet.

    With `issued`, it is that morning's as it was issued, by default in its last `revision`.
    """
    from firemap.operations.briefing.choosing import chosen_briefing
    from firemap.operations.briefing.sheet import write_sheet

    current = open_results(results).current
    chosen = chosen_briefing(current, issued=issued, revision=revision, date=date, model=model, cause=cause)
    write_sheet(chosen, Path(out), overwrite)


def open_results(results: AnyPath | Results) -> Results:
    """Open the current results in a folder that a build wrote."""
    from firemap.store.folder import whole_manifest
    from firemap.store.results import Results

    return results if isinstance(results, Results) else Results(Path(results), whole_manifest(Path(results)))


def score(results: AnyPath | Results, *, alpha: float = 1, beta: float = 99) -> pd.DataFrame:
    """The test seasons' scores, with a row per cause and model."""
    return table(results, "scores", alpha=alpha, beta=beta)


def table(results: AnyPath | Results, name: str, **choices: Any) -> pd.DataFrame:
    """A table that a page shows. `choices` are those of its controls, such as date, model and cause."""
    import pandas as pd

    from firemap.exports.catalogue import table_parts

    return pd.concat(table_parts(open_results(results), name, choices), ignore_index=True)


def export(results: AnyPath | Results, name: str, out: AnyPath, *, overwrite: bool = False, **choices: Any) -> None:
    """Write a table to `out`, as CSV, Parquet, GeoTIFF or GeoPackage by its ending.

    A file that firemap did not write is replaced only with `overwrite`.
    """
    from firemap.exports import catalogue

    catalogue.export(open_results(results), name, Path(out), choices, overwrite)


def serve(
    *results: AnyPath,
    port: int | None = None,
    open_browser: bool = False,
    host: str = "127.0.0.1",
    url: str | None = None,
    login: AnyPath | None = None,
    public: bool = False,
) -> None:
    """Run the dashboard until interrupted. With no results, it shows the demo.

    For others to reach it, at another `host` or through a proxy at `url`, it needs a `login` file or must be `public`.
    """
    from firemap.ui import server, sharing

    options = sharing.options(host, url, None if login is None else Path(login), public)
    server.run([Path(folder) for folder in results], host, port, open_browser, options)


def simulate_district(folder: AnyPath, *, seed: int = 1, seasons: int = 21, troubles: bool = True) -> Path:
    """Write a fictional district's input files and true probabilities, and return its study file."""
    from firemap.simulate.district import write_district

    return write_district(Path(folder), seed, seasons, troubles)
