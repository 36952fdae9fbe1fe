"""This analysis's part of a manifest."""

from firemap.store.summaries import Stored, Summary


class TypeSummary(Stored):
    """Of one type of aircraft."""

    default: str  # the conditional model that did best on held-out training seasons
    training_log_score: dict[str, float]  # by conditional model, on those seasons
    per_fire: float  # one fire's chance of being a target, as a share of its cell-day's
    fleet: list[int]  # the aircraft at each base, in the order of the table of bases


class AircraftSummary(Summary):
    key = "aircraft"

    types: dict[str, TypeSummary]
    is_refitted: bool = False  # whether forecasts have fits of their own, which have seen the test seasons too
