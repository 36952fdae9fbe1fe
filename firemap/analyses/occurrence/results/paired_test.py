"""The paired t-test of Phelps and Woolford (2021). It takes cell-days as independent, so it is too sure.

The test needs the scores of every row, of which there may be millions. So the rows without fire are kept as two-byte
codes of their logits, and each code is scored once.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.occurrence.results.summaries import Selection, summary
from firemap.scoring.beta import loss
from firemap.scoring.summary import LOGIT_LIMIT
from firemap.store.results import Results

CODE_COUNT = 2**16
LEFT_OUT = 0  # the code of a row that is not scored, or that had fire
FIRST_CODE = 1  # of the lowest logit
LOGIT_STEP = 2 * LOGIT_LIMIT / 65_000  # from one code to the next
LOGIT_MARGIN = 0.1  # wider than a bin, so that it reaches from a bin's mean to any of its rows
ROWS_AT_ONCE = 16_384


class _SeasonRows(NamedTuple):
    quiet_codes: np.ndarray  # models x cells x days
    fire_probabilities: np.ndarray  # models x cell-days with fire, exactly
    fire_cells: np.ndarray  # the cell of each of those


@lru_cache(maxsize=16)
def _season_rows(results: Results, cause: str, season: int) -> _SeasonRows:
    days = results.whole_span(season)
    counts = np.where(results.array("daily/has_weather")[days], results.counts(cause, days).T, np.nan)
    is_quiet = counts == 0
    has_fire = counts > 0

    quiet_codes = np.zeros((len(results.models), *counts.shape), np.uint16)  # all LEFT_OUT
    fire_probabilities = []
    for codes, model in zip(quiet_codes, results.models, strict=True):
        probability = results.probability(model, cause, days).T
        with np.errstate(invalid="ignore"):
            steps = (np.log(probability / (1 - probability)) + LOGIT_LIMIT) / LOGIT_STEP
            np.copyto(codes, steps + (FIRST_CODE + 0.5), casting="unsafe", where=is_quiet)  # the cast rounds down
        fire_probabilities.append(probability[has_fire])
    fire_cells, _ = np.nonzero(has_fire)
    return _SeasonRows(quiet_codes, np.array(fire_probabilities), fire_cells)


def _score_of_each_code(selection: Selection, alpha: float, beta: float) -> np.ndarray:
    """Only the codes that these rows can have are worked out."""
    bin_logits = np.concatenate([summary(selection, model).logit for model in selection.results.models])
    logit = (np.arange(CODE_COUNT) - FIRST_CODE) * LOGIT_STEP - LOGIT_LIMIT
    is_used = (logit > bin_logits.min() - LOGIT_MARGIN) & (logit < bin_logits.max() + LOGIT_MARGIN)
    scores = np.zeros(CODE_COUNT)
    scores[is_used] = loss(False, special.expit(logit[is_used]), alpha, beta)
    scores[LEFT_OUT] = 0
    return scores


def _score_products(selection: Selection, alpha: float, beta: float) -> np.ndarray:
    """Models x models: the sum over rows of the product of the two models' scores."""
    score_of_code = _score_of_each_code(selection, alpha, beta)
    is_chosen = selection.cells
    model_count = len(selection.results.models)
    products = np.zeros((model_count, model_count))
    for season in selection.seasons:
        rows = _season_rows(selection.results, selection.cause, season)
        fire_scores = loss(True, rows.fire_probabilities[:, is_chosen[rows.fire_cells]], alpha, beta)
        products += fire_scores @ fire_scores.T

        codes = rows.quiet_codes if is_chosen.all() else rows.quiet_codes[:, is_chosen]  # which makes a copy
        codes = codes.reshape(model_count, -1)
        for start in range(0, codes.shape[1], ROWS_AT_ONCE):
            quiet_scores = score_of_code.take(codes[:, start : start + ROWS_AT_ONCE])
            products += quiet_scores @ quiet_scores.T
    return products


@lru_cache(maxsize=32)
def paired_tests(selection: Selection, alpha: float, beta: float) -> pd.DataFrame:
    """For each ordered pair, t and its two-sided p-value. `t` is positive where `model` scores better than `other`.

    With d the difference of their scores on each of n rows, t = mean(d) / √((mean(d²) - mean(d)²) / (n - 1)).
    """
    models = selection.results.models
    mean_scores = np.array([summary(selection, model).score(alpha, beta) for model in models])
    row_count = summary(selection, models[0]).rows.sum()
    degrees_of_freedom = row_count - 1
    products = _score_products(selection, alpha, beta)

    first, second = np.nonzero(~np.eye(len(models), dtype=bool))
    mean_difference = mean_scores[second] - mean_scores[first]
    sum_of_squares = products[first, first] + products[second, second] - 2 * products[first, second]
    with np.errstate(invalid="ignore", divide="ignore"):
        standard_error = np.sqrt((sum_of_squares / row_count - mean_difference**2) / degrees_of_freedom)
        t = np.where(sum_of_squares > 0, mean_difference / standard_error, 0)
    p_value = 2 * special.stdtr(degrees_of_freedom, -np.abs(t))
    names = np.array(models)
    return pd.DataFrame({"model": names[first], "other": names[second], "t": t, "t_p_value": p_value})
