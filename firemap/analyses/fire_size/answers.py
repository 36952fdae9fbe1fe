"""The sentences that the Burned area page leads with."""

import pandas as pd

from firemap.analyses.fire_size.results import scores
from firemap.analyses.fire_size.views.wording import interval, model_name
from firemap.store.results import Results

LEAST_USEFUL_SKILL = 0.02


def verdict(results: Results) -> str:
    """Whether the models of hectares, and those of the chance of a big fire, beat knowing nothing."""
    on_hectares = _verdict_on_hectares(scores.of_area(results))
    on_chances = _verdict_on_chances(scores.of_chances(results, *scores.LOG_SCORE))
    return f"{on_hectares} {on_chances}"


def _verdict_on_hectares(table: pd.DataFrame) -> str:
    mae = table.set_index("model")["mae"]
    is_skilful = (table["mae_skill_low"] > 0) & (table["mae_skill"] > LEAST_USEFUL_SKILL)
    how_much = "some skill" if is_skilful.any() else "almost no skill here"
    return (
        f"The models of each fire’s hectares have {how_much}: the best is out by {mae.drop('median').min():,.2f} ha "
        f"on average, and always saying the median by {mae['median']:,.2f}."
    )


def _verdict_on_chances(table: pd.DataFrame) -> str:
    skilful = table[table["log_skill_low"] > 0]
    if skilful.empty:
        return "No model of the chance of a big fire clearly beats the historical share."
    best = skilful.sort_values(["threshold", "log_skill"]).iloc[-1]  # at the largest size that has any
    return (
        f"For the chance of passing {best['threshold']:g} ha, “{model_name(best['model'])}” has "
        f"{best['log_skill']:.0%} skill ({interval(best['log_skill_low'], best['log_skill_high'])})."
    )
