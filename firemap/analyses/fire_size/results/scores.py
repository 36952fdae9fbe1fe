"""The size models on the test fires, each against a model with no skill."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.results.skill import skill
from firemap.analyses.fire_size.summary import HISTORICAL, QUANTILES, FireSizeSummary
from firemap.analyses.fire_size.variables import INITIAL_SIZE
from firemap.scoring import beta as beta_family
from firemap.store.results import Results

SMALLEST_CHANCE = 1e-7
LOG_SCORE = (0, 0)  # as α and β of the Beta family
STORED_PRECISION = 1e-6  # of a quantile's ln(1 + ha)


@lru_cache(maxsize=8)
def of_area(results: Results) -> pd.DataFrame:
    """Errors in hectares, as in section 3.2.4 of the Montesinho analysis. A forest's training errors are out of bag."""
    fires = stored.table(results, "fires")
    errors = stored.fitted_hectares(results).sub(fires["size"], axis=0)
    test_errors = errors[~fires["train"]]
    training_errors = errors[fires["train"]]
    fits = stored.table(results, "fits").set_index("model").reindex(errors.columns)
    table = pd.DataFrame({"mae": test_errors.abs().mean(), "rmse": _root_mean_square(test_errors)})
    table = table.join(fits[["aic", "adjusted_r2", "parameters"]])
    table = table.join(skill(test_errors.abs(), "median", _test_blocks(results), "mae_skill"))
    table = table.assign(train_mae=training_errors.abs().mean(), train_rmse=_root_mean_square(training_errors))
    return table.reset_index(names="model")


def _root_mean_square(errors: pd.DataFrame) -> pd.Series:
    return (errors**2).mean() ** 0.5


@lru_cache(maxsize=8)
def of_classes(results: Results) -> pd.DataFrame:
    """Large against small, called at a chance of one half: the confusion matrix and the accuracy."""
    is_large = _test_hectares(results) > results.summary(FireSizeSummary).large
    called_large = stored.table(results, "chances") > 0.5
    mistakes = called_large.ne(is_large, axis=0).astype(float)
    fits = stored.table(results, "fits").set_index("model").reindex(called_large.columns)
    table = fits[["aic", "parameters", "held_out_accuracy"]].assign(
        accuracy=1 - mistakes.mean(),
        small_called_small=(~called_large[~is_large]).sum(),
        small_called_large=called_large[~is_large].sum(),
        large_called_small=(~called_large[is_large]).sum(),
        large_called_large=called_large[is_large].sum(),
    )
    table = table.join(skill(mistakes, "logistic_none", _test_blocks(results), "error_skill"))
    return table.reset_index(names="model")


@lru_cache(maxsize=32)
def of_chances(results: Results, alpha: float, beta: float) -> pd.DataFrame:
    """The chance of passing each threshold. Skill is against the historical share, and gain against initial size."""
    hectares = _test_hectares(results)
    blocks = _test_blocks(results)
    tables = []
    for threshold in results.summary(FireSizeSummary).thresholds:
        has_passed = hectares > threshold
        chances = _predicted(results, f"over_{threshold:g}").clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)
        table = pd.DataFrame(
            {"threshold": threshold, "fires": len(hectares), "observed": has_passed.sum(), "predicted": chances.sum()}
        )
        log_losses = _losses(chances, has_passed, *LOG_SCORE)
        for score, losses in {"beta": _losses(chances, has_passed, alpha, beta), "log": log_losses}.items():
            table[f"{score}_score"] = losses.mean()
            table = table.join(skill(losses, HISTORICAL, blocks, f"{score}_skill", has_passed))
        if INITIAL_SIZE in log_losses:
            table = table.join(skill(log_losses, INITIAL_SIZE, blocks, "log_gain", has_passed))
        tables.append(table.reset_index(names="model"))
    return pd.concat(tables, ignore_index=True)


def _losses(chances: pd.DataFrame, has_passed: np.ndarray, alpha: float, beta: float) -> pd.DataFrame:
    losses = chances.copy()
    for outcome in (True, False):
        had_outcome = has_passed == outcome
        losses[had_outcome] = beta_family.loss(outcome, chances[had_outcome].to_numpy(), alpha, beta)
    return losses


@lru_cache(maxsize=8)
def of_quantiles(results: Results) -> pd.DataFrame:
    """The pinball loss on ln(1 + ha), and the share of the test fires that stayed within each quantile."""
    log_area = np.log1p(_test_hectares(results))
    blocks = _test_blocks(results)
    tables = []
    for share in QUANTILES:
        log_quantiles = np.log1p(_predicted(results, f"quantile_{share:g}"))
        excess = log_quantiles.rsub(log_area, axis=0)
        losses = excess * np.where(excess < 0, share - 1, share)
        is_within = excess <= STORED_PRECISION
        table = pd.DataFrame({"quantile": share, "within": is_within.mean(), "pinball": losses.mean()})
        tables.append(table.join(skill(losses, HISTORICAL, blocks, "skill")).reset_index(names="model"))
    return pd.concat(tables, ignore_index=True)


def _test_hectares(results: Results) -> np.ndarray:
    return stored.fires_in_test(results)["size"].to_numpy()


def _test_blocks(results: Results) -> np.ndarray:
    return stored.fires_in_test(results)["block"].to_numpy()


def _predicted(results: Results, column: str) -> pd.DataFrame:
    """Test fires x distributions."""
    by_model = stored.table(results, "distributions").groupby("model", sort=False)[column]
    return pd.DataFrame({model: predictions.to_numpy(float) for model, predictions in by_model})
