"""NumPyro's No-U-Turn sampler, compiled whole and once: the data and the effort are its arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.infer.hmc import hmc

from firemap.threads import in_parallel

CHAINS, WARM_UP, DRAWS = 4, 250, 500
MOST_R_HAT, FEWEST_DRAWS, MOST_DIVERGENT = 1.05, 100, 0.005
KEEP_BARRIERS = {"xla_disable_hlo_passes": "cse_barrier_expander"}  # see `density.fixed`

Energy = Callable[[Any, Any], Any]


class Effort(NamedTuple):
    acceptance: float
    thinning: int


EFFORTS = (Effort(0.8, 1), Effort(0.9, 4), Effort(0.97, 8))


@dataclass(frozen=True)
class Sample:
    draws: np.ndarray  # chains x draws x parameters
    r_hat: float  # the worst of those checked
    effective_draws: float
    divergent: float  # a share of the transitions
    attempts: int

    @property
    def passed(self) -> bool:
        return self.r_hat <= MOST_R_HAT and self.effective_draws >= FEWEST_DRAWS and self.divergent <= MOST_DIVERGENT

    @property
    def pooled(self) -> np.ndarray:
        return self.draws.reshape(-1, self.draws.shape[-1])


@partial(jax.jit, static_argnums=0, compiler_options=KEEP_BARRIERS)
def _chain(energy: Energy, data: Any, first: Any, seed: int, effort: Effort) -> Any:
    start, step = hmc(lambda raw: energy(raw, data))
    settings = {"target_accept_prob": effort.acceptance, "max_tree_depth": (7, 9), "rng_key": jax.random.PRNGKey(seed)}

    def advance(number: Any, carried: Any) -> Any:
        state, draws, diverged = step(carried[0]), carried[1], carried[2]
        kept = jnp.maximum(number - WARM_UP, 0) // effort.thinning
        return state, draws.at[kept].set(state.z), diverged + (state.diverging & (number >= WARM_UP))

    carried = start(first, WARM_UP, 0.05, **settings), jnp.zeros((DRAWS, len(first))), 0
    _, draws, diverged = jax.lax.fori_loop(0, WARM_UP + DRAWS * effort.thinning, advance, carried)
    return draws, diverged / (DRAWS * effort.thinning)


def sample(
    energy: Energy,
    data: Any,
    near: np.ndarray,
    checked: Callable[[np.ndarray], np.ndarray],
    random: np.random.Generator,
) -> Sample:
    """Chains that start around `near`, run again with more effort until the values that are `checked` pass."""
    for attempt, effort in enumerate(EFFORTS, 1):
        firsts = (near + random.uniform(-0.5, 0.5, (CHAINS, len(near)))).astype(np.float32)
        starts = zip(firsts, random.integers(2**31, size=CHAINS).tolist(), strict=True)
        runs = in_parallel(lambda start: jax.device_get(_chain(energy, data, *start, effort)), starts)  # noqa: B023
        draws = np.array([run[0] for run in runs])
        values = checked(draws).astype(float)
        # Parameters that the variant fixes say nothing of convergence.
        values = values[..., np.ptp(values, axis=(0, 1)) != 0]
        with np.errstate(all="ignore"):
            r_hat, effective = split_gelman_rubin(values).max(), effective_sample_size(values).min()
        found = Sample(draws, float(r_hat), float(effective), float(np.mean([run[1] for run in runs])), attempt)
        if found.passed:
            break
    return found
