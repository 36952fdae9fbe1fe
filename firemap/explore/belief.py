"""The evidential belief function: how strongly a class of a layer speaks for and against fire."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

SPECK = 0.01  # of the pixels: a smaller class that expects under one fire is no evidence


class Masses(NamedTuple):
    belief: np.ndarray
    disbelief: np.ndarray

    @property
    def uncertainty(self) -> np.ndarray:
        return np.maximum(1 - self.belief - self.disbelief, 0)

    @property
    def plausibility(self) -> np.ndarray:
        return 1 - self.disbelief


def class_masses(pixels: np.ndarray, with_fire: np.ndarray, discount: float) -> tuple[Masses, np.ndarray]:
    """The masses of one layer's classes, and which classes had Bel + Dis rescaled to 1.

    With T pixels, D of them with fire, and n and d in the class, Bel and Dis are the layer's shares of
    W = (d/D) / ((n-d)/(T-D)) and V = ((D-d)/D) / ((T-D-n+d)/(T-D)). Both are then multiplied by
    e/(e + discount), where e = n·D/T, so that fewer fires leave more uncertainty.

    >>> masses, _ = class_masses(np.array([5000, 3000, 2000]), np.array([10, 30, 60]), discount=0)
    >>> masses.belief.round(4).tolist()
    [0.0466, 0.2347, 0.7187]
    """
    belief, disbelief, rescaled = np.zeros(len(pixels)), np.zeros(len(pixels)), np.zeros(len(pixels), bool)
    present = pixels > 0
    if discount:
        # One fire in a speck of a class would take nearly all of the layer's belief, only to have it discounted.
        present &= (pixels * with_fire.sum() >= pixels.sum()) | (pixels >= SPECK * pixels.sum())
    n, d = pixels[present].astype(float), with_fire[present].astype(float)
    total, fires = n.sum(), d.sum()
    if len(n) < 2 or not 0 < fires < total:
        return Masses(belief, disbelief), rescaled

    def smoothed(count: np.ndarray, among: np.ndarray, rate: float) -> np.ndarray:
        # A plain half would make a tiny class with no fire look like the most dangerous of all.
        return np.where(count > 0, count, np.minimum(0.5, among * rate / 2))

    rate = fires / total
    w = smoothed(d, n, rate) / smoothed(n - d, n, 1 - rate)
    v = smoothed(fires - d, total - n, rate) / smoothed(total - fires - n + d, total - n, 1 - rate)
    both = w / w.sum() + v / v.sum()
    kept = n * rate / (n * rate + discount) / np.maximum(both, 1)
    belief[present], disbelief[present] = kept * w / w.sum(), kept * v / v.sum()
    rescaled[present] = both > 1 + 1e-9
    return Masses(belief, disbelief), rescaled


def combine(layers: Sequence[Masses]) -> Masses:
    """Dempster's rule, pixel by pixel."""
    result = layers[0]
    for layer in layers[1:]:
        agreement = 1 - result.belief * layer.disbelief - result.disbelief * layer.belief
        result = Masses(
            (result.belief * (1 - layer.disbelief) + result.uncertainty * layer.belief) / agreement,
            (result.disbelief * (1 - layer.belief) + result.uncertainty * layer.disbelief) / agreement,
        )
    return result
