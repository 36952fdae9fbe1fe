"""A morning's feeds: fetched, read once on trial, and passed on only as far as they can be believed."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.setup.region import time_zone
from firemap.operations.daily.arcgis_table import Form
from firemap.operations.daily.fetching import Fetcher
from firemap.operations.daily.job import Feed
from firemap.operations.daily.ledger import Ledger
from firemap.operations.forecast import files, weather_files
from firemap.operations.forecast.input_log import InputLog, as_day
from firemap.seasons import DAY
from firemap.study.inputs import Source
from firemap.weather.variables import READINGS

Subject = Literal["weather", "fires", "lightning"]
MOST_MISSED_MORNINGS = 31
DAYS_OF_OVERLAP = 3  # asked for again, since the latest rows are often corrected
DAYS_COMPARED = 30  # before the morning, in which a changed reading shows that a feed is alive


@dataclass
class Taken:
    """What one feed gives to the forecast."""

    name: str
    subject: Subject
    paths: list[Path] = field(default_factory=list)  # the oldest first
    fault: str = ""
    complete_through: np.datetime64 | None = None  # of fires. None leaves it to the last fire's date


@dataclass
class Intake:
    """One morning, and what is stored before its feeds are added."""

    morning: np.datetime64
    models: OperationalModels
    fetcher: Fetcher
    ledger: Ledger

    @property
    def yesterday(self) -> np.datetime64:
        return self.morning - DAY

    @cached_property
    def log(self) -> InputLog:
        return InputLog.of(self.models.results)

    def in_season(self, day: np.datetime64) -> bool:
        calendar = self.models.calendar
        return day in calendar.days_of(calendar.season_from(day))

    def was_fed_before(self, path: Path) -> bool:
        """Whether an earlier morning had the same bytes."""
        if not path.is_file():  # a Zarr store
            return False
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        earlier_runs = [run for run in self.log.runs if run.morning < self.morning]
        return any(digest in (*run.inputs.values(), *run.weather_files) for run in earlier_runs)

    def fetch(
        self, feed: Feed, name: str, settings: Source, since: np.datetime64, morning: np.datetime64
    ) -> list[Path]:
        timezone = self.models.study.timezone
        form = Form(settings, timezone, timezone or self._local_zone)
        return self.fetcher.files(feed, name.replace(" ", "-"), form, morning, since)

    @cached_property
    def _local_zone(self) -> str:
        return time_zone(*self.models.land.grid.lon_lat)

    def missed_files(self, feed: Feed, name: str, settings: Source) -> Iterator[tuple[np.datetime64, Path]]:
        """Of a feed with a file for each morning: those since it was last read, as far as they can still be had."""
        last_read = self.ledger.last_read(name)
        if last_read is None or not feed.is_by_morning:
            return
        for morning in np.arange(last_read + DAY, self.morning)[-MOST_MISSED_MORNINGS:]:
            with suppress(InputError):
                for path in self.fetch(feed, name, settings, morning, morning):
                    yield morning, path


def take_weather(intake: Intake, feed: Feed, name: str) -> Taken:
    """A file that has stopped changing is left out, or its old forecasts would pass for readings."""
    settings = intake.models.study.weather
    if not settings:
        raise InputError("this study was built without weather.", remedy="Take it out of the job file.")
    fetched = intake.fetch(feed, name, settings, _first_without_readings(intake), intake.morning)
    paths = [path for path in fetched if not intake.was_fed_before(path)]
    rows = _weather_rows(intake, paths) if paths else pd.DataFrame()
    if not _has_new_weather(rows, intake):
        last_read = intake.ledger.last_read(name)
        is_overdue = last_read is None or last_read + feed.late_days * DAY < intake.morning
        return Taken(name, "weather", fault="it has nothing new." if is_overdue else "")

    missed = []
    for morning, path in intake.missed_files(feed, name, settings):
        with suppress(InputError):
            missed_rows = _weather_rows(intake, [path])
            if len(missed_rows) and (missed_rows["date"] < morning).all():  # it has no forecast
                missed.append(path)
    last_day = rows["date"].to_numpy("M8[D]").max()
    is_behind = last_day < intake.yesterday - feed.late_days * DAY and intake.in_season(intake.yesterday)
    return Taken(name, "weather", missed + paths, fault=f"its last day is {last_day}." if is_behind else "")


def _first_without_readings(intake: Intake) -> np.datetime64:
    forecast = intake.models.results.forecast
    if forecast:
        first = min(map(as_day, [forecast.issued, *forecast.forecast_weather]))
    else:
        first = intake.models.study_reach + DAY
    return min(first, intake.yesterday) - DAYS_OF_OVERLAP * DAY


def _weather_rows(intake: Intake, paths: list[Path]) -> pd.DataFrame:
    models = intake.models
    return weather_files.from_files(models, intake.log, paths, intake.morning, models.new_files(), Audit())


def _has_new_weather(rows: pd.DataFrame, intake: Intake) -> bool:
    """Other bytes are not enough, since an export may bear the time at which it was asked for."""
    if rows.empty:
        return False
    columns = rows.columns.intersection(["date", "lat", "lon", *READINGS])
    logged = pd.concat([intake.log.weather, intake.log.members])
    earlier = logged[logged["issued"] < intake.morning].reindex(columns=columns)
    recent = rows.loc[rows["date"] >= intake.morning - DAYS_COMPARED * DAY, columns]
    return has_other_rows(recent, earlier)


def has_other_rows(rows: pd.DataFrame, known: pd.DataFrame) -> bool:
    """Both have the same columns."""
    is_repeat = pd.concat([known, rows]).duplicated().to_numpy()
    return not is_repeat[len(known) :].all()


def take_lightning(intake: Intake, feed: Feed, name: str) -> Taken:
    models = intake.models
    settings = models.study.lightning
    if not settings:
        raise InputError("this study was built without [lightning].", remedy="Take it out of the job file.")
    told_through = [span.last_day for run in intake.log.runs for span in run.strikes]
    since = min(max(told_through, default=models.study_reach), intake.yesterday) - DAYS_OF_OVERLAP * DAY
    fetched = intake.fetch(feed, name, settings, since, intake.morning)
    paths = [path for _, path in intake.missed_files(feed, name, settings)] + fetched
    paths = [path for path in paths[:-1] if not intake.was_fed_before(path)] + paths[-1:]
    strike_counts = [len(files.new_strikes(models, path, models.new_files(), Audit())) for path in paths]
    with_strikes = [path for path, count in zip(paths[:-1], strike_counts, strict=False) if count]
    return Taken(name, "lightning", with_strikes + paths[-1:])
