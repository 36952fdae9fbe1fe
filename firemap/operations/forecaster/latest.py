"""The issue that the briefing now shows, which is the only one that can be changed."""

from firemap.analyses.occurrence.results.status import forecast_status
from firemap.operations.forecaster.changes import Changes, changes_of
from firemap.store.issues import Issue, read_issue
from firemap.store.results import Results


def latest_issue(results: Results) -> Issue | None:
    """None in a replay, out of season, and before the first forecast."""
    if not results.forecast:
        return None
    status = forecast_status(results.current)
    if status.issued is None or not status.revision:
        return None
    return Issue(status.issued, status.revision)


def latest_changes(results: Results) -> Changes:
    issue = latest_issue(results)
    return changes_of(read_issue(results, issue)) if issue else Changes()
