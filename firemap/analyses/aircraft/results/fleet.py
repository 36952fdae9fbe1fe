"""One type of aircraft's fleet: the study's, with any changes that a user asks for."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.settings import MOST_AIRCRAFT
from firemap.errors import InputError, choose
from firemap.store.results import Results


class Limits(NamedTuple):
    low: int
    high: int
    is_whole: bool = False


COUNT_LIMITS = Limits(0, MOST_AIRCRAFT, is_whole=True)
LIMITS = {
    "speed_kmh": Limits(10, 1200),
    "response_minutes": Limits(1, 600),
    "ferry_cost": Limits(0, 100),
    "targets_a_day": Limits(1, 20, is_whole=True),
}


@dataclass(frozen=True)
class Fleet:
    placed: tuple[int, ...]  # the aircraft at each base
    speed_kmh: float
    response_minutes: float  # the longest flight to a target that counts as covering it
    ferry_cost: float  # the targets that 1,000 km of ferrying must gain
    targets_a_day: int  # that one aircraft can take

    @property
    def reach_km(self) -> float:
        return self.speed_kmh * self.response_minutes / 60


def fleet_of(
    results: Results, aircraft: str, placed: dict[str, Any] | None = None, given: dict[str, Any] | None = None
) -> Fleet:
    """`placed` has the aircraft at any of the bases, and `given` any of the settings in `LIMITS`. Both may be text."""
    base_names = stored.base_names(results)
    counts = dict(zip(base_names, stored.type_summary(results, aircraft).fleet, strict=True))
    for base, count in (placed or {}).items():
        number = int(_checked_number(base, count, COUNT_LIMITS))
        counts[choose("base", base, base_names)] = number
    fleet_size = sum(counts.values())
    if fleet_size > MOST_AIRCRAFT:
        raise InputError(f"A fleet may have up to {MOST_AIRCRAFT} aircraft, but this has {fleet_size}.")

    settings = stored.settings(results).types[aircraft]
    fleet = Fleet(
        placed=tuple(counts.values()),
        speed_kmh=settings.speed_kmh,
        response_minutes=settings.response_minutes,
        ferry_cost=settings.ferry_cost,
        targets_a_day=settings.targets_a_day,
    )
    changes: dict[str, Any] = {}
    for name, value in (given or {}).items():
        changes[name] = _checked_number(name, value, LIMITS[choose("setting", name, LIMITS)])
    return replace(fleet, **changes)


def _checked_number(name: str, value: Any, limits: Limits) -> float:
    number = pd.to_numeric(value, errors="coerce")
    if not limits.low <= number <= limits.high or (limits.is_whole and number % 1):
        kind = "whole number" if limits.is_whole else "number"
        raise InputError(f"{name} must be a {kind} from {limits.low} to {limits.high}, but is {value!r}.")
    return int(number) if limits.is_whole else float(number)
