"""One run of `firemap daily`. Each step does what it can after those before it, and the alert comes last."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import filelock
import numpy as np

from firemap import dates
from firemap.errors import InputError
from firemap.inputs.open_meteo import KEY_VARIABLE
from firemap.language import Reader, reading_as
from firemap.operations.briefing.choosing import chosen_briefing
from firemap.operations.daily.fetching import Fetcher, body_of, with_tries
from firemap.operations.daily.forecasting import Forecasting, check_feeds
from firemap.operations.daily.intake import Subject
from firemap.operations.daily.job import Job, load_job, salvaged_job, variables_in
from firemap.operations.daily.ledger import Ledger
from firemap.operations.daily.notifying import Notifying
from firemap.operations.daily.report import DailyFailed, Report, in_words
from firemap.operations.daily.secrets import Secrets, expanded_url, private_logs
from firemap.operations.daily.sending import Post
from firemap.operations.publishing import run as publishing
from firemap.seasons import DAY, Calendar
from firemap.store.folder import whole_manifest
from firemap.store.manifests import MANIFEST
from firemap.store.results import Results
from firemap.store.today import real_today
from firemap.study import Period


def daily(path: Path, date: np.datetime64 | None, is_dry_run: bool, progress: Callable[[str], None]) -> Report:
    """Raises `DailyFailed` at the end, if anything went wrong."""
    report = Report(Secrets([*variables_in(path), KEY_VARIABLE]))
    job = None
    with report.attempting("The job file"):
        job = load_job(path)
    with private_logs(), ExitStack() as held:
        _Run(path, job or salvaged_job(path), report, is_dry_run, progress, held).go(date, is_job_whole=bool(job))
    if report.problems:
        failure = DailyFailed("\n".join(report.problems))
        failure.report = report
        raise failure
    return report


@dataclass
class _Run:
    path: Path  # of the job file
    job: Job
    report: Report
    is_dry_run: bool
    progress: Callable[[str], None]
    held: ExitStack  # the lock, and the folder for downloads
    results: Results | None = None
    lacking: set[Subject] = field(default_factory=set)

    def go(self, date: np.datetime64 | None, is_job_whole: bool) -> None:
        report = self.report
        has_turn = self._wait_for_turn()
        ledger = Ledger.read(self._beside_job(".state.json"), report, may_write=has_turn and not self.is_dry_run)
        post = Post(self.job.limits, ledger, report, self.is_dry_run)
        alert_addresses = post.addresses(self.job.alert, "alert")
        is_latest = self._settle_morning(date)

        if is_job_whole and has_turn and is_latest and self.results:
            self._note_missed_mornings(ledger)
            with report.attempting("The forecast"):
                self._forecast(ledger)
            with report.attempting("The briefing"):
                self._find_issue()
            self._publish()

        name = self.results.name if self.results else self.path.name
        notifying = Notifying(self.job, post, self.results, name, self.lacking)
        if is_latest and report.is_in_season:
            self.progress("Sending")
            with report.attempting("Sending"):
                notifying.tell_recipients()
        if is_latest:
            ledger.memory.finished = report.date
        ledger.save()
        if ledger.write_error:
            report.add_problem(f"What was sent cannot be recorded, so it may be sent again: {ledger.write_error}")
        self._beat()
        with report.attempting("The alert"):
            notifying.alert(alert_addresses)
        ledger.save()

    def _beside_job(self, ending: str) -> Path:
        return self.path.with_suffix(ending)

    def _from_job(self, path: str) -> Path:
        return self.path.parent / Path(path).expanduser()

    def _wait_for_turn(self) -> bool:
        """The system frees the lock of a run that is killed."""
        if self.is_dry_run or not self.path.is_file():
            return self.is_dry_run
        seconds = self.job.limits.wait_seconds
        try:
            self.held.enter_context(filelock.FileLock(self._beside_job(".lock"), timeout=seconds))
        except filelock.Timeout:
            self.report.add_problem(f"Another run of this job has not ended within {seconds:g} seconds.")
            return False
        except OSError as error:
            self.report.add_problem(f"The job cannot write beside its file: {error}")
        return True

    def _settle_morning(self, date: np.datetime64 | None) -> bool:
        """Returns whether it is the latest, since an earlier one must not be published or sent over that."""
        report = self.report
        report.date = str(date or dates.now().astimezone().date())  # if the results cannot say what day it is there
        if not self.job.results:
            return True
        with report.attempting("The results"):
            results = _opened(self._from_job(self.job.results))
            results.require_daily_maps()
            today = real_today(results)
            morning = today if date is None else date
            calendar = Calendar(Period(**results.study["period"]))
            report.date = str(morning)
            report.is_in_season = morning in calendar.days_of(calendar.season_from(morning))
            self.results = results
            if results.forecast and report.date < results.forecast.issued <= str(today):
                report.add_problem(f"The morning of {results.forecast.issued} has been run, so {morning} cannot be.")
                return False
        return True

    def _note_missed_mornings(self, ledger: Ledger) -> None:
        if ledger.memory.finished and self.report.is_in_season:
            missed = np.arange(np.datetime64(ledger.memory.finished) + DAY, np.datetime64(self.report.date))
            if len(missed):
                self.report.notices.append(f"No run came to its end from {missed[0]} to {missed[-1]}.")

    def _forecast(self, ledger: Ledger) -> None:
        assert self.results
        check_feeds(self.job, self.results)
        scratch = Path(self.held.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        if self.is_dry_run:
            self.results = _copied(self.results, scratch / "results")
        fetcher = Fetcher(self.path.parent, scratch, self.job.limits, self.report.secrets)
        forecasting = Forecasting(self.job, self.results.folder, fetcher, ledger, self.report, self.progress)
        try:
            forecasting.issue(np.datetime64(self.report.date), self.lacking)
        except InputError as error:
            if self.report.is_in_season or error.file == str(self.results.folder):
                raise
            self.report.add_note(f"Out of season: {in_words(error)}")

    def _find_issue(self) -> None:
        """An earlier run of the same morning may have made one, even if this one could not."""
        assert self.results
        self.results = _opened(self.results.folder)
        forecast = self.results.forecast
        if forecast and forecast.issued == self.report.date and forecast.revision:
            self.report.revision = forecast.revision
            self.report.fires_through = forecast.fires_through
        elif self.report.is_in_season and not self.report.problems:
            raise InputError("no forecast was issued for this morning.")

    def _publish(self) -> None:
        if not (self.results and self.report.revision):
            return
        folder = self.results.folder
        for publication in self.job.publish:
            self.progress("Publishing")
            out = self._from_job(publication.out)
            with self.report.attempting(f"Publishing to {publication.out}"):
                chosen = Reader.of_study(self.results.study, publication.language, publication.units)
                if not self.is_dry_run:
                    with reading_as(chosen):
                        publishing.publish(lambda: chosen_briefing(_opened(folder).current), out, self.job.site)
                self.report.published.append(str(out))

    def _beat(self) -> None:
        """Only after a run with no problem, so that the monitor also speaks up when no alert can be sent."""
        if self.job.heartbeat and not self.report.problems:
            with self.report.attempting("The heartbeat"):
                url = expanded_url(self.job.heartbeat)
                if not self.is_dry_run:
                    with_tries(partial(body_of, url), self.job.limits)


def _opened(folder: Path) -> Results:
    return Results(folder, whole_manifest(folder))


def _copied(results: Results, folder: Path) -> Results:
    shutil.copytree(results.contents, folder / results.contents.name)
    shutil.copy(results.folder / MANIFEST, folder)
    return _opened(folder)
