"""This analysis's part of a manifest."""

from firemap.names import ADAPTIVE, BASELINE, INDEX
from firemap.store.summaries import Summary

MODELS = (BASELINE, INDEX, ADAPTIVE)
DAYS_TO_FINAL_SIZE = 14  # after its report. Until then a fire's size is taken to be unknown


class LargeFireSummary(Summary):
    key = "large_fires"

    size_ha: float  # a fire of this size or more is large
    training_fires: int  # that were large
    occurrence_model: str  # whose expected fires it starts from
    index: str | None  # the weather variable of the baseline `index`
    reasons: list[str]  # their labels
