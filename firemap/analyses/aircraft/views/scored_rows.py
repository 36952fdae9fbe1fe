"""Choosing between fires and aircraft targets, as the outcome that models are scored on."""

from firemap.analyses.aircraft.results import stored
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.analyses.occurrence.views import filters
from firemap.store.results import Results
from firemap.ui import address, text

FIRES = "fires"


def targets_choice(aircraft: str) -> str:
    return f"{aircraft} targets"


def selection(results: Results) -> Selection:
    if stored.FOLDER not in results.manifest:
        return filters.selection(results)
    aircraft = {targets_choice(name): name for name in stored.types(results)}
    options = {choice: text.cause_name(choice) for choice in (FIRES, *aircraft)}
    chosen = address.select("Predictions of", "of", options, width=190)
    if chosen == FIRES:
        return filters.selection(results)
    return filters.of_outcome(stored.as_targets(results), aircraft[chosen])
