"""Fitting one season."""

from dataclasses import dataclass
from functools import cached_property

import jax
import numpy as np
from scipy import special

from firemap.analyses.count_and_size.models import density
from firemap.analyses.count_and_size.models.sampler import KEEP_BARRIERS, Sample, sample
from firemap.analyses.count_and_size.models.season import Data, Season, Variant, spline_walk

Arrays = dict[str, np.ndarray]

REPORTED = (
    *("link", "effect_spread", "persistence", "size_spread", "heaping"),
    *("count_level", "size_level", "count_effect", "size_effect"),
)

_parameters = jax.jit(jax.vmap(density.parameters, (0, None)))
_pointwise = jax.jit(jax.vmap(density.pointwise, (0, None)), compiler_options=KEEP_BARRIERS)
_hurdle_logit = jax.jit(jax.vmap(density.hurdle_logit, (0, None)))
_hurdle_terms = jax.jit(jax.vmap(density.hurdle_terms, (0, None)))


def waic(log_likelihood: np.ndarray) -> float:
    """From draws x observations, on the deviance scale: -2·(lppd - Σ variance) (Gelman, Hwang and Vehtari 2014)."""
    most = log_likelihood.max(axis=0)
    density = most + np.log(np.exp(log_likelihood - most).mean(axis=0))
    return float(-2 * (density - log_likelihood.var(axis=0, ddof=1)).sum(dtype=float))


@dataclass(frozen=True)
class Joint:
    """The counts beyond the hurdle, and the sizes."""

    data: Data
    sample: Sample

    @cached_property
    def values(self) -> Arrays:
        return jax.device_get(_parameters(self.sample.pooled, self.data))

    @cached_property
    def log_likelihood(self) -> np.ndarray:
        return np.asarray(_pointwise(self.sample.pooled, self.data))

    def under_prior(self, random: np.random.Generator) -> np.ndarray:
        """The whole log likelihood at as many draws from the prior."""
        raw, effects = random.normal(size=self.sample.pooled.shape), 2 * self.data.in_zones.shape[2]
        out = (random.random((len(raw), effects)) < 0.5) & bool(self.data.selecting)
        raw[:, :effects] *= np.where(out, density.SPIKE, density.SLAB)
        unshifted = self.data._replace(busy=np.zeros_like(self.data.busy))
        return np.nan_to_num(np.asarray(_pointwise(raw.astype(np.float32), unshifted)).sum(axis=1), nan=-np.inf)

    def inclusion(self, name: str) -> np.ndarray:
        """The chance that each covariate is in the model."""
        spike, slab = density.spike_and_slab(self.values[name])
        return special.expit(slab - spike).mean(axis=0)


def fit_joint(data: Data, random: np.random.Generator) -> Joint:
    def checked(draws: np.ndarray) -> np.ndarray:
        values = jax.device_get(_parameters(draws.reshape(-1, draws.shape[-1]), data))
        return np.column_stack([values[name] for name in REPORTED]).reshape(*draws.shape[:2], -1)

    # With the signs of both b and γ reversed there is a minor mode. Starting b from the counts keeps chains out of it.
    busy = np.log1p(data.counts.sum(axis=1)) * data.counted.any(axis=1)
    near = np.zeros(sum(density.layout(data).values()))
    near[-len(busy) :] = (busy - busy[busy > 0].mean()) * (busy > 0)
    return Joint(data, sample(density.energy, data, near, checked, random))


@dataclass(frozen=True)
class Hurdle:
    sample: Sample
    chance: np.ndarray  # draws x days x zones, of any fire
    waic: float


def fit_hurdle(season: Season, variant: Variant, random: np.random.Generator) -> Hurdle:
    parts = spline_walk(len(season.known)), season.counts > 0, season.known, variant.hurdle == "zone"
    data = density.Hurdle(*(np.asarray(part, np.float32) for part in parts))
    near = np.zeros(data.burning.shape[1] * (1 + data.walk.shape[1]))
    found = sample(density.hurdle_energy, data, near, lambda draws: draws, random)
    chance = special.expit(np.asarray(_hurdle_logit(found.pooled, data)))
    return Hurdle(found, chance, waic(np.asarray(_hurdle_terms(found.pooled, data))))
