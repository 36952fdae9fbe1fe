"""The fire weather by zone, and how it ranks among that zone's days in the training seasons."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd

from firemap.names import INDEX, REGION
from firemap.store.results import Results
from firemap.store.summaries import OccurrenceSummary
from firemap.weather.danger_index import choose_index
from firemap.weather.variables import READINGS

FOLDER = "zone_climate"
FILE = f"{FOLDER}/quantiles"
PERCENTS = np.arange(0.5, 100)  # the middle of each hundredth of the days
SEASONS = "seasons"

Fields = Mapping[str, np.ndarray]  # by weather variable, as days x cells


def membership(zone_of_cell: np.ndarray, covered: np.ndarray, zones: Sequence[str]) -> np.ndarray:
    """Cells x (the region, then any zones): 1 where the records cover a cell of that area."""
    in_zone = zone_of_cell[:, None] == np.arange(len(zones))
    if list(zones) != [REGION]:
        in_zone = np.column_stack([np.ones(len(covered), bool), in_zone])
    return (in_zone & covered[:, None]).astype(np.float32)


@lru_cache(maxsize=4)
def membership_of(results: Results) -> np.ndarray:
    cells = results.table("cells")
    return membership(pd.Index(results.zones).get_indexer(cells["zone"]), cells["covered"].to_numpy(), results.zones)


def area_means(field: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From days x cells to days x areas, with `weights` as cells x areas. NaN where no cell has a value."""
    is_known = np.isfinite(field)
    with np.errstate(invalid="ignore"):
        return (np.where(is_known, field, 0) @ weights) / (is_known.astype(np.float32) @ weights)


def as_shown(values: np.ndarray) -> np.ndarray:
    """To a tenth, or to two digits if that is finer, since an agency's index may be on any scale."""
    values = np.asarray(values, float)
    return np.where(np.abs(values) < 1, values.round(2), values.round(1))


def danger_index(summary: OccurrenceSummary, study: Mapping[str, Any]) -> str | None:
    """The variable of the model `index`, or else the one that it would take."""
    if not summary.weather:
        return None
    of_model = summary.settings.get(INDEX, {})
    named = next((settings.get("variable") for settings in of_model.values()), None)
    return choose_index(summary.weather.variables, named or study["weather"].get("index"))


def shown_variables(summary: OccurrenceSummary, study: Mapping[str, Any]) -> list[str]:
    """Those of the four readings that the study has, and then its index."""
    variables = summary.weather.variables if summary.weather else []
    return [name for name in dict.fromkeys([*READINGS, danger_index(summary, study)]) if name in variables]


@dataclass(frozen=True)
class ZoneClimate:
    seasons: tuple[int, int]  # the first and the last that it rests on
    quantiles: dict[str, np.ndarray]  # by variable, as PERCENTS x areas

    @classmethod
    def gather(cls, seasons: Sequence[int], by_season: Iterable[Fields], weights: np.ndarray) -> Self:
        means = [{name: area_means(field, weights) for name, field in fields.items()} for fields in by_season]
        quantiles = {}
        for name in means[0]:
            by_day = pd.DataFrame(np.concatenate([of_season[name] for of_season in means]))
            quantiles[name] = by_day.quantile(PERCENTS / 100).to_numpy()
        return cls((seasons[0], seasons[-1]), {name: as_shown(values) for name, values in quantiles.items()})

    def percentiles(self, name: str, values: np.ndarray) -> np.ndarray:
        """Of days x areas: the percentage of the area's days with a lower value, and half of those with the same.

        They run from 1 to 99, since a few seasons cannot tell what is rarer.
        """
        quantiles = self.quantiles[name][:, None]
        shown = as_shown(values)
        if name == "rain":  # interpolation spreads traces everywhere, and all dry days should rank alike
            quantiles = quantiles.round(1)
            shown = shown.round(1)
        rank = (quantiles < shown).sum(axis=0) + (quantiles == shown).sum(axis=0) / 2
        return np.where(np.isnan(shown + quantiles[0]), np.nan, rank.round().clip(1, 99))

    def as_arrays(self) -> dict[str, np.ndarray]:
        stored = {name: values.astype(np.float32) for name, values in self.quantiles.items()}
        return stored | {SEASONS: np.array(self.seasons)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        first, last = arrays[SEASONS].tolist()
        return cls((first, last), {name: as_shown(values) for name, values in arrays.items() if name != SEASONS})


@lru_cache(maxsize=4)
def zone_climate(built: Results) -> ZoneClimate | None:
    """As the build stored it. Older results have only their maps, which if compact are of the test seasons alone."""
    if built.files_in(FOLDER):
        return ZoneClimate.from_arrays(built.arrays(FILE))
    names = shown_variables(built.occurrence, built.study)
    mapped = built.occurrence.mapped_seasons
    seasons = [season for season in mapped if season not in built.test_seasons] or mapped
    if not (names and seasons):
        return None
    by_season = ({name: built.part(f"daily/{name}", built.whole_span(season)) for name in names} for season in seasons)
    return ZoneClimate.gather(seasons, by_season, membership_of(built))
