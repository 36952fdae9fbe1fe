"""Everything that the command line does, as Python calls. Each imports only what it needs."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from firemap.store.results import Results

AnyPath = str | os.PathLike[str]


def build_study(
    study: AnyPath,
    out: AnyPath,
    *,
    data_dir: AnyPath | None = None,
    classifiers: Mapping[str, Any] | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Fit a study and store its results in `out`, which keeps any earlier results until these are whole.

    Paths in the study resolve against `data_dir`, or else the study file's folder. `classifiers` names
    scikit-learn classifiers to fit beside the study's models.
    """
    from firemap.build.pipeline import build

    folder = Path(study).parent if data_dir is None else Path(data_dir)
    build(Path(study), Path(out), folder, classifiers or {}, progress)
    return open_results(out)


def add_model(
    results: AnyPath, file: AnyPath, *, name: str, column: str | None = None, replace: bool = False
) -> Results:
    """Add a model's probabilities for the rows of the `predictions` table, from a CSV or Parquet file."""
    from firemap.build import added

    added.add_model(Path(results), Path(file), name, column, replace)
    return open_results(results)


def remove_model(results: AnyPath, *, name: str) -> Results:
    """Remove a model that `add_model` added."""
    from firemap.build import added

    added.remove_model(Path(results), name)
    return open_results(results)


def open_results(results: AnyPath | Results) -> Results:
    """Open the current results in a folder that a build wrote."""
    from firemap.store.folder import read_manifest
    from firemap.store.results import Results

    return results if isinstance(results, Results) else Results(Path(results), read_manifest(Path(results)))


def score(results: AnyPath | Results, *, alpha: float = 1, beta: float = 99) -> pd.DataFrame:
    """The test seasons' scores, with a row per cause and model."""
    return table(results, "scores", alpha=alpha, beta=beta)


def table(results: AnyPath | Results, name: str, **choices: Any) -> pd.DataFrame:
    """A table that a page shows. `choices` are date, season, model, cause, zone, cell, alpha, beta, discount."""
    import pandas as pd

    from firemap.explore.tables import table_parts

    return pd.concat(table_parts(open_results(results), name, choices), ignore_index=True)


def export(results: AnyPath | Results, name: str, out: AnyPath, **choices: Any) -> None:
    """Write a table to `out`, as CSV or Parquet by its ending."""
    from firemap.explore.files import save
    from firemap.explore.tables import table_parts

    save(table_parts(open_results(results), name, choices), Path(out))


def serve(*results: AnyPath, port: int | None = None, open_browser: bool = False) -> None:
    """Run the dashboard on this computer until interrupted. With no results, it shows the demo."""
    from firemap.ui.server import run

    run([Path(folder) for folder in results], port, open_browser)


def simulate_district(folder: AnyPath, *, seed: int = 1, seasons: int = 21, troubles: bool = True) -> Path:
    """Write a fictional district's input files and true probabilities, and return its study file."""
    from firemap.simulate.district import write_district

    return write_district(Path(folder), seed, seasons, troubles)
