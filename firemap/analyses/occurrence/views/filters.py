"""Choosing the test rows, and the models, that a comparison page shows."""

from firemap.analyses.occurrence.results.summaries import Selection
from firemap.analyses.occurrence.views import pickers
from firemap.names import BASELINE
from firemap.store.results import Results
from firemap.ui import address, text

MOST_LINES = 8


def cause(results: Results) -> str:
    """Models are fitted, and so compared, one cause at a time."""
    results.require_daily_maps()
    if len(results.causes) == 1:
        return results.causes[0]
    return address.select(
        "Cause", "cause", {name: text.cause_name(name) for name in results.causes}, width=pickers.WIDTH
    )


def selection(results: Results) -> Selection:
    return of_outcome(results, cause(results))


def of_outcome(results: Results, chosen_cause: str) -> Selection:
    """The pickers of season and zone."""
    seasons = {"test": "All test seasons"} | {str(year): str(year) for year in results.test_seasons}
    season = address.select("Season", "season", seasons, width=170)
    return Selection(results, chosen_cause, None if season == "test" else int(season), pickers.zone(results))


def models(results: Results) -> list[str]:
    """At first: climatology, the default model, and as many of the others as can be told apart."""
    always = (BASELINE, results.occurrence.default_model)
    others = [name for name in results.models if name not in (*always, "constant")]
    shown = {*always, *others[len(always) - MOST_LINES :]}
    usual = [name for name in results.models if name in shown]
    return address.select_many("Models", "lines", pickers.model_names(results), usual)
