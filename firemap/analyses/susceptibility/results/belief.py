"""The evidential belief function: how strongly a class of a factor speaks for and against fire.

Equation numbers are those of Jaafari et al. (2019), section 3.4. Every mass is a share of 1, and has no unit.
"""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from firemap.analyses.susceptibility.settings import Combination, Weighting
from firemap.geography.pixels import LEVELS

MASSES = ("belief", "disbelief", "uncertainty", "plausibility")
WEIGHTINGS: tuple[str, ...] = get_args(Weighting)
COMBINATIONS: tuple[str, ...] = get_args(Combination)
SPECK = 0.01  # of the pixels: a smaller class that expects under one fire is no evidence
ROUNDING = 1e-9
PIXELS_AT_ONCE = 16_384  # so that the work stays in the processor's cache
TERMS_A_ROW = 4  # at most three are used, but rows of 32 bytes are the quickest to fetch


class Masses(NamedTuple):
    belief: np.ndarray
    disbelief: np.ndarray

    @property
    def uncertainty(self) -> np.ndarray:
        return np.maximum(1 - self.belief - self.disbelief, 0)  # equation 5

    @property
    def plausibility(self) -> np.ndarray:
        return 1 - self.disbelief  # equation 6

    @property
    def commonalities(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mass that allows fire (Bel + Unc), that allows none (Dis + Unc), and that allows either (Unc)."""
        return 1 - self.disbelief, 1 - self.belief, self.uncertainty


class ClassMasses(NamedTuple):
    masses: Masses
    is_rescaled: np.ndarray  # where Bel + Dis was over 1


def class_masses(
    pixels: np.ndarray, with_fire: np.ndarray, discount: float, weighting: str = "likelihood_ratio"
) -> ClassMasses:
    """The masses of one factor's classes, from each class's pixels and those of them with fire.

    Bel and Dis are a class's shares of the factor's weights for and against fire (equations 1 and 3). We then multiply
    both by e / (e + discount), where e is the fires that the class expects by its area, so that fewer fires leave more
    uncertainty.

    >>> masses, _ = class_masses(np.array([5000, 3000, 2000]), np.array([10, 30, 60]), discount=0)
    >>> masses.belief.round(4).tolist()
    [0.0466, 0.2347, 0.7187]
    """
    belief = np.zeros(len(pixels))
    disbelief = np.zeros(len(pixels))
    is_rescaled = np.zeros(len(pixels), bool)

    is_evidence = pixels > 0
    if discount:
        # One fire in a speck of a class would take nearly all of the factor's belief, only to have it discounted.
        expects_a_fire = pixels * with_fire.sum() >= pixels.sum()
        is_evidence &= expects_a_fire | (pixels >= SPECK * pixels.sum())
    pixels = pixels[is_evidence].astype(float)
    with_fire = with_fire[is_evidence].astype(float)
    if len(pixels) < 2 or not 0 < with_fire.sum() < pixels.sum():
        return ClassMasses(Masses(belief, disbelief), is_rescaled)

    weight_for, weight_against = _weights(pixels, with_fire, weighting)
    both_shares = weight_for / weight_for.sum() + weight_against / weight_against.sum()
    expected_fires = pixels * (with_fire.sum() / pixels.sum())
    kept = expected_fires / (expected_fires + discount) / np.maximum(both_shares, 1)
    belief[is_evidence] = kept * weight_for / weight_for.sum()  # equation 1
    disbelief[is_evidence] = kept * weight_against / weight_against.sum()  # equation 3
    is_rescaled[is_evidence] = both_shares > 1 + ROUNDING
    return ClassMasses(Masses(belief, disbelief), is_rescaled)


def _weights(pixels: np.ndarray, with_fire: np.ndarray, weighting: str) -> tuple[np.ndarray, np.ndarray]:
    """W for fire and V against it, each up to a constant. Of T pixels D had fire, and of a class's n, d did.

        likelihood_ratio   W = (d/D) / ((n-d)/(T-D))    V = ((D-d)/D) / ((T-D-n+d)/(T-D))
        paper              W = (d/n) / ((D-d)/(T-n))    V = ((n-d)/n) / ((T-D-n+d)/(T-n))

    The second is equations 2 and 4 with their brackets repaired, and with n-d where equation 4 prints d.
    """
    fire_rate = with_fire.sum() / pixels.sum()
    pixels_elsewhere = pixels.sum() - pixels
    fires_elsewhere = with_fire.sum() - with_fire
    burnt = _never_zero(with_fire, expected=pixels * fire_rate)
    spared = _never_zero(pixels - with_fire, expected=pixels * (1 - fire_rate))
    burnt_elsewhere = _never_zero(fires_elsewhere, expected=pixels_elsewhere * fire_rate)
    spared_elsewhere = _never_zero(pixels_elsewhere - fires_elsewhere, expected=pixels_elsewhere * (1 - fire_rate))
    if weighting == "paper":
        weight_for = burnt / burnt_elsewhere * pixels_elsewhere / pixels  # equation 2
        weight_against = spared / spared_elsewhere * pixels_elsewhere / pixels  # equation 4
    else:
        weight_for = burnt / spared
        weight_against = burnt_elsewhere / spared_elsewhere
    return weight_for, weight_against


def stand_in_for_zero(expected: np.ndarray) -> np.ndarray:
    """Half the expected count, up to 0.5. A plain 0.5 would make a tiny class with no fire the most dangerous."""
    return np.minimum(0.5, expected / 2)


def _never_zero(count: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.where(count > 0, count, stand_in_for_zero(expected))


class Combiner:
    """Combines factors pixel by pixel, given each one's masses by level.

    Under Dempster's rule the commonalities multiply across factors. With F, N and E the products of those for fire,
    for no fire and for either,

        Bel = (F - E) / (F + N - E)    Dis = (N - E) / (F + N - E)

    Under `sum` the masses add, as in Jaafari et al. (2019), and we divide them by the number of factors.
    Either way two factors make one table by their pair of levels, so a pixel costs one look-up for every two.
    """

    def __init__(self, factors: Sequence[Masses], combination: str = "dempster") -> None:
        self.factor_count = len(factors)
        self.is_dempster = combination == "dempster"
        self.join = np.multiply if self.is_dempster else np.add
        by_factor = [self._terms_by_level(masses) for masses in factors]
        self.tables = [
            self.join(first[:, None], second).reshape(-1, TERMS_A_ROW) for first, second in _pairs(by_factor)
        ]
        if len(factors) % 2:
            self.tables.append(by_factor[-1])

    def _terms_by_level(self, masses: Masses) -> np.ndarray:
        terms = masses.commonalities if self.is_dempster else masses
        table = np.zeros((LEVELS, TERMS_A_ROW))
        table[: len(masses.belief), : len(terms)] = np.transpose(terms)
        return table

    def __call__(self, levels: Sequence[np.ndarray]) -> Masses:
        """`levels` has an image for each factor."""
        flat = [image.ravel() for image in levels]
        rows_by_table = [first.astype(np.uint16) * LEVELS + second for first, second in _pairs(flat)]
        if len(flat) % 2:
            rows_by_table.append(flat[-1])

        belief = np.empty(levels[0].size)
        disbelief = np.empty(levels[0].size)
        for start in range(0, len(belief), PIXELS_AT_ONCE):
            batch = slice(start, start + PIXELS_AT_ONCE)
            belief[batch], disbelief[batch] = self._combined([rows[batch] for rows in rows_by_table])
        belief.clip(0, 1, out=belief)
        disbelief.clip(0, 1, out=disbelief)
        return Masses(belief.reshape(levels[0].shape), disbelief.reshape(levels[0].shape))

    def _combined(self, rows_by_table: list[np.ndarray]) -> Masses:
        total = self.tables[0].take(rows_by_table[0], axis=0)
        for table, rows in zip(self.tables[1:], rows_by_table[1:], strict=True):
            self.join(total, table.take(rows, axis=0), out=total)
        if not self.is_dempster:
            belief, disbelief, _, _ = total.T
            return Masses(belief / self.factor_count, disbelief / self.factor_count)
        fire, no_fire, either, _ = total.T
        agreement = fire + no_fire - either
        return Masses((fire - either) / agreement, (no_fire - either) / agreement)


def _pairs(arrays: list[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
    """The first with the second, the third with the fourth, and so on. An odd one is left out."""
    return list(zip(arrays[::2], arrays[1::2], strict=False))
