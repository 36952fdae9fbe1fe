"""The share of a baseline's loss that a model saves, with a 95% interval or the reason for none."""

import numpy as np
import pandas as pd

from firemap.scoring import resampling

FEWEST_EVENTS = 5  # for any skill
FEWEST_BLOCKS = 8  # for an interval
ROUNDING_SHARE = 1e-9  # a difference under this share of a block's usual loss is none


def skill(
    losses: pd.DataFrame, baseline: str, block: np.ndarray, name: str, is_event: np.ndarray | None = None
) -> pd.DataFrame:
    """From test fires x models, a row for each model: `NAME`, `NAME_low`, `NAME_high` and `NAME_note`.

    `block` groups the fires that are resampled together. Where there is no interval, the note says why. `is_event` is
    for the loss of a chance, and marks the fires that passed its threshold.
    """
    by_block = losses.groupby(block).sum()
    baseline_loss = by_block[baseline]
    saved = by_block.rsub(baseline_loss, axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        estimate = resampling.ratio(saved.to_numpy(), baseline_loss.to_numpy())
    # Many resamples would miss a difference that lies in a few blocks, and the interval would then be infinite.
    differing_blocks = (saved.abs() > ROUNDING_SHARE * baseline_loss.mean()).sum().to_numpy()
    blocks_with_events = len(set(block if is_event is None else block[is_event]))

    reasons_for_no_skill = {
        f"under {FEWEST_EVENTS} fires passed": is_event is not None and is_event.sum() < FEWEST_EVENTS,
        "the baseline makes no error": baseline_loss.sum() == 0,
    }
    reasons_for_no_interval = {
        "the baseline": losses.columns == baseline,
        "no different from the baseline": differing_blocks == 0,
        "too few fires for an interval": blocks_with_events < FEWEST_BLOCKS,
        "too few differences for an interval": (differing_blocks < FEWEST_BLOCKS) | ~np.isfinite(estimate.margin),
    }
    reasons = reasons_for_no_skill | reasons_for_no_interval
    holds_by_model = [np.broadcast_to(holds, len(losses.columns)) for holds in reasons.values()]
    first_reason = np.select(holds_by_model, list(reasons), "")

    value = np.where(any(reasons_for_no_skill.values()), np.nan, estimate.value)
    margin = np.select([first_reason == "", differing_blocks == 0], [estimate.margin, 0], np.nan)
    columns = {
        name: value,
        f"{name}_low": value - margin,
        f"{name}_high": np.minimum(value + margin, 1),  # no model saves more than all of a loss
        f"{name}_note": first_reason,
    }
    return pd.DataFrame(columns, losses.columns)
