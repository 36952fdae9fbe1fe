"""From files to results."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firemap.api.arguments import AnyPath, AnyStudy, Data
from firemap.api.reading import open_results

if TYPE_CHECKING:
    from firemap.inputs.questions import Candidate, Question
    from firemap.library.results import Results
    from firemap.pipeline.check import Check


def init_study(
    fires: Data,
    weather: Data | None = None,
    *,
    out: AnyPath,
    boundary: Data | None = None,
    where: Mapping[str, str | list[str]] | None = None,
    zones: Data | None = None,
    stations: Data | None = None,
    places: Data | None = None,
    settings: Mapping[str, Any] | None = None,
    ask: Callable[[Question], Candidate] | None = None,
    tell: Callable[[str], None] = lambda words: None,
) -> Path:
    """Write a study file for these data, with all that can be inferred from them.

    Data that is given as a DataFrame, a GeoDataFrame or a Dataset is saved beside the study file.

    Args:
        fires: A row per fire.
        weather: Stations' readings, or a grid.
        out: The study file to write. It must not exist yet.
        boundary: The land to map. By default it is drawn around the fires.
        where: Picks the boundary's shapes by their attributes, as in `{"name": ["Maule", "Biobío"]}`.
        zones: The shapes that fires are counted by.
        stations: Positions, for weather that only names its stations.
        places: Positions, for fires that only name their places.
        settings: These outrank what is inferred, as in `{"fires.date_format": "%d/%m/%Y"}`.
        ask: Is given each question that the data leaves open, and returns one of its candidates.
            Without it, the `InputError` has the `question`.
        tell: Is given what is still open, and where the study lies.

    Returns:
        The study file's path.
    """
    from firemap.errors import InputError
    from firemap.inputs.objects.standing_in import beside
    from firemap.inputs.setup.writing import closing_words, write_study

    given = {
        "fires.path": ("fires", fires),
        "weather.path": ("weather", weather),
        "region.boundary": ("boundary", boundary),
        "region.zones.path": ("zones", zones),
        "weather.places.path": ("stations", stations),
        "fires.places.path": ("places", places),
    }
    if where and boundary is None:
        raise InputError("There is no boundary to pick from.", setting="--boundary", remedy="Give --boundary too.")
    with beside(Path(out)) as stand_ins:
        stated: dict[str, Any] = {
            setting: str(stand_ins.file(data, argument))
            for setting, (argument, data) in given.items()
            if data is not None
        }
        if where:
            stated["region.boundary"] = {"path": stated["region.boundary"], "where": dict(where)}
        proposal = write_study(stated | stand_ins.settings(settings or {}, cite=str), Path(out), ask)
    for words in closing_words(proposal):
        tell(words)
    return Path(out)


def check_study(study: AnyStudy, *, data_dir: AnyPath | None = None) -> Check:
    """Read and check a study's data without fitting.

    Args:
        study: As for `build_study`.
        data_dir: As for `build_study`.

    Returns:
        Its `audit` and `notes`, and about the `seconds` and `gigabytes` that a build will take.
    """
    from firemap.inputs.objects.standing_in import for_one_call
    from firemap.pipeline.check import check

    folder = _data_folder(study, data_dir)
    with for_one_call(folder) as stand_ins:
        return check(stand_ins.study_file(study), folder)


def build_study(
    study: AnyStudy,
    out: AnyPath,
    *,
    data_dir: AnyPath | None = None,
    classifiers: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Fit a study and store its results.

    Args:
        study: A study file, or a dict of its tables. In a dict, a DataFrame, a GeoDataFrame or a Dataset may
            stand wherever the file has a path.
        out: The results folder. It keeps any earlier results until these are whole.
        data_dir: Where the study's paths start. By default, the study file's folder, or for a dict the current one.
        classifiers: scikit-learn classifiers to fit beside the study's models, by name.
        scheduler: The address of a Dask cluster.
        progress: Is given each step's name.
    """
    from firemap.inputs.objects.standing_in import for_one_call
    from firemap.pipeline.building import build

    folder = _data_folder(study, data_dir)
    with for_one_call(folder) as stand_ins:
        build(stand_ins.study_file(study), Path(out), folder, classifiers or {}, progress, scheduler)
    return open_results(Path(out))


def _data_folder(study: AnyStudy, data_dir: AnyPath | None) -> Path:
    if data_dir is not None:
        return Path(data_dir)
    return Path(study).parent if isinstance(study, str | os.PathLike) else Path()


def add_model(results: AnyPath, file: Data, *, name: str, column: str | None = None, replace: bool = False) -> Results:
    """Add a model's probabilities for the rows of the `predictions` table.

    Args:
        results: A results folder, or opened results.
        file: A CSV file, a Parquet file or a DataFrame.
        name: The model's name on every page.
        column: The one that holds the probabilities, if that is not clear.
        replace: Whether it may take the place of an added model of that name.
    """
    from firemap.analyses.occurrence.fitting import added
    from firemap.inputs.objects.standing_in import for_one_call

    with for_one_call() as stand_ins:
        added.add_model(Path(results), stand_ins.file(file, "predictions"), name, column, replace)
    return open_results(Path(results))


def remove_model(results: AnyPath, *, name: str) -> Results:
    """Remove a model that `add_model` added."""
    from firemap.analyses.occurrence.fitting import added

    added.remove_model(Path(results), name)
    return open_results(Path(results))


def simulate_district(folder: AnyPath, *, seed: int = 1, seasons: int = 21, troubles: bool = True) -> Path:
    """Write a fictional district's input files and true probabilities, and return its study file."""
    from firemap.simulate.district import write_district

    return write_district(Path(folder), seed, seasons, troubles)
