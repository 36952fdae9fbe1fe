"""From the stations that report on a day to every cell."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import xlogy

# None is inverse distance; a number is a thin-plate spline's smoothing, with distances in UNIT_M.
Method = float | None
METHODS: tuple[Method, ...] = (None, 0.1, 1.0, 10.0)
UNIT_M = 100_000
FEWEST_SPLINE_SITES = 5
DAYS_TO_COMPARE = 400


def describe(method: Method) -> str:
    return "inverse distance" if method is None else f"thin-plate spline, smoothing {method:g}"


def interpolate(table: np.ndarray, sites: np.ndarray, targets: np.ndarray, method: Method) -> np.ndarray:
    """Turn days x sites into days x targets, within each day's station range. NaN if no site reports."""
    sites, targets = _scaled(sites, sites), _scaled(targets, sites)
    distance = cdist(sites, targets)
    field = _inverse_distance(table, 1 / (distance**2 + 1e-12))
    if method is not None:
        coefficients = np.zeros((len(table), len(sites) + 3))
        fitted = np.zeros(len(table), bool)
        for days, reporting in _networks(table):
            solution = _spline_inverse(sites[reporting], method)[:, :-3] @ table[np.ix_(days, reporting)].T
            coefficients[np.ix_(days, np.r_[reporting, -3:0])] = solution.T
            fitted[days] = True
        basis = np.vstack([_kernel(distance), np.ones(len(targets)), targets.T])
        field[fitted] = coefficients[fitted] @ basis
    return field.clip(np.fmin.reduce(table, axis=1)[:, None], np.fmax.reduce(table, axis=1)[:, None])


def choose_method(table: np.ndarray, sites: np.ndarray) -> tuple[Method, float | None]:
    """The method with the least leave-one-station-out error, and that root mean square error."""
    table = table[(~np.isnan(table)).sum(axis=1) > 1]
    if not len(table):
        return None, None
    table = table[:: -(-len(table) // DAYS_TO_COMPARE)]
    errors = [float(np.sqrt(np.nanmean((leave_one_out(table, sites, m) - table) ** 2))) for m in METHODS]
    return METHODS[int(np.argmin(errors))], min(errors)


def leave_one_out(table: np.ndarray, sites: np.ndarray, method: Method) -> np.ndarray:
    """Each reading as estimated from the other sites of its day."""
    sites = _scaled(sites, sites)
    weights = 1 / (cdist(sites, sites) ** 2 + 1e-12)
    np.fill_diagonal(weights, 0)
    estimate = _inverse_distance(table, weights)
    if method is None:
        return estimate
    for days, reporting in _networks(table):
        values = table[np.ix_(days, reporting)]
        inverse = _spline_inverse(sites[reporting], method)[:-3, :-3]
        # A spline's leave-one-out residual is its coefficient over the inverse's diagonal: no refit.
        others = values - values @ inverse / np.diag(inverse)
        ordered = np.sort(values, axis=1)
        low = np.where(values == ordered[:, :1], ordered[:, 1:2], ordered[:, :1])
        high = np.where(values == ordered[:, -1:], ordered[:, -2:-1], ordered[:, -1:])
        estimate[np.ix_(days, reporting)] = others.clip(low, high)
    return estimate


def _scaled(points: np.ndarray, sites: np.ndarray) -> np.ndarray:
    return (points - sites[0]) / UNIT_M


def _inverse_distance(table: np.ndarray, weights: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(table) @ weights / (~np.isnan(table) @ weights)


def _networks(table: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """(days, sites) for each set of reporting sites that is large enough for a spline."""
    patterns, pattern_of_day = np.unique(~np.isnan(table), axis=0, return_inverse=True)
    for number, pattern in enumerate(patterns):
        if pattern.sum() >= FEWEST_SPLINE_SITES:
            yield np.flatnonzero(pattern_of_day == number), np.flatnonzero(pattern)


def _kernel(distance: np.ndarray) -> np.ndarray:
    return xlogy(distance**2, distance)


def _spline_inverse(sites: np.ndarray, smoothing: float) -> np.ndarray:
    plane = np.column_stack([np.ones(len(sites)), sites])
    bending = _kernel(cdist(sites, sites)) + smoothing * np.eye(len(sites))
    # The corner's small ridge keeps the system solvable when the sites lie on one line.
    return np.linalg.inv(np.block([[bending, plane], [plane.T, -np.diag([0, 1e-6, 1e-6])]]))
