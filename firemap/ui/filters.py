"""Choosing the test rows, and the models, that a comparison page shows."""

from firemap.explore.aircraft import stored
from firemap.explore.summaries import Selection
from firemap.store.results import Results
from firemap.ui import address, pickers, text

MOST_LINES = 8


def cause(results: Results) -> str:
    """Models are fitted, and so compared, one cause at a time."""
    if len(results.causes) == 1:
        return results.causes[0]
    return address.select(
        "Cause", "cause", {name: text.cause_name(name) for name in results.causes}, width=pickers.WIDTH
    )


def selection(results: Results, targets: bool = False) -> Selection:
    """With `targets`, those of aircraft may be chosen in place of fires."""
    results.analysis("occurrence")
    aircraft = stored.types(results) if targets and stored.FOLDER in results.manifest else []
    options = {"fires": "Fires"} | {str(at): f"{text.cause_name(name)} targets" for at, name in enumerate(aircraft)}
    if aircraft and (chosen := address.select("Predictions of", "of", options, width=190)) != "fires":
        results, chosen_cause = stored.as_targets(results), aircraft[int(chosen)]
    else:
        chosen_cause = cause(results)
    seasons = {"test": "All test seasons"} | {str(year): str(year) for year in results.test_seasons}
    season = address.select("Season", "season", seasons, width=170)
    return Selection(results, chosen_cause, None if season == "test" else int(season), pickers.zone(results))


def models(results: Results) -> list[str]:
    usual = [name for name in results.models if name != "constant"][-MOST_LINES:] or results.models
    return address.select_many("Models", "lines", pickers.model_names(results), usual)
