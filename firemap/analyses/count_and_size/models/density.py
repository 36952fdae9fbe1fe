"""The likelihood of the counts beyond the hurdle and of the sizes, in JAX.

It is written for speed: `python -m benchmarks.joint numpyro` measures what that gains. The order of its operations
decides the last bit of each result, and so the draws.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import erfc, gammaln

from firemap.analyses.count_and_size.models.parameters import Array, Parameters, from_raw, log_prior
from firemap.analyses.count_and_size.models.season import JointData

LOWER, UPPER = 0, 1  # the ends of a record's interval
ROUNDED, HEAPED = 0, 1  # the regimes
SMALLEST_CHANCE = 1e-30  # of a record, so that its logarithm stays finite

# Left alone, XLA repeats costly steps inside loops that it then cannot vectorise.
computed_once = jax.lax.optimization_barrier


class LogLikelihoods(NamedTuple):
    counts: Array  # days x zones, without the gamma functions
    count_factors: Array  # by fire: its factor of those gamma functions
    sizes: Array  # by fire


class SizeGradient(NamedTuple):
    """Of each record's log likelihood."""

    by_centre: Array
    by_spread: Array
    by_heaping: Array


def negative_log_posterior(raw: Array, data: JointData) -> Array:
    """Up to a constant."""
    parameters = from_raw(raw, data)
    return -log_prior(raw, parameters, data) - sum(part.sum() for part in _log_likelihoods(parameters, data))


def pointwise_log_likelihood(raw: Array, data: JointData) -> Array:
    """Of each zone-day's count, and then of each size."""
    parts = _log_likelihoods(from_raw(raw, data), data)
    factors = jnp.zeros_like(parts.counts).at[data.day].add((parts.count_factors * data.is_in_zone).T)
    counts = parts.counts + (factors - gammaln(data.counts + 1))
    return jnp.concatenate([counts.ravel(), parts.sizes])


def _log_likelihoods(parameters: Parameters, data: JointData) -> LogLikelihoods:
    """Becker, Woolford and Dean (2022), equation 7, without the hurdle.

    The negative binomial's aⁿ·Γ(n + 1/a) / Γ(1/a) is the product of 1 + a·k for k from 0 to n - 1. That is one factor
    for each fire, and far cheaper than two gamma functions.
    """
    counts = _count_log_likelihood(parameters, data)

    # Every value from here is by fire.
    daily_effect, dispersion = jnp.stack([parameters.daily_effect, parameters.dispersion])[:, data.day]
    by_zone = jnp.stack([parameters.size_level, parameters.link, parameters.size_spread, parameters.heaping])
    level, link, spread, heaping = by_zone @ data.is_in_zone
    centre = level + link * daily_effect + (parameters.size_effect[:, None] * data.weather_at_fires).sum(axis=0)
    spread = spread + 1 - data.is_fire  # the padding is in no zone, and would divide by 0
    sizes = _size_log_likelihood(*computed_once((centre, spread, heaping)), data.log_bounds, data.share_of_bounds)
    return LogLikelihoods(data.is_counted * counts, jnp.log1p(data.rank * dispersion), data.has_size * sizes)


def _count_log_likelihood(parameters: Parameters, data: JointData) -> Array:
    """ln[P(0)·(λ / (1 + aλ))ⁿ / (1 - P(0))] for n fires, where P(0) = (1 + aλ)^(-1/a)."""
    dispersion = parameters.dispersion[:, None]
    log_mean = (parameters.trend + parameters.daily_effect)[:, None] + parameters.count_level
    log_mean += (data.weather_in_zones * parameters.count_effect).sum(axis=-1)
    log_variance_ratio = jnp.log1p(dispersion * jnp.exp(log_mean))
    log_chance_of_none = -log_variance_ratio / dispersion
    untruncated = log_chance_of_none + data.counts * (log_mean - log_variance_ratio)
    return untruncated - data.is_truncated * jnp.log(-jnp.expm1(log_chance_of_none))


def _size_log_likelihood_and_gradient(
    centre: Array, spread: Array, heaping: Array, log_bounds: Array, share_of_bounds: Array
) -> tuple[Array, SizeGradient]:
    """P(record) = (1 - ξ)·P(its interval if rounded) + ξ·P(its interval if heaped), for a lognormal size.

    This is where the sampler spends its time, so the gradient is worked out by hand from the same terms.
    """

    def over_interval(at_bounds: Array) -> Array:
        return share_of_bounds * (at_bounds[:, LOWER] - at_bounds[:, UPPER])

    def mixed(by_regime: Array) -> Array:
        return by_regime[ROUNDED] + heaping * (by_regime[HEAPED] - by_regime[ROUNDED])

    z = computed_once((log_bounds - centre) / spread)
    # The nearer tail is used, so that no two numbers close to 1 are subtracted.
    side = computed_once(jnp.where(z[:, UPPER:] < 0, -1.0, 1.0))
    tail = side * erfc(side * z / 2**0.5) / 2
    density = jnp.exp(-(z**2) / 2) / (2 * np.pi) ** 0.5
    tail, density = computed_once((tail, density))
    at_bounds = tail, density, z * density
    chance, centre_term, spread_term = computed_once([over_interval(values) for values in at_bounds])

    record_chance = computed_once(jnp.maximum(mixed(chance), SMALLEST_CHANCE))
    chance_gradient = mixed(centre_term) / spread, mixed(spread_term) / spread, chance[HEAPED] - chance[ROUNDED]
    log_likelihood = jnp.log(record_chance)
    return log_likelihood, computed_once(SizeGradient(*(part / record_chance for part in chance_gradient)))


@jax.custom_vjp
def _size_log_likelihood(*arguments: Array) -> Array:
    log_likelihood, _ = _size_log_likelihood_and_gradient(*arguments)
    return log_likelihood


def _chain_rule(gradient: SizeGradient, outer_gradient: Array) -> tuple[Array, ...]:
    """The last two arguments are data, and have no gradient."""
    return *(outer_gradient * part for part in gradient), None, None


_size_log_likelihood.defvjp(_size_log_likelihood_and_gradient, _chain_rule)
