"""Making a change, as a new revision of the latest issue. It is checked and stored under the folder's lock."""

import datetime as dt
import getpass
import zoneinfo
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from firemap import dates
from firemap.analyses.occurrence.results.outlook import level_names
from firemap.errors import InputError
from firemap.language import tr
from firemap.operations.forecaster import typed, wording
from firemap.operations.forecaster.changes import changes_of
from firemap.operations.forecaster.latest import latest_issue
from firemap.store.change_log import CHANGES, ChangeLog, Entry, read_change_log
from firemap.store.current import FORECAST
from firemap.store.folder import Draft, drafting
from firemap.store.issues import Issue, IssuedForecast, read_issue
from firemap.store.manifests import read_manifest, whole_manifest
from firemap.store.results import Results
from firemap.store.summaries import ForecastSummary
from firemap.store.tables import write_document
from firemap.store.today import today

WAIT_SECONDS = 120  # for a forecast that is being issued

Date = str | dt.date | None
Fields = dict[str, Any]  # of an entry: those that say what changes


class Conflict(InputError):
    """The change could undo one that its author has not seen."""


def account_name() -> str:
    """Of whoever is at this computer. Empty if the system does not say."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""


@dataclass(frozen=True)
class Editor:
    """Someone who changes the forecast in a folder."""

    folder: Path
    who: str
    # What they were looking at. If either is given and is no longer the latest, the change is refused.
    issued: np.datetime64 | None = None
    revision: int | None = None
    wait_seconds: float = WAIT_SECONDS

    def note(self, words: str) -> None:
        fields = {"kind": "note", "text": typed.note(words)}
        self._save(lambda results, forecast: fields)

    def withdraw_note(self, number: int) -> None:
        def fields(results: Results, forecast: IssuedForecast) -> Fields:
            if number not in [note.number for note in changes_of(forecast).notes]:
                raise InputError(tr("The latest forecast has no note {number}.", number=number))
            return {"kind": "note withdrawn", "note": number}

        self._save(fields)

    def override(
        self, zone: str, first: Date, last: Date, level: str | int | None, expected: float | None, reason: str
    ) -> None:
        """It takes the place of any earlier override of those days."""
        if level is None and expected is None:
            raise InputError(tr("An override needs a level, a number of expected fires, or both."))
        reason = typed.reason(reason)

        def fields(results: Results, forecast: IssuedForecast) -> Fields:
            zone_name = typed.zone(results, zone)
            days = typed.dates(forecast, first, last)
            self._refuse_to_replace_unseen(forecast, zone_name, days)
            return {
                "kind": "override",
                "zone": zone_name,
                "dates": days,
                "text": reason,
                "expected": typed.expected(results, expected, zone_name),
                "level": typed.level(results, level),
                "levels": level_names(results),
            }

        self._save(fields)

    def withdraw_override(self, zone: str, first: Date, last: Date) -> None:
        def fields(results: Results, forecast: IssuedForecast) -> Fields:
            zone_name = typed.zone(results, zone)
            standing = changes_of(forecast).of_zone(zone_name, typed.dates(forecast, first, last))
            if not standing:
                raise InputError(tr("{zone} has no override on those days.", zone=zone_name))
            days = sorted({str(override.date) for override in standing})
            return {"kind": "override withdrawn", "zone": zone_name, "dates": days}

        self._save(fields)

    def _save(self, fields: Callable[[Results, IssuedForecast], Fields]) -> None:
        who = typed.name(self.who)
        read_manifest(self.folder)  # before the lock is taken, which would leave its file in a folder of other things
        with drafting(self.folder, self.wait_seconds) as draft:
            results = Results(self.folder, whole_manifest(self.folder))
            latest = _issue_to_change(results)
            self._refuse_if_outdated(results, latest)
            entry = Entry(
                issued=str(latest.morning),
                revision=latest.revision + 1,
                who=who,
                when=_now(results),
                made_on=str(today(results)),
                **fields(results, read_issue(results, latest)),
            )
            _publish(draft, results, entry)

    def _refuse_if_outdated(self, results: Results, latest: Issue) -> None:
        seen = Issue(
            latest.morning if self.issued is None else self.issued,
            latest.revision if self.revision is None else self.revision,
        )
        if seen == latest:
            return
        entries = read_change_log(results).entries
        unseen = [entry for entry in entries if Issue(np.datetime64(entry.issued, "D"), entry.revision) > seen]
        raise Conflict(wording.outdated(seen, latest, unseen))

    def _refuse_to_replace_unseen(self, forecast: IssuedForecast, zone: str, days: list[str]) -> None:
        """Someone who names no revision may replace only what they wrote themselves."""
        standing = changes_of(forecast).of_zone(zone, days)
        of_others = [override for override in standing if override.who != typed.name(self.who)]
        if of_others and self.revision is None:
            raise Conflict(
                "Nothing was saved, since it would replace another's override. "
                + " ".join(map(wording.of_run, wording.runs(of_others))),
                remedy="To replace it, name the latest revision with --revision, or withdraw it first.",
            )


def _issue_to_change(results: Results) -> Issue:
    if results.replay:
        raise InputError("this is a replay, whose forecasts cannot be changed.", file=results.folder)
    issue = latest_issue(results)
    if issue is None:
        raise InputError(
            "there is no current forecast to change.",
            file=results.folder,
            remedy="Issue one with: firemap forecast RESULTS",
        )
    return issue


def _now(results: Results) -> dt.datetime:
    timezone = results.study["timezone"]
    return dates.now().astimezone(zoneinfo.ZoneInfo(timezone) if timezone else dt.UTC).replace(microsecond=0)


def _publish(draft: Draft, results: Results, entry: Entry) -> None:
    """A new version that differs by one small file. No map is read or copied."""
    log = ChangeLog(entries=[*read_change_log(results).entries, entry], levels=level_names(results))
    draft.share(results.contents, but="")
    draft.unshare(f"{FORECAST}/{CHANGES}.json")
    write_document(log.as_json(), draft.contents / FORECAST, CHANGES)

    summary = results.summary(ForecastSummary)
    # What the model's last revision moved still matters, but that is no longer this revision.
    notes = [note.replace("This revision", f"Revision {summary.revision}", 1) for note in summary.revision_notes]
    summary = summary.model_copy(update={"revision": entry.revision, "revision_notes": notes})
    draft.publish(results.manifest | {FORECAST: summary.as_json()}, check_shared=False)
