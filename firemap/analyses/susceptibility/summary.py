"""This analysis's part of a manifest, and the entries of its documents."""

from typing import Literal

from firemap.analyses.susceptibility.settings import Combination, Holdout, Weighting
from firemap.geography.pixels import Pixels
from firemap.store.summaries import Stored, Summary

ResamplingUnit = Literal["season", "block"]


class FireCounts(Stored):
    """The fires that lie in a pixel of the maps."""

    train: int
    validation: int


class SusceptibilitySummary(Summary):
    key = "susceptibility"

    layers: list[str]  # the factors: the study's layers, and those made from its heights
    pixel_m: float
    pixels: Pixels
    bands: list[str]  # in the order that they are stored in
    resamples: int = 0  # how many are stored. Format 1 has none
    fires: FireCounts
    discount: float
    weighting: Weighting
    combination: Combination
    split: Holdout
    kept: list[str]  # the factors that the others do not explain


class StoredFactor(Stored):
    """An entry of `factors.json`."""

    unit: str
    names: list[str]  # by class
    classes: list[int]  # by level
    values: list[float] | None  # by level; None for a factor of classes


class StoredResamples(Stored):
    """One cause's entry of `evidence_resamples.json`."""

    unit: ResamplingUnit
    with_fire: dict[str, list[list[int]]]  # by factor, resample and class
