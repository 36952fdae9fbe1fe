"""Phelps and Woolford's paired t-test over rows. It takes cell-days as independent, so it is too sure."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.occurrence.results.summaries import Selection, summary
from firemap.scoring.beta import loss
from firemap.scoring.summary import LOGIT_LIMIT
from firemap.store.results import Results

STEP = 2 * LOGIT_LIMIT / 65_000  # logits as two bytes; code 0 is a row that is not scored or had fire
ROWS_AT_ONCE = 16_384


@lru_cache(maxsize=16)
def _rows(results: Results, cause: str, season: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Models x cells x days of coded no-fire rows; models x fires of exact probabilities; and those fires' cells."""
    days = results.whole_span(season)
    counts = results.counts(cause, days).T
    counts = np.where(results.array("daily/has_weather")[days], counts, np.nan)
    codes, at_fires = np.zeros((len(results.models), *counts.shape), np.uint16), []
    for coded, model in zip(codes, results.models, strict=True):
        probability = results.probability(model, cause, days).T
        with np.errstate(invalid="ignore"):
            np.copyto(
                coded, (np.log(probability / (1 - probability)) + LOGIT_LIMIT) / STEP + 1.5, "unsafe", counts == 0
            )
        at_fires.append(probability[counts > 0])
    return codes, np.array(at_fires), np.nonzero(counts > 0)[0]


def _products(selection: Selection, alpha: float, beta: float) -> np.ndarray:
    """For each pair of models, the sum over rows of the product of their scores."""
    summaries = [summary(selection, model) for model in selection.results.models]
    lowest, highest = min(own.logit.min() for own in summaries), max(own.logit.max() for own in summaries)
    logit = (np.arange(2**16) - 1) * STEP - LOGIT_LIMIT
    scores, in_use = np.zeros(len(logit)), (logit > lowest - 0.1) & (logit < highest + 0.1)
    scores[in_use] = loss(False, special.expit(logit[in_use]), alpha, beta)
    scores[0] = 0

    cells, products = selection.cells, np.zeros((len(summaries), len(summaries)))
    for season in selection.seasons:
        codes, at_fires, fire_cells = _rows(selection.results, selection.cause, season)
        block = loss(True, at_fires[:, cells[fire_cells]], alpha, beta)
        products += block @ block.T
        codes = (codes if cells.all() else codes[:, cells]).reshape(len(codes), -1)
        for start in range(0, codes.shape[1], ROWS_AT_ONCE):
            block = scores.take(codes[:, start : start + ROWS_AT_ONCE])
            products += block @ block.T
    return products


@lru_cache(maxsize=32)
def paired_tests(selection: Selection, alpha: float, beta: float) -> pd.DataFrame:
    """`t` is positive where `model` scores better than `other`."""
    models = selection.results.models
    means = np.array([summary(selection, model).score(alpha, beta) for model in models])
    rows, products = summary(selection, models[0]).rows.sum(), _products(selection, alpha, beta)
    first, second = np.nonzero(~np.eye(len(models), dtype=bool))
    difference = means[second] - means[first]
    squares = products[first, first] + products[second, second] - 2 * products[first, second]
    with np.errstate(invalid="ignore", divide="ignore"):
        t = np.where(squares > 0, difference / np.sqrt((squares / rows - difference**2) / (rows - 1)), 0)
    names = np.array(models)
    return pd.DataFrame(
        {"model": names[first], "other": names[second], "t": t, "t_p_value": 2 * special.stdtr(rows - 1, -np.abs(t))}
    )
