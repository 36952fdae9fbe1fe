"""The test seasons again: how many of the real targets would each way of basing have had an aircraft for?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

from firemap.analyses.aircraft.results import basing, stored
from firemap.analyses.aircraft.results.demand import of_test_seasons
from firemap.store.results import Results

QUIET = 0.05  # with fewer targets expected, the fleet stays where it is
MOST_SWAPS = 200


def served(reaches: np.ndarray, slots: np.ndarray) -> int:
    """The most of one day's targets (targets x bases) that can each have one of a base's `slots`."""
    graph = sparse.csr_array(reaches.repeat(slots, axis=1))
    return int((maximum_bipartite_matching(graph) >= 0).sum())


def _best_fixed(days: list[np.ndarray], start: np.ndarray, each: int) -> np.ndarray:
    """Move one aircraft at a time for as long as that would have served more of these days' targets."""
    placed, unit = start, np.eye(len(start), dtype=int)
    for _ in range(MOST_SWAPS):
        now = np.array([served(day, placed * each) for day in days])
        short = [(day, own) for day, own in zip(days, now, strict=True) if own < day.any(axis=1).sum()]
        gains = [sum(served(day, (placed + step) * each) - own for day, own in short) for step in unit]
        more = placed + unit[np.argmax(gains)]
        totals = {base: sum(served(day, (more - unit[base]) * each) for day in days) for base in np.flatnonzero(more)}
        if max(totals.values()) <= now.sum():
            break
        placed = more - unit[max(totals, key=totals.__getitem__)]
    return placed


def replay(results: Results) -> pd.DataFrame:
    """`home` keeps the study's placement, and `best_fixed` the one that did best in training. `daily` starts each
    season at home, and then follows each morning's suggestion."""
    rows, model = [], results.occurrence.default_model
    for aircraft in stored.types(results):
        fleet, targets = basing.fleet_of(results, aircraft), stored.table(results, "targets", aircraft)
        (reaches, group), each = basing.groups(results, fleet.reach_km), fleet.targets_a_day
        past = targets[targets["date"].isin(results.dates[results.array("daily/out_of_fold")])]
        home = np.array(fleet.placed)
        fixed = _best_fixed([reaches[group[own]] for _, own in past.groupby("date")["cell"]], home, each)
        for demand in of_test_seasons(results, aircraft, model, None):
            placed, ferried, counts = home, 0.0, np.zeros(4, int)
            for day, (_, bases) in enumerate(demand.by_base().groupby("date")):
                if np.isnan(demand.observed[day]).all():
                    continue
                if bases["expected"].sum() > QUIET:
                    today = replace(fleet, placed=tuple(placed))
                    own = basing.problem(results, today, demand.expected[day], basing.local_dispersion(bases))
                    placed = (moves := own.solve()).sum(axis=0)
                    ferried += (moves * own.ferry_km).sum()
                real = reaches[group.repeat(np.nan_to_num(demand.observed[day]).astype(int))]
                counts += [len(real), *(served(real, own * each) for own in (home, fixed, placed))]
            rows.append((aircraft, results.season[demand.span.start], *counts, ferried))
    return pd.DataFrame(rows, columns=["aircraft", "season", "targets", "home", "best_fixed", "daily", "ferry_km"])
