"""The maps that follow from a choice of factors. Each is a function of the pixels' stored levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.susceptibility.results import regression, spread, two_way
from firemap.analyses.susceptibility.results.belief import (
    COMBINATIONS,
    MASSES,
    WEIGHTINGS,
    Combiner,
    Masses,
    class_masses,
)
from firemap.analyses.susceptibility.results.collinearity import columns_of
from firemap.analyses.susceptibility.results.hardly_seen import hardly_seen
from firemap.analyses.susceptibility.results.resamples import resamples
from firemap.analyses.susceptibility.results.stored import LOGIT_STEP, MIDDLE_LEVEL, Stored, stored
from firemap.errors import InputError, choose
from firemap.geography.pixels import NO_DATA, UNRECORDED
from firemap.names import ALL
from firemap.store.bands import LAND, boosted_band
from firemap.store.results import Results

MODELS = ("ebf", "logistic", "ensemble", "boosted")
MAPS = (*MASSES, *MODELS[1:], "spread")
SUPPORT = ("belief_low", "belief_high", "relative_spread", "hardly_seen")  # how well the fires bear belief out
NEED_VALIDATION = MODELS[1:]
TWO_WAY = "two_way"
EXPORTED = ("ebf", *MAPS, *SUPPORT, TWO_WAY)
MOST_FIRE_ROWS = 5000  # in the logistic model's sample
Levels = Callable[[str], np.ndarray]  # from a band's name


@dataclass(frozen=True)
class Logistic:
    rows: np.ndarray  # of the stored sample
    fire: np.ndarray
    tables: dict[str, tuple[np.ndarray, list[str], str]]  # as `columns_of` gives, for each factor that varies
    chosen: list[str]
    fit: regression.Fit
    steps: pd.DataFrame

    @cached_property
    def effects(self) -> dict[str, np.ndarray]:
        """By factor and level: its term of the logit."""
        ends = np.cumsum([1, *(len(self.tables[name][1]) for name in self.chosen)])
        slopes = np.split(self.fit.coefficients, ends)[1:]
        return {name: self.tables[name][0] @ own for name, own in zip(self.chosen, slopes, strict=False)}


@lru_cache(maxsize=64)
def _logistic(own: Stored, cause: str, names: tuple[str, ...]) -> Logistic:
    """On the training fires' pixels, and as many others drawn at random."""
    random = np.random.default_rng(own.results.manifest["seed"])
    fires = random.permutation(np.flatnonzero(own.drawn(cause)))[:MOST_FIRE_ROWS]
    rows = np.r_[fires, random.permutation(np.flatnonzero(own.area("train") & ~own.burnt(cause)))[: len(fires)]]
    fire = np.arange(len(rows)) < len(fires)
    if fire.all():
        nothing = regression.Fit(np.zeros(1), np.full((1, 1), np.nan), np.nan)
        return Logistic(rows, fire, {}, [], nothing, pd.DataFrame(columns=regression.STEPS))
    tables = {name: columns_of(own.factors[name], own.sample[name][rows]) for name in names}
    tables = {name: entry for name, entry in tables.items() if entry[1]}
    return Logistic(
        rows,
        fire,
        tables,
        *regression.stepwise({name: entry[0][own.sample[name][rows]] for name, entry in tables.items()}, fire),
    )


@lru_cache(maxsize=256)
def _resampled_masses(stored: Stored, cause: str, name: str, discount: float, weighting: str) -> Masses:
    """Classes x resamples, with a last row for no data."""
    pixels, _ = stored.counts(cause, name)
    refits = [class_masses(pixels, burnt, discount, weighting)[0] for burnt in resamples(stored, cause).with_fire[name]]
    belief = np.transpose([masses.belief for masses in refits])
    disbelief = np.transpose([masses.disbelief for masses in refits])
    one_more_row = ((0, 1), (0, 0))
    return Masses(np.pad(belief, one_more_row), np.pad(disbelief, one_more_row))


