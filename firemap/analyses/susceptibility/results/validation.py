"""How well each map ranks the training fires (its success rate) and the held-out ones (its prediction rate)."""

from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results.models import MODELS, Maps
from firemap.analyses.susceptibility.results.stored import SPLITS
from firemap.scoring import resampling

CLASS_NAMES = ("Very low", "Low", "Moderate", "High", "Very high")
FEWEST_BLOCKS = 8  # with fire; resampling fewer says nothing
CURVE_POINTS = 101


def _share_below(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Ties count half."""
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / (2 * len(ordered))


@lru_cache(maxsize=64)
def _judged(maps: Maps, model: str, split: str) -> tuple[np.ndarray, np.ndarray]:
    """A map's values at the split's fires, and in rising order at its pixels without one."""
    maps.require_validation()
    # Rounded, so that pixels which tie are not told apart by the order of a sum.
    stored, values = maps.stored, maps.sampled[model].astype(np.float32)
    return values[stored.drawn(maps.cause, split)], np.sort(
        values[stored.area(split) & ~stored.burnt(maps.cause, split)]
    )


def _can_judge(maps: Maps, split: str) -> bool:
    return all(map(len, _judged(maps, MODELS[0], split)))


def _ranks(maps: Maps, split: str) -> np.ndarray:
    """Fires x models: the share of pixels without fire that each map puts lower. Their mean is the AUC."""
    return np.column_stack([_share_below(*_judged(maps, model, split)[::-1]) for model in MODELS])


def _means(maps: Maps, split: str, by_fire: np.ndarray) -> resampling.Estimate:
    """With intervals from resampling whole blocks of land, since fires near each other rank alike."""
    block = np.unique(maps.stored.block[maps.stored.drawn(maps.cause, split)], return_inverse=True)[1]
    block = block * 400 // (block.max() + 1) if block.max() > 400 else block
    estimate = resampling.ratio(
        np.column_stack([np.bincount(block, own) for own in by_fire.T]), 1.0 * np.bincount(block)
    )
    unknown = np.full(by_fire.shape[1], np.nan)
    return estimate if block.max() + 1 >= FEWEST_BLOCKS else estimate._replace(margin=unknown, p_value=unknown)


@lru_cache(maxsize=16)
def scores(maps: Maps) -> pd.DataFrame:
    """Sensitivity and specificity are at the cut that was best in training, by Youden's index."""
    entries = []
    for split in (split for split in SPLITS if _can_judge(maps, "train") and _can_judge(maps, split)):
        estimate = _means(maps, split, _ranks(maps, split))
        for model, auc, margin in zip(MODELS, estimate.value, estimate.margin, strict=True):
            (fires, quiet), cut = _judged(maps, model, split), _best_cut(*_judged(maps, model, "train"))
            limits = np.clip([auc - margin, auc + margin], 0, 1)
            entries.append((model, split, auc, *limits, (fires >= cut).mean(), (quiet < cut).mean(), cut, len(fires)))
    columns = ["model", "split", "auc", "auc_low", "auc_high", "sensitivity", "specificity", "cut", "fire_pixels"]
    return pd.DataFrame(entries, columns=columns).assign(cause=maps.cause)


def _best_cut(fires: np.ndarray, quiet: np.ndarray) -> np.float32:
    cuts = np.unique(fires)
    return cuts[
        np.argmax(np.searchsorted(quiet, cuts) / len(quiet) - np.searchsorted(np.sort(fires), cuts) / len(fires))
    ]


@lru_cache(maxsize=16)
def curves(maps: Maps) -> pd.DataFrame:
    """The share of fires in each highest share of the land, and of the pixels without fire."""
    tables, shares = [], np.linspace(0, 1, CURVE_POINTS)
    for split in (split for split in SPLITS if _can_judge(maps, split)):
        for model in MODELS:
            fires, quiet = _judged(maps, model, split)
            land = np.sort(maps.sampled[model][maps.stored.area(split)].astype(np.float32))
            cuts = np.unique(np.r_[land, quiet, fires])[::-1]
            above = [np.r_[0, 1 - np.searchsorted(own, cuts) / len(own)] for own in (land, np.sort(fires), quiet)]
            found = {
                "fires": np.interp(shares, above[0], above[1]),
                "false_alarms": np.interp(shares, above[0], above[2]),
            }
            tables.append(pd.DataFrame({"model": model, "split": split, "land": shares, **found}))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=["model", "split", "land", "fires"])


def class_shares(maps: Maps) -> pd.DataFrame:
    """The share of the land, and of each split's fires, in each of a map's five classes."""
    maps.require_validation()
    groups = {"land": maps.stored.area("validation")} | {
        f"{split}_fires": maps.stored.drawn(maps.cause, split) for split in SPLITS
    }
    tables = []
    for model in MODELS:
        number = np.searchsorted(maps.breaks(model), maps.sampled[model])
        shares = {
            name: np.bincount(number[rows], minlength=5) / (rows.sum() or np.nan) for name, rows in groups.items()
        }
        tables.append(pd.DataFrame({"model": model, "class": CLASS_NAMES, **shares}))
    return pd.concat(tables, ignore_index=True)


@lru_cache(maxsize=16)
def pairs(maps: Maps) -> pd.DataFrame:
    """For each two maps: the difference in validation AUC, and Wilcoxon's test of how they rank the same fires."""
    columns = ["model", "other", "auc_gain", "gain_low", "gain_high", "z", "p_value"]
    if not _can_judge(maps, "validation"):
        return pd.DataFrame(columns=columns)
    ranks, both = _ranks(maps, "validation"), [(second, first) for first, second in combinations(range(len(MODELS)), 2)]
    differences = np.column_stack([ranks[:, one] - ranks[:, other] for one, other in both])
    gain, margin, _ = _means(maps, "validation", differences)
    entries = [
        (
            MODELS[one],
            MODELS[other],
            gain[at],
            gain[at] - margin[at],
            gain[at] + margin[at],
            *signed_rank(differences[:, at]),
        )
        for at, (one, other) in enumerate(both)
    ]
    return pd.DataFrame(entries, columns=columns)


def signed_rank(differences: np.ndarray) -> tuple[float, float]:
    """Wilcoxon's z, positive if the differences tend to be, and its two-sided p. Zeros are left out."""
    from scipy import stats

    if not differences.any():
        return 0.0, 1.0
    result = stats.wilcoxon(differences, alternative="greater", method="asymptotic")
    return float(result.zstatistic), float(2 * stats.norm.sf(abs(result.zstatistic)))
