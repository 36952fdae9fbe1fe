"""Land that the fire records plainly never covered, such as that of another agency."""

import numpy as np
from scipy import ndimage

from firemap.geography.grid import Grid
from firemap.inputs.audit import Audit

FEWEST_CELLS = 9
LARGE_AREA_SHARE = 0.05
IMPLAUSIBLE_FIRES = 50  # that the area would have had at the region's rate
RIM_CELLS = 2
# Fires thin out towards a desert or an ice field, but stop short at the edge of an agency's area.
ABRUPT_SHARE = 0.5  # the median cell of such an edge has at least this share of the fires of the median burnt cell
AROUND = np.ones((3, 3), bool)


def never_recorded(fire_cells: np.ndarray, grid: Grid, audit: Audit) -> np.ndarray:
    """For each cell: whether it lies in a large area without fires, beside land that has plenty."""
    fires = np.zeros(grid.mask.shape)
    np.add.at(fires, (grid.row[fire_cells], grid.column[fire_cells]), 1)
    has_fires = fires > 0
    cores, _ = ndimage.label(grid.mask & ~ndimage.binary_dilation(has_fires))
    sizes = np.bincount(cores.ravel())
    large = np.flatnonzero(sizes >= max(FEWEST_CELLS, LARGE_AREA_SHARE * len(grid)))

    unrecorded = np.zeros(len(grid), bool)
    for number in large[large > 0]:
        area = ndimage.binary_dilation(cores == number) & grid.mask
        rim = ndimage.binary_dilation(area, AROUND, RIM_CELLS) & grid.mask & ~area
        if not rim.any() or len(fire_cells) * area.sum() / len(grid) < IMPLAUSIBLE_FIRES:
            continue
        cells = area[grid.row, grid.column]
        lon, lat = (np.median(degrees[cells]) for degrees in grid.lon_lat)
        square_km = cells.sum() * (grid.size / 1000) ** 2
        finding = f"No fire is on record in {square_km:,.0f} km² around latitude {lat:.1f}, longitude {lon:.1f}."
        if np.median(fires[rim]) >= ABRUPT_SHARE * np.median(fires[has_fires]):
            unrecorded |= cells
            audit.notes.append(f"{finding} It is left out as unknown; region.coverage says where records reach.")
        else:
            audit.caution(f"{finding} If the records do not cover that land, set region.coverage.")
    return unrecorded
