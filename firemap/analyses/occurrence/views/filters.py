"""Choosing the test rows, and the models, that a comparison page shows."""

from firemap.analyses.occurrence.figures.lines import usual_lines
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.analyses.occurrence.views import pickers
from firemap.store.results import Results
from firemap.ui import address, text


def cause(results: Results) -> str:
    """Models are fitted, and so compared, one cause at a time."""
    results.require_daily_maps()
    if len(results.causes) == 1:
        return results.causes[0]
    options = {name: text.cause_name(name) for name in results.causes}
    return address.select("Cause", "cause", options, width=pickers.WIDTH)


def selection(results: Results) -> Selection:
    return of_outcome(results, cause(results))


def of_outcome(results: Results, chosen_cause: str) -> Selection:
    """The pickers of season and zone."""
    season = pickers.season({year: str(year) for year in results.test_seasons})
    return Selection(results, chosen_cause, season, pickers.zone(results))


def models(results: Results) -> list[str]:
    return address.select_many("Models", "lines", pickers.model_names(results), usual_lines(results))
