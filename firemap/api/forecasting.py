"""Forecasts, replays and the season so far."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from firemap.api.arguments import AnyPath, Data, Date
from firemap.api.reading import open_results

if TYPE_CHECKING:
    from firemap.library.results import Results


def forecast(
    results: AnyPath,
    *,
    weather: Data | Sequence[Data] = (),
    fires: Data | None = None,
    issued: Date | None = None,
    fires_through: Date | None = None,
    replace: tuple[Date, Date] | None = None,
    allow_gaps: bool = False,
    lightning: Data | None = None,
    accept: str | Sequence[str] = (),
    reject: str | Sequence[str] = (),
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Take new weather and fire reports, and issue up to 14 days of maps.

    Args:
        results: A results folder, or opened results.
        weather: Readings and forecasts: one file, DataFrame or Dataset, or several.
        fires: The new reports.
        issued: The morning of issue. By default, today.
        fires_through: The date through which the reports are complete, or "yesterday".
        replace: The first and last dates on which `fires` takes the place of all stored fires.
        allow_gaps: Whether to go on after days with no weather.
        lightning: The new strikes.
        accept: Readings to use though the checks doubt them, named as in "Nice 2021-06-02 rain".
        reject: Readings to set aside, named in the same way.
        progress: Is given each step's name.

    Returns:
        The results with this forecast.
    """
    from firemap.inputs.objects.standing_in import for_one_call
    from firemap.operations.forecast import run

    with for_one_call() as stand_ins:
        request = run.Request(
            weather=stand_ins.files(weather, "weather"),
            fires=None if fires is None else stand_ins.file(fires, "fires"),
            issued=issued,
            fires_through=fires_through,
            replace=replace,
            allow_gaps=allow_gaps,
            lightning=None if lightning is None else stand_ins.file(lightning, "lightning"),
            accept=[accept] if isinstance(accept, str) else accept,
            reject=[reject] if isinstance(reject, str) else reject,
        )
        run.forecast(Path(results), request, progress)
    return open_results(Path(results))


def replay(
    results: AnyPath,
    *,
    season: int,
    out: AnyPath,
    forecasts: Data | Sequence[Data] = (),
    progress: Callable[[str], None] = lambda step: None,
) -> Results:
    """Issue a test season morning by morning, with only what was known on each, into a copy of the results at `out`.

    `forecasts` are that season's archived weather forecasts. Without any, their errors are simulated.
    """
    from firemap.inputs.objects.standing_in import for_one_call
    from firemap.operations.replay import run

    with for_one_call() as stand_ins:
        run.replay(Path(results), season, Path(out), stand_ins.files(forecasts, "forecasts"), progress)
    return open_results(out)


def season(
    results: AnyPath, *, through: Date | None = None, progress: Callable[[str], None] = lambda step: None
) -> Results:
    """Fit the joint model of count and size on a season so far, by default through the latest fire reports."""
    from firemap.analyses.count_and_size.fitting import so_far

    so_far.update(Path(results), through, progress)
    return open_results(Path(results))
