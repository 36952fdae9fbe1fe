"""How the rate of fire rises with an index: a broken line on the log scale, which never falls."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from firemap.analyses.occurrence.models.effects import Z_95
from firemap.numerics.parameters import Parameters
from firemap.numerics.uncertainty import FEWEST_CLUSTERS

# The line bends at these quantiles of the index, with fires and all cell-days weighing half each.
KNOT_QUANTILES = (0.05, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 0.97)
# Standard deviations of normal priors, on the log scale, which matter only when there are few fires.
RISE_PRIOR = 2.0  # of the rise from one knot to the next
BEND_PRIOR = 0.3  # of the difference between two neighbouring rises


@dataclass(frozen=True)
class Response(Parameters):
    """By level of the index. The factor averages 1 over the training cell-days."""

    log_factor: np.ndarray
    standard_error: np.ndarray


def fit_response(fires: np.ndarray, share_by_level: np.ndarray, sign: int) -> Response:
    """Both tables are days of the season x levels. `share_by_level` says how often each level comes on that date.

    The likelihood is that of each fire's level given its date, in which the season's own curve cancels:

        P(level | a fire on the date) = share(date, level) x factor(level) / the sum of that over the levels

    With a `sign` of -1, the factor never rises.
    """
    usual_share = share_by_level.mean(axis=0)
    fires_by_level = fires.sum(axis=0)
    fires_by_date = fires.sum(axis=1)
    ramps = sign * _ramps((usual_share + fires_by_level / fires.sum()) / 2)
    identity = np.eye(ramps.shape[1])
    bends = np.diff(identity, axis=0)
    penalty = identity / RISE_PRIOR**2 + bends.T @ bends / BEND_PRIOR**2

    def chance_of_level(rises: np.ndarray) -> np.ndarray:
        weights = share_by_level * np.exp(ramps @ rises)
        return weights / weights.sum(axis=1, keepdims=True)

    def loss_and_gradient(rises: np.ndarray) -> tuple[float, np.ndarray]:
        log_factor = ramps @ rises
        log_likelihood = fires_by_level @ log_factor - fires_by_date @ np.log(share_by_level @ np.exp(log_factor))
        expected_by_level = fires_by_date @ chance_of_level(rises)
        gradient = (expected_by_level - fires_by_level) @ ramps + penalty @ rises
        return rises @ penalty @ rises / 2 - log_likelihood, gradient

    start = np.zeros(ramps.shape[1])
    bounds = optimize.Bounds(0, 10 * RISE_PRIOR)
    rises = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x

    chances = chance_of_level(rises)
    mean_ramps = chances @ ramps
    information = (ramps.T * (fires_by_date @ chances)) @ ramps - (mean_ramps.T * fires_by_date) @ mean_ramps
    centred = ramps - usual_share @ ramps
    variance = (centred @ np.linalg.inv(information + penalty) * centred).sum(axis=1)
    log_factor = ramps @ rises
    return Response(log_factor - special.logsumexp(log_factor, b=usual_share), np.sqrt(variance))


def widened(response: Response, refits: list[Response], share_by_level: np.ndarray) -> Response:
    """With the errors of a jackknife where they are larger, since fires come in spells. Each refit lacks one period."""
    clusters = len(refits)
    if clusters < FEWEST_CLUSTERS:
        return response
    curves = np.array([refit.log_factor for refit in refits])
    curves -= (curves @ share_by_level.mean(axis=0))[:, None]
    jackknife_error = np.sqrt((clusters - 1) * curves.var(axis=0))
    margin = stats.t.ppf(0.975, clusters - 1) * jackknife_error
    return Response(response.log_factor, np.maximum(response.standard_error, margin / Z_95))


def _ramps(share_by_level: np.ndarray) -> np.ndarray:
    """Levels x stretches between knots. Each column goes from 0 to 1 over its stretch."""
    levels = np.arange(len(share_by_level))
    inner_knots = np.searchsorted(share_by_level.cumsum(), KNOT_QUANTILES)
    knots = np.unique([0, *inner_knots, levels[-1]])
    return ((levels[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
