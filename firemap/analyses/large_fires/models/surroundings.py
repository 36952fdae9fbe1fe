"""How often fires have grown large around each cell."""

import numpy as np
from scipy import ndimage

from firemap.geography.grid import METRES_A_KM, Grid

REACH_KM = 100  # the standard deviation of a Gaussian kernel
PRIOR_LARGE_FIRES = 5  # added to both counts, so that a few fires say little


def log_ratio(grid: Grid, cell: np.ndarray, is_large: np.ndarray) -> np.ndarray:
    """By cell: ln(the large fires around it / those that the whole region's share would give)."""
    share = is_large.sum() / max(len(is_large), 1)
    large_fires = _around(grid, cell[is_large])
    at_usual_share = share * _around(grid, cell)
    return np.log((large_fires + PRIOR_LARGE_FIRES) / (at_usual_share + PRIOR_LARGE_FIRES)).astype(np.float32)


def _around(grid: Grid, cell: np.ndarray) -> np.ndarray:
    """By cell: the fires, each weighted by a kernel that is 1 in the cell itself."""
    counts = np.zeros(grid.mask.shape)
    counts[grid.mask] = np.bincount(cell, minlength=len(grid))
    reach_cells = REACH_KM * METRES_A_KM / grid.size
    for axis in range(counts.ndim):
        length: int = counts.shape[axis]
        offsets = np.arange(1 - length, length)
        kernel = np.exp(-0.5 * (offsets / reach_cells) ** 2)
        counts = ndimage.convolve1d(counts, kernel, axis, mode="constant")
    return counts[grid.mask]
