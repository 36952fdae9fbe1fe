"""The training seasons' weather at the blocks, which is stored with the operational models for the scenarios."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from firemap.geography.blocks import Blocks, split_into_blocks
from firemap.geography.cells import Cells
from firemap.seasons import Calendar
from firemap.store.stages import Arrays, prefixed, section
from firemap.weather.fields import readings_behind
from firemap.weather.scenarios.climate import Climate

NAME = "climate"
MOST_SEASONS = 10  # the latest
BLOCKS = "blocks_"
HISTORY = "history_"


@dataclass(frozen=True)
class BlockClimate:
    blocks: Blocks
    history: Arrays  # by reading, as seasons x days of the season x blocks

    @classmethod
    def gather(
        cls, land: Cells, fire_cells: np.ndarray, calendar: Calendar, seasons: list[int], read: Callable[[int], Arrays]
    ) -> Self:
        """`read` gives a season's readings as days x cells, and `fire_cells` has the cell of each training fire."""
        blocks = split_into_blocks(land, np.bincount(fire_cells, minlength=len(land.grid)))
        by_reading: dict[str, list[np.ndarray]] = {}
        for season in seasons[-MOST_SEASONS:]:
            for name, field in read(season).items():
                leap_day = (0, calendar.longest_season - len(field))
                by_reading.setdefault(name, []).append(np.pad(field[:, blocks.cell], (leap_day, (0, 0)), mode="edge"))
        return cls(blocks, {name: np.array(by_season) for name, by_season in by_reading.items()})

    def climates(self, predictors: list[str], year_round: bool) -> dict[str, Climate]:
        """Of the readings that some predictors rest on."""
        names = sorted(readings_behind(predictors) & set(self.history))
        return {name: Climate(name, self.history[name], year_round) for name in names}

    def as_arrays(self) -> Arrays:
        of_blocks = {field.name: getattr(self.blocks, field.name) for field in fields(Blocks)}
        return prefixed(BLOCKS, of_blocks) | prefixed(HISTORY, self.history)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Blocks(**section(BLOCKS, arrays)), section(HISTORY, arrays))
