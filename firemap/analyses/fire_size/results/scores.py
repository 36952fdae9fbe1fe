"""The size models on the test fires, each against a model with no skill."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.results.distribution import INITIAL
from firemap.scoring import beta as beta_family
from firemap.scoring import resampling
from firemap.store.results import Results

FEWEST_BLOCKS, FEWEST_EVENTS = 8, 5  # for an interval, and for any skill
ROUNDING = 1e-9  # a difference under this share of a block's usual loss is none


def hectares(log_area: pd.DataFrame) -> pd.DataFrame:
    return np.expm1(log_area.astype(float)).clip(lower=0)


def skill(
    losses: pd.DataFrame, baseline: str, block: np.ndarray, name: str, events: np.ndarray | None = None
) -> pd.DataFrame:
    """For test fires x models: the share of the baseline's loss that each saves, with a 95% interval.

    `block` groups the fires that are resampled together. Where there is no interval, `NAME_note` says why.
    """
    sums = losses.groupby(block).sum()
    saved = sums.rsub(sums[baseline], axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        value, margin, _ = resampling.ratio(saved.to_numpy(), sums[baseline].to_numpy())
    # Many resamples would miss a difference that lies in a few blocks, and the interval would then be infinite.
    differing_blocks = (saved.abs() > ROUNDING * sums[baseline].mean()).sum().to_numpy()
    eventful_blocks = len(set(block if events is None else block[events]))
    no_skill = {
        f"under {FEWEST_EVENTS} fires passed": events is not None and events.sum() < FEWEST_EVENTS,
        "the baseline makes no error": sums[baseline].sum() == 0,
    }
    no_interval = {
        "the baseline": losses.columns == baseline,
        "no different from the baseline": differing_blocks == 0,
        "too few fires for an interval": eventful_blocks < FEWEST_BLOCKS,
        "too few differences for an interval": (differing_blocks < FEWEST_BLOCKS) | ~np.isfinite(margin),
    }
    reasons = no_skill | no_interval
    note = np.select([np.broadcast_to(holds, len(value)) for holds in reasons.values()], list(reasons), "")
    value = np.where(any(no_skill.values()), np.nan, value)
    margin = np.select([note == "", differing_blocks == 0], [margin, 0], np.nan)
    high = np.minimum(value + margin, 1)  # no model saves more than all of a loss
    columns = {name: value, f"{name}_low": value - margin, f"{name}_high": high, f"{name}_note": note}
    return pd.DataFrame(columns, losses.columns)


def _skill(
    results: Results, losses: pd.DataFrame, baseline: str, name: str, events: np.ndarray | None = None
) -> pd.DataFrame:
    return skill(losses, baseline, stored.fires(results, False)["block"].to_numpy(), name, events)


@lru_cache(maxsize=8)
def of_area(results: Results) -> pd.DataFrame:
    """Errors in hectares. A forest's training errors are out of bag."""
    fires = stored.table(results, "fires")
    error = hectares(stored.table(results, "fitted")).sub(fires["size"], axis=0)
    test, train = error[~fires["train"]], error[fires["train"]]
    fits = stored.table(results, "fits").set_index("model").reindex(error.columns)
    table = pd.DataFrame({"mae": test.abs().mean(), "rmse": (test**2).mean() ** 0.5})
    table = table.join([fits[["aic", "adjusted_r2", "parameters"]], _skill(results, test.abs(), "median", "mae_skill")])
    return table.assign(train_mae=train.abs().mean(), train_rmse=(train**2).mean() ** 0.5).reset_index(names="model")


@lru_cache(maxsize=8)
def of_classes(results: Results) -> pd.DataFrame:
    """Large against small, called at a chance of one half: the confusion matrix and the accuracy."""
    large = (stored.fires(results, False)["size"] > results.analysis(stored.FOLDER)["large"]).to_numpy()
    called = stored.table(results, "chances") > 0.5
    fits = stored.table(results, "fits").set_index("model").reindex(called.columns)
    wrong = 1.0 * called.ne(large, axis=0)
    table = fits[["aic", "parameters", "held_out_accuracy"]].assign(
        accuracy=1 - wrong.mean(),
        small_called_small=(~called[~large]).sum(),
        small_called_large=called[~large].sum(),
        large_called_small=(~called[large]).sum(),
        large_called_large=called[large].sum(),
    )
    return table.join(_skill(results, wrong, "logistic_none", "error_skill")).reset_index(names="model")


def _predicted(results: Results, column: str) -> pd.DataFrame:
    """Test fires x models."""
    by_model = stored.table(results, "distributions").groupby("model", sort=False)[column]
    return pd.DataFrame({model: own.to_numpy(float) for model, own in by_model})


@lru_cache(maxsize=32)
def of_chances(results: Results, alpha: float, beta: float) -> pd.DataFrame:
    """The chance of passing each threshold. Skill is against the historical share, and gain against initial size."""
    size, tables = stored.fires(results, False)["size"].to_numpy(), []
    for threshold in results.analysis(stored.FOLDER)["thresholds"]:
        over, chance = size > threshold, _predicted(results, f"over_{threshold:g}").clip(1e-7, 1 - 1e-7)
        table = pd.DataFrame(
            {"threshold": threshold, "fires": len(size), "observed": over.sum(), "predicted": chance.sum()}
        )
        for name, shape in (("beta", (alpha, beta)), ("log", (0, 0))):
            losses = chance.copy()
            for outcome in (True, False):
                losses[over == outcome] = beta_family.loss(outcome, chance[over == outcome].to_numpy(), *shape)
            table[f"{name}_score"] = losses.mean()
            table = table.join(_skill(results, losses, stored.HISTORICAL, f"{name}_skill", over))
        if INITIAL in losses:
            table = table.join(_skill(results, losses, INITIAL, "log_gain", over))
        tables.append(table.reset_index(names="model"))
    return pd.concat(tables, ignore_index=True)


@lru_cache(maxsize=8)
def of_quantiles(results: Results) -> pd.DataFrame:
    """The pinball loss on ln(1 + ha), and the share of the test fires that stayed within each quantile."""
    size, tables = stored.fires(results, False)["size"].to_numpy(), []
    for share in stored.QUANTILES:
        limit = _predicted(results, f"quantile_{share:g}")
        excess = np.log1p(limit).rsub(np.log1p(size), axis=0)
        losses = excess * (share - (excess < 0))
        table = pd.DataFrame({"quantile": share, "within": (excess <= 1e-6).mean(), "pinball": losses.mean()})
        tables.append(table.join(_skill(results, losses, stored.HISTORICAL, "skill")).reset_index(names="model"))
    return pd.concat(tables, ignore_index=True)
