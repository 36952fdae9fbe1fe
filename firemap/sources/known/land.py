"""Land that the fire records plainly never covered, such as that of another agency."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from firemap.geography.grid import METRES_A_KM, Grid
from firemap.inputs.audit import Audit

FEWEST_CELLS = 9  # in a large area
LARGE_AREA_SHARE = 0.05  # of the region
IMPLAUSIBLE_FIRES = 50  # that the area would have had at the region's rate
RIM_CELLS = 2  # the width of the land around an area that it is compared with
# Fires thin out towards a desert or an ice field, but stop short at the edge of an agency's area.
ABRUPT_SHARE = 0.5  # the median cell of such an edge has at least this share of the fires of the median burnt cell
EIGHT_NEIGHBOURS = np.ones((3, 3), bool)


def never_recorded(fire_cells: np.ndarray, grid: Grid, audit: Audit) -> np.ndarray:
    """For each cell: whether it lies in a large area without fires, beside land that has plenty."""
    fires = np.zeros(grid.mask.shape)
    np.add.at(fires, (grid.row[fire_cells], grid.column[fire_cells]), 1)
    has_fires = fires > 0

    is_unrecorded = np.zeros(len(grid), bool)
    for area in _large_areas_without_fire(has_fires, grid):
        rim = ndimage.binary_dilation(area, EIGHT_NEIGHBOURS, RIM_CELLS) & grid.mask & ~area
        expected_fires = len(fire_cells) * area.sum() / len(grid)
        if not rim.any() or expected_fires < IMPLAUSIBLE_FIRES:
            continue
        in_area = area[grid.row, grid.column]
        finding = _describe(in_area, grid)
        ends_abruptly = np.median(fires[rim]) >= ABRUPT_SHARE * np.median(fires[has_fires])
        if ends_abruptly:
            is_unrecorded |= in_area
            audit.notes.append(f"{finding} It is left out as unknown; region.coverage says where records reach.")
        else:
            audit.caution(f"{finding} If the records do not cover that land, set region.coverage.")
    return is_unrecorded


def _large_areas_without_fire(has_fires: np.ndarray, grid: Grid) -> Iterator[np.ndarray]:
    """Each as rows x columns. Its core is the cells with no fire beside them, so thin gaps do not join two areas."""
    core_of_square, _ = ndimage.label(grid.mask & ~ndimage.binary_dilation(has_fires))
    core_sizes = np.bincount(core_of_square.ravel())
    large_cores = np.flatnonzero(core_sizes >= max(FEWEST_CELLS, LARGE_AREA_SHARE * len(grid)))
    for core in large_cores[large_cores > 0]:  # 0 is all that is in no core
        yield ndimage.binary_dilation(core_of_square == core) & grid.mask


def _describe(in_area: np.ndarray, grid: Grid) -> str:
    lon, lat = (np.median(degrees[in_area]) for degrees in grid.lon_lat)
    square_km = in_area.sum() * (grid.size / METRES_A_KM) ** 2
    return f"No fire is on record in {square_km:,.0f} km² around latitude {lat:.1f}, longitude {lon:.1f}."
