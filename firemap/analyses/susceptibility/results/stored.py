"""What the build stored of the susceptibility analysis."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import choose
from firemap.geography.pixels import HELD_OUT, LEARNED_FROM, NO_DATA, UNRECORDED, Pixels, Window
from firemap.names import ALL
from firemap.store.bands import GROUP, LAND
from firemap.store.results import Results

SPLITS = ("train", "validation")
LOGIT_STEP, MIDDLE_LEVEL = 0.04, 127  # of the boosted map's levels


@dataclass(frozen=True)
class Factor:
    unit: str
    names: list[str]  # by class
    classes: np.ndarray  # by level; -1 for no data
    values: np.ndarray  # by level; NaN for no data, and throughout for a factor of classes

    @property
    def categorical(self) -> bool:
        return bool(np.isnan(self.values).all())

    def by_level(self, by_class: np.ndarray, no_data: float) -> np.ndarray:
        return np.append(by_class, no_data)[self.classes]

    @classmethod
    def of(cls, unit: str, names: list[str], classes: list[int], values: list[float] | None) -> "Factor":
        numbers = np.pad(np.array(values or [], float), (0, 256 - len(values or [])), constant_values=np.nan)
        return cls(unit, names, np.pad(classes, (0, 256 - len(classes)), constant_values=-1), numbers)


class Stored:
    """The bands, and a sample of their pixels: a random share of all, and those with fire."""

    validated = True

    def __init__(self, results: Results) -> None:
        self.results, self.summary = results, results.analysis("susceptibility")
        self.names: list[str] = self.summary["layers"]
        self._classes: dict[str, np.ndarray] = {}
        self._fire_pixels: dict[str, int] = {}

    @cached_property
    def pixels(self) -> Pixels:
        return Pixels(**self.summary["pixels"])

    @cached_property
    def factors(self) -> dict[str, Factor]:
        return {name: Factor.of(**entry) for name, entry in self.results.document("factors").items()}

    def counts(self, cause: str, name: str) -> tuple[np.ndarray, np.ndarray]:
        """By class: the pixels that are learned from, and those of them with a training fire."""
        table = self.results.table("evidence_counts")
        table = table[(table["cause"] == choose("cause", cause, self.results.cause_choices)) & (table["layer"] == name)]
        return table["pixels"].to_numpy(), table["with_fire"].to_numpy()

    def fire_pixels(self, cause: str) -> int:
        """How many pixels had a training fire, by the factor that has data at most of them."""
        if cause not in self._fire_pixels:
            self._fire_pixels[cause] = max(int(self.counts(cause, name)[1].sum()) for name in self.names)
        return self._fire_pixels[cause]

    def fire_points(self, cause: str) -> pd.DataFrame:
        """The `fire`, `season` and `pixel` of the point of each fire in the seasons that are learned from."""
        from pyproj import Transformer

        fires = self.results.table("fires")
        period = self.results.study["period"]
        dates = pd.to_datetime(fires["date"])
        began_last_year = dates.dt.strftime("%m-%d") < period["season"][0]
        season = dates.dt.year - began_last_year.astype(int)
        to_metres = Transformer.from_crs(4326, self.pixels.crs, always_xy=True).transform
        x, y = to_metres(fires["lon"].to_numpy(), fires["lat"].to_numpy())
        pixel = self.pixels.locate(np.atleast_1d(x), np.atleast_1d(y))
        wanted = (pixel >= 0) & ((fires["cause"] == cause) | (cause == ALL))
        if self.summary.get("split", "years") == "years":
            wanted &= season.between(*period["train"])
        return pd.DataFrame({"fire": np.arange(len(fires)), "season": season, "pixel": pixel})[wanted]

    def read(self, name: str, window: Window, step: int = 1) -> np.ndarray:
        """A band's levels. `window` counts in steps."""
        return self.results.part(f"{GROUP}/every_{step}", (self.summary["bands"].index(name), *window.slices))

    @cached_property
    def _table(self) -> dict[str, np.ndarray]:
        return {str(name): column.to_numpy() for name, column in self.results.table("pixel_sample").items()}

    @cached_property
    def sample(self) -> dict[str, np.ndarray]:
        """Each band's levels."""
        columns = {name: f"band {number}" for number, name in enumerate(self.summary["bands"])}
        return {name: self._table[column] for name, column in columns.items() if column in self._table}

    def classes(self, name: str) -> np.ndarray:
        """A factor's class at each of the sample's pixels; -1 for no data."""
        if name not in self._classes:
            self._classes[name] = self.factors[name].classes.astype(np.int16)[self.sample[name]]
        return self._classes[name]

    @property
    def pixel(self) -> np.ndarray:
        return self._table["pixel"]

    @property
    def block(self) -> np.ndarray:
        return self._table["block"]

    def area(self, split: str | None = None) -> np.ndarray:
        """The random pixels of the land on which a split is judged, or of all."""
        held_out = split == "validation" and self.summary["split"] == "blocks"
        return self._table["random"] & (
            (self.sample[LAND] == (HELD_OUT if held_out else LEARNED_FROM)) | (split is None)
        )

    def burnt(self, cause: str, split: str = "train") -> np.ndarray:
        return self._table[f"{split} {self.results.cause_choices.index(cause)}"] > 0

    def drawn(self, cause: str, split: str = "train") -> np.ndarray:
        """The pixels with fire or, if there are very many, a random share of them."""
        return self._table[f"{split} {self.results.cause_choices.index(cause)}"] > 1


