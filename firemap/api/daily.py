"""The whole morning, unattended."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from firemap.api.arguments import AnyPath, Date

if TYPE_CHECKING:
    from firemap.operations.daily.report import Report


def daily(
    job: AnyPath,
    *,
    date: Date | None = None,
    dry_run: bool = False,
    progress: Callable[[str], None] = lambda step: None,
) -> Report:
    """Fetch, forecast, publish and notify, as the job file says, for the morning `date`, by default today.

    If anything went wrong, it does what it still can, sends the alert, and raises an `InputError` with the `report`.
    A `dry_run` fetches and forecasts in a copy of the results, and neither publishes nor sends.
    """
    from firemap.dates import read_date
    from firemap.operations.daily import run

    return run.daily(Path(job), None if date is None else read_date(date, "--date"), dry_run, progress)
