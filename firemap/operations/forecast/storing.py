"""Writing a results folder's `forecast/` anew, around the forecasts already issued."""

from collections.abc import Callable
from typing import Any

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.operations.forecast import issues, revisions
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.maps import write_maps
from firemap.operations.forecast.period import ForecastPeriod
from firemap.store.current import FORECAST
from firemap.store.folder import Draft
from firemap.store.results import Results
from firemap.store.stages import Stages


def store(
    old: Results,
    draft: Draft,
    refit: OperationalModels,
    fed: InputLog,
    later: ForecastPeriod,
    issue: bool,
    report: Callable[[str], None],
) -> dict[str, Any]:
    """Returns the manifest's `forecast`."""
    folder, scratch = draft.contents / FORECAST, draft.contents.with_name("stages")
    folder.mkdir()
    scratch.mkdir()
    for name in old.files_in(f"{FORECAST}/{issues.FOLDER}"):
        (folder / issues.FOLDER).mkdir(exist_ok=True)
        (draft.contents / name).write_bytes(old.file(name))
    fed.write(folder)
    summary: dict[str, Any] = {"issued": str(fed.issued), "first": None}
    if issue or fed.issued > refit.reach:
        summary = write_maps(refit, later, folder, Stages(scratch), report)
    report("Scoring the issued forecasts")
    current = draft.results(refit.results.manifest | {FORECAST: summary}).current
    if issue and (revised := issues.issue(current, summary, folder)):
        summary["revision_notes"] = revisions.explain(*revised, fed, refit)
    issues.score(current, folder)
    mornings = [str(morning) for morning, _, _ in issues.listed(folder)]
    return summary | {"latest_issue": max(mornings, default=None), "revision": mornings.count(summary["issued"])}
