"""Choosing between fires and aircraft targets, as the outcome that models are scored on."""

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.targets import as_targets
from firemap.analyses.aircraft.summary import AircraftSummary
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.analyses.occurrence.views import filters
from firemap.store.results import Results
from firemap.ui import address, text

FIRES = "fires"


def targets_choice(aircraft: str) -> str:
    return f"{aircraft} targets"


def default_model(results: Results, chosen: Selection) -> str:
    """Of the fires, or of the chosen aircraft's targets."""
    if chosen.results is results:
        return results.occurrence.default_model
    return stored.type_summary(results, chosen.cause).default


def selection(results: Results) -> Selection:
    if not results.has(AircraftSummary):
        return filters.selection(results)
    aircraft_by_choice = {targets_choice(name): name for name in stored.types(results)}
    options = {choice: text.cause_name(choice) for choice in (FIRES, *aircraft_by_choice)}
    chosen = address.select("Predictions of", "of", options, width=190)
    if chosen == FIRES:
        return filters.selection(results)
    return filters.of_outcome(as_targets(results), aircraft_by_choice[chosen])
