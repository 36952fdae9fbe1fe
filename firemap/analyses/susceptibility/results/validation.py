"""How well each map ranks the training fires (its success rate) and the held-out ones (its prediction rate).

The measures are those of Jaafari et al. (2019), section 3.7. The intervals are ours.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results.maps import FIFTH_NAMES, MODELS, Maps
from firemap.analyses.susceptibility.results.stored import SPLITS, Split
from firemap.scoring import resampling

FEWEST_BLOCKS = 8  # with fire; resampling fewer says nothing
MOST_BLOCKS = 400  # more are merged with their neighbours
CURVE_POINTS = 101


@dataclass(frozen=True)
class _Values:
    """A map at one split's pixels."""

    at_fires: np.ndarray
    without_fire: np.ndarray  # in rising order

    def fire_ranks(self) -> np.ndarray:
        """For each fire, the share of pixels without one that are lower. Ties count half. Their mean is the AUC."""
        lower = np.searchsorted(self.without_fire, self.at_fires, "left")
        not_higher = np.searchsorted(self.without_fire, self.at_fires, "right")
        return (lower + not_higher) / (2 * len(self.without_fire))

    def best_cut(self) -> np.float32:
        """The one with the highest Youden's index: sensitivity + specificity - 1."""
        cuts = np.unique(self.at_fires)
        specificity = _share_below(self.without_fire, cuts)
        missed = _share_below(np.sort(self.at_fires), cuts)
        return cuts[np.argmax(specificity - missed)]


class _Score(NamedTuple):
    model: str
    split: Split
    auc: float
    auc_low: float
    auc_high: float
    sensitivity: float
    specificity: float
    cut: np.float32
    fire_pixels: int


class _Comparison(NamedTuple):
    model: str
    other: str
    auc_gain: float
    gain_low: float
    gain_high: float
    z: float
    p_value: float


