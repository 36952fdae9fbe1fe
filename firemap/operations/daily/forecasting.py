"""The morning's forecast, from whichever of its feeds can be used, after any mornings that were missed."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import monotonic, sleep

import numpy as np

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.operations.daily.fetching import Fetcher
from firemap.operations.daily.fire_intake import claimed_through, take_fires
from firemap.operations.daily.intake import MOST_MISSED_MORNINGS, Intake, Subject, Taken, take_lightning, take_weather
from firemap.operations.daily.job import OPEN_METEO, Feed, Job
from firemap.operations.daily.ledger import Ledger
from firemap.operations.daily.report import Report, in_words
from firemap.operations.daily.stuck import implausible_silence
from firemap.operations.forecast import run
from firemap.operations.forecast.input_log import as_day
from firemap.seasons import DAY
from firemap.store.folder import whole_manifest
from firemap.store.results import Results
from firemap.weather.variables import READINGS

NO_WEATHER = ",".join(["date", "lat", "lon", *READINGS]) + "\n"
SECONDS_BETWEEN_KNOCKS = 2


@dataclass
class Forecasting:
    job: Job
    folder: Path  # of the results
    fetcher: Fetcher
    ledger: Ledger
    report: Report
    progress: Callable[[str], None]

    def issue(self, morning: np.datetime64, lacking: set[Subject]) -> None:
        """Adds to `lacking` what the forecast had to do without."""
        self._catch_up(morning)
        self.progress("Fetching the feeds")
        intake = self._intake(morning)
        feeds = self._taken(intake, only_by_morning=False)
        try:
            self._forecast_with_most(intake, feeds)
            self._find_stuck(morning, feeds)
        finally:
            complain = self.report.add_problem if intake.in_season(morning) else self.report.add_note
            for feed in feeds:
                if feed.fault:
                    complain(f"Feed of {feed.name}: {feed.fault}".replace(str(self.fetcher.scratch), "..."))
                    lacking.add(feed.subject)

    def _intake(self, morning: np.datetime64) -> Intake:
        models = OperationalModels(Results(self.folder, whole_manifest(self.folder)))
        return Intake(morning, models, self.fetcher, self.ledger)

    def _catch_up(self, morning: np.datetime64) -> None:
        """Only its own morning can tell a file's readings from its forecasts, so such mornings are issued in turn."""
        runs = self._intake(morning).log.runs
        if not runs or not any(feed.is_by_morning for feed in self.job.weather):
            return
        for missed in np.arange(runs[-1].morning + DAY, morning)[-MOST_MISSED_MORNINGS:]:
            self.progress(f"Catching up on {missed}")
            intake = self._intake(missed)
            feeds = self._taken(intake, only_by_morning=True)
            if any(feed.paths for feed in feeds if feed.subject == "weather"):
                try:
                    self._forecast_with_most(intake, feeds)
                    self.report.add_note(f"Caught up on {missed}.")
                except InputError as error:
                    self.report.add_note(f"Could not catch up on {missed}: {error}")

    def _taken(self, intake: Intake, only_by_morning: bool) -> list[Taken]:
        job = self.job
        takers: list[tuple[Feed | None, str, Subject, Callable[..., Taken]]] = [
            (feed, f"weather {number}" if len(job.weather) > 1 else "weather", "weather", take_weather)
            for number, feed in enumerate(job.weather, 1)
        ]
        takers += [(job.fires, "fires", "fires", take_fires), (job.lightning, "lightning", "lightning", take_lightning)]
        taken = []
        for feed, name, subject, take in takers:
            if feed is None or (only_by_morning and not feed.is_by_morning):
                continue
            try:
                taken.append(Taken(OPEN_METEO, subject) if feed.source == OPEN_METEO else take(intake, feed, name))
            except Exception as error:  # whatever one feed does, the others may still make a forecast
                taken.append(Taken(name, subject, fault=in_words(error)))
        return taken

    def _forecast_with_most(self, intake: Intake, feeds: list[Taken]) -> None:
        """Some faults show only when the feeds are put together. Then as few as possible are left out."""
        usable = [feed for feed in feeds if feed.paths or feed.name == OPEN_METEO]
        first_error = None
        for size in range(len(usable), -1, -1):
            for chosen in itertools.combinations(usable, size):
                try:
                    self._forecast(intake, list(chosen))
                except InputError as error:
                    if error.file == str(self.folder):  # no feed is to blame
                        raise
                    first_error = first_error or error
                    continue
                for feed in usable:
                    if feed not in chosen:
                        feed.fault = f"the forecast failed with it. {first_error}"
                    elif not feed.fault:
                        self.ledger.memory.read[feed.name] = str(intake.morning)
                self.ledger.save()
                return
        assert first_error
        raise first_error

    def _forecast(self, intake: Intake, feeds: list[Taken]) -> None:
        """A run takes one file of fires and one of strikes, so those of missed mornings each take a run before it."""
        paths = {
            subject: [path for feed in feeds if feed.subject == subject for path in feed.paths]
            for subject in ("weather", "fires", "lightning")
        }
        settings = intake.models.study.weather
        if settings and settings.source and not paths["weather"] and all(feed.name != OPEN_METEO for feed in feeds):
            paths["weather"] = [self.fetcher.new_path("no-weather.csv")]  # with no file, the study would ask its source
            paths["weather"][0].write_text(NO_WEATHER)
        request = run.Request(weather=paths["weather"], issued=str(intake.morning), allow_gaps=self.job.allow_gaps)
        for fires, strikes in itertools.zip_longest(paths["fires"][:-1], paths["lightning"][:-1]):
            self._run(replace(request, fires=fires, lightning=strikes, fires_through=str(claimed_through(intake))))

        through = next((feed.complete_through for feed in feeds if feed.subject == "fires"), None)
        self._run(
            replace(
                request,
                fires=next(reversed(paths["fires"]), None),
                lightning=next(reversed(paths["lightning"]), None),
                fires_through=None if through is None else str(through),
            )
        )

    def _run(self, request: run.Request) -> None:
        """It waits for a build, or for a forecaster's change, to end."""
        give_up_at = monotonic() + self.job.limits.wait_seconds
        attempt = partial(run.forecast, self.folder, request, self.progress)
        while monotonic() < give_up_at:
            try:
                attempt()
                return
            except InputError as error:
                if "is writing here" not in error.problem:
                    raise
            sleep(SECONDS_BETWEEN_KNOCKS)
        attempt()

    def _find_stuck(self, morning: np.datetime64, feeds: list[Taken]) -> None:
        intake = self._intake(morning)
        forecast = intake.models.results.forecast
        if not (forecast and intake.in_season(morning)):
            return
        for feed in feeds:
            settings = {"fires": self.job.fires, "lightning": self.job.lightning}.get(feed.subject)
            if feed.fault or settings is None:
                continue
            if feed.subject == "fires":
                last_heard = as_day(str(forecast.fires_through))
            else:
                spans = intake.log.ranges(lambda earlier: earlier.strikes_covered)
                last_heard = max((span.last_day for span in spans), default=intake.models.study_reach)
            last_due = intake.yesterday - settings.late_days * DAY
            if hole := implausible_silence(intake.models, last_heard + DAY, last_due, feed.subject == "lightning"):
                feed.fault = (
                    f"it has nothing new after {last_heard}, where {hole.usual:,.0f} are usual. It may be stuck, "
                    "so those days are unknown."
                )

        weather = [feed for feed in feeds if feed.subject == "weather"]
        made_on = as_day(forecast.forecast_weather.get(str(morning), str(morning)))
        most_late_days = max((feed.late_days for feed in self.job.weather), default=0)
        if weather and made_on < morning - most_late_days * DAY and not any(feed.fault for feed in weather):
            weather[-1].fault = f"it has no forecast for today, so that of {made_on} stands in."


def check_feeds(job: Job, results: Results) -> None:
    """A study's own source of weather is asked only if the job file names it too."""
    settings = results.study.get("weather") or {}
    sources = [feed.source for feed in job.weather]
    if OPEN_METEO in sources and (settings.get("source") != OPEN_METEO or len(sources) > 1):
        raise InputError(f"weather: {OPEN_METEO!r} stands alone, and is for a study that was built with it.")
    if not sources and OperationalModels(results).weather_readings:
        example = f'weather = "{OPEN_METEO}"' if settings.get("source") else 'weather = "weather.csv"'
        raise InputError("weather is missing, and this study needs it.", remedy=f"Add a line such as {example}.")
