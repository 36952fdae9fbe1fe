"""Where to put a fleet for one day, so that it covers the most targets for its ferrying.

Cells that the same bases can reach form a group. With n aircraft at those bases, the share of the group's targets that
is covered is E[min(N, n x targets a day)] / E[N], where N is the demand within reach of one of them. That is exact when
bases share all their cells or none, and concave in n, so each further aircraft is one linear term.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.demand import Demand, base_km
from firemap.analyses.aircraft.settings import MOST_AIRCRAFT
from firemap.errors import InputError, choose
from firemap.scoring.ranges import chance_of_more
from firemap.store.results import Results

LIMITS = {"speed_kmh": (10, 1200), "response_minutes": (1, 600), "ferry_cost": (0, 100), "targets_a_day": (1, 20)}
NEGLIGIBLE = 1e-5  # targets. Each move costs this much, so that none is made for nothing
MOST_SECONDS = 20


@dataclass(frozen=True)
class Fleet:
    placed: tuple[int, ...]  # by base
    speed_kmh: float
    response_minutes: float
    ferry_cost: float  # the targets that 1,000 km of ferrying must gain
    targets_a_day: int

    @property
    def reach_km(self) -> float:
        return self.speed_kmh * self.response_minutes / 60


def fleet_of(
    results: Results, aircraft: str, placed: dict[str, Any] | None = None, given: dict[str, Any] | None = None
) -> Fleet:
    """The study's, but for what is given. `placed` has the aircraft at any of the bases."""
    names, settings = list(stored.bases(results)["base"]), results.study["aircraft"]["types"]
    counts = dict(zip(names, stored.summary(results, aircraft)["fleet"], strict=True))
    for base, count in (placed or {}).items():
        counts[choose("base", base, names)] = int(_number(base, count, 0, MOST_AIRCRAFT, True))
    if sum(counts.values()) > MOST_AIRCRAFT:
        raise InputError(f"A fleet may have up to {MOST_AIRCRAFT} aircraft, but this has {sum(counts.values())}.")
    changes: dict[str, Any] = {
        name: _number(name, value, *LIMITS[choose("setting", name, LIMITS)], name == "targets_a_day")
        for name, value in (given or {}).items()
    }
    return replace(Fleet(tuple(counts.values()), **{name: settings[aircraft][name] for name in LIMITS}), **changes)


def _number(name: str, value: Any, low: float, high: float, whole: bool) -> float:
    number = pd.to_numeric(value, errors="coerce")
    if not low <= number <= high or (whole and number % 1):
        raise InputError(f"{name} must be a {'whole ' * whole}number from {low} to {high}, but is {value!r}.")
    return int(number) if whole else float(number)


@lru_cache(maxsize=32)
def groups(results: Results, reach_km: float) -> tuple[np.ndarray, np.ndarray]:
    """Groups x bases of which reach which, and each cell's group."""
    reaches = base_km(results) <= reach_km
    _, first, group = np.unique(reaches @ (1 << np.arange(reaches.shape[1])), return_index=True, return_inverse=True)
    return reaches[first], group


