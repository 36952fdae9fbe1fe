"""The one pass over all rows that each step of an additive fit needs."""

import math
from typing import NamedTuple

import numba
import numpy as np

LARGEST_PRODUCT = 1e100  # far from overflow


class Tally(NamedTuple):
    """Sums over rows. With outcome y and probability p, a row's residual is y − p and its weight p(1 − p)."""

    log_likelihood: float
    residual_by_cell: np.ndarray
    residual_by_day: np.ndarray
    residual_by_bin: np.ndarray  # variables x bins
    weight_by_cell_and_day: np.ndarray
    weight_by_cell_and_bin: np.ndarray  # variables x cells x bins
    weight_by_day_and_bin: np.ndarray  # variables x days x bins
    weight_by_two_bins: np.ndarray  # earlier variable x later variable x bins x bins


@numba.njit(cache=True, nogil=True, error_model="numpy")
def tally(
    outcomes: np.ndarray,
    day: np.ndarray,
    bins: np.ndarray,
    cell_odds: np.ndarray,
    day_odds: np.ndarray,
    bin_odds: np.ndarray,
) -> Tally:
    """`outcomes` is cells x dates, negative where unknown; `day` is each date's day of the season; `bins` is
    variables x cells x dates. A row's odds are the product of its cell's, day's and bins' odds.
    """
    cells, dates = outcomes.shape
    variables, levels = bin_odds.shape
    days = len(day_odds)
    log_likelihood = 0.0
    residual_by_cell = np.zeros(cells)
    residual_by_date = np.zeros(dates)
    residual_by_bin = np.zeros((variables, levels))
    weight_by_cell_and_day = np.zeros((cells, days))
    weight_by_cell_and_bin = np.zeros((variables, cells, levels))
    weight_by_day_and_bin = np.zeros((variables, days, levels))
    weight_by_two_bins = np.zeros((variables, variables, levels, levels))

    date_odds = day_odds[day]
    odds = np.empty(dates)
    weight = np.empty(dates)
    residual = np.empty(dates)
    for cell in range(cells):
        outcome = outcomes[cell]
        for date in range(dates):  # with odds of 0, an unknown row adds to no sum
            odds[date] = cell_odds[cell] * date_odds[date] if outcome[date] >= 0 else 0.0
        for variable in range(variables):
            level = bins[variable, cell]
            level_odds = bin_odds[variable]
            for date in range(dates):
                odds[date] *= level_odds[level[date]]
        for date in range(dates):
            chance_of_none = 1 / (1 + odds[date])
            weight[date] = odds[date] * chance_of_none * chance_of_none
            residual[date] = (outcome[date] == 1) - odds[date] * chance_of_none
            residual_by_date[date] += residual[date]

        # Multiplying, and taking one logarithm now and then, is far cheaper than one for each row.
        product = 1.0
        summed_residual = 0.0
        weight_by_day = weight_by_cell_and_day[cell]
        for date in range(dates):
            product *= 1 + odds[date]
            if outcome[date] == 1 or product > LARGEST_PRODUCT:
                numerator = odds[date] if outcome[date] == 1 else 1.0
                log_likelihood += math.log(numerator / product)
                product = 1.0
            summed_residual += residual[date]
            weight_by_day[day[date]] += weight[date]
        log_likelihood -= math.log(product)
        residual_by_cell[cell] = summed_residual

        for variable in range(variables):
            level = bins[variable, cell]
            weight_by_level = weight_by_cell_and_bin[variable, cell]
            weight_by_day_and_level = weight_by_day_and_bin[variable]
            residual_by_level = residual_by_bin[variable]
            for date in range(dates):
                weight_by_level[level[date]] += weight[date]
                weight_by_day_and_level[day[date], level[date]] += weight[date]
                residual_by_level[level[date]] += residual[date]
            for earlier in range(variable):
                earlier_level = bins[earlier, cell]
                weight_by_pair = weight_by_two_bins[earlier, variable]
                for date in range(dates):
                    weight_by_pair[earlier_level[date], level[date]] += weight[date]

    residual_by_day = np.zeros(days)
    for date in range(dates):
        residual_by_day[day[date]] += residual_by_date[date]
    return Tally(
        log_likelihood,
        residual_by_cell,
        residual_by_day,
        residual_by_bin,
        weight_by_cell_and_day,
        weight_by_cell_and_bin,
        weight_by_day_and_bin,
        weight_by_two_bins,
    )
