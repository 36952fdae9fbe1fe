"""Stored results, as tables and on the dashboard."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from firemap.api.arguments import AnyPath

if TYPE_CHECKING:
    import pandas as pd

    from firemap.library.results import Results


def open_results(results: AnyPath | Results) -> Results:
    """Open the current results in a folder that a build wrote."""
    from firemap.library.results import Results
    from firemap.store import results as stored
    from firemap.store.folder import whole_manifest

    if isinstance(results, stored.Results):
        return cast(Results, results)
    return Results(Path(results), whole_manifest(Path(results)))


def open_demo() -> Results:
    """Open the results of the simulated district that come with firemap. They need no build."""
    from firemap.store.folder import demo_folder

    return open_results(demo_folder())


def review(
    results: AnyPath | Results, out: AnyPath, *, alpha: float = 1, beta: float = 99, overwrite: bool = False
) -> None:
    """Write a model review as one HTML file that needs no network: data, split, scores, calibration and limits.

    Args:
        results: A results folder, or opened results.
        out: The file to write.
        alpha: α of the Beta score.
        beta: β. With α = 1, a missed fire costs as much as β false alarms.
        overwrite: Whether to replace a file that firemap did not write.
    """
    from firemap.operations.review.document import write_review

    write_review(open_results(results), Path(out), alpha, beta, overwrite)


def score(results: AnyPath | Results, *, alpha: float = 1, beta: float = 99) -> pd.DataFrame:
    """The test seasons' scores, with a row per cause and model. With α = 1, a missed fire costs β false alarms."""
    return table(results, "scores", alpha=alpha, beta=beta)


def table(results: AnyPath | Results, name: str, **choices: Any) -> pd.DataFrame:
    """A table that a page shows. `choices` are those of its controls, such as date, model and cause."""
    import pandas as pd

    from firemap.exports.catalogue import table_parts

    return pd.concat(table_parts(open_results(results), name, choices), ignore_index=True)


def export(results: AnyPath | Results, name: str, out: AnyPath, *, overwrite: bool = False, **choices: Any) -> None:
    """Write a table to `out`, as CSV, Parquet, JSON, GeoTIFF, GeoPackage, GeoJSON or NetCDF by its ending.

    A file that firemap did not write is replaced only with `overwrite`.
    """
    from firemap.exports import catalogue

    catalogue.export(open_results(results), name, Path(out), choices, overwrite)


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
