"""The model's log density, in JAX. The hurdle shares no parameter with the rest, so each has its own."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import erfc, gammaln

from firemap.analyses.count_and_size.models.season import STEP_DISPERSION, STEP_HURDLE, STEP_MEAN, Data

Values = dict[str, Any]

# Worked out once and kept. Left alone, XLA repeats costly steps inside loops that it then cannot vectorise.
fixed = jax.lax.optimization_barrier

LINK_SPREAD = 2.0  # γ's prior is Normal(0, this)
LEVEL_SPREAD, USUAL_SIZE = 3.0, -2.0
SPIKE, SLAB = 0.03, 1.0  # the spreads of a covariate's effect when it is out of the model, and in it


class Hurdle(NamedTuple):
    walk: np.ndarray
    burning: np.ndarray  # days x zones
    known: np.ndarray  # by day
    by_zone: np.ndarray  # 1 if each zone has its own spline


def hurdle_logit(raw: Any, data: Hurdle) -> Any:
    raw = raw.reshape(data.burning.shape[1], -1)
    steps = data.by_zone * raw[:, 1:] + (1 - data.by_zone) * raw[0, 1:]
    return 2.5 * raw[:, 0] - 1 + STEP_HURDLE * data.walk @ steps.T


def hurdle_terms(raw: Any, data: Hurdle) -> Any:
    return data.known[:, None] * jax.nn.log_sigmoid((2 * data.burning - 1) * hurdle_logit(raw, data))


def hurdle_energy(raw: Any, data: Hurdle) -> Any:
    return raw @ raw / 2 - hurdle_terms(raw, data).sum()


def layout(data: Data) -> dict[str, int]:
    """The parameters, in the order of the sampler's vector."""
    (days, steps), (zones, covariates) = data.walk.shape, data.in_zones.shape[1:]
    return {
        **dict.fromkeys(("count_effect", "size_effect"), covariates),
        **dict.fromkeys(("count_level", "size_level", "size_spread", "link", "heaping"), zones),
        **dict.fromkeys(("mean_steps", "dispersion_steps"), steps),
        **dict.fromkeys(("dispersion", "effect_spread", "persistence"), 1),
        "shocks": days,
    }


def parameters(raw: Any, data: Data) -> Values:
    """Every part of `raw` has a standard normal prior, but for the covariates' effects and a shift of the levels."""
    sizes = layout(data)
    own = dict(zip(sizes, jnp.split(raw, np.cumsum(list(sizes.values()))[:-1]), strict=True))
    persistence = data.persistent * jnp.tanh(0.8 * own["persistence"][0])
    spread = jnp.exp(0.8 * own["effect_spread"][0] - 1)
    # The AR(1) sum by doubling: eight whole-array steps in place of a loop over the days.
    effect, reach, weight = own["shocks"].at[1:].multiply(jnp.sqrt(1 - persistence**2)), 1, persistence
    while reach < len(effect):
        effect, reach, weight = effect + weight * jnp.pad(effect[:-reach], (reach, 0)), 2 * reach, weight**2
    heaping = jax.nn.sigmoid(1.7 * own["heaping"])
    effect, trend = spread * effect, STEP_MEAN * data.walk @ own["mean_steps"]
    link, usual = data.linked * LINK_SPREAD * own["link"], (data.busy * effect).sum()
    # The sampler moves the levels as they are on a usual fire's day, which the data fix whatever the daily effect.
    return {
        "count_effect": own["count_effect"],
        "size_effect": own["size_effect"],
        "count_level": LEVEL_SPREAD * own["count_level"] - usual - (data.busy * trend).sum(),
        "size_level": LEVEL_SPREAD * own["size_level"] + USUAL_SIZE - link * usual,
        "size_spread": 2 * jnp.exp(0.5 * own["size_spread"]),
        "link": link,
        "heaping": jnp.where(jnp.isnan(data.heaping), heaping, jnp.nan_to_num(data.heaping)),
        "trend": trend,
        "dispersion": jnp.exp(own["dispersion"] - 0.5 + STEP_DISPERSION * data.walk @ own["dispersion_steps"]),
        "effect_spread": spread * jnp.sqrt(1 - persistence**2),
        "persistence": persistence,
        "effect": effect,
    }


