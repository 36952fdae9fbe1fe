"""The test seasons again: how many of the real targets would each way of basing have had an aircraft for?"""

from dataclasses import astuple, dataclass, fields, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

from firemap.analyses.aircraft.results import basing, stored
from firemap.analyses.aircraft.results.demand import Demand, of_test_seasons
from firemap.analyses.aircraft.results.fleet import Fleet, fleet_of
from firemap.store.results import Results

QUIET_DAY_TARGETS = 0.05  # with fewer expected, the fleet stays where it is
MOST_SWAPS = 200


@dataclass
class SeasonTally:
    """A row of the replay's table."""

    aircraft: str
    season: int
    targets: int = 0
    home: int = 0  # served from the study's placement
    best_fixed: int = 0  # served from the placement that did best in training
    daily: int = 0  # served by starting the season at home, and following each morning's suggestion
    ferry_km: float = 0.0  # that those suggestions took


def served(reaches: np.ndarray, capacity: np.ndarray) -> int:
    """The most of one day's targets (targets x bases) that the bases can take, with so much capacity at each."""
    graph = sparse.csr_array(reaches.repeat(capacity, axis=1))
    return int((maximum_bipartite_matching(graph) >= 0).sum())


def replay(results: Results) -> pd.DataFrame:
    rows = []
    for aircraft in stored.types(results):
        fleet = fleet_of(results, aircraft)
        best_fixed = _best_fixed_placement(_training_days(results, aircraft, fleet), fleet)
        for demand in of_test_seasons(results, aircraft, results.occurrence.default_model, None):
            rows.append(astuple(_replay_season(demand, fleet, best_fixed)))
    return pd.DataFrame(rows, columns=[field.name for field in fields(SeasonTally)])


def _training_days(results: Results, aircraft: str, fleet: Fleet) -> list[np.ndarray]:
    """For each training day with targets: targets x bases, of which base reaches which target."""
    groups = basing.groups_within(results, fleet.reach_km)
    targets = stored.table(results, "targets", aircraft)
    training_dates = results.dates[results.array("daily/out_of_fold")]
    training_targets = targets[targets["date"].isin(training_dates)]
    return [groups.reaches[groups.of_cell[cells]] for _, cells in training_targets.groupby("date")["cell"]]


def _best_fixed_placement(days: list[np.ndarray], fleet: Fleet) -> np.ndarray:
    """Move one aircraft at a time for as long as that would have served more of these days' targets."""

    def total_served(some_days: list[np.ndarray], placed: np.ndarray) -> int:
        return sum(served(day, placed * fleet.targets_a_day) for day in some_days)

    placed = np.array(fleet.placed)
    one_at = np.eye(len(placed), dtype=int)  # by base
    for _ in range(MOST_SWAPS):
        served_by_day = [served(day, placed * fleet.targets_a_day) for day in days]
        short_days = [day for day, count in zip(days, served_by_day, strict=True) if count < day.any(axis=1).sum()]

        # Add an aircraft where it helps most, and then take one from where it is missed least.
        best_addition = np.argmax([total_served(short_days, placed + one) for one in one_at])
        enlarged = placed + one_at[best_addition]
        candidates = [enlarged - one_at[base] for base in np.flatnonzero(enlarged)]
        totals = [total_served(days, candidate) for candidate in candidates]
        if max(totals) <= sum(served_by_day):
            break
        placed = candidates[np.argmax(totals)]
    return placed


def _replay_season(demand: Demand, fleet: Fleet, best_fixed: np.ndarray) -> SeasonTally:
    results = demand.results
    groups = basing.groups_within(results, fleet.reach_km)
    tally = SeasonTally(demand.aircraft, results.season[demand.span.start])
    home = np.array(fleet.placed)
    placed = home
    for day, (_, by_base) in enumerate(demand.by_base().groupby("date")):
        if np.isnan(demand.observed[day]).all():
            continue
        if by_base["expected"].sum() > QUIET_DAY_TARGETS:
            problem = basing.day_problem(results, replace(fleet, placed=tuple(placed)), demand.expected[day], by_base)
            moves = problem.solve()
            placed = moves.sum(axis=0)
            tally.ferry_km += (moves * problem.ferry_km).sum()

        targets_by_cell = np.nan_to_num(demand.observed[day]).astype(int)
        reaches = groups.reaches[groups.of_cell.repeat(targets_by_cell)]
        tally.targets += len(reaches)
        tally.home += served(reaches, home * fleet.targets_a_day)
        tally.best_fixed += served(reaches, best_fixed * fleet.targets_a_day)
        tally.daily += served(reaches, placed * fleet.targets_a_day)
    return tally
