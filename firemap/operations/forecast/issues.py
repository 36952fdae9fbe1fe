"""Keeping a morning's forecast as it was issued."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firemap.names import TOTALS
from firemap.operations.briefing.gathering import with_facts
from firemap.operations.forecast.input_log import as_day
from firemap.seasons import DAY
from firemap.store.arrays import keep_bits
from firemap.store.change_log import ChangeLog
from firemap.store.issue_parts import RevisionNotes
from firemap.store.issues import FOLDER, PART_SEPARATOR, PROBABILITY_BITS, Issue, IssuedForecast
from firemap.store.results import Results
from firemap.store.stages import Arrays, load
from firemap.store.summaries import ForecastSummary
from firemap.weather.scenarios import track_record
from firemap.weather.scenarios.track_record import IssuedWeather

MORNINGS_LEARNED_FROM = 550  # days back, which reach the whole of the season before


class Revision(NamedTuple):
    """Two forecasts of one morning."""

    before: IssuedForecast
    after: IssuedForecast


def issues_in(folder: Path) -> list[Issue]:
    """The model's revisions in a draft's `forecast/`, in order."""
    return sorted(Issue.named(path.stem) for path in (folder / FOLDER).glob("*.npz"))


def read(folder: Path, issue: Issue) -> IssuedForecast:
    return IssuedForecast.from_arrays(load(folder / FOLDER / f"{issue.stem}.npz"))


def write(folder: Path, issue: Issue, forecast: IssuedForecast) -> None:
    (folder / FOLDER).mkdir(exist_ok=True)
    forecast.write(folder / FOLDER / f"{issue.stem}.npz")


def weather_issued_before(morning: np.datetime64, folder: Path) -> list[IssuedWeather]:
    """Of each earlier morning's last revision, in order, for as long as it is remembered."""
    oldest = morning - MORNINGS_LEARNED_FROM * DAY
    last_revisions = {issue.morning: issue for issue in issues_in(folder) if oldest <= issue.morning < morning}
    prefix = f"{track_record.PART}{PART_SEPARATOR}"
    earlier = []
    for issue in last_revisions.values():
        with np.load(folder / FOLDER / f"{issue.stem}.npz") as file:
            arrays = {name: file[name] for name in file.files if name.startswith(prefix)}
        if arrays:
            earlier.append(IssuedWeather.from_arrays(arrays, prefix))
    return earlier


def last_revision(morning: np.datetime64, folder: Path, changes: ChangeLog) -> int:
    """Whether the model or a forecaster made it. 0 if there is none."""
    by_model = [issue.revision for issue in issues_in(folder) if issue.morning == morning]
    return max([0, *by_model, *changes.revisions_of(morning)])


def issue(
    current: Results,
    summary: ForecastSummary,
    parts: dict[str, Arrays],
    folder: Path,
    changes: ChangeLog,
    explain: Callable[[Revision], list[str]],
) -> list[str]:
    """Keep the days from the morning of issue on, unless that morning's last forecast already says the same.

    Returns what `explain` has to say of a revision, which is kept with it.
    """
    morning = as_day(summary.issued)
    if not summary.last or as_day(summary.last) < morning:
        return []
    start, stop = np.searchsorted(current.dates, [morning, as_day(summary.last) + DAY]).tolist()
    forecast = _of_days(current, summary.model, slice(start, stop), parts)
    earlier = [issue for issue in issues_in(folder) if issue.morning == morning]
    previous = _without_revision_notes(read(folder, earlier[-1])) if earlier else None
    forecast = with_facts(current, forecast, previous)
    if previous and previous.says_the_same_as(forecast):
        return []
    revision = last_revision(morning, folder, changes) + 1
    notes = explain(Revision(previous, forecast)) if previous else []
    if notes:
        forecast = replace(forecast, parts=forecast.parts | RevisionNotes(revision=revision, notes=notes).as_part())
    write(folder, Issue(morning, revision), forecast)
    return notes


def _without_revision_notes(forecast: IssuedForecast) -> IssuedForecast:
    return replace(forecast, parts={key: part for key, part in forecast.parts.items() if key != RevisionNotes.key})


def _of_days(current: Results, model: str, days: slice, parts: dict[str, Arrays]) -> IssuedForecast:
    probability = np.array([current.probability(model, cause, days) for cause in current.causes])
    model_number = current.models.index(model)
    totals = {name: current.array(f"totals/{name}")[model_number, :, days] for name in TOTALS}
    return IssuedForecast(
        model=model,
        date=current.dates[days],
        probability=keep_bits(probability, PROBABILITY_BITS),
        cause=np.array(current.array("totals/cause").tolist()),
        zone=np.array(current.array("totals/zone").tolist()),
        parts=parts,
        **totals,
    )