def _size_terms(centre: Any, spread: Any, heaping: Any, bounds: Any, share: Any) -> tuple[Any, tuple[Any, ...]]:
    """Each record's log likelihood, and its slopes in the first three. This is where the sampler spends its time."""
    z = fixed((bounds - centre) / spread)
    # The nearer tail is used, so that no two numbers close to 1 are subtracted.
    side = fixed(jnp.where(z[:, 1:] < 0, -1.0, 1.0))
    tail, height = fixed((side * erfc(side * z / 2**0.5) / 2, jnp.exp(-(z**2) / 2) / (2 * np.pi) ** 0.5))
    chance, by_centre, by_spread = fixed([share * (own[:, 0] - own[:, 1]) for own in (tail, height, z * height)])

    def mixed(values: Any) -> Any:
        return values[0] + heaping * (values[1] - values[0])

    total = fixed(jnp.maximum(mixed(chance), 1e-30))
    slopes = mixed(by_centre) / spread, mixed(by_spread) / spread, chance[1] - chance[0]
    return jnp.log(total), fixed(tuple(slope / total for slope in slopes))


_size_likelihood = jax.custom_vjp(lambda *values: _size_terms(*values)[0])
_size_likelihood.defvjp(_size_terms, lambda slopes, outer: (*(outer * slope for slope in slopes), None, None))


def terms(values: Values, data: Data) -> tuple[Any, Any, Any]:
    """Log likelihoods: the zone-days' counts, what each fire adds to its count's, and the fires' sizes.

    Γ(n + 1/a) / Γ(1/a) is a product with a factor for each fire, which is far cheaper than two gamma functions.
    """
    dispersion = values["dispersion"][:, None]
    log_mean = (values["trend"] + values["effect"])[:, None] + values["count_level"]
    log_mean += (data.in_zones * values["count_effect"]).sum(axis=-1)
    excess = jnp.log1p(dispersion * jnp.exp(log_mean))
    log_zero = -excess / dispersion
    counts = log_zero + data.counts * (log_mean - excess) - data.truncated * jnp.log(-jnp.expm1(log_zero))

    effect, of_day = jnp.stack([values["effect"], values["dispersion"]])[:, data.day]
    level, link, spread, heaping = (
        jnp.stack([values[name] for name in ("size_level", "link", "size_spread", "heaping")]) @ data.in_zone
    )
    centre = level + link * effect + (values["size_effect"][:, None] * data.at_fires).sum(axis=0)
    sizes = _size_likelihood(*fixed((centre, spread + 1 - data.real, heaping)), data.bounds, data.share)
    return data.counted * counts, jnp.log1p(data.rank * of_day), data.sized * sizes


def pointwise(raw: Any, data: Data) -> Any:
    """The log likelihood of each zone-day's count, and then of each size."""
    counts, factors, sizes = terms(parameters(raw, data), data)
    counts += jnp.zeros_like(counts).at[data.day].add((factors * data.in_zone).T) - gammaln(data.counts + 1)
    return jnp.concatenate([counts.ravel(), sizes])


def spike_and_slab(effects: Any) -> tuple[Any, Any]:
    """The log densities of effects that are out of the model, and in it."""
    return tuple(-((effects / spread) ** 2) / 2 - np.log(spread) for spread in (SPIKE, SLAB))


def energy(raw: Any, data: Data) -> Any:
    values, (zones, covariates) = parameters(raw, data), data.in_zones.shape[1:]
    spike, slab = spike_and_slab(raw[: 2 * covariates])
    levels = jnp.concatenate([values["count_level"], values["size_level"] - USUAL_SIZE]) / LEVEL_SPREAD
    squares = (levels**2).sum() + (raw[2 * (covariates + zones) :] ** 2).sum()
    prior = jnp.where(data.selecting, jnp.logaddexp(spike, slab), slab).sum() - squares / 2
    return -prior - sum(part.sum() for part in terms(values, data))
