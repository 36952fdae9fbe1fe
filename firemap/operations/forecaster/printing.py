"""What the commands print of forecasters' changes."""

from firemap.operations.forecaster import wording
from firemap.operations.forecaster.latest import latest_changes
from firemap.store.change_log import read_change_log
from firemap.store.results import Results
from firemap.store.summaries import ForecastSummary


def in_force(results: Results) -> list[str]:
    """No line if there is nothing."""
    changes = latest_changes(results)
    if not changes:
        return []
    notes = [f"  [{note.number}] {wording.of_note(note)}" for note in changes.notes]
    overrides = [f"  {wording.of_run(run)}" for run in wording.runs(changes.standing)]
    return ["From the forecasters, whose figures take the place of the model's:", *notes, *overrides]


def standing(results: Results) -> list[str]:
    if not results.has_issues:
        return ["No forecast has been issued from these results."]
    summary = results.summary(ForecastSummary)
    heading = f"The forecast of {summary.issued} is at revision {summary.revision}."
    return [heading, *(in_force(results) or ["It has no note and no override."])]


def saved(results: Results) -> list[str]:
    entry = read_change_log(results).entries[-1]
    lines = ["Saved.", *standing(results)]
    if entry.dates and entry.dates[0] < entry.made_on:
        lines.append("For days that are already over, this change is shown but will not be scored.")
    return lines
