from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.spatial.distance import cdist

from firemap.analyses.aircraft.results.fleet import Fleet
from firemap.analyses.aircraft.results.placement import Problem
from firemap.analyses.aircraft.results.replay import served


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.3, 3]))
def test_the_placement_is_the_best_of_all(seed, ferry_cost):
    random = np.random.default_rng(seed)
    bases = random.uniform(0, 300, (4, 2))
    today = random.multinomial(5, [0.25] * 4)
    fleet = Fleet(tuple(today), 100, 60, ferry_cost, targets_a_day=1 + seed % 2)
    problem = Problem(fleet, random.random((9, 4)) < 0.4, random.exponential(size=9), 0.5, cdist(bases, bases))

    def worth(destinations):
        costs = problem.costs[np.ix_(np.repeat(range(4), today), destinations)]
        least_cost = costs[optimize.linear_sum_assignment(costs)].sum()
        return problem.covered(np.bincount(destinations, minlength=4)) - least_cost

    moves = problem.solve()
    assert moves.sum(axis=1).tolist() == today.tolist()
    best = max(map(worth, combinations_with_replacement(range(4), 5)))
    assert problem.covered(moves.sum(axis=0)) - (moves * problem.costs).sum() == pytest.approx(best, abs=1e-5)


def test_cover_is_exact_for_bases_that_share_nothing():
    def expected_taken(mean, capacity):
        counts = np.arange(200)
        return stats.nbinom(2, 1 / (1 + 0.5 * mean)).pmf(counts) @ np.minimum(counts, capacity)

    problem = Problem(Fleet((1, 2), 100, 60, 0, 2), np.eye(2, dtype=bool), np.array([3.0, 1]), 0.5, 1 - np.eye(2))
    assert problem.covered(np.array([1, 2])) == pytest.approx(expected_taken(3, 2) + expected_taken(1, 4))


def test_each_aircraft_serves_a_target_that_it_can_reach():
    assert served(np.array([[True, True], [True, False], [True, False]]), np.array([1, 1])) == 2
