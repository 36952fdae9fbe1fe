"""The suggested bases for one day's demand."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.demand import Demand, base_km, distances_km
from firemap.analyses.aircraft.results.fleet import Fleet
from firemap.analyses.aircraft.results.placement import Problem
from firemap.errors import InputError
from firemap.scoring.ranges import chance_of_more
from firemap.store.results import Results

LEAST_WEIGHT = 1e-12  # so that a day with no targets still has a mean dispersion


class Groups(NamedTuple):
    """Of the cells that the same bases reach."""

    reaches: np.ndarray  # groups x bases
    of_cell: np.ndarray


@dataclass(frozen=True)
class Totals:
    """In expected targets, but for the last."""

    expected: float
    out_of_reach: float  # of every base
    covered_now: float
    covered_suggested: float
    ferry_km: float


@dataclass(frozen=True)
class Suggestion:
    bases: pd.DataFrame  # each one's demand, and its aircraft and chance of running short, now and as suggested
    moves: pd.DataFrame  # from, to, count and km
    totals: Totals


@lru_cache(maxsize=32)
def groups_within(results: Results, reach_km: float) -> Groups:
    reaches = base_km(results) <= reach_km
    pattern = reaches @ (1 << np.arange(reaches.shape[1]))  # a bit for each base
    _, first_cell, group = np.unique(pattern, return_index=True, return_inverse=True)
    return Groups(reaches[first_cell], group)


def day_problem(results: Results, fleet: Fleet, expected: np.ndarray, by_base: pd.DataFrame) -> Problem:
    """`expected` has each cell's targets on the day, and `by_base` that day's rows of `Demand.by_base`."""
    groups = groups_within(results, fleet.reach_km)
    targets = np.bincount(groups.of_cell, np.nan_to_num(expected), len(groups.reaches))
    dispersion = np.average(by_base["dispersion"], weights=by_base["expected"].fillna(0) + LEAST_WEIGHT)
    bases = stored.bases(results)
    return Problem(fleet, groups.reaches, targets, float(dispersion), distances_km(bases, bases))


def suggest_basing(demand: Demand, fleet: Fleet) -> Suggestion:
    """For the first of the demand's days."""
    expected = demand.expected[0]
    if np.isnan(expected).all():
        raise InputError("This day has no prediction, so there is no placement to suggest.")
    bases = demand.by_base().iloc[: len(fleet.placed)]
    problem = day_problem(demand.results, fleet, expected, bases)
    moves = problem.solve()
    now = np.array(fleet.placed)
    suggested = moves.sum(axis=0)

    def chance_short(placed: np.ndarray) -> np.ndarray:
        capacity = placed * fleet.targets_a_day
        return chance_of_more(capacity, bases["expected"].to_numpy(), bases["dispersion"].to_numpy(float))

    base_table = bases.drop(columns="dispersion").assign(
        aircraft_now=now,
        chance_short_now=chance_short(now),
        aircraft_suggested=suggested,
        chance_short_suggested=chance_short(suggested),
    )
    totals = Totals(
        expected=problem.targets.sum(),
        out_of_reach=problem.targets[~problem.reaches.any(axis=1)].sum(),
        covered_now=problem.covered(now),
        covered_suggested=problem.covered(suggested),
        ferry_km=(moves * problem.ferry_km).sum(),
    )
    return Suggestion(base_table, _move_table(moves, problem.ferry_km, bases["base"].to_numpy()), totals)


def _move_table(moves: np.ndarray, ferry_km: np.ndarray, base_names: np.ndarray) -> pd.DataFrame:
    origin, destination = np.nonzero((moves > 0) & (ferry_km > 0))
    return pd.DataFrame(
        {
            "from": base_names[origin],
            "to": base_names[destination],
            "count": moves[origin, destination],
            "km": ferry_km[origin, destination],
        }
    )
