"""The joint model of Becker, Woolford and Dean (2022) in plain NumPyro, with the priors of docs/count-and-size.md.

The hand-written density must agree with it, and `python -m benchmarks.joint numpyro` compares their speed.
"""

import jax
import jax.numpy as jnp
import numpyro
from numpyro import distributions
from numpyro.distributions import Normal


def normal(name, mean, sd, *shape):
    return numpyro.sample(name, Normal(mean, sd).expand(shape))


def hurdle_model(data, variant):
    steps = data.spline_basis.shape[1]
    zones = data.has_fire.shape[1]
    splines = zones if variant.hurdle == "zone" else 1
    logit = normal("level", -1, 2.5, zones) + data.spline_basis @ normal("steps", 0, 1.5, splines, steps).T
    numpyro.sample(
        "has_fire", distributions.Bernoulli(logits=logit).mask(data.is_known[:, None] > 0), obs=data.has_fire
    )


def joint_model(data, variant, is_selecting=False, is_linked=True):
    days, zones = data.counts.shape
    steps = data.spline_basis.shape[1]
    daily_effect = sample_daily_effect(days, variant)

    trend = data.spline_basis @ normal("trend_steps", 0, 0.5, steps)
    log_mean = (trend + daily_effect)[:, None] + normal("count_level", 0, 3, zones)
    log_mean += data.weather_in_zones @ sample_weather_effect("count_effect", data.covariates, is_selecting)
    log_dispersion = normal("log_dispersion", -0.5, 1) + data.spline_basis @ normal("dispersion_steps", 0, 0.3, steps)
    count = distributions.NegativeBinomial2(jnp.exp(log_mean), jnp.exp(-log_dispersion)[:, None])
    log_chance_of_any = jnp.log(-jnp.expm1(count.log_prob(0)))
    numpyro.factor("counts", data.is_counted * (count.log_prob(data.counts) - log_chance_of_any))

    zone = data.is_in_zone.argmax(axis=0)
    link = normal("link", 0, 2, zones) if is_linked else jnp.zeros(zones)
    centre = normal("size_level", -2, 3, zones)[zone] + link[zone] * daily_effect[data.day]
    centre += sample_weather_effect("size_effect", data.covariates, is_selecting) @ data.weather_at_fires
    spread = jnp.exp(normal("log_size_spread", jnp.log(2), 0.5, zones))[zone]
    lower, upper = ((data.log_bounds - centre) / spread).swapaxes(0, 1)
    if_rounded, if_heaped = data.share_of_bounds * normal_chance_between(lower, upper)
    heaping = sample_heaping(zones, variant)[zone]
    record_chance = (1 - heaping) * if_rounded + heaping * if_heaped
    numpyro.factor("sizes", data.has_size * jnp.log(jnp.maximum(record_chance, 1e-30)))


def sample_daily_effect(days, variant):
    """In non-centred form."""
    stationary_spread = jnp.exp(normal("log_stationary_spread", -1, 0.8))
    shocks = stationary_spread * normal("shocks", 0, 1, days)
    if variant.effect == "independent":
        return shocks
    persistence = jnp.tanh(normal("atanh_persistence", 0, 0.8))

    def next_day(yesterday, shock):
        today = persistence * yesterday + jnp.sqrt(1 - persistence**2) * shock
        return today, today

    _, later_days = jax.lax.scan(next_day, shocks[0], shocks[1:])
    return jnp.concatenate([shocks[:1], later_days])


def sample_weather_effect(name, covariates, is_selecting):
    if not covariates:
        return jnp.zeros(0)
    if not is_selecting:
        return normal(name, 0, 1, covariates)
    even_odds = distributions.Categorical(jnp.array([0.5, 0.5]))
    spike_and_slab = distributions.MixtureSameFamily(even_odds, Normal(0, jnp.array([0.03, 1])))
    return numpyro.sample(name, spike_and_slab.expand([covariates]))


def sample_heaping(zones, variant):
    if variant.rounding == "M3":
        return jax.nn.sigmoid(normal("logit_heaping", 0, 1.7, zones))
    return jnp.full(zones, {"M1": 0, "M2": 0.95}[variant.rounding])


def normal_chance_between(lower, upper):
    """An interval above 0 is mirrored, or single precision would lose the chance of a large fire."""
    side = jnp.where(upper > 0, -1, 1)
    return side * (Normal().cdf(side * upper) - Normal().cdf(side * lower))
