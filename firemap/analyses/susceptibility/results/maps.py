"""The maps that follow from a choice of factors. Each is a function of the pixels' stored levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy import special

from firemap.analyses.susceptibility.results import spread, two_way
from firemap.analyses.susceptibility.results.belief import (
    COMBINATIONS,
    MASSES,
    WEIGHTINGS,
    ClassMasses,
    Combiner,
    Masses,
    class_masses,
)
from firemap.analyses.susceptibility.results.hardly_seen import hardly_seen
from firemap.analyses.susceptibility.results.logistic import Logistic, fit_logistic
from firemap.analyses.susceptibility.results.resamples import resampled_masses
from firemap.analyses.susceptibility.results.stored import LOGIT_STEP, MIDDLE_LEVEL, StoredSusceptibility, open_stored
from firemap.errors import InputError, choose
from firemap.geography.pixels import LEVELS, NO_DATA, UNRECORDED
from firemap.language import mark
from firemap.names import ALL
from firemap.store.bands import LAND, boosted_band
from firemap.store.results import Results

MODELS = ("ebf", "logistic", "ensemble", "boosted")  # the maps that are scored. `ebf` is belief
MAPS = (*MASSES, "logistic", "ensemble", "boosted", "spread")
SUPPORT = ("belief_low", "belief_high", "relative_spread", "hardly_seen")  # how well the fires bear belief out
TWO_WAY = "two_way"
EXPORTED = ("ebf", *MAPS, *SUPPORT, TWO_WAY)
FIFTHS = (0.2, 0.4, 0.6, 0.8)
FIFTH_NAMES = (mark("Very low"), mark("Low"), mark("Moderate"), mark("High"), mark("Very high"))

LevelsOf = Callable[[str], np.ndarray]  # some pixels' levels, from a band's name


@dataclass(frozen=True)
class Maps:
    stored: StoredSusceptibility
    cause: str
    factor_names: tuple[str, ...]  # sorted, so that their order changes nothing
    discount: float
    weighting: str
    combination: str

    def class_masses(self, name: str) -> ClassMasses:
        counts = self.stored.counts(self.cause, name)
        return class_masses(counts.pixels, counts.with_fire, self.discount, self.weighting)

    def masses_by_level(self, name: str) -> Masses:
        factor = self.stored.factors[name]
        by_class = self.class_masses(name).masses
        return Masses(factor.by_level(by_class.belief, no_data=0), factor.by_level(by_class.disbelief, no_data=0))

    def classes(self, levels_of: LevelsOf) -> list[np.ndarray]:
        """For each chosen factor, the pixels' class numbers. No data follows the last class."""
        classes = []
        for name in self.factor_names:
            factor = self.stored.factors[name]
            count = len(factor.class_names)
            class_of_level = factor.by_level(np.arange(count), no_data=count).astype(np.uint8)
            classes.append(class_of_level.take(levels_of(name)))
        return classes

    @property
    def logistic(self) -> Logistic:
        return fit_logistic(self.stored, self.cause, self.factor_names)

    def values(self, wanted: Sequence[str], levels_of: LevelsOf) -> dict[str, np.ndarray]:
        """Some of EXPORTED, working out no more than they need. NaN where the records do not reach."""
        levels_of = cache(levels_of)
        land = levels_of(LAND)
        images: dict[str, np.ndarray] = {}
        if set(wanted) - {"logistic", "boosted"}:
            masses = self._combiner([levels_of(name) for name in self.factor_names])
            images |= {name: getattr(masses, name) for name in MASSES if name in wanted}
            images["ebf"] = masses.belief
        if set(wanted) & {"spread", *SUPPORT, TWO_WAY}:
            images |= self._support(set(wanted), levels_of, images["ebf"])
        if set(wanted) & {"logistic", "ensemble"}:
            images["logistic"] = self.logistic.predict(levels_of, land.shape)
        if "ensemble" in wanted:
            images["ensemble"] = (self._scaled("ebf", images) + self._scaled("logistic", images)) / 2
        if "boosted" in wanted:
            value_of_level = special.expit((np.arange(LEVELS) - MIDDLE_LEVEL) * LOGIT_STEP)
            images["boosted"] = value_of_level.take(levels_of(boosted_band(self.cause)))
        is_blank = (land == NO_DATA) | (land == UNRECORDED)
        return {name: np.where(is_blank, np.nan, images[name]) for name in wanted}

    @cached_property
    def _combiner(self) -> Combiner:
        return Combiner([self.masses_by_level(name) for name in self.factor_names], self.combination)

    @cached_property
    def _spread(self) -> spread.Spread:
        factors = [
            resampled_masses(self.stored, self.cause, name, self.discount, self.weighting) for name in self.factor_names
        ]
        return spread.Spread(factors, self.combination)

    def _support(self, wanted: set[str], levels_of: LevelsOf, belief: np.ndarray) -> dict[str, np.ndarray]:
        """The spread, and those of the maps that follow from it which are wanted."""
        combinations, position = spread.distinct_combinations(self.classes(levels_of), self._spread.class_counts)
        images = {"spread": self._spread(combinations)[position]}
        if wanted & {"belief_low", "belief_high", TWO_WAY}:
            interval = spread.interval(belief, images["spread"])
            images["belief_low"] = interval.low
            images["belief_high"] = interval.high
        if wanted & {"relative_spread", TWO_WAY}:
            images["relative_spread"] = spread.relative_spread(belief, images["spread"])
        if wanted & {"hardly_seen", TWO_WAY}:
            images["hardly_seen"] = hardly_seen(self.stored, self.cause, self.factor_names, combinations)[position]
        if TWO_WAY in wanted:
            images[TWO_WAY] = two_way.classify(
                belief, interval, images["relative_spread"], images["hardly_seen"], self.two_way_breaks
            )
        return images

    def _scaled(self, member: str, images: dict[str, np.ndarray]) -> np.ndarray:
        """One of the ensemble's two maps, stretched to run from 0 to 1 over the land."""
        lowest, highest = self._member_ranges[member]
        return ((images[member] - lowest) / (highest - lowest or 1)).clip(0, 1)

    @cached_property
    def _member_ranges(self) -> dict[str, tuple[float, float]]:
        members = self.values(("ebf", "logistic"), self.stored.sample_levels)
        is_land = self.stored.is_random_land()
        return {name: (values[is_land].min(), values[is_land].max()) for name, values in members.items()}

    @cached_property
    def sampled(self) -> dict[str, np.ndarray]:
        """Every map at the stored sample's pixels."""
        return self.values(("ebf", *MAPS, "relative_spread"), self.stored.sample_levels)

    def over_land(self, name: str) -> np.ndarray:
        """A map at the sample's random pixels, which stand for all the land."""
        return self.sampled[name][self.stored.is_random_land()]

    def breaks(self, name: str) -> np.ndarray:
        """The four values that cut the land into five classes of equal area. Each ends its class."""
        return np.quantile(self.over_land(name), FIFTHS, method="lower")

    @cached_property
    def two_way_breaks(self) -> two_way.Breaks:
        return two_way.Breaks(
            belief=two_way.Thirds.of(self.over_land("belief")),
            relative_spread=two_way.Thirds.of(self.over_land("relative_spread")),
        )


_remembered_maps = lru_cache(maxsize=16)(Maps)  # so that the same choices share what has been worked out


def open_maps(
    results: Results,
    cause: str = ALL,
    factors: Sequence[str] | None = None,
    discount: float | None = None,
    weighting: str | None = None,
    combination: str | None = None,
) -> Maps:
    """What is not given is as the study has it."""
    stored = open_stored(results)
    summary = stored.summary
    if discount is None:
        discount = summary.discount
    if not 0 <= discount < np.inf:
        raise InputError(f"discount must be 0 or more, but is {discount}.")
    choose("cause", cause, results.cause_choices)
    if isinstance(factors, str):
        factors = [factors]
    factor_names = {choose("factor", name, stored.factor_names) for name in factors or summary.kept}
    return _remembered_maps(
        stored,
        cause,
        tuple(sorted(factor_names)),
        float(discount),
        choose("weighting", weighting or summary.weighting, WEIGHTINGS),
        choose("combination", combination or summary.combination, COMBINATIONS),
    )