@dataclass(frozen=True)
class Problem:
    fleet: Fleet
    reaches: np.ndarray  # groups x bases
    targets: np.ndarray  # expected, by group
    dispersion: float
    ferry_km: np.ndarray  # bases x bases

    @cached_property
    def gains(self) -> np.ndarray:
        """Groups x aircraft: the targets that each further one within reach would cover."""
        rivals = (self.reaches @ (self.targets @ self.reaches) / np.maximum(self.reaches.sum(axis=1), 1))[:, None]
        count, each = sum(self.fleet.placed), self.fleet.targets_a_day
        more = chance_of_more(np.arange(count * each), rivals, np.array(self.dispersion))
        return more.reshape(len(rivals), count, each).sum(axis=2) * self.targets[:, None] / np.maximum(rivals, 1e-300)

    def covered(self, placed: np.ndarray) -> float:
        return float(self.gains[np.arange(self.gains.shape[1]) < (self.reaches @ placed)[:, None]].sum())

    @property
    def costs(self) -> np.ndarray:
        return self.ferry_km / 1000 * self.fleet.ferry_cost + NEGLIGIBLE * (self.ferry_km > 0)

    def solve(self) -> np.ndarray:
        """Bases x bases: the aircraft that go from each to each, with those that stay on the diagonal."""
        today, bases = np.array(self.fleet.placed), len(self.fleet.placed)
        group, nth = np.nonzero(self.gains > NEGLIGIBLE / 100)
        if not len(group):
            return np.diag(today)
        one, ones = sparse.eye_array(bases), np.ones((1, bases))
        terms = sparse.coo_array((np.ones(len(group)), (group, np.arange(len(group)))), (len(self.gains), len(group)))
        # The variables are the moves, each base's aircraft, and the terms. Whole aircraft make the moves whole too.
        rows = [
            [sparse.kron(one, ones), None, None],
            [sparse.kron(ones, one), -one, None],
            [None, -sparse.coo_array(1.0 * self.reaches), terms],
        ]
        most = np.r_[today, np.zeros(bases + len(self.gains))]
        least = np.r_[most[: 2 * bases], np.full(len(self.gains), -np.inf)]
        sizes = [bases**2, bases, len(group)]
        found = optimize.milp(
            np.r_[self.costs.ravel(), np.zeros(bases), -self.gains[group, nth]] / NEGLIGIBLE**0.5,
            integrality=np.repeat([0, 1, 0], sizes),
            bounds=optimize.Bounds(0, np.repeat([np.inf, np.inf, 1], sizes)),
            constraints=optimize.LinearConstraint(sparse.block_array(rows), least, most),
            options={"mip_rel_gap": 1e-6, "time_limit": MOST_SECONDS},
        )
        if not found.success:
            raise InputError(f"No best placement was found in {MOST_SECONDS} seconds. Try a smaller fleet or reach.")
        origin, goal = (
            np.repeat(np.arange(bases), own) for own in (today, found.x[bases**2 :][:bases].round().astype(int))
        )
        first, second = optimize.linear_sum_assignment(self.costs[np.ix_(origin, goal)])
        return np.bincount(origin[first] * bases + goal[second], minlength=bases**2).reshape(bases, bases)


def problem(results: Results, fleet: Fleet, expected: np.ndarray, dispersion: float) -> Problem:
    """`expected` has each cell's targets."""
    (reaches, group), xy = groups(results, fleet.reach_km), stored.bases(results)[["x", "y"]].to_numpy()
    ferry_km = np.linalg.norm(xy[:, None] - xy, axis=2) / 1000
    return Problem(fleet, reaches, np.bincount(group, np.nan_to_num(expected), len(reaches)), dispersion, ferry_km)


def local_dispersion(by_base: pd.DataFrame) -> float:
    return float(np.average(by_base["dispersion"], weights=by_base["expected"].fillna(0) + 1e-12))


@dataclass(frozen=True)
class Plan:
    bases: pd.DataFrame
    moves: pd.DataFrame
    totals: dict[str, float]


def plan(demand: Demand, fleet: Fleet) -> Plan:
    """For the first of the demand's days."""
    if np.isnan(demand.expected[0]).all():
        raise InputError("This day has no prediction, so there is no placement to suggest.")
    bases = demand.by_base().iloc[: len(fleet.placed)]
    own = problem(demand.results, fleet, demand.expected[0], local_dispersion(bases))
    moves = own.solve()
    placements = {"now": np.array(fleet.placed), "suggested": moves.sum(axis=0)}
    totals = {"expected": own.targets.sum(), "out_of_reach": own.targets[~own.reaches.any(axis=1)].sum()}
    totals |= {f"covered_{name}": own.covered(placed) for name, placed in placements.items()}
    for name, placed in placements.items():
        short = chance_of_more(placed * fleet.targets_a_day, *bases[["expected", "dispersion"]].to_numpy().T)
        bases = bases.assign(**{f"aircraft_{name}": placed, f"chance_short_{name}": short})
    origin, goal = np.nonzero(moves * (own.ferry_km > 0))
    names = bases["base"].to_numpy()
    ferried = {"from": names[origin], "to": names[goal], "count": moves[origin, goal], "km": own.ferry_km[origin, goal]}
    totals["ferry_km"] = (moves * own.ferry_km).sum()
    return Plan(bases.drop(columns="dispersion"), pd.DataFrame(ferried), totals)
