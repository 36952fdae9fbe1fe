"""The joint model's parameters and their priors, in JAX.

The sampler moves one vector, `raw`, nearly all of whose parts have a standard normal prior. They are scaled and
transformed here. The priors are tighter than those of Becker, Woolford and Dean (2022, section 3.3.1).
"""

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

from firemap.analyses.count_and_size.models.season import JointData

Array = Any  # JAX's while it compiles, and NumPy's once sampled
Part = TypeVar("Part")

# Each prior is normal, with a standard deviation `_SD` and a mean of 0 unless one is named.
LINK_SD = 2.0
LEVEL_SD = 3.0  # of a zone's ln(count) and ln(ha)
SIZE_LEVEL_MEAN = -2.0  # in ln(ha)
SIZE_SPREAD_MEDIAN = 2
LOG_SIZE_SPREAD_SD = 0.5
LOGIT_HEAPING_SD = 1.7  # about uniform on the chance
ATANH_PERSISTENCE_SD = 0.8  # about uniform on φ
LOG_STATIONARY_SPREAD_MEAN = -1  # of the daily effect, whose stationary spread is σ_b / √(1 - φ²)
LOG_STATIONARY_SPREAD_SD = 0.8
LOG_DISPERSION_MEAN = -0.5
TREND_STEP_SD = 0.5  # between neighbouring coefficients of a spline
DISPERSION_STEP_SD = 0.3
SPIKE_SD = 0.03  # of the effect of a covariate that is out of the model
SLAB_SD = 1.0  # and of one that is in it


class RawParts(NamedTuple, Generic[Part]):
    """The parts of the sampler's vector, in order."""

    count_effect: Part
    size_effect: Part
    count_level: Part
    size_level: Part
    size_spread: Part
    link: Part
    heaping: Part
    trend_steps: Part
    dispersion_steps: Part
    dispersion: Part
    stationary_spread: Part
    persistence: Part
    shocks: Part


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Parameters:
    """One draw, or many along a first axis."""

    count_effect: Array  # β_N by covariate
    size_effect: Array  # β_X by covariate
    count_level: Array  # λ_r by zone, in ln(fires)
    size_level: Array  # μ_r by zone, in ln(ha)
    size_spread: Array  # σ_r by zone, in ln(ha)
    link: Array  # γ_r by zone
    heaping: Array  # ξ_r by zone: the chance that a size is heaped
    trend: Array  # t_λ by day
    dispersion: Array  # a by day
    effect_spread: Array  # σ_b
    persistence: Array  # φ
    daily_effect: Array  # b by day


def part_lengths(data: JointData) -> RawParts[int]:
    days, steps = data.spline_basis.shape
    zones = len(data.is_in_zone)
    return RawParts(
        count_effect=data.covariates,
        size_effect=data.covariates,
        count_level=zones,
        size_level=zones,
        size_spread=zones,
        link=zones,
        heaping=zones,
        trend_steps=steps,
        dispersion_steps=steps,
        dispersion=1,
        stationary_spread=1,
        persistence=1,
        shocks=days,
    )


def split_raw(raw: Array, data: JointData) -> RawParts[Array]:
    ends = np.cumsum(part_lengths(data))
    return RawParts(*jnp.split(raw, ends[:-1]))


def from_raw(raw: Array, data: JointData) -> Parameters:
    parts = split_raw(raw, data)
    persistence = data.is_persistent * jnp.tanh(ATANH_PERSISTENCE_SD * parts.persistence[0])
    stationary_spread = jnp.exp(LOG_STATIONARY_SPREAD_SD * parts.stationary_spread[0] + LOG_STATIONARY_SPREAD_MEAN)
    standard_effect = _standard_ar1(parts.shocks, persistence)
    fitted_heaping = jax.nn.sigmoid(LOGIT_HEAPING_SD * parts.heaping)
    daily_effect = stationary_spread * standard_effect
    trend = TREND_STEP_SD * data.spline_basis @ parts.trend_steps
    link = data.is_linked * LINK_SD * parts.link
    # The sampler moves the levels as they are on a usual fire's day, which the data fix whatever the daily effect.
    usual_effect = (data.share_of_fires * daily_effect).sum()
    return Parameters(
        count_effect=parts.count_effect,
        size_effect=parts.size_effect,
        count_level=LEVEL_SD * parts.count_level - usual_effect - (data.share_of_fires * trend).sum(),
        size_level=LEVEL_SD * parts.size_level + SIZE_LEVEL_MEAN - link * usual_effect,
        size_spread=SIZE_SPREAD_MEDIAN * jnp.exp(LOG_SIZE_SPREAD_SD * parts.size_spread),
        link=link,
        heaping=jnp.where(jnp.isnan(data.fixed_heaping), fitted_heaping, jnp.nan_to_num(data.fixed_heaping)),
        trend=trend,
        dispersion=jnp.exp(
            parts.dispersion + LOG_DISPERSION_MEAN + DISPERSION_STEP_SD * data.spline_basis @ parts.dispersion_steps
        ),
        effect_spread=stationary_spread * jnp.sqrt(1 - persistence**2),
        persistence=persistence,
        daily_effect=daily_effect,
    )


def _standard_ar1(shocks: Array, persistence: Array) -> Array:
    """x_i = φ·x_(i-1) + √(1 - φ²)·shock_i, which has a variance of 1 (Becker, Woolford and Dean 2022, equation 5).

    Each pass doubles the number of past days that are summed, so eight replace a loop over the days.
    """
    series = shocks.at[1:].multiply(jnp.sqrt(1 - persistence**2))
    lag = 1
    weight = persistence
    while lag < len(series):
        series = series + weight * jnp.pad(series[:-lag], (lag, 0))
        lag *= 2
        weight = weight**2
    return series


def spike_and_slab(effects: Array) -> tuple[Array, Array]:
    """The log densities, up to one constant, of covariates' effects that are out of the model, and in it."""

    def log_density(sd: float) -> Array:
        return -((effects / sd) ** 2) / 2 - np.log(sd)

    return log_density(SPIKE_SD), log_density(SLAB_SD)


def log_prior(raw: Array, parameters: Parameters, data: JointData) -> Array:
    """Up to a constant. The levels' priors are on the levels themselves, and shifting them has a Jacobian of 1."""
    lengths = part_lengths(data)
    end_of_effects = lengths.count_effect + lengths.size_effect
    end_of_levels = end_of_effects + lengths.count_level + lengths.size_level
    spike, slab = spike_and_slab(raw[:end_of_effects])
    standard_levels = jnp.concatenate([parameters.count_level, parameters.size_level - SIZE_LEVEL_MEAN]) / LEVEL_SD
    sum_of_squares = (standard_levels**2).sum() + (raw[end_of_levels:] ** 2).sum()
    of_effects = jnp.where(data.is_selecting, jnp.logaddexp(spike, slab), slab)
    return of_effects.sum() - sum_of_squares / 2
