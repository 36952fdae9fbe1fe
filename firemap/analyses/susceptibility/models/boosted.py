"""Boosted trees on the factors, their neighbourhoods, position, and the density of the training fires.

Densities and neighbourhoods are smooth, so they are made on a coarse grid of every so many pixels.
"""

import numpy as np
from scipy import ndimage, signal

from firemap.numerics import boosting

FOLDS = 5
BANDWIDTHS = (0.03, 0.1, 0.25, 0.6, 1.5, 4)  # as shares of the mean distance between fires
NEIGHBOURHOODS = (0.7, 1.5, 5, 15)  # in coarse pixels
DENSITIES = len(BANDWIDTHS) + 1  # the last is the logit that the trees start from
QUIET_ROWS_A_FIRE, MOST_FIRES_A_FOLD = 10, 4000
MOST_PIXELS_A_FIRE = 4
MOST_TREES, FIRES_A_TREE = 150, 5
SETTINGS = {"learning_rate": 0.05, "num_leaves": 8, "feature_fraction": 0.5, "min_data_in_leaf": 50, "lambda_l2": 50}
PRIOR_FIRES = 10


def _blurred(image: np.ndarray, radius: float) -> np.ndarray:
    if radius < 8:
        return ndimage.gaussian_filter(image.astype(np.float32), radius, mode="constant")
    bell = signal.windows.gaussian(2 * min(int(4 * radius), max(image.shape)) + 1, radius)
    return signal.fftconvolve(image, np.outer(bell, bell) / bell.sum() ** 2, "same").clip(min=0).astype(np.float32)


def neighbourhoods(image: np.ndarray) -> list[np.ndarray]:
    """The mean of the known values around each pixel, or of all where none is near."""
    known, mean = ~np.isnan(image), np.nanmean(image) if not np.isnan(image).all() else 0
    centred = np.where(known, image - mean, 0)
    return [mean + _blurred(centred, radius) / (_blurred(known, radius) + 1e-3) for radius in NEIGHBOURHOODS]


class Densities:
    def __init__(self, land: np.ndarray, fires: int) -> None:
        """`land` marks the coarse pixels whose fires are known."""
        self.area = max(int(land.sum()), 1)
        self.radii = [share * np.sqrt(self.area / max(fires, 1)) for share in BANDWIDTHS]
        self.lands = [_blurred(land, radius) for radius in self.radii]

    def of(self, counts: np.ndarray) -> np.ndarray:
        """DENSITIES x rows x columns, each over the region's mean. Far from known land they are that mean."""
        relative = counts * self.area / max(counts.sum(), 1e-9)
        smooth = [
            (_blurred(relative, r) + 1e-3) / (land + 1e-3) for r, land in zip(self.radii, self.lands, strict=True)
        ]
        return np.array([*smooth, 0.8 * np.log(0.1 + 0.9 * np.mean(smooth[2:5], axis=0))], np.float32)


def class_rates(pixels: np.ndarray, with_fire: np.ndarray) -> np.ndarray:
    """A number for each class, so that it has neighbourhoods too: its rate of fire over the region's, shrunk to 1."""
    return (with_fire + PRIOR_FIRES) / (pixels * with_fire.sum() / max(pixels.sum(), 1) + PRIOR_FIRES)


def fit(predictors: np.ndarray, fire: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """`predictors` is rows x predictors, with the densities first."""
    if not 0 < fire.sum() < len(fire):
        return {}
    start = predictors[:, DENSITIES - 1] + np.log(fire.sum() / (~fire).sum())
    trees = min(MOST_TREES, 1 + int(fire.sum()) // FIRES_A_TREE)
    booster = boosting.grow(predictors, fire, start, SETTINGS | {"seed": seed}, trees)
    return boosting.as_arrays(booster, np.zeros(predictors.shape[1], int))


def logit(trees: dict[str, np.ndarray], predictors: np.ndarray) -> np.ndarray:
    """For predictors x pixels: about the log of the odds of fire over the region's."""
    return predictors[DENSITIES - 1] + (boosting.logit(trees, predictors, explain=False)[0] if trees else 0)
