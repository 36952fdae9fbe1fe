"""The integer program that places a fleet for one day, so that it covers the most targets for its ferrying.

Cells that the same bases can reach form a group. With n aircraft at those bases, the share of the group's targets that
is covered is E[min(N, n x targets a day)] / E[N], where N is the demand within reach of one of them. That is exact when
bases share all their cells or none, and concave in n, so each further aircraft is one linear term.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # loads `optimize` on first use, which keeps it out of the dashboard's start
from scipy import sparse

from firemap.analyses.aircraft.results.fleet import Fleet
from firemap.errors import InputError
from firemap.scoring.ranges import chance_of_more

COST_OF_ANY_MOVE = 1e-5  # in targets, so that none is made for nothing
LEAST_GAIN = COST_OF_ANY_MOVE / 100  # that gets a term
OBJECTIVE_UNIT = COST_OF_ANY_MOVE**0.5  # keeps both a move's cost and a whole target within the solver's tolerances
RELATIVE_GAP = 1e-6
MOST_SECONDS = 20
SMALLEST_DIVISOR = 1e-300


@dataclass(frozen=True)
class Problem:
    fleet: Fleet
    reaches: np.ndarray  # groups x bases: whether the base reaches the group
    targets: np.ndarray  # expected, by group
    dispersion: float  # of N
    ferry_km: np.ndarray  # bases x bases

    @cached_property
    def gains(self) -> np.ndarray:
        """Groups x aircraft: the targets that each further one within reach would cover."""
        demand_by_base = self.targets @ self.reaches
        bases_in_reach = np.maximum(self.reaches.sum(axis=1), 1)
        mean_demand = (self.reaches @ demand_by_base / bases_in_reach)[:, None]  # E[N]

        # E[min(N, k)] = Σ over j < k of P(N > j), and an aircraft adds as many terms as it takes targets.
        fleet_size = sum(self.fleet.placed)
        capacity = self.fleet.targets_a_day
        chances = chance_of_more(np.arange(fleet_size * capacity), mean_demand, np.array(self.dispersion))
        taken = chances.reshape(len(self.targets), fleet_size, capacity).sum(axis=2)
        return taken * self.targets[:, None] / np.maximum(mean_demand, SMALLEST_DIVISOR)

    @property
    def costs(self) -> np.ndarray:
        """Bases x bases: of moving one aircraft, in targets."""
        ferrying = self.ferry_km / 1000 * self.fleet.ferry_cost
        return ferrying + np.where(self.ferry_km > 0, COST_OF_ANY_MOVE, 0)

    def covered(self, placed: np.ndarray) -> float:
        """The expected targets that are covered with so many aircraft at each base."""
        aircraft_in_reach = self.reaches @ placed
        is_gained = np.arange(self.gains.shape[1]) < aircraft_in_reach[:, None]
        return float(self.gains[is_gained].sum())

    def solve(self) -> np.ndarray:
        """Bases x bases: the aircraft that go from each to each, with those that stay on the diagonal."""
        if not (self.gains > LEAST_GAIN).any():
            return np.diag(self.fleet.placed)
        return self._cheapest_moves(self._best_placement())

    def _best_placement(self) -> np.ndarray:
        """The variables are the moves, each base's aircraft, and how much of each gain is had, from 0 to 1."""
        base_count = len(self.fleet.placed)
        group, nth_aircraft = np.nonzero(self.gains > LEAST_GAIN)
        variable_counts = [base_count**2, base_count, len(group)]
        objective = np.concatenate([self.costs.ravel(), np.zeros(base_count), -self.gains[group, nth_aircraft]])
        solution = scipy.optimize.milp(
            objective / OBJECTIVE_UNIT,
            integrality=np.repeat([0, 1, 0], variable_counts),  # whole aircraft make the moves whole too
            bounds=scipy.optimize.Bounds(0, np.repeat([np.inf, np.inf, 1], variable_counts)),
            constraints=self._constraints(group),
            options={"mip_rel_gap": RELATIVE_GAP, "time_limit": MOST_SECONDS},
        )
        if not solution.success:
            raise InputError(f"No best placement was found in {MOST_SECONDS} seconds. Try a smaller fleet or reach.")
        _moves, placed, _gains = np.split(solution.x, np.cumsum(variable_counts[:2]))
        return placed.round().astype(int)

    def _constraints(self, group_of_gain: np.ndarray) -> scipy.optimize.LinearConstraint:
        group_count, base_count = self.reaches.shape
        gain_count = len(group_of_gain)
        identity = sparse.eye_array(base_count)
        row_of_ones = np.ones((1, base_count))
        departures = sparse.kron(identity, row_of_ones)
        arrivals = sparse.kron(row_of_ones, identity)
        aircraft_in_reach = sparse.coo_array(self.reaches.astype(float))
        gains_of_group = sparse.coo_array(
            (np.ones(gain_count), (group_of_gain, np.arange(gain_count))), (group_count, gain_count)
        )
        blocks = [
            [departures, None, None],  # each aircraft at a base goes somewhere, or stays
            [arrivals, -identity, None],  # a base has those that arrive
            [None, -aircraft_in_reach, gains_of_group],  # a group has no more gains than aircraft within reach
        ]
        least = np.concatenate([self.fleet.placed, np.zeros(base_count), np.full(group_count, -np.inf)])
        most = np.concatenate([self.fleet.placed, np.zeros(base_count), np.zeros(group_count)])
        return scipy.optimize.LinearConstraint(sparse.block_array(blocks), least, most)

    def _cheapest_moves(self, placed: np.ndarray) -> np.ndarray:
        base_count = len(placed)
        origins = np.repeat(np.arange(base_count), self.fleet.placed)
        destinations = np.repeat(np.arange(base_count), placed)
        aircraft, berths = scipy.optimize.linear_sum_assignment(self.costs[np.ix_(origins, destinations)])
        moves = np.zeros((base_count, base_count), int)
        np.add.at(moves, (origins[aircraft], destinations[berths]), 1)
        return moves