@dataclass(frozen=True)
class Maps:
    stored: Stored
    cause: str
    names: tuple[str, ...]  # sorted, so that their order changes nothing
    discount: float
    weighting: str
    combination: str

    @property
    def on_offer(self) -> tuple[str, ...]:
        return MAPS if self.stored.validated else (*MASSES, "spread")

    def masses(self, name: str) -> tuple[Masses, np.ndarray]:
        return class_masses(*self.stored.counts(self.cause, name), self.discount, self.weighting)

    @cached_property
    def _combiner(self) -> Combiner:
        by_level = [
            Masses(*(self.stored.factors[name].by_level(own, 0) for own in self.masses(name)[0])) for name in self.names
        ]
        return Combiner(by_level, self.combination)

    @cached_property
    def _spread(self) -> spread.Spread:
        factors = [
            _resampled_masses(self.stored, self.cause, name, self.discount, self.weighting) for name in self.names
        ]
        return spread.Spread(factors, self.combination)

    def classes(self, levels: Levels) -> list[np.ndarray]:
        """For each chosen factor, the pixels' class numbers. No data follows the last class."""
        classes = []
        for name in self.names:
            factor = self.stored.factors[name]
            count = len(factor.names)
            classes.append(factor.by_level(np.arange(count), count).astype(np.uint8).take(levels(name)))
        return classes

    def _support(self, wanted: Sequence[str], levels: Levels, belief: np.ndarray) -> dict[str, np.ndarray]:
        """The spread, and those of the maps that follow from it which are wanted."""
        combinations, position = spread.distinct(self.classes(levels), self._spread.sizes)
        found = {"spread": self._spread(combinations)[position]}
        if {"belief_low", "belief_high", TWO_WAY} & set(wanted):
            found["belief_low"], found["belief_high"] = spread.interval(belief, found["spread"])
        if {"relative_spread", TWO_WAY} & set(wanted):
            found["relative_spread"] = spread.relative_spread(belief, found["spread"])
        if {"hardly_seen", TWO_WAY} & set(wanted):
            found["hardly_seen"] = hardly_seen(self.stored, self.cause, self.names, combinations)[position]
        if TWO_WAY in wanted:
            found[TWO_WAY] = two_way.classify(belief, found, self.two_way_breaks)
        return found

    def require_validation(self) -> None:
        if not self.stored.validated:
            raise InputError(
                "These results hold the evidence maps alone. Build the study again for the models and scores."
            )

    @property
    def logistic(self) -> Logistic:
        self.require_validation()
        return _logistic(self.stored, self.cause, self.names)

    def values(self, wanted: Sequence[str], levels: Levels) -> dict[str, np.ndarray]:
        """Some of EXPORTED, of which `ebf` is belief. NaN where the records do not reach."""
        levels, found = lru_cache(levels), dict[str, np.ndarray]()
        blank = (levels(LAND) == NO_DATA) | (levels(LAND) == UNRECORDED)
        if set(wanted) - {"logistic", "boosted"}:
            masses = self._combiner([levels(name) for name in self.names])
            found = {name: getattr(masses, name) for name in MASSES if name in wanted} | {"ebf": masses.belief}
        if {"spread", *SUPPORT, TWO_WAY} & set(wanted):
            found |= self._support(wanted, levels, found["ebf"])
        if {"logistic", "ensemble"} & set(wanted):
            logit = np.full(blank.shape, self.logistic.fit.coefficients[0])
            for name, effect in self.logistic.effects.items():
                logit += effect.take(levels(name))
            found["logistic"] = special.expit(logit)
        if "ensemble" in wanted:
            scaled = [
                ((found[name] - low) / (high - low or 1)).clip(0, 1) for name, (low, high) in self._extremes.items()
            ]
            found["ensemble"] = (scaled[0] + scaled[1]) / 2
        if "boosted" in wanted:
            self.require_validation()
            found["boosted"] = special.expit((np.arange(256) - MIDDLE_LEVEL) * LOGIT_STEP).take(
                levels(boosted_band(self.cause))
            )
        return {name: np.where(blank, np.nan, found[name]) for name in wanted}

    @cached_property
    def _extremes(self) -> dict[str, tuple[float, float]]:
        parts = self.values(("ebf", "logistic"), self.stored.sample.__getitem__)
        return {name: (own[self.stored.area()].min(), own[self.stored.area()].max()) for name, own in parts.items()}

    @cached_property
    def sampled(self) -> dict[str, np.ndarray]:
        """Every map at the stored sample's pixels."""
        return self.values(("ebf", *self.on_offer, "relative_spread"), self.stored.sample.__getitem__)

    def breaks(self, name: str) -> np.ndarray:
        """The four values that cut the land into five classes of equal area. Each ends its class."""
        return np.quantile(self.sampled[name][self.stored.area()], [0.2, 0.4, 0.6, 0.8], method="lower")

    @cached_property
    def two_way_breaks(self) -> two_way.Breaks:
        land = self.stored.area()
        return two_way.choose_breaks(self.sampled["belief"][land], self.sampled["relative_spread"][land])


@lru_cache(maxsize=16)
def _maps(*settings: object) -> Maps:
    return Maps(*settings)  # type: ignore[arg-type]


def maps(
    results: Results,
    cause: str = ALL,
    factors: Sequence[str] | None = None,
    discount: float | None = None,
    weighting: str | None = None,
    combination: str | None = None,
) -> Maps:
    """What is not given is as the study has it."""
    own = stored(results)
    summary, factors = own.summary, [factors] if isinstance(factors, str) else factors
    if not 0 <= (discount := summary["discount"] if discount is None else discount) < np.inf:
        raise InputError(f"discount must be 0 or more, but is {discount}.")
    return _maps(
        own,
        choose("cause", cause, results.cause_choices),
        tuple(sorted({choose("factor", name, own.names) for name in factors or summary.get("kept", own.names)})),
        float(discount),
        choose("weighting", weighting or summary.get("weighting", WEIGHTINGS[0]), WEIGHTINGS),
        choose("combination", combination or summary.get("combination", COMBINATIONS[0]), COMBINATIONS),
    )
