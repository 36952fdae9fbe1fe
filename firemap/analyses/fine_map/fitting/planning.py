"""Laying the pixels over the cells, and building their map."""

import warnings
from functools import cache, partial

import numpy as np
import pandas as pd
from rasterio.errors import NotGeoreferencedWarning

from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.fine_map.fitting import ground
from firemap.analyses.fine_map.fitting.learning import Learned, learn
from firemap.analyses.fine_map.fitting.scores import score_table
from firemap.analyses.fine_map.models.layout import Layout
from firemap.analyses.fine_map.results.located import credence, located
from firemap.analyses.fine_map.results.maps import FineMaps
from firemap.analyses.fine_map.settings import PIXEL_KM, FineMap
from firemap.analyses.fine_map.summary import ARRAYS, SCORES_TABLE, FineMapSummary
from firemap.analyses.protocol import Cost, Planned
from firemap.geography.grid import METRES_A_KM, Grid
from firemap.geography.pixels import Pixels
from firemap.store.tables import write_table
from firemap.threads import in_parallel

MOST_PIXELS = 30_000_000
SUSCEPTIBILITY = "susceptibility map"


def lay_out(grid: Grid) -> Layout:
    """A whole number of pixels spans a cell, so they are 1 km wide only if the cell is a whole number of km."""
    side = max(2, round(grid.size / (PIXEL_KM * METRES_A_KM)))
    rows, columns = grid.mask.shape
    pixels = Pixels(grid.crs.to_wkt(), grid.size / side, grid.west, grid.north, rows * side, columns * side)
    return Layout(pixels, side, grid.row, grid.column)


class PlannedFineMap(Planned):
    def __init__(self, context: PlanContext) -> None:
        self.sources = context.sources
        self.other_plans = list(context.planned.values())
        self.settings = self.sources.study.settings(FineMap)
        self.layer_names = self.sources.study.layers_among(self.settings.layers)
        self.layout = lay_out(self.sources.land.grid)
        self.pixel_count = self.layout.cell_count * self.layout.places

    def _why_none(self) -> str:
        if not self.settings.enabled:
            return "fine_map.enabled is false"
        if self.sources.study.region.cell_km <= PIXEL_KM:
            return "its cells are no larger than a pixel"
        if self.pixel_count > MOST_PIXELS:
            return f"it would need {self.pixel_count:,} pixels, and the limit is {MOST_PIXELS:,}"
        return ""

    def cost(self) -> Cost:
        if self._why_none():
            return Cost(seconds=0)
        million_pixels = self.pixel_count / 1e6
        return Cost(seconds=1 + million_pixels * (4 + len(self.layer_names)), gigabytes=0.04 * million_pixels)

    def build(self, context: BuildContext) -> FineMapSummary:
        if why_none := self._why_none():
            return FineMapSummary(why_none=why_none)
        context.report("Spreading the cells over their pixels")
        layout = self.layout
        fires = self._judged_fires()
        # rasterio silences this about its own scratch rasters, but in a way that threads undo for each other.
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            learned = self._learn(context, fires[self.sources.calendar.is_train[fires["day"]]])
        np.savez_compressed(
            context.contents / f"{ARRAYS}.npz",
            cell_squares=np.array([layout.cell_row, layout.cell_column], np.int32),
            levels=np.array([of_cause.levels for of_cause in learned.values()]),
            credence=fires["credence"].to_numpy(),
        )
        trust = {cause: of_cause.trust for cause, of_cause in learned.items()}
        summary = FineMapSummary(pixels=layout.pixels, pixels_a_side=layout.side, trust=trust)
        scores = score_table(FineMaps(context.results(summary)), self.sources)
        write_table(scores, context.contents, SCORES_TABLE)
        return summary

    def _judged_fires(self) -> pd.DataFrame:
        """Training fires are judged against each other, and a later season's against all the seasons before it."""
        calendar = self.sources.calendar
        fires = located(self.sources.fires, self.layout).assign(date=self.sources.fires["date"])
        is_training = calendar.is_train[fires["day"]]
        season = calendar.season[fires["day"]]
        judged = np.zeros(len(fires), np.float32)
        judged[is_training] = credence(fires[is_training], self.layout)
        for later in np.unique(season[~is_training]):
            judged[season == later] = credence(fires[season == later], self.layout, fires[season < later])
        return fires.assign(credence=judged)

    def _learn(self, context: BuildContext, training_fires: pd.DataFrame) -> dict[str, Learned]:
        sources = self.sources
        is_land = ground.land_pixels(sources.land, self.layout)
        built_so_far = context.results()
        land_maps = {cause: found for plan in self.other_plans for cause, found in plan.land_maps(built_so_far).items()}

        @cache
        def study_layers() -> list[ground.CodedLayer]:
            layers = [sources.layers[name] for name in self.layer_names]
            return in_parallel(lambda layer: ground.coded_layer(layer, self.layout, is_land), layers)

        def layers_of(cause: str) -> dict[str, ground.CodedLayer]:
            layers = dict(zip(self.layer_names, study_layers(), strict=True))
            if cause in land_maps:
                layers[SUSCEPTIBILITY] = ground.coded_map(land_maps[cause], self.layout, is_land)
            return layers

        learned = {}
        for cause in sources.parts:
            fires = training_fires[training_fires["cause"] == cause]
            learned[cause] = learn(fires, self.layout, is_land, partial(layers_of, cause), sources.study.seed)
        return learned
