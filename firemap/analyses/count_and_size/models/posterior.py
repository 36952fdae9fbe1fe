"""Sampling one season's counts beyond the hurdle, and its sizes."""

from dataclasses import dataclass
from functools import cached_property

import jax
import numpy as np
from scipy import special

from firemap.analyses.count_and_size.models import density
from firemap.analyses.count_and_size.models.parameters import (
    SLAB_SD,
    SPIKE_SD,
    Parameters,
    from_raw,
    part_lengths,
    spike_and_slab,
)
from firemap.analyses.count_and_size.models.sampler import KEEP_BARRIERS, Sample, sample
from firemap.analyses.count_and_size.models.season import JointData

PRIOR_INCLUSION = 0.5  # the chance that a covariate is in the model, when covariates are selected

_parameters_by_draw = jax.jit(jax.vmap(from_raw, (0, None)))
_log_likelihood_by_draw = jax.jit(jax.vmap(density.pointwise_log_likelihood, (0, None)), compiler_options=KEEP_BARRIERS)


@dataclass(frozen=True)
class JointFit:
    data: JointData
    sample: Sample

    @cached_property
    def parameters(self) -> Parameters:
        return jax.device_get(_parameters_by_draw(self.sample.pooled, self.data))

    @property
    def link_by_chain(self) -> np.ndarray:
        """Chains x draws x zones."""
        return self.parameters.link.reshape(*self.sample.draws.shape[:2], -1)

    @cached_property
    def log_likelihood(self) -> np.ndarray:
        """Draws x observations."""
        return np.asarray(_log_likelihood_by_draw(self.sample.pooled, self.data))

    def log_likelihood_under_prior(self, random: np.random.Generator) -> np.ndarray:
        """Of all the observations together, at as many draws from the prior."""
        raw = random.normal(size=self.sample.pooled.shape)
        effects = 2 * self.data.covariates
        is_left_out = (random.random((len(raw), effects)) < 1 - PRIOR_INCLUSION) & bool(self.data.is_selecting)
        raw[:, :effects] *= np.where(is_left_out, SPIKE_SD, SLAB_SD)
        with_unshifted_levels = self.data._replace(share_of_fires=np.zeros_like(self.data.share_of_fires))
        pointwise = np.asarray(_log_likelihood_by_draw(raw.astype(np.float32), with_unshifted_levels))
        return np.nan_to_num(pointwise.sum(axis=1), nan=-np.inf)


def inclusion_chance(effects: np.ndarray) -> np.ndarray:
    """From draws x covariates: the chance that each is in the model."""
    spike, slab = spike_and_slab(effects)
    return special.expit(slab - spike).mean(axis=0)


def starting_shocks(data: JointData) -> np.ndarray:
    """With the signs of both b and γ reversed there is a minor mode. Starting b from the counts avoids it."""
    log_count = np.log1p(data.counts.sum(axis=1))
    has_fires = (log_count > 0) & data.is_counted.any(axis=1)
    return np.where(has_fires, log_count - log_count[has_fires].mean(), 0)


def fit_joint(data: JointData, random: np.random.Generator) -> JointFit:
    def monitored(draws: np.ndarray) -> np.ndarray:
        chains, draws_each, raw_length = draws.shape
        parameters = jax.device_get(_parameters_by_draw(draws.reshape(-1, raw_length), data))
        return np.column_stack(_reported(parameters)).reshape(chains, draws_each, -1)

    lengths = part_lengths(data)
    start = np.zeros(sum(lengths))
    start[-lengths.shocks :] = starting_shocks(data)
    return JointFit(data, sample(density.negative_log_posterior, data, start, monitored, random))


def _reported(parameters: Parameters) -> list[np.ndarray]:
    """All but those by day."""
    return [
        parameters.link,
        parameters.effect_spread,
        parameters.persistence,
        parameters.size_spread,
        parameters.heaping,
        parameters.count_level,
        parameters.size_level,
        parameters.count_effect,
        parameters.size_effect,
    ]