def _share_below(ordered: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return np.searchsorted(ordered, cuts) / len(ordered)


def _rounded(maps: Maps, model: str) -> np.ndarray:
    """So that pixels which tie are not told apart by the order of a sum."""
    return maps.sampled[model].astype(np.float32)


@lru_cache(maxsize=64)
def _values(maps: Maps, model: str, split: Split) -> _Values:
    stored = maps.stored
    values = _rounded(maps, model)
    is_quiet = stored.is_random_land(split) & ~stored.has_fire(maps.cause, split)
    return _Values(values[stored.is_drawn_fire(maps.cause, split)], np.sort(values[is_quiet]))


def _can_judge(maps: Maps, split: Split) -> bool:
    values = _values(maps, "ebf", split)
    return len(values.at_fires) > 0 and len(values.without_fire) > 0


def _means_over_fires(maps: Maps, split: Split, columns: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and the margin of its 95% interval or NaN.

    Whole blocks of land are resampled, since fires near each other rank alike.
    """
    is_fire = maps.stored.is_drawn_fire(maps.cause, split)
    _, block = np.unique(maps.stored.sample_block[is_fire], return_inverse=True)
    if block.max() > MOST_BLOCKS:
        block = block * MOST_BLOCKS // (block.max() + 1)
    sums = np.column_stack([np.bincount(block, column) for column in columns])
    fires = np.bincount(block).astype(float)
    estimate = resampling.ratio(sums, fires)
    if len(fires) < FEWEST_BLOCKS:
        return estimate.value, np.full(len(columns), np.nan)
    return estimate.value, estimate.margin


@lru_cache(maxsize=16)
def scores(maps: Maps) -> pd.DataFrame:
    """Sensitivity and specificity are at the cut that was best in training."""
    rows = []
    for split in SPLITS:
        if _can_judge(maps, "train") and _can_judge(maps, split):
            rows += _scores_on(maps, split)
    return pd.DataFrame(rows, columns=_Score._fields).assign(cause=maps.cause)


def _scores_on(maps: Maps, split: Split) -> list[_Score]:
    aucs, margins = _means_over_fires(maps, split, [_values(maps, model, split).fire_ranks() for model in MODELS])
    rows = []
    for model, auc, margin in zip(MODELS, aucs, margins, strict=True):
        values = _values(maps, model, split)
        cut = _values(maps, model, "train").best_cut()
        low, high = np.clip([auc - margin, auc + margin], 0, 1)
        sensitivity = (values.at_fires >= cut).mean()
        specificity = (values.without_fire < cut).mean()
        rows.append(_Score(model, split, auc, low, high, sensitivity, specificity, cut, len(values.at_fires)))
    return rows


@lru_cache(maxsize=16)
def curves(maps: Maps) -> pd.DataFrame:
    """The share of fires in each highest share of the land, and of the pixels without fire."""
    tables = []
    for split in SPLITS:
        if _can_judge(maps, split):
            tables += [_curve(maps, model, split) for model in MODELS]
    if not tables:
        return pd.DataFrame(columns=["model", "split", "land", "fires"])
    return pd.concat(tables, ignore_index=True)


def _curve(maps: Maps, model: str, split: Split) -> pd.DataFrame:
    values = _values(maps, model, split)
    land = np.sort(_rounded(maps, model)[maps.stored.is_random_land(split)])
    falling_cuts = np.unique(np.concatenate([land, values.without_fire, values.at_fires]))[::-1]

    def share_reaching_cuts(ordered: np.ndarray) -> np.ndarray:
        return np.concatenate([[0], 1 - _share_below(ordered, falling_cuts)])

    land_at_cuts = share_reaching_cuts(land)
    land_shares = np.linspace(0, 1, CURVE_POINTS)
    return pd.DataFrame(
        {
            "model": model,
            "split": split,
            "land": land_shares,
            "fires": np.interp(land_shares, land_at_cuts, share_reaching_cuts(np.sort(values.at_fires))),
            "false_alarms": np.interp(land_shares, land_at_cuts, share_reaching_cuts(values.without_fire)),
        }
    )


def class_shares(maps: Maps) -> pd.DataFrame:
    """The share of the land, and of each split's fires, in each of a map's five classes."""
    groups = {"land": maps.stored.is_random_land("validation")}
    groups |= {f"{split}_fires": maps.stored.is_drawn_fire(maps.cause, split) for split in SPLITS}
    tables = []
    for model in MODELS:
        fifth = np.searchsorted(maps.breaks(model), maps.sampled[model])
        table = pd.DataFrame({"model": model, "class": FIFTH_NAMES})
        for column, in_group in groups.items():
            counts = np.bincount(fifth[in_group], minlength=len(FIFTH_NAMES))
            table[column] = counts / counts.sum() if counts.any() else np.nan
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


@lru_cache(maxsize=16)
def pairs(maps: Maps) -> pd.DataFrame:
    """For each two maps: the difference in validation AUC, and Wilcoxon's test of how they rank the same fires."""
    if not _can_judge(maps, "validation"):
        return pd.DataFrame(columns=_Comparison._fields)
    ranks = {model: _values(maps, model, "validation").fire_ranks() for model in MODELS}
    differences = {(model, other): ranks[model] - ranks[other] for other, model in combinations(MODELS, 2)}
    gains, margins = _means_over_fires(maps, "validation", list(differences.values()))
    rows = []
    for (model, other), gain, margin in zip(differences, gains, margins, strict=True):
        z, p_value = signed_rank(differences[model, other])
        rows.append(_Comparison(model, other, gain, gain - margin, gain + margin, z, p_value))
    return pd.DataFrame(rows)


def signed_rank(differences: np.ndarray) -> tuple[float, float]:
    """Wilcoxon's z, positive if the differences tend to be, and its two-sided p. Zeros are left out."""
    from scipy import stats

    if not differences.any():
        return 0.0, 1.0
    result = stats.wilcoxon(differences, alternative="greater", method="asymptotic")
    return float(result.zstatistic), float(2 * stats.norm.sf(abs(result.zstatistic)))
