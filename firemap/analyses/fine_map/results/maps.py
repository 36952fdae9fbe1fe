"""The pixels' chances on any day. No map is stored: each is the cells' chances times shares worked out here."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.fine_map.models.history import History
from firemap.analyses.fine_map.models.layout import Layout
from firemap.analyses.fine_map.results.located import METRES_A_KM, credence, located
from firemap.analyses.fine_map.summary import ARRAYS, FineMapSummary
from firemap.errors import InputError
from firemap.geography.pixels import LEVELS, NO_DATA
from firemap.store.results import Results

# What the layers make of a pixel is stored as a level: its weight is exp(-level × LEVEL_STEP). NO_DATA is outside.
LEVEL_STEP = 0.05
WEIGHT_OF_LEVEL = np.where(np.arange(LEVELS) == NO_DATA, 0, np.exp(-LEVEL_STEP * np.arange(LEVELS))).astype(np.float32)


class CellMap(NamedTuple):
    cell: int
    chances: np.ndarray  # by place; NaN outside the boundary


def has_fine_map(results: Results) -> bool:
    return results.has(FineMapSummary) and results.summary(FineMapSummary).pixels is not None


@lru_cache(maxsize=4)
def open_maps(results: Results) -> "FineMaps":
    return FineMaps(results)


class FineMaps:
    def __init__(self, results: Results) -> None:
        results.require_daily_maps()
        if not results.has(FineMapSummary):
            raise InputError("These results were built without a 1 km map.", remedy="Build the study again.")
        self.results = results
        self.summary = results.summary(FineMapSummary)
        if self.summary.pixels is None:
            raise InputError(f"This study has no 1 km map: {self.summary.why_none}.")
        self._stored = results.arrays(ARRAYS)
        rows, columns = self._stored["cell_squares"]
        self.layout = Layout(self.summary.pixels, self.summary.pixels_a_side, rows, columns)
        self.levels = dict(zip(self.summary.trust, self._stored["levels"], strict=True))  # cells x places

    @property
    def pixel_km(self) -> float:
        return self.layout.pixels.size / METRES_A_KM

    @cached_property
    def is_land(self) -> np.ndarray:
        """Cells x places."""
        return self._stored["levels"][0] != NO_DATA

    def sharpens(self, cause: str) -> bool:
        """Whether the pixels of a cell differ at all."""
        trust = self.summary.trust
        return any(trust[part].sharpens for part in self.results.parts_of(cause) if part in trust)

    @cached_property
    def fires(self) -> pd.DataFrame:
        """The study's and then those fed to its forecasts, `located` and with their `credence`."""
        results = self.results
        of_study = located(results.built.table("fires"), self.layout).assign(credence=self._stored["credence"])
        days = range(len(results.dates))
        first_fed_day = next(filter(results.is_in_forecast_period, days), None)
        if first_fed_day is None:
            return of_study
        of_study = of_study[of_study["day"] < first_fed_day]
        every_fire = results.table("fires")
        fed = located(every_fire[every_fire["day"] >= first_fed_day], self.layout)
        return pd.concat([of_study, fed.assign(credence=credence(fed, self.layout, of_study))], ignore_index=True)

    @cached_property
    def histories(self) -> dict[str, History]:
        """Of the causes whose earlier fires are trusted."""
        trusted = [cause for cause, trust in self.summary.trust.items() if trust.history]
        return {cause: History.of(self.fires[self.fires["cause"] == cause]) for cause in trusted}

    def shares(self, cause: str, cell: int, dates: np.ndarray) -> np.ndarray:
        """The share of each of the cause's parts that each pixel of a cell gets, as parts x dates x places.

        A date's shares rest on the fires reported before it.
        """
        parts = self.results.parts_of(cause)
        weights = np.empty((len(parts), len(dates), self.layout.places), np.float32)
        for weight, part in zip(weights, parts, strict=True):
            weight[:] = WEIGHT_OF_LEVEL[self.levels[part][cell]]
            if learned := self.summary.trust[part].history:
                weight *= self.histories[part].pixel_weights(self.layout.window(cell), dates, learned)
        return weights / weights.sum(axis=-1, keepdims=True)

    def cell_chances(self, model: str, cause: str, days: slice) -> np.ndarray:
        """The chance of fire as parts x days x cells. One day may bring two causes, so each is scaled to add up."""
        by_part = np.array([self.results.probability(model, part, days) for part in self.results.parts_of(cause)])
        of_any = self.results.probability(model, cause, days)
        return by_part * (of_any / np.maximum(by_part.sum(axis=0), np.finfo(np.float32).tiny))

    def of_day(self, day: int, model: str, cause: str) -> Iterator[CellMap]:
        """The cells that have a chance that day, the likeliest first. A cell's pixels sum to its chance."""
        days = slice(day, day + 1)
        by_part = self.cell_chances(model, cause, days)[:, 0]
        total = by_part.sum(axis=0)
        for cell in np.argsort(-total, kind="stable")[: np.isfinite(total).sum()].tolist():
            chances = by_part[:, cell] @ self.shares(cause, cell, self.results.dates[days])[:, 0]
            yield CellMap(cell, np.where(self.is_land[cell], chances, np.nan))
