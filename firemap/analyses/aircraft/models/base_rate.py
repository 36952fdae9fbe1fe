"""What the training fires near a cell say about its need for aircraft. A training row never sees its own season.

Taylor and Nadeem (2022) rank the cells by their past targets. The smoothed rates are additions to that.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special, stats

from firemap.geography.grid import Grid

BASE_RATE = "base rate"
# The standard deviation of each Gaussian neighbourhood, in cells, from the widest down.
REACHES = {"wider area": 8, "neighbourhood": 2, "cell": 0}
KERNEL_DEVIATIONS = 3
PRIOR_FIRES = (10, 30, 100, 300, 3000)  # the weights that a wider rate may be given, of which the best is chosen
CAUSE_PRIOR_FIRES = 10  # the weight of the overall rate in a cause's
EXCESS_PRIOR = 2  # added to a variance, to shrink the excess of a place with few fires
CAUSES, CELLS = 1, 2  # axes of the counts, after that of the block left out


@dataclass(frozen=True)
class Rows:
    """Cell-days and causes with fire."""

    block: np.ndarray  # the season, or part of one, numbered from 0
    cause: np.ndarray
    cell: np.ndarray
    is_target: np.ndarray


@dataclass(frozen=True)
class _Counts:
    """As (each block left out, then none) x causes x cells."""

    fires: np.ndarray
    targets: np.ndarray


def base_rates(rows: Rows, grid: Grid, causes: int) -> dict[str, np.ndarray]:
    """Predictors as (each block left out, then none) x causes x cells. The first is the base rate's logit."""
    shape = (rows.block.max() + 2, causes, len(grid))
    counts, excess = _count(rows, shape)
    nearby = {
        name: _Counts(_around(grid, counts.fires, reach), _around(grid, counts.targets, reach))
        for name, reach in REACHES.items()
    }
    cause_rate = _cause_rate(rows, counts)

    rate = cause_rate
    for near in nearby.values():
        rate = _shrunk_rate(rows, near, wider_rate=rate)
    predictors = {BASE_RATE: special.logit(rate)}

    targets_by_cell = counts.targets.sum(axis=CAUSES, keepdims=True)
    predictors["rank of the cell’s targets"] = stats.rankdata(targets_by_cell, axis=CELLS) / len(grid)

    share_seen = np.maximum(counts.fires.sum(axis=(CAUSES, CELLS), keepdims=True), 1) / len(rows.is_target)
    for name, near in nearby.items():
        variance = (near.fires * cause_rate * (1 - cause_rate)).sum(axis=CAUSES, keepdims=True)
        near_excess = _around(grid, excess, REACHES[name])
        predictors[f"excess of targets in the {name}"] = near_excess / (variance + EXCESS_PRIOR)
        predictors[f"past fires in the {name}"] = np.log1p(near.fires.sum(axis=CAUSES, keepdims=True) / share_seen)
    return {name: np.broadcast_to(values, shape) for name, values in predictors.items()}


def _count(rows: Rows, shape: tuple[int, int, int]) -> tuple[_Counts, np.ndarray]:
    """The fires and targets, and the excess of targets over what is usual for the fires' blocks and causes."""
    fires = np.zeros(shape, np.float32)
    targets = np.zeros(shape, np.float32)
    np.add.at(fires, (rows.block, rows.cause, rows.cell), 1)
    np.add.at(targets, (rows.block, rows.cause, rows.cell), rows.is_target)
    # Set against its own season's share, or a row could tell from the others' sum how its own season went.
    block_share = targets.sum(axis=CELLS, keepdims=True) / np.maximum(fires.sum(axis=CELLS, keepdims=True), 1)
    excess = (targets - block_share * fires).sum(axis=CAUSES, keepdims=True)
    return _Counts(_of_other_blocks(fires), _of_other_blocks(targets)), _of_other_blocks(excess)


def _of_other_blocks(by_block: np.ndarray) -> np.ndarray:
    """The last block is empty, so it gets the sum of all."""
    return by_block.sum(axis=0) - by_block


def _around(grid: Grid, by_cell: np.ndarray, reach: float) -> np.ndarray:
    """Gaussian sums along the last axis, in which a cell's own count has the weight 1."""
    if reach == 0:
        return by_cell
    image = np.zeros((*by_cell.shape[:-1], *grid.mask.shape), np.float32)
    image[..., grid.mask] = by_cell
    offsets = np.arange(-KERNEL_DEVIATIONS * reach, KERNEL_DEVIATIONS * reach + 1)
    weights = np.exp(-0.5 * (offsets / reach) ** 2)
    for axis in (-1, -2):
        image = ndimage.correlate1d(image, weights, axis, mode="constant")
    return image[..., grid.mask]


def _cause_rate(rows: Rows, counts: _Counts) -> np.ndarray:
    """Causes x 1, from all blocks. If leaving one out moved the level, its rows would be told how it went."""
    overall_rate = (rows.is_target.sum() + 0.5) / (len(rows.is_target) + 1)
    targets = counts.targets[-1].sum(axis=1, keepdims=True)
    fires = counts.fires[-1].sum(axis=1, keepdims=True)
    return (targets + CAUSE_PRIOR_FIRES * overall_rate) / (fires + CAUSE_PRIOR_FIRES)


def _shrunk_rate(rows: Rows, near: _Counts, wider_rate: np.ndarray) -> np.ndarray:
    """(targets + k · wider rate) / (fires + k), with the k that best predicts each block from the others."""

    def log_loss(rate: np.ndarray) -> float:
        chance = rate[rows.block, rows.cause, rows.cell]
        return -np.log(np.where(rows.is_target, chance, 1 - chance)).sum()

    candidates = ((near.targets + prior * wider_rate) / (near.fires + prior) for prior in PRIOR_FIRES)
    return min(candidates, key=log_loss)
