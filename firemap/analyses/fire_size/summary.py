"""This analysis's part of a manifest."""

from firemap.store.summaries import Stored, Summary

# The distributions of size, beside one named after the initial size, which knows only that
HISTORICAL = "historical"  # the training fires' sizes: it has no skill, and needs no fit
BEFORE_FIRE = "before_fire"
AT_ASSESSMENT = "at_assessment"

QUANTILES = (0.5, 0.75, 0.9, 0.95, 0.99)  # that each distribution is scored at

Hectares = int | float  # a whole number stays one, and is exported as 40 and not 40.0


class DistributionTuning(Stored):
    """What the held-out training fires chose."""

    penalty: float
    trees: int


class FireSizeSummary(Summary):
    key = "burned_area"

    large: Hectares  # where the logistic models part large from small
    thresholds: list[Hectares]  # the sizes whose chances are scored and mapped
    distributions: dict[str, DistributionTuning]  # those that were fitted
    follows_level: bool = False  # not for fires without dates, nor in format 1
