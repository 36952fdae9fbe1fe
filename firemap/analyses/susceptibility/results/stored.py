"""What the build stored of the susceptibility analysis."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from firemap.analyses.susceptibility.summary import StoredFactor, SusceptibilitySummary
from firemap.errors import choose
from firemap.geography.pixels import HELD_OUT, LEARNED_FROM, LEVELS, Window
from firemap.names import ALL
from firemap.store.bands import GROUP, LAND
from firemap.store.results import Results

Split = Literal["train", "validation"]
SPLITS: tuple[Split, ...] = ("train", "validation")
NO_CLASS = -1

FACTORS_DOCUMENT = "factors"
RESAMPLES_DOCUMENT = "evidence_resamples"
COUNTS_TABLE = "evidence_counts"
SAMPLE_TABLE = "pixel_sample"
COLLINEARITY_TABLE = "collinearity"

# What the sample says of a pixel, for each cause and split. Of very many pixels with fire, only some are drawn.
NO_FIRE, FIRE, DRAWN_FIRE = range(3)

# The boosted map's level is its logit / LOGIT_STEP + MIDDLE_LEVEL.
LOGIT_STEP = 0.04
MIDDLE_LEVEL = 127


def band_column(band_number: int) -> str:
    return f"band {band_number}"


def fire_column(split: Split, cause_number: int) -> str:
    return f"{split} {cause_number}"


@dataclass(frozen=True)
class Factor:
    """What the levels of a factor's band stand for."""

    unit: str
    class_names: list[str]
    classes: np.ndarray  # by level; NO_CLASS for no data
    values: np.ndarray  # by level; NaN for no data, and throughout for a factor of classes

    @classmethod
    def from_stored(cls, entry: StoredFactor) -> Self:
        classes = np.full(LEVELS, NO_CLASS)
        classes[: len(entry.classes)] = entry.classes
        values = np.full(LEVELS, np.nan)
        if entry.values:
            values[: len(entry.values)] = entry.values
        return cls(entry.unit, entry.names, classes, values)

    @property
    def is_categorical(self) -> bool:
        return bool(np.isnan(self.values).all())

    def by_level(self, by_class: np.ndarray, no_data: float) -> np.ndarray:
        return np.append(by_class, no_data)[self.classes]


class ClassCounts(NamedTuple):
    """By class of one factor."""

    pixels: np.ndarray  # that are learned from
    with_fire: np.ndarray  # those of them with a training fire

    @property
    def burnt_share(self) -> np.ndarray:
        return self.with_fire / np.maximum(self.pixels, 1)


class _Period(BaseModel):
    season: tuple[str, str]  # its first and last day, as MM-DD
    train: tuple[int, int]  # the first and last season
    test: tuple[int, int]


class _StudySettings(BaseModel):
    """The part of the stored study file that this analysis reads."""

    seed: int
    period: _Period


class StoredSusceptibility:
    """The bands, and a sample of their pixels: a random share of all, and those with fire.

    Whatever is named `sample_`, `is_` or `has_` has an element for each pixel of the sample.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.summary = results.summary(SusceptibilitySummary)
        self.factor_names = self.summary.layers
        self.pixels = self.summary.pixels
        study = _StudySettings.model_validate(results.study)
        self.seed = study.seed
        self.period = study.period
        self._sample_classes: dict[str, np.ndarray] = {}
        self._fire_pixels: dict[str, int] = {}

    @cached_property
    def factors(self) -> dict[str, Factor]:
        entries = self.results.document(FACTORS_DOCUMENT)
        return {name: Factor.from_stored(StoredFactor.model_validate(entry)) for name, entry in entries.items()}

    @property
    def collinearity(self) -> pd.DataFrame:
        return self.results.table(COLLINEARITY_TABLE)

    def counts(self, cause: str, name: str) -> ClassCounts:
        choose("cause", cause, self.results.cause_choices)
        table = self.results.table(COUNTS_TABLE)
        rows = table[(table["cause"] == cause) & (table["layer"] == name)]
        return ClassCounts(rows["pixels"].to_numpy(), rows["with_fire"].to_numpy())

    def fire_pixels(self, cause: str) -> int:
        """How many pixels had a training fire, by the factor that has data at most of them."""
        if cause not in self._fire_pixels:
            self._fire_pixels[cause] = max(int(self.counts(cause, name).with_fire.sum()) for name in self.factor_names)
        return self._fire_pixels[cause]

    def fire_points(self, cause: str) -> pd.DataFrame:
        """The `fire`, `season` and `pixel` of the point of each fire in the seasons that are learned from."""
        from pyproj import Transformer

        fires = self.results.table("fires")
        dates = pd.to_datetime(fires["date"])
        first_day, _ = self.period.season
        began_last_year = dates.dt.strftime("%m-%d") < first_day
        season = dates.dt.year - began_last_year.astype(int)
        to_metres = Transformer.from_crs(4326, self.pixels.crs, always_xy=True).transform
        x, y = to_metres(fires["lon"].to_numpy(), fires["lat"].to_numpy())
        pixel = self.pixels.locate(np.atleast_1d(x), np.atleast_1d(y))
        is_wanted = pixel >= 0
        if cause != ALL:
            is_wanted &= (fires["cause"] == cause).to_numpy()
        if self.summary.split == "years":
            is_wanted &= season.between(*self.period.train).to_numpy()
        return pd.DataFrame({"fire": np.arange(len(fires)), "season": season, "pixel": pixel})[is_wanted]

    def read(self, band: str, window: Window, step: int = 1) -> np.ndarray:
        """A band's levels at every `step`th pixel. `window` counts in steps."""
        return self.results.part(f"{GROUP}/every_{step}", (self.summary.bands.index(band), *window.slices))

    @cached_property
    def _sample(self) -> dict[str, np.ndarray]:
        return {str(name): column.to_numpy() for name, column in self.results.table(SAMPLE_TABLE).items()}

    def sample_levels(self, band: str) -> np.ndarray:
        return self._sample[band_column(self.summary.bands.index(band))]

    def sample_classes(self, name: str) -> np.ndarray:
        """NO_CLASS where the factor has no data."""
        if name not in self._sample_classes:
            self._sample_classes[name] = self.factors[name].classes.astype(np.int16)[self.sample_levels(name)]
        return self._sample_classes[name]

    @property
    def sample_pixel(self) -> np.ndarray:
        return self._sample["pixel"]

    @property
    def sample_block(self) -> np.ndarray:
        return self._sample["block"]

    def is_random_land(self, split: Split | None = None) -> np.ndarray:
        """The random pixels of the land on which a split is judged, or of all."""
        is_random = self._sample["random"]
        if split is None:
            return is_random
        is_held_out = split == "validation" and self.summary.split == "blocks"
        return is_random & (self.sample_levels(LAND) == (HELD_OUT if is_held_out else LEARNED_FROM))

    def has_fire(self, cause: str, split: Split = "train") -> np.ndarray:
        return self._fire_flags(cause, split) != NO_FIRE

    def is_drawn_fire(self, cause: str, split: Split = "train") -> np.ndarray:
        """The pixels with fire or, if there are very many, a random share of them."""
        return self._fire_flags(cause, split) == DRAWN_FIRE

    def _fire_flags(self, cause: str, split: Split) -> np.ndarray:
        return self._sample[fire_column(split, self.results.cause_choices.index(cause))]


@lru_cache(maxsize=8)
def open_stored(results: Results) -> StoredSusceptibility:
    return StoredSusceptibility(results)