class ClassesOnly(Stored):
    """Results that hold just each pixel's classes, in one list. They give the evidence maps, and no scores."""

    validated = False

    def __init__(self, results: Results) -> None:
        super().__init__(results)
        self._burnt: dict[str, np.ndarray] = {}

    @cached_property
    def _mask(self) -> np.ndarray:
        drawing: dict[str, Any] = self.results.document("pixel_grid")
        changes = np.bincount(drawing["runs"], minlength=drawing["rows"] * drawing["columns"] + 1)
        return (np.cumsum(changes)[:-1] % 2 == 1).reshape(drawing["rows"], -1)

    @cached_property
    def pixels(self) -> Pixels:
        from pyproj import Transformer

        crs, size = self.results.manifest["crs"], self.summary["pixel_m"]
        row, column = np.argwhere(self._mask)[0]
        x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(
            *(self.results.array(f"evidence/{name}")[0] for name in ("lon", "lat"))
        )
        return Pixels(crs, size, (x // size - column) * size, (y // size + 1 + row) * size, *self._mask.shape)

    @cached_property
    def factors(self) -> dict[str, Factor]:
        counts = self.results.table("evidence_counts")
        by_layer = counts[counts["cause"] == self.results.cause_choices[0]].groupby("layer")["class"]
        return {name: Factor.of("", own.tolist(), list(range(len(own))), None) for name, own in by_layer}

    @cached_property
    def sample(self) -> dict[str, np.ndarray]:
        land = np.where(self.results.array("evidence/covered"), LEARNED_FROM, UNRECORDED).astype(np.uint8)
        return dict(zip(self.names, self.results.array("evidence/class"), strict=True)) | {LAND: land}

    def area(self, split: str | None = None) -> np.ndarray:
        return self.sample[LAND] == LEARNED_FROM

    @property
    def pixel(self) -> np.ndarray:
        return np.flatnonzero(self._mask)

    def drawn(self, cause: str, split: str = "train") -> np.ndarray:
        """The pixels with a training fire. These results have no other split."""
        if cause not in self._burnt:
            self._burnt[cause] = np.isin(self.pixel, self.fire_points(cause)["pixel"]) & self.area()
        return self._burnt[cause]

    def read(self, name: str, window: Window, step: int = 1) -> np.ndarray:
        image = np.full(self._mask.shape, NO_DATA, np.uint8)
        image[self._mask] = self.sample[name]
        return image[::step, ::step][window.slices]


@lru_cache(maxsize=8)
def stored(results: Results) -> Stored:
    return (Stored if "bands" in results.analysis("susceptibility") else ClassesOnly)(results)
