"""Boosted trees on the factors, their neighbourhoods, position, and the density of the training fires.

Densities and neighbourhoods are smooth, so they are made on a coarse grid of every so many pixels.
The method is ours.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

from firemap.numerics import boosting

NEIGHBOURHOODS = (0.7, 1.5, 5, 15)  # a Gaussian kernel's standard deviations, in coarse pixels
BANDWIDTHS = (0.03, 0.1, 0.25, 0.6, 1.5, 4)  # the same, as shares of the mean distance between fires
WIDE_KERNEL = 8  # coarse pixels, from which the FFT is quicker
KERNEL_REACH = 4  # standard deviations
PRIOR_WEIGHT = 1e-3  # of the region's mean, which therefore holds far from any data
PRIOR_FIRES = 10  # for a class's rate

# The trees start from START_SLOPE · ln(START_FLOOR + (1 - START_FLOOR) · the mean density at START_BANDWIDTHS).
START_BANDWIDTHS = (0.25, 0.6, 1.5)
START_SLOPE = 0.8
START_FLOOR = 0.1
START_PREDICTOR = len(BANDWIDTHS)  # its position: it follows the densities

MOST_TREES = 150
FIRES_A_TREE = 5
TREE_SETTINGS = {
    "learning_rate": 0.05,
    "num_leaves": 8,
    "feature_fraction": 0.5,
    "min_data_in_leaf": 50,
    "lambda_l2": 50,
}


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    if sigma < WIDE_KERNEL:
        return ndimage.gaussian_filter(image.astype(np.float32), sigma, mode="constant")
    reach = min(int(KERNEL_REACH * sigma), max(image.shape))
    bell = signal.windows.gaussian(2 * reach + 1, sigma)
    kernel = np.outer(bell, bell) / bell.sum() ** 2
    return signal.fftconvolve(image, kernel, "same").clip(min=0).astype(np.float32)


def neighbourhood_means(image: np.ndarray) -> list[np.ndarray]:
    """For each of NEIGHBOURHOODS: the mean of the known values around each pixel, or of all where none is near."""
    is_known = ~np.isnan(image)
    mean = np.nanmean(image) if is_known.any() else 0
    anomaly = np.where(is_known, image - mean, 0)
    return [mean + _blurred(anomaly, sigma) / (_blurred(is_known, sigma) + PRIOR_WEIGHT) for sigma in NEIGHBOURHOODS]


class FireDensities:
    """Kernel densities of fires, as multiples of the region's mean. Far from known land they are that mean."""

    def __init__(self, is_known: np.ndarray, fire_count: int) -> None:
        """`is_known` marks the coarse pixels whose fires are known."""
        self.known_pixels = max(int(is_known.sum()), 1)
        fire_spacing = np.sqrt(self.known_pixels / max(fire_count, 1))
        self.sigmas = {bandwidth: bandwidth * fire_spacing for bandwidth in BANDWIDTHS}
        self.known_share = {bandwidth: _blurred(is_known, sigma) for bandwidth, sigma in self.sigmas.items()}

    def predictors(self, fires: np.ndarray) -> np.ndarray:
        """From an image of fires: one of density for each of BANDWIDTHS, and last the logit that trees start from."""
        relative = fires * self.known_pixels / max(fires.sum(), 1e-9)
        densities = {
            bandwidth: (_blurred(relative, sigma) + PRIOR_WEIGHT) / (self.known_share[bandwidth] + PRIOR_WEIGHT)
            for bandwidth, sigma in self.sigmas.items()
        }
        typical = np.mean([densities[bandwidth] for bandwidth in START_BANDWIDTHS], axis=0)
        start = START_SLOPE * np.log(START_FLOOR + (1 - START_FLOOR) * typical)
        return np.array([*densities.values(), start], np.float32)


def class_rates(pixels: np.ndarray, with_fire: np.ndarray) -> np.ndarray:
    """A number for each class, so that it has neighbourhoods too: its rate of fire over the region's, shrunk to 1."""
    expected = pixels * with_fire.sum() / max(pixels.sum(), 1)
    return (with_fire + PRIOR_FIRES) / (expected + PRIOR_FIRES)


@dataclass(frozen=True)
class BoostedModel:
    trees: boosting.BoostedTrees | None  # None if there was nothing to learn from

    def logit(self, predictors: np.ndarray) -> np.ndarray:
        """For predictors x pixels: about the log of the odds of fire over the region's."""
        start = predictors[START_PREDICTOR]
        if self.trees is None:
            return start
        correction, _ = self.trees.apply(predictors)
        return start + correction


def fit(predictors: np.ndarray, fire: np.ndarray, seed: int) -> BoostedModel:
    """`predictors` is rows x predictors, with those of `FireDensities` first."""
    if not 0 < fire.sum() < len(fire):
        return BoostedModel(trees=None)
    sample_logit = np.log(fire.sum() / (~fire).sum())
    start = predictors[:, START_PREDICTOR] + sample_logit
    tree_count = min(MOST_TREES, 1 + int(fire.sum()) // FIRES_A_TREE)
    booster = boosting.grow(predictors, fire, start, TREE_SETTINGS | {"seed": seed}, tree_count)
    return BoostedModel(boosting.BoostedTrees.from_booster(booster))
