"""The sentences that the Aircraft targets page leads with."""

import numpy as np

from firemap.analyses.aircraft.results import scores, stored
from firemap.analyses.aircraft.results.scores import AUC_OF_CHANCE
from firemap.analyses.occurrence.naming import model_name
from firemap.store.results import Results
from firemap.ui import text


def verdict(results: Results, aircraft: str, conditional: str | None = None) -> str:
    """How well a model of aircraft use tells targets from other fires, and whether that beats chance."""
    model = conditional or stored.type_summary(results, aircraft).default
    table = scores.of_type(results, aircraft).set_index(["model", "rows"])
    on_fires = table.loc[model, "fires"]
    if np.isnan(on_fires["auc"]):
        return f"{on_fires['targets']:,} of {on_fires['count']:,} test fires were targets, so there is nothing to rank."
    if on_fires["auc"] <= AUC_OF_CHANCE:
        against_chance = "which is no better than chance"
    elif np.isnan(on_fires["auc_low"]):
        against_chance = "on too few targets to tell that from chance"
    elif on_fires["auc_low"] > AUC_OF_CHANCE:
        against_chance = "which is clearly better than chance"
    else:
        against_chance = "which is not clearly better than chance"
    on_cell_days = text.whole_percent(table["auc"][model, "all"])
    return (
        f"{model_name(model)} ranks a target above another fire {text.whole_percent(on_fires['auc'])} of the time, "
        f"{against_chance}. On all cell-days it is {on_cell_days}, which flatters: most of those had no fire at all."
    )
