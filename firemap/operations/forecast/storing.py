"""Writing a results folder's `forecast/` anew, around the forecasts already issued."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.results.outlook import level_names
from firemap.operations.forecast import issued_scores, issues, revisions
from firemap.operations.forecast.input_log import InputLog, as_day
from firemap.operations.forecast.maps import write_maps
from firemap.operations.forecast.period import ForecastPeriod
from firemap.store.change_log import CHANGES, ChangeLog, read_change_log
from firemap.store.current import FORECAST
from firemap.store.folder import STAGES, Draft
from firemap.store.issues import FOLDER as ISSUES
from firemap.store.results import Results
from firemap.store.stages import Stages
from firemap.store.summaries import ForecastSummary
from firemap.store.tables import write_document


def store(
    old: Results,
    draft: Draft,
    models: OperationalModels,
    log: InputLog,
    period: ForecastPeriod,
    report: Callable[[str], None],
    *,
    issuing: bool,
) -> ForecastSummary:
    """A rebuild is not `issuing`, and draws no maps if its study now reaches past the last run."""
    folder = draft.contents / FORECAST
    folder.mkdir()
    _copy_issued_forecasts(old, draft)
    log.write(folder)
    if issuing or log.issued > models.study_reach:
        scratch = draft.contents.with_name("stages")
        scratch.mkdir()
        summary, parts = write_maps(models, period, folder, Stages(scratch, lasting=draft.folder / STAGES), report)
    else:
        summary = ForecastSummary(issued=str(log.issued), first=None)
        parts = {}

    report("Scoring the issued forecasts")
    current = draft.results(models.results.manifest | {FORECAST: summary.as_json()}).current
    changes = _keep_forecasters_changes(old, current, folder)
    explain = partial(revisions.explain, log=log, models=models)
    revision_notes = issues.issue(current, summary, parts, folder, changes, explain) if issuing else []
    issued_scores.write(current, folder)
    mornings = [str(issue.morning) for issue in issues.issues_in(folder)]
    return summary.model_copy(
        update={
            "latest_issue": max(mornings, default=None),
            "revision": issues.last_revision(as_day(summary.issued), folder, changes),
            "revision_notes": revision_notes,
        }
    )


def _copy_issued_forecasts(old: Results, draft: Draft) -> None:
    """Read and not linked, so that each is checked."""
    for name in old.files_in(f"{FORECAST}/{ISSUES}"):
        copy = draft.contents / name
        copy.parent.mkdir(exist_ok=True)
        copy.write_bytes(old.file(name))


def _keep_forecasters_changes(old: Results, current: Results, folder: Path) -> ChangeLog:
    """With the levels as they are now named, since a rebuild may have changed them."""
    changes = read_change_log(old).model_copy(update={"levels": level_names(current)})
    if changes.entries:
        write_document(changes.as_json(), folder, CHANGES)
    return changes
