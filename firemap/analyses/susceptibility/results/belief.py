"""The evidential belief function: how strongly a class of a layer speaks for and against fire."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MASSES = ("belief", "disbelief", "uncertainty", "plausibility")
WEIGHTINGS, COMBINATIONS = ("likelihood_ratio", "paper"), ("dempster", "sum")
PIXELS_AT_ONCE = 16_384  # so that the work stays in the processor's cache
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


def class_masses(
    pixels: np.ndarray, with_fire: np.ndarray, discount: float, weighting: str = WEIGHTINGS[0]
) -> tuple[Masses, np.ndarray]:
    """The masses of one layer's classes, and which classes had Bel + Dis rescaled to 1.

    With T pixels, D of them with fire, and n and d in the class, Bel and Dis are the layer's shares of
    W = (d/D) / ((n-d)/(T-D)) and V = ((D-d)/D) / ((T-D-n+d)/(T-D)); or, by the weighting of
    Jaafari et al. (2019), of W = (d/n) / ((D-d)/(T-n)) and V = ((n-d)/n) / ((T-D-n+d)/(T-n)). Both are then
    multiplied by e/(e + discount), where e = n·D/T, so that fewer fires leave more uncertainty.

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
    burnt, spared = smoothed(d, n, rate), smoothed(n - d, n, 1 - rate)
    burnt_elsewhere, spared_elsewhere = (
        smoothed(fires - d, total - n, rate),
        smoothed(total - fires - n + d, total - n, 1 - rate),
    )
    if weighting == "paper":
        w, v = burnt / burnt_elsewhere * (total - n) / n, spared / spared_elsewhere * (total - n) / n
    else:
        w, v = burnt / spared, burnt_elsewhere / spared_elsewhere
    both = w / w.sum() + v / v.sum()
    kept = n * rate / (n * rate + discount) / np.maximum(both, 1)
    belief[present], disbelief[present] = kept * w / w.sum(), kept * v / v.sum()
    rescaled[present] = both > 1 + 1e-9
    return Masses(belief, disbelief), rescaled


class Combiner:
    """Combines layers pixel by pixel, given each one's masses for up to 256 levels.

    Under Dempster's rule Bel + Unc, Dis + Unc and Unc each multiply across layers. So two layers make one table
    by their pair of levels, and a pixel costs one look-up for every two. The plain sum is divided by their number.
    """

    def __init__(self, layers: Sequence[Masses], combination: str = COMBINATIONS[0]) -> None:
        self.count, self.join = len(layers), np.multiply if combination == "dempster" else np.add
        self.tables = []
        for layer in layers:
            parts = (1 - layer.disbelief, 1 - layer.belief, layer.uncertainty) if self.join is np.multiply else layer
            self.tables.append(np.zeros((256, 4)))  # rows of 32 bytes are the quickest to fetch
            self.tables[-1][: len(layer.belief), : len(parts)] = np.transpose(parts)
        pairs = zip(self.tables[::2], self.tables[1::2], strict=False)
        self.tables = [self.join(one[:, None], other).reshape(-1, 4) for one, other in pairs] + self.tables[
            len(layers) // 2 * 2 :
        ]

    def __call__(self, levels: Sequence[np.ndarray]) -> Masses:
        flat, combined = [own.ravel() for own in levels], np.empty((2, levels[0].size))
        keys = [one.astype(np.uint16) << 8 | other for one, other in zip(flat[::2], flat[1::2], strict=False)]
        keys += flat[2 * len(keys) :]
        for some in (slice(start, start + PIXELS_AT_ONCE) for start in range(0, levels[0].size, PIXELS_AT_ONCE)):
            total = self.tables[0].take(keys[0][some], axis=0)
            for table, key in zip(self.tables[1:], keys[1:], strict=True):
                self.join(total, table.take(key[some], axis=0), out=total)
            if self.join is np.add:
                combined[:, some] = total.T[:2] / self.count
            else:
                for_fire, against, neither, _ = total.T
                agreement = for_fire + against - neither
                combined[0, some], combined[1, some] = (for_fire - neither) / agreement, (against - neither) / agreement
        return Masses(*combined.clip(0, 1, out=combined).reshape(2, *levels[0].shape))
