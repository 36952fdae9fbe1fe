"""What the training fires near a cell say about its need for aircraft. A training row never sees its own season."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special, stats

from firemap.geography.grid import Grid

REACHES = {"wider area": 8, "neighbourhood": 2, "cell": 0}  # in cells
PRIOR_FIRES = (10, 30, 100, 300, 3000)
BASE_RATE = "base rate"


@dataclass(frozen=True)
class Rows:
    """Cell-days and causes with fire."""

    block: np.ndarray  # numbered from 0
    cause: np.ndarray
    cell: np.ndarray
    flown: np.ndarray


def _around(grid: Grid, table: np.ndarray, reach: float) -> np.ndarray:
    """Sums along the last axis, of cells, in which a cell's own count has the weight 1."""
    if not reach:
        return table
    image = np.zeros((*table.shape[:-1], *grid.mask.shape), np.float32)
    image[..., grid.mask] = table
    weights = np.exp(-0.5 * (np.arange(-3 * reach, 3 * reach + 1) / reach) ** 2)
    for axis in (-1, -2):
        image = ndimage.correlate1d(image, weights, axis, mode="constant")
    return image[..., grid.mask]


def base_rates(rows: Rows, grid: Grid, causes: int) -> dict[str, np.ndarray]:
    """Predictors as (each block left out, then none) x causes x cells."""
    shape = (rows.block.max() + 2, causes, len(grid))
    fires, targets = np.zeros((2, *shape), np.float32)
    np.add.at(fires, (rows.block, rows.cause, rows.cell), 1)
    np.add.at(targets, (rows.block, rows.cause, rows.cell), rows.flown)
    # Set against its own season's share, or a row could tell from the others' sum how its own season went.
    share = targets.sum(axis=2, keepdims=True) / np.maximum(fires.sum(axis=2, keepdims=True), 1)
    fires, targets, excess = (
        own.sum(axis=0) - own for own in (fires, targets, (targets - share * fires).sum(axis=1, keepdims=True))
    )
    # Leaving a season out must not move the level, or its rows would be told how their own season went.
    overall = (rows.flown.sum() + 0.5) / (len(rows.flown) + 1)
    by_cause = (targets[-1].sum(axis=1, keepdims=True) + 10 * overall) / (fires[-1].sum(axis=1, keepdims=True) + 10)
    sums = {name: (_around(grid, fires, reach), _around(grid, targets, reach)) for name, reach in REACHES.items()}

    def loss(rate: np.ndarray) -> float:
        own = rate[rows.block, rows.cause, rows.cell]
        return -np.log(np.where(rows.flown, own, 1 - own)).sum()

    rate = by_cause
    for near_fires, near_targets in sums.values():  # each reach is shrunk towards the wider one
        rate = min(((near_targets + prior * rate) / (near_fires + prior) for prior in PRIOR_FIRES), key=loss)
    found = {BASE_RATE: special.logit(rate)}
    found["rank of the cell’s targets"] = stats.rankdata(targets.sum(axis=1, keepdims=True), axis=2) / len(grid)
    seen = np.maximum(fires.sum(axis=(1, 2), keepdims=True), 1) / len(rows.flown)
    for name, (near_fires, _) in sums.items():
        weight = (near_fires * by_cause * (1 - by_cause)).sum(axis=1, keepdims=True)
        found[f"excess of targets in the {name}"] = _around(grid, excess, REACHES[name]) / (weight + 2)
        found[f"past fires in the {name}"] = np.log1p(near_fires.sum(axis=1, keepdims=True) / seen)
    return {name: np.broadcast_to(own, shape) for name, own in found.items()}
