"""The tour's stops: which page each opens, and what it says there. Every figure comes from the results."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firemap.analyses.occurrence.results import days
from firemap.names import ALL, BASELINE
from firemap.operations.tour.week import BadWeek, region_totals
from firemap.store.results import Results
from firemap.ui import text

LIKELIEST_SHARE = 0.25


class Stop(NamedTuple):
    address: str  # of its page
    question: str
    words: Callable[[Results, BadWeek], str]
    is_of_one_cause: bool
    is_of_one_season: bool = False


def choices(results: Results, week: BadWeek, stop: Stop) -> dict[str, str]:
    """For the page's address."""
    chosen = {"date": str(results.dates[week.worst_day]), "cause": week.cause if stop.is_of_one_cause else ALL}
    if stop.is_of_one_season:
        chosen["season"] = str(week.season)
    return chosen


def _on_the_map(results: Results, week: BadWeek) -> str:
    day = week.worst_day
    probability = days.probability_on(results, day, results.occurrence.default_model, ALL)
    is_likeliest = probability > np.nanquantile(probability, 1 - LIKELIEST_SHARE)
    fire_cells = days.fires_of(results, slice(day, day + 1))["cell"]
    return (
        f"{text.day(results.dates[day])} was the worst day of the worst week that the models were tested on. "
        f"Of its {text.counted(len(fire_cells), 'fire')}, {is_likeliest[fire_cells].sum():,} started in the "
        f"{LIKELIEST_SHARE:.0%} of the land that the map rated highest. "
        "The fires are the blue dots. Press play to watch the days go by, or click a cell to ask why."
    )


def _in_numbers(results: Results, week: BadWeek) -> str:
    dates = results.dates[week.span]
    observed = region_totals(results, "observed")[week.span].sum()
    expected = region_totals(results, "expected", results.occurrence.default_model)[week.span].sum()
    words = (
        f"From {text.short_day(dates[0])} to {text.day(dates[-1])}, {text.counted(int(observed), 'fire')} started. "
        f"Day by day, the model had expected {expected:,.0f}."
    )
    if BASELINE in results.models:
        usual = region_totals(results, "expected", BASELINE)[week.span].sum()
        words += f" The time of year alone would have said {usual:,.0f}."
    return f"{words} Look for that week among the grey bars."


def _of_the_land(results: Results, week: BadWeek) -> str:
    return (
        f"The weather says when, and the land says where. The left map is the long-run belief in {_fires(week)}. "
        "The right one sets it against how sure the evidence is, so that a guess does not look like knowledge."
    )


def _for_a_cost(results: Results, week: BadWeek) -> str:
    return (
        f"One week proves little, so this page scores the {_fires(week)} of every test season. Say how many false "
        "alarms one missed fire is worth to you. It answers with the best model, and the chance above which to act."
    )


def _fires(week: BadWeek) -> str:
    return "fires" if week.cause == ALL else f"{text.cause_word(week.cause)} fires"


STOPS = (
    Stop("map", "Where were fires likely?", _on_the_map, is_of_one_cause=False),
    Stop("totals", "Did the numbers come true?", _in_numbers, is_of_one_cause=False, is_of_one_season=True),
    Stop("evidence", "Which land is prone to fire?", _of_the_land, is_of_one_cause=True),
    Stop("scores", "Is it worth acting on?", _for_a_cost, is_of_one_cause=True),
)
