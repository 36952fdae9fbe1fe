"""Whether a zone has any fire on a day (Becker, Woolford and Dean 2022, equations 1 and 2).

This part of the model shares no parameter with the rest, so it is sampled alone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import numpy as np
from scipy import special

from firemap.analyses.count_and_size.models.parameters import Array
from firemap.analyses.count_and_size.models.sampler import Sample, sample
from firemap.analyses.count_and_size.models.season import Season, single_precision, spline_basis
from firemap.analyses.count_and_size.models.waic import waic
from firemap.analyses.count_and_size.settings import Variant

# Normal priors, on the logit
LEVEL_MEAN = -1
LEVEL_SD = 2.5
STEP_SD = 1.5  # between neighbouring coefficients of a spline


class HurdleData(NamedTuple):
    """A yes or no is 1 or 0, as in `JointData`."""

    spline_basis: np.ndarray  # days x steps
    has_fire: np.ndarray  # days x zones
    is_known: np.ndarray  # by day
    is_by_zone: np.ndarray  # if not, all zones take the first one's spline


@dataclass(frozen=True)
class HurdleFit:
    sample: Sample
    chance_of_fire: np.ndarray  # draws x days x zones
    waic: float


def hurdle_data(season: Season, variant: Variant) -> HurdleData:
    return HurdleData(
        spline_basis=single_precision(spline_basis(season.days)),
        has_fire=single_precision(season.counts > 0),
        is_known=single_precision(season.is_known),
        is_by_zone=single_precision(variant.hurdle == "zone"),
    )


def logit(raw: Array, data: HurdleData) -> Array:
    """Days x zones. `raw` has each zone's level and then its spline's steps, all with standard normal priors."""
    by_zone = raw.reshape(data.has_fire.shape[1], -1)
    steps = data.is_by_zone * by_zone[:, 1:] + (1 - data.is_by_zone) * by_zone[0, 1:]
    level = LEVEL_SD * by_zone[:, 0] + LEVEL_MEAN
    return level + STEP_SD * data.spline_basis @ steps.T


def log_likelihood(raw: Array, data: HurdleData) -> Array:
    """Days x zones."""
    sign = 2 * data.has_fire - 1
    return data.is_known[:, None] * jax.nn.log_sigmoid(sign * logit(raw, data))


def negative_log_posterior(raw: Array, data: HurdleData) -> Array:
    return raw @ raw / 2 - log_likelihood(raw, data).sum()


_logit_by_draw = jax.jit(jax.vmap(logit, (0, None)))
_log_likelihood_by_draw = jax.jit(jax.vmap(log_likelihood, (0, None)))


def fit_hurdle(season: Season, variant: Variant, random: np.random.Generator) -> HurdleFit:
    data = hurdle_data(season, variant)
    steps = data.spline_basis.shape[1]
    start = np.zeros(season.zones * (1 + steps))
    drawn = sample(negative_log_posterior, data, start, lambda draws: draws, random)
    return HurdleFit(
        sample=drawn,
        chance_of_fire=special.expit(np.asarray(_logit_by_draw(drawn.pooled, data))),
        waic=waic(np.asarray(_log_likelihood_by_draw(drawn.pooled, data))),
    )
