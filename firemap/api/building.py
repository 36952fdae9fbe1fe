"""From files to results."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firemap.api.arguments import AnyPath
from firemap.api.reading import open_results

if TYPE_CHECKING:
    from firemap.inputs.questions import Candidate, Question
    from firemap.pipeline.check import Check
    from firemap.store.results import Results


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


def simulate_district(folder: AnyPath, *, seed: int = 1, seasons: int = 21, troubles: bool = True) -> Path:
    """Write a fictional district's input files and true probabilities, and return its study file."""
    from firemap.simulate.district import write_district

    return write_district(Path(folder), seed, seasons, troubles)
