"""Planning the susceptibility analysis, and what its build will cost."""

import glob
import uuid
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import shapely

from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.protocol import Cost, Planned
from firemap.analyses.susceptibility.fitting.at_points import belief_at
from firemap.analyses.susceptibility.fitting.pixel_grid import plan_pixels
from firemap.analyses.susceptibility.fitting.storing import build_susceptibility
from firemap.analyses.susceptibility.results.maps import open_maps
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.analyses.susceptibility.summary import SusceptibilitySummary
from firemap.store.results import Results

if TYPE_CHECKING:
    from firemap.analyses.protocol import LandMap


class PlannedSusceptibility(Planned):
    def __init__(self, context: PlanContext) -> None:
        self.sources = context.sources
        self.settings = self.sources.study.settings(Susceptibility)
        self.pixels = plan_pixels(self.sources, self.settings)

    def cost(self) -> Cost:
        million_pixels = self.pixels.rows * self.pixels.columns / 1e6
        return Cost(seconds=15 + 2.5 * million_pixels, gigabytes=0.4)

    def build(self, context: BuildContext) -> SusceptibilitySummary:
        write = partial(build_susceptibility, context, self.settings, self.pixels)
        return context.staged(SusceptibilitySummary, self._inputs(), write)

    def land_maps(self, results: Results) -> Mapping[str, "LandMap"]:
        """Belief. The boosted map knows each training fire's place, so those fires could not tell what it is worth."""
        if self.settings.split != "years":  # the others learn from fires of the test seasons too
            return {}
        crs = self.sources.land.grid.crs
        return {cause: partial(belief_at, open_maps(results, cause), crs) for cause in self.sources.causes}

    def _inputs(self) -> list[object]:
        """All that the maps rest on."""
        sources = self.sources
        land = sources.land
        inputs: list[object] = [
            sources.study.model_dump(include={"seed", "region", "period", "layers"}),
            self.settings.model_dump(),
            sources.causes,
            sources.fires,
            sources.known,
            land.covered,
            land.zones.to_wkb(),
            shapely.to_wkb([land.boundary, land.coverage, *sources.burns.values()]).tolist(),
        ]
        for layer in sources.layers.values():
            if layer.geotiff:
                inputs.append(layer.geotiff)
            elif layer.kind == "raster":
                inputs += map(_raster_stamp, layer.paths)
            else:
                inputs.append(layer.features.to_wkb())
        return inputs


def _raster_stamp(path: Path) -> object:
    """Changes when the raster does. One that is not a plain GeoTIFF may stand for other files, so it always does."""
    if path.suffix.lower() not in (".tif", ".tiff"):
        return uuid.uuid4()
    files = sorted(file for file in path.parent.glob(f"{glob.escape(path.stem)}.*") if file.is_file())
    return [(str(file), file.stat().st_size, file.stat().st_ctime_ns) for file in files]
