"""The one pass over all rows that each step of an additive fit needs."""

import math

import numba
import numpy as np


@numba.njit(cache=True, nogil=True, error_model="numpy")
def tally(
    fire: np.ndarray,
    day: np.ndarray,
    bins: np.ndarray,
    cell_odds: np.ndarray,
    day_odds: np.ndarray,
    bin_odds: np.ndarray,
) -> tuple:
    """The log likelihood, and the residuals and weights summed over every index and pair of indices.

    `fire` is cells x dates, negative where unknown; `day` is each date's day of the season; `bins` is
    variables x cells x dates. A row's odds are the product of its cell's, day's and bins' odds.
    """
    (cells, dates), (variables, levels), days = fire.shape, bin_odds.shape, len(day_odds)
    cell_residual, day_residual, bin_residual = np.zeros(cells), np.zeros(days), np.zeros((variables, levels))
    cell_day = np.zeros((cells, days))
    cell_bin, day_bin = np.zeros((variables, cells, levels)), np.zeros((variables, days, levels))
    bin_bin = np.zeros((variables, variables, levels, levels))
    date_odds, date_residual = day_odds[day], np.zeros(dates)
    odds, weight, residual = np.empty(dates), np.empty(dates), np.empty(dates)
    likelihood = 0.0
    for cell in range(cells):
        outcome = fire[cell]
        for date in range(dates):
            odds[date] = cell_odds[cell] * date_odds[date] if outcome[date] >= 0 else 0.0
        for k in range(variables):
            level, level_odds = bins[k, cell], bin_odds[k]
            for date in range(dates):
                odds[date] *= level_odds[level[date]]
        for date in range(dates):
            quiet = 1 / (1 + odds[date])
            weight[date] = odds[date] * quiet * quiet
            residual[date] = (outcome[date] == 1) - odds[date] * quiet
            date_residual[date] += residual[date]
        # Multiplying, and taking one logarithm now and then, is far cheaper than one for each row.
        product, total, by_day = 1.0, 0.0, cell_day[cell]
        for date in range(dates):
            product *= 1 + odds[date]
            if outcome[date] == 1 or product > 1e100:
                likelihood += math.log((odds[date] if outcome[date] == 1 else 1.0) / product)
                product = 1.0
            total += residual[date]
            by_day[day[date]] += weight[date]
        likelihood -= math.log(product)
        cell_residual[cell] = total
        for k in range(variables):
            level, by_level, by_both, residuals = (bins[k, cell], cell_bin[k, cell], day_bin[k], bin_residual[k])
            for date in range(dates):
                by_level[level[date]] += weight[date]
                by_both[day[date], level[date]] += weight[date]
                residuals[level[date]] += residual[date]
            for j in range(k):
                earlier, by_pair = bins[j, cell], bin_bin[j, k]
                for date in range(dates):
                    by_pair[earlier[date], level[date]] += weight[date]
    for date in range(dates):
        day_residual[day[date]] += date_residual[date]
    return likelihood, cell_residual, day_residual, bin_residual, cell_day, cell_bin, day_bin, bin_bin
