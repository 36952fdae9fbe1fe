"""What a briefing says besides its forecast's numbers. An issue keeps it, so that nothing later can change it.

Dates are written as YYYY-MM-DD, and quantities are metric. No field holds words that a reader's language would change,
but for the notes of the morning's run.
"""

from typing import Literal

import numpy as np
from pydantic import Field

from firemap.store.issue_parts import IssuePart
from firemap.store.summaries import FitWarning, SilentStation, Stored

ByDayAndZone = list[list[float]]  # laid out as the forecast's totals are, with NaN where unknown
RECENT_FIRES = "recent fires"  # in place of a driver, where they raise the chance and no weather does


def as_lists(values: np.ndarray, decimals: int) -> list:
    return np.asarray(values, float).round(decimals).tolist()


class ZoneWeather(Stored):
    values: dict[str, ByDayAndZone] = Field(default_factory=dict)  # by variable
    percentiles: dict[str, ByDayAndZone] = Field(default_factory=dict)
    seasons: tuple[int, int] | None = None  # that the percentiles rest on
    index: str | None = None  # the variable that is the study's fire danger index
    drivers: list[list[str]] = Field(default_factory=list)  # days x zones: a variable, RECENT_FIRES or nothing
    has_reasons: bool = False  # whether the drivers rest on the model's reasons


class HotSpot(Stored):
    lat: float
    lon: float
    zone: str
    chance: float  # of a fire in its cell


class Base(Stored):
    base: str
    expected: float  # targets
    aircraft_now: int
    aircraft_suggested: int


class Move(Stored):
    origin: str
    destination: str
    count: int
    km: float


class Basing(Stored):
    """Of one type of aircraft."""

    aircraft: str
    bases: list[Base]
    moves: list[Move]


class Doubt(Stored):
    """A reading that was set aside."""

    station: str
    reading: str
    value: float
    date: str
    is_forecast: bool


class Inputs(Stored):
    """How the weather and the fire reports stood."""

    fires_through: str | None
    unreported_days: int
    has_late_reports: bool  # whether the records date their reports
    weather_forecast_on: list[str]  # by day: the morning on which its weather was forecast, or nothing
    after_gap: list[bool]  # by day
    silent: list[SilentStation]
    doubts: list[Doubt]  # each sensor's latest
    earlier_doubts: int  # how many more readings those sensors had set aside
    notes: list[str]


class Records(Stored):
    """What the study's records count."""

    kind: Literal["stated", "from size", "hot spots", "all"]
    stated: str = ""
    least_ha: float = 0
    covered_cells: int
    cells: int
    cautions: list[str]


class Yesterday(Stored):
    """By cause, for the region and its zones."""

    observed: dict[str, list[float]]
    # The `expected`, `low` and `high` from its observed weather, if no forecast was issued for it
    predicted: dict[str, dict[str, list[float]]] = Field(default_factory=dict)


class Facts(IssuePart):
    key = "briefing"

    study: str  # a digest of its settings
    normal: dict[str, ByDayAndZone]  # fires, by cause
    weather: ZoneWeather
    hot_spots: list[HotSpot]  # of the first day, for all causes
    basing: list[Basing]  # of the first day
    inputs: Inputs
    records: Records
    yesterday: Yesterday | None  # None on a season's first day
    warnings: list[FitWarning]  # about the model
    legend: list[float]  # the probabilities that part the map's classes
