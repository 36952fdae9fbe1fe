"""Targets, predicted and observed, and seen as an outcome that models can be scored on."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.results import stored
from firemap.errors import InputError
from firemap.names import ALL, BASELINE, STRIKES
from firemap.store.arrays import COMPACT_BITS, keep_bits
from firemap.store.results import Results
from firemap.store.summaries import ForecastSummary

HIGHEST_COMPACT_CHANCE = 0.99  # rounding must not make a target certain


class Reported(NamedTuple):
    targets: pd.DataFrame
    known_dates: np.ndarray


class ModelPair(NamedTuple):
    occurrence: str
    conditional: str | None  # None is the type's default


def chance_of_target(
    results: Results, aircraft: str, model: str, conditional: str | None, days: slice, cause: str = ALL
) -> np.ndarray:
    """Days x cells: 1 - Π over causes of (1 - P(fire) · P(aircraft | fire)).

    Taylor and Nadeem (2022) take one product, for all causes together. Here each cause has its P(aircraft | fire).
    """
    chance = np.float32(0)
    for part in results.parts_of(cause):
        of_fire = results.probability(model, part, days)
        from_cause = of_fire * stored.given_fire(results, aircraft, conditional, part, days)
        chance = chance + from_cause * (1 - chance)
    return np.asarray(chance)


@lru_cache(maxsize=16)
def reported(results: Results, aircraft: str) -> Reported:
    """What came with forecasts outranks what the study has for the same dates."""
    targets = stored.table(results, "targets", aircraft)
    is_known = stored.table(results, "known")[str(stored.type_number(results, aircraft))]
    known_dates = results.built.dates[is_known]
    if results is results.built or not results.summary(ForecastSummary).has_targets:
        return Reported(targets, known_dates)

    later_targets = results.table("forecast/targets").query("aircraft == @aircraft")
    later_days = results.table("forecast/target_days").query("aircraft == @aircraft")
    later_dates = later_days["date"].to_numpy("datetime64[D]")
    earlier_targets = targets[~targets["date"].isin(later_dates)]
    return Reported(
        pd.concat([earlier_targets, later_targets], ignore_index=True), np.union1d(known_dates, later_dates)
    )


def observed(results: Results, aircraft: str, days: slice, cause: str = ALL) -> np.ndarray:
    """Days x cells of targets, NaN where unknown."""
    dates = results.dates[days]
    cells = results.table("cells")
    targets, known_dates = reported(results, aircraft)
    targets = targets[targets["cause"].isin(results.parts_of(cause))]

    day = pd.Index(dates).get_indexer(targets["date"])
    is_in_span = day >= 0
    counts = np.zeros((len(dates), len(cells)), np.float32)
    np.add.at(counts, (day[is_in_span], targets["cell"][is_in_span]), 1)
    is_known = np.outer(np.isin(dates, known_dates), cells["covered"])
    return np.where(is_known, counts, np.float32(np.nan))


class TargetResults(Results):
    """Results in which each type of aircraft stands as a cause, so that whatever scores fires scores targets too.

    A conditional model stands for its product with the default occurrence model. Climatology's is with the base rate.
    """

    def __init__(self, fires: Results) -> None:
        super().__init__(fires.folder, fires.manifest)
        self._fires = fires
        self.causes = stored.types(fires)
        self._pairs = {BASELINE: ModelPair(BASELINE, "base_rate")}
        for name in stored.CONDITIONAL:
            self._pairs[name] = ModelPair(fires.occurrence.default_model, name)
        if fires.study.get("lightning"):
            self._pairs[STRIKES] = ModelPair(STRIKES, None)

    @property
    def models(self) -> list[str]:
        return list(self._pairs)

    def model_table(self, model: str, name: str) -> pd.DataFrame:
        folder = f"{stored.FOLDER}/models/{model}"
        if not (self.contents / folder / "scores.parquet").exists():
            raise InputError("No test day has records of aircraft, so there is nothing to score. See the Data page.")
        return self.table(f"{folder}/{name}")

    def counts(self, cause: str, days: slice) -> np.ndarray:
        return observed(self._fires, cause, days)

    def probability(self, model: str, cause: str, days: slice, cells: slice = slice(None)) -> np.ndarray:
        pair = self._pairs[model]
        chance = chance_of_target(self._fires, cause, pair.occurrence, pair.conditional, days)[:, cells]
        if self.study["occurrence"]["compact"]:
            return keep_bits(chance, COMPACT_BITS).clip(max=HIGHEST_COMPACT_CHANCE)
        return chance


@lru_cache(maxsize=8)
def as_targets(results: Results) -> TargetResults:
    return TargetResults(results.built)
