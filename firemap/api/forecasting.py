"""Forecasts, replays and the season so far."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from firemap.api.arguments import AnyPath, Date
from firemap.api.reading import open_results

if TYPE_CHECKING:
    from firemap.store.results import Results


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
