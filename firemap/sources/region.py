"""Reading a study's boundary, zones and coverage, and laying the cells over them."""

from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely

from firemap.errors import InputError, listing
from firemap.geography.cells import Cells
from firemap.geography.grid import METRES_A_KM, Grid, assign_zones, cell_grid
from firemap.geography.projections import choose_crs
from firemap.inputs.areas import read_boundary
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.maps import project, read_polygons
from firemap.names import REGION
from firemap.study import Study
from firemap.study.inputs import Zones

MOST_ZONES = 500


@dataclass(frozen=True)
class Land(Cells):
    """The cells, with the shapes that they were made from, in the grid's CRS."""

    boundary: shapely.Geometry
    coverage: shapely.Geometry  # the part of the boundary that the fire records cover
    zones: gpd.GeoDataFrame


def read_land(study: Study, study_path: Path, files: Files, audit: Audit) -> Land:
    region = study.region
    outline = read_boundary(region, files, audit)
    try:
        crs = choose_crs(outline, region.crs)
        boundary = project(outline, crs).union_all()
        grid = cell_grid(boundary, crs, region.cell_km * METRES_A_KM)
    except InputError as error:
        raise error.within(study_path) from None

    if region.zones and region.zones.path:
        zones = _read_zones(region.zones, files, grid, boundary)
        zones, zone_of_cell = _zones_with_cells(zones, grid, boundary, audit)
    else:
        zones = gpd.GeoDataFrame({"name": [REGION]}, geometry=[boundary], crs=crs)
        zone_of_cell = np.zeros(len(grid), int)

    share_in_boundary = grid.share(boundary)
    if region.coverage:
        areas = project(read_polygons(region.coverage, "region.coverage", files), crs)
        _require_overlap(areas, boundary, files.folder / region.coverage, "region.coverage")
        coverage = areas.union_all().intersection(boundary)
        share_in_coverage = grid.share(coverage)
    else:
        coverage = boundary
        share_in_coverage = share_in_boundary

    return Land(
        grid=grid,
        inside=share_in_coverage,
        covered=share_in_coverage >= share_in_boundary / 2,
        zone=zone_of_cell,
        zone_names=list(zones["name"]),
        boundary=boundary,
        coverage=coverage,
        zones=zones,
    )


def _read_zones(settings: Zones, files: Files, grid: Grid, boundary: shapely.Geometry) -> gpd.GeoDataFrame:
    """A row for each name that has land on the grid."""
    path = str(settings.path)
    zones = project(read_polygons(path, "region.zones", files, settings.name, settings.where), grid.crs)
    zones = zones.replace({"name": {REGION: f"{REGION} (zone)"}})  # that name is the whole region's
    zones = zones.dissolve("name", as_index=False)
    _require_overlap(zones, boundary, files.folder / path, "region.zones")
    zones = zones[zones.intersects(shapely.box(*grid.bounds))]
    if len(zones) > MOST_ZONES:
        raise InputError(
            f"it has {len(zones):,} zones in the region; the limit is {MOST_ZONES}.",
            file=files.folder / path,
            setting="region.zones.name",
            remedy="Set region.zones.name to a column that names larger areas.",
        )
    return zones


def _zones_with_cells(
    zones: gpd.GeoDataFrame, grid: Grid, boundary: shapely.Geometry, audit: Audit
) -> tuple[gpd.GeoDataFrame, np.ndarray]:
    """The zones that get any cell, and each cell's position among them."""
    used, zone_of_cell = np.unique(assign_zones(grid, zones), return_inverse=True)
    larger_than_a_cell = zones[zones.intersection(boundary).area > grid.size**2]
    left_out = larger_than_a_cell.drop(zones.index[used], errors="ignore")
    if len(left_out):
        names = listing(left_out["name"])
        audit.notes.append(f"These zones get no cell, since others overlap every cell more: {names}.")
    return zones.iloc[used].reset_index(drop=True), zone_of_cell


def _require_overlap(areas: gpd.GeoDataFrame, boundary: shapely.Geometry, file: Path, setting: str) -> None:
    if not areas.intersects(boundary).any():
        raise InputError(
            "it lies outside the boundary.",
            file=file,
            setting=setting,
            action="Check",
            remedy=f"Check its CRS, or correct {setting}.",
            file_remedy="Check its CRS.",
        )
