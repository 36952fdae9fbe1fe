"""A morning's fires, and the day through which they have earned to count as complete."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.operations.daily.intake import Intake, Taken, has_other_rows
from firemap.operations.daily.job import FireFeed
from firemap.operations.forecast import files
from firemap.operations.forecast.input_log import as_day
from firemap.seasons import DAY

DAYS_OF_CORRECTIONS = 14  # asked for again, for late reports and final sizes
WHICH_FIRE = ["date", "lat", "lon"]


class _Export(NamedTuple):
    path: Path
    morning: np.datetime64
    reports: pd.DataFrame


def claimed_through(intake: Intake) -> np.datetime64:
    """The last day whose reports the runs so far have called complete."""
    runs = [run for run in intake.log.runs if run.morning <= intake.morning]
    return as_day(runs[-1].fires_through if runs else intake.models.summary.fires_through)


def take_fires(intake: Intake, feed: FireFeed, name: str) -> Taken:
    claimed = claimed_through(intake)
    forecast = intake.models.results.forecast
    believed = as_day(forecast.fires_through) if forecast and forecast.fires_through else claimed
    since = min(believed, intake.yesterday) - DAYS_OF_CORRECTIONS * DAY
    exports = _exports(intake, feed, name, since)
    latest = exports[-1]
    earlier = [export.path for export in exports[:-1] if len(export.reports) and not intake.was_fed_before(export.path)]
    taken = Taken(name, "fires", [*earlier, latest.path])

    left_out = _days_left_out(intake, feed, name, exports, since)
    if len(left_out):
        taken.complete_through = left_out[0] - DAY
        taken.fault = (
            f"the fires from {left_out[0]} to {left_out[-1]} were never fetched, so all days from then on are unknown. "
            "Feed them in with firemap forecast --fires FILE --fires-through yesterday. If the feed does reach back "
            "to them, say how far with fires.days."
        )
    elif feed.up_to_date or (feed.is_by_morning and latest.reports.empty):
        taken.complete_through = max(claimed, intake.yesterday - feed.late_days * DAY)
    elif not any(_has_new_fires(export.reports, intake) for export in exports):
        # Even its last fire's date is in doubt, since it may have stopped early on that day.
        taken.complete_through = claimed
    return taken


def _exports(intake: Intake, feed: FireFeed, name: str, since: np.datetime64) -> list[_Export]:
    """The oldest first."""
    models = intake.models

    def read(path: Path, morning: np.datetime64) -> _Export:
        return _Export(path, morning, files.new_fires(models, path, models.new_files(), Audit()))

    fetched = intake.fetch(feed, name, models.study.fires, since, intake.morning)
    of_this_morning = [read(path, intake.morning) for path in fetched]
    missed = []
    for morning, path in intake.missed_files(feed, name, models.study.fires):
        with suppress(InputError):  # then its days are left out
            missed.append(read(path, morning))
    return missed + of_this_morning


def _has_new_fires(reports: pd.DataFrame, intake: Intake) -> bool:
    """Whether it has a recent fire that no earlier morning had."""
    earlier_runs = [number for number, run in enumerate(intake.log.runs, 1) if run.morning < intake.morning]
    logged = intake.log.fires
    recent = reports[reports["reported"].fillna(reports["date"]) > claimed_through(intake)]
    return has_other_rows(recent[WHICH_FIRE], logged.loc[logged["run"].isin(earlier_runs), WHICH_FIRE])


def _days_left_out(
    intake: Intake, feed: FireFeed, name: str, exports: list[_Export], since: np.datetime64
) -> np.ndarray:
    """The days of the season since the feed was last read, to which none of its exports reaches back."""
    last_read = intake.ledger.last_read(name)
    if last_read is None:
        return np.array([], "M8[D]")
    days = np.arange(max(last_read, claimed_through(intake) + DAY), intake.morning)
    is_left_out = np.array([intake.in_season(day) for day in days], bool)
    for export in exports:
        first_day = since if "since" in feed.placeholders else _reach(export, feed, intake)
        is_left_out &= (days < first_day) | (days >= export.morning)
    return days[is_left_out]


def _reach(export: _Export, feed: FireFeed, intake: Intake) -> np.datetime64:
    """The first day that an export speaks for. One that has let stored fires go speaks only from its first fire on."""
    if feed.days:
        return export.morning - feed.days * DAY
    first_day = np.append(export.reports["date"].dropna().to_numpy("M8[D]"), export.morning - DAY).min()
    calendar = intake.models.calendar
    season_start = calendar.days_of(calendar.season_from(first_day))[0]
    has_let_go = intake.log.fires["date"].between(season_start, first_day - DAY).any()
    return first_day if has_let_go or feed.is_by_morning else intake.models.period_start
