"""What is asked of one run, and the checks on its dates."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.dates import read_date
from firemap.errors import InputError
from firemap.seasons import DAY
from firemap.store.runs import DateRange
from firemap.store.today import real_today

Date = str | dt.date
MOST_SEASONS = 30  # between the study's last and a forecast


@dataclass(frozen=True)
class Request:
    """The options of `firemap forecast`."""

    weather: Sequence[Path] = ()
    fires: Path | None = None
    issued: Date | None = None
    fires_through: Date | None = None
    replace: tuple[Date, Date] | None = None
    allow_gaps: bool = False
    lightning: Path | None = None
    accept: Sequence[str] = ()
    reject: Sequence[str] = ()


@dataclass(frozen=True)
class RunDates:
    today: np.datetime64  # read once, since a run may go on past midnight
    issued: np.datetime64
    replaced: list[DateRange]  # at most one
    stated_through: np.datetime64 | None  # the last day whose fire reports the user says are complete

    @classmethod
    def of(cls, request: Request, models: OperationalModels) -> Self:
        today = real_today(models.results)
        issued = read_date(request.issued, "--issued") if request.issued else today
        dates = cls(today, issued, _replaced(request), _stated_through(request, issued))
        _check_issued(issued, models)
        return dates

    @property
    def yesterday(self) -> np.datetime64:
        """The day before the morning of issue."""
        return self.issued - DAY

    @property
    def in_real_time(self) -> bool:
        return bool(abs(self.issued - self.today) <= DAY)


def _replaced(request: Request) -> list[DateRange]:
    if not request.replace:
        return []
    first, last = (read_date(date, "--replace") for date in request.replace)
    if not request.fires:
        raise InputError(
            "--replace puts the fires of --fires in the place of those stored.", remedy="Give --fires too."
        )
    if first > last:
        raise InputError("--replace runs backwards.", remedy=f"Write --replace {last} {first}.")
    return [DateRange.of(first, last)]


def _stated_through(request: Request, issued: np.datetime64) -> np.datetime64 | None:
    if request.fires_through is None:
        return None
    yesterday = issued - DAY
    if str(request.fires_through).casefold() == "yesterday":
        return yesterday
    return min(read_date(request.fires_through, "--fires-through"), yesterday)


def _check_issued(issued: np.datetime64, models: OperationalModels) -> None:
    first_season, last_season = models.summary.seasons
    year = int(np.datetime_as_string(issued, unit="Y"))
    if year > last_season + MOST_SEASONS:
        raise InputError(
            f"{issued} is over {MOST_SEASONS} years after the study's last season.",
            setting="--issued",
            action="Check",
            remedy="Correct --issued.",
        )
    if issued <= models.last_fitted_day:
        raise InputError(
            f"The forecast models have learned from the seasons {first_season} to {last_season}, so a forecast for "
            f"{issued} would know its own fires.",
            setting="--issued",
            remedy=f"Give --issued a date from {models.period_start} on; the daily map has the earlier days.",
        )
