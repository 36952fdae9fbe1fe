"""The stored aircraft analysis, and its targets seen as something that models predict."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose
from firemap.names import ALL, BASELINE, STRIKES, VARIANT
from firemap.store.arrays import COMPACT_BITS, keep_bits
from firemap.store.results import Results

FOLDER = "aircraft"
CONDITIONAL = ("constant", "base_rate", "lasso", "boosted")


def array_name(number: int, model: str) -> str:
    return VARIANT.join([FOLDER, str(number), model])


def types(results: Results) -> list[str]:
    return list(results.analysis(FOLDER)["types"])


def number_of(results: Results, aircraft: str) -> int:
    return types(results).index(choose("aircraft type", aircraft, types(results)))


def summary(results: Results, aircraft: str) -> dict[str, Any]:
    return results.analysis(FOLDER)["types"][choose("aircraft type", aircraft, types(results))]


def table(results: Results, name: str, aircraft: str | None = None) -> pd.DataFrame:
    results.analysis(FOLDER)
    rows = results.table(f"{FOLDER}/{name}")
    return rows if aircraft is None else rows[rows["aircraft"] == types(results)[number_of(results, aircraft)]]


def bases(results: Results) -> pd.DataFrame:
    if (rows := table(results, "bases")).empty:
        raise InputError('This study has no bases. Add them under [aircraft], as in bases = { path = "bases.csv" }.')
    return rows


def has_map(results: Results) -> np.ndarray:
    """Which days have maps of targets: those that the conditional models did not learn from."""
    return ~results.array("daily/out_of_fold") & (np.arange(len(results.dates)) < results.occurrence.days)


def given_fire(results: Results, aircraft: str, model: str | None, cause: str, days: slice) -> np.ndarray:
    """Days x cells: the chance that fire of one cause needs the aircraft."""
    model = choose("conditional model", model or summary(results, aircraft)["default"], CONDITIONAL)
    return results.part(f"daily/{array_name(number_of(results, aircraft), model)}", (results.parts.index(cause), days))


def chance_of_target(
    results: Results, aircraft: str, model: str, conditional: str | None, days: slice, cause: str = ALL
) -> np.ndarray:
    """Days x cells: 1 - Π over causes of (1 - P(fire) x P(aircraft | fire))."""
    total = np.float32(0)
    for part in results.parts_of(cause):
        own = results.probability(model, part, days) * given_fire(results, aircraft, conditional, part, days)
        total = total + own * (1 - total)
    return np.asarray(total)


@lru_cache(maxsize=16)
def reported(results: Results, aircraft: str) -> tuple[pd.DataFrame, np.ndarray]:
    """The targets, and the dates on which they are known. What came with forecasts outranks the study's own."""
    targets = table(results, "targets", aircraft)
    known_dates = results.built.dates[table(results, "known")[str(number_of(results, aircraft))]]
    if results is results.built or not results.manifest["forecast"]["has_targets"]:
        return targets, known_dates
    later_targets = results.table("forecast/targets").query("aircraft == @aircraft")
    later_dates = results.table("forecast/target_days").query("aircraft == @aircraft")["date"].to_numpy("datetime64[D]")
    targets = pd.concat([targets[~targets["date"].isin(later_dates)], later_targets], ignore_index=True)
    return targets, np.union1d(known_dates, later_dates)


def observed(results: Results, aircraft: str, days: slice, cause: str = ALL) -> np.ndarray:
    """Days x cells of targets, NaN where unknown."""
    dates = results.dates[days]
    cells = results.table("cells")
    targets, known_dates = reported(results, aircraft)
    targets = targets[targets["cause"].isin(results.parts_of(cause))]
    counts = np.zeros((len(dates), len(cells)), np.float32)
    day = pd.Index(dates).get_indexer(targets["date"])
    np.add.at(counts, (day[day >= 0], targets["cell"][day >= 0]), 1)
    return np.where(np.outer(np.isin(dates, known_dates), cells["covered"]), counts, np.float32(np.nan))


class Targets(Results):
    """Results in which each type of aircraft stands as a cause, so that whatever scores fires scores targets too.

    A conditional model stands for its product with the default occurrence model. Climatology's is with the base rate.
    """

    def __init__(self, fires: Results) -> None:
        super().__init__(fires.folder, fires.manifest)
        default, self._fires, self.causes = fires.occurrence.default_model, fires, types(fires)
        self._pairs: dict[str, tuple[str, str | None]] = {BASELINE: (BASELINE, "base_rate")}
        self._pairs |= {name: (default, name) for name in CONDITIONAL}
        self._pairs |= {STRIKES: (STRIKES, None)} if fires.study.get("lightning") else {}

    @property
    def models(self) -> list[str]:
        return list(self._pairs)

    def model_table(self, model: str, name: str) -> pd.DataFrame:
        if not (self.contents / FOLDER / "models" / model / "scores.parquet").exists():
            raise InputError("No test day has records of aircraft, so there is nothing to score. See the Data page.")
        return self.table(f"{FOLDER}/models/{model}/{name}")

    def counts(self, cause: str, days: slice) -> np.ndarray:
        return observed(self._fires, cause, days)

    def probability(self, model: str, cause: str, days: slice, cells: slice = slice(None)) -> np.ndarray:
        chance = chance_of_target(self._fires, cause, *self._pairs[model], days)[:, cells]
        return keep_bits(chance, COMPACT_BITS).clip(max=0.99) if self.study["occurrence"]["compact"] else chance


@lru_cache(maxsize=8)
def as_targets(results: Results) -> Targets:
    return Targets(results.built)
