"""Where the aircraft should stand on a forecast's first day."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.basing import suggest_basing
from firemap.analyses.aircraft.results.demand import Demand, sum_by_area
from firemap.analyses.aircraft.results.fleet import fleet_of
from firemap.analyses.aircraft.results.outlook import TargetOutlook
from firemap.analyses.aircraft.settings import Aircraft
from firemap.names import ALL
from firemap.operations.briefing.facts import Base, Basing, Move
from firemap.store.issues import IssuedForecast
from firemap.store.results import Results

TARGET_DECIMALS = 2


@dataclass(frozen=True)
class _IssuedDemand(Demand):
    """Each zone's issued targets, shared among its cells by their issued chance of fire.

    This is for a past morning, whose stored maps of targets are from the weather that came.
    """

    targets: TargetOutlook = field(kw_only=True)
    chance: np.ndarray = field(kw_only=True)  # by cell

    @cached_property
    def expected(self) -> np.ndarray:
        zone_count = len(self.results.zones)
        by_zone = self._issued("expected", ALL)[:, -zone_count:]
        chance = self.chance[None].astype(float)
        return chance * (by_zone / sum_by_area(chance, self.zone, zone_count))[:, self.zone]

    def _issued(self, name: str, cause: str) -> np.ndarray:
        return self.targets.on(self.results.dates[self.span], name, self.aircraft, cause)

    def _dispersion(self) -> np.ndarray:
        return self._issued("dispersion", ALL)


def _can_place(results: Results, day: int) -> bool:
    return stored.FOLDER in results.manifest and stored.has_bases(results) and stored.has_map(results)[day]


def from_maps(results: Results, model: str, day: int) -> list[Basing]:
    """As the Aircraft page suggests it."""
    if not _can_place(results, day):
        return []
    return _suggested([Demand(results, name, model, None, slice(day, day + 1)) for name in stored.types(results)])


def from_issue(results: Results, forecast: IssuedForecast, day: int, chance: np.ndarray) -> list[Basing]:
    """`chance` is each cell's on the first day, which is `day` in `results.dates`."""
    part = forecast.parts.get(Aircraft.key)
    if not part or not _can_place(results, day) or forecast.zone.tolist()[-len(results.zones) :] != results.zones:
        return []
    targets = TargetOutlook.from_arrays(part)
    span = slice(day, day + 1)
    names = [name for name in stored.types(results) if name in targets.aircraft]
    return _suggested(
        [_IssuedDemand(results, name, forecast.model, None, span, targets=targets, chance=chance) for name in names]
    )


def _suggested(demands: list[Demand]) -> list[Basing]:
    basing = []
    for demand in demands:
        fleet = fleet_of(demand.results, demand.aircraft)
        if not any(fleet.placed) or np.isnan(demand.expected).all():
            continue
        suggestion = suggest_basing(demand, fleet)
        bases = suggestion.bases.round({"expected": TARGET_DECIMALS})
        moves = suggestion.moves.rename(columns={"from": "origin", "to": "destination"}).round({"km": 0})
        of_type = Basing(
            aircraft=demand.aircraft,
            bases=[Base.model_validate(row) for row in bases.to_dict("records")],
            moves=[Move.model_validate(row) for row in moves.to_dict("records")],
        )
        basing.append(of_type)
    return basing
