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

from firemap.analyses.count_and_size.models.findings import Convergence
from firemap.threads import in_parallel

CHAINS = 4
WARM_UP = 250
DRAWS = 500  # of each chain
START_SCATTER = 0.5  # each way, in every raw parameter
FIRST_STEP_SIZE = 0.05
MOST_TREE_DEPTHS = (7, 9)  # in the warm-up, and after it

MOST_R_HAT = 1.05
FEWEST_EFFECTIVE_DRAWS = 100
MOST_DIVERGENT = 0.005  # a share of the transitions

KEEP_BARRIERS = {"xla_disable_hlo_passes": "cse_barrier_expander"}  # see `density.computed_once`

NegativeLogPosterior = Callable[[Any, Any], Any]  # of the raw parameters and the data


class Effort(NamedTuple):
    target_acceptance: float
    thinning: int


EFFORTS = (Effort(0.8, 1), Effort(0.9, 4), Effort(0.97, 8))


@dataclass(frozen=True)
class Sample:
    draws: np.ndarray  # chains x draws x raw parameters
    convergence: Convergence

    @property
    def pooled(self) -> np.ndarray:
        return self.draws.reshape(-1, self.draws.shape[-1])


class _Chain(NamedTuple):
    state: Any  # NumPyro's
    draws: Any
    divergences: Any


def sample(
    negative_log_posterior: NegativeLogPosterior,
    data: Any,
    start: np.ndarray,
    monitored: Callable[[np.ndarray], np.ndarray],
    random: np.random.Generator,
) -> Sample:
    """Chains that begin around `start`, run again with more effort until they pass.

    `monitored` turns chains x draws x raw parameters into chains x draws x the values that must converge.
    """
    for attempt, effort in enumerate(EFFORTS, 1):
        draws, divergent = _run_chains(negative_log_posterior, data, start, effort, random)
        convergence = _convergence(monitored(draws).astype(float), divergent, attempt)
        if convergence.passed:
            break
    return Sample(draws, convergence)


def _run_chains(
    negative_log_posterior: NegativeLogPosterior,
    data: Any,
    start: np.ndarray,
    effort: Effort,
    random: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Their draws, and the share of their transitions that diverged."""
    scatter = random.uniform(-START_SCATTER, START_SCATTER, (CHAINS, len(start)))
    starts = (start + scatter).astype(np.float32)
    seeds = random.integers(2**31, size=CHAINS).tolist()

    def run(chain: int) -> tuple[np.ndarray, np.ndarray]:
        return jax.device_get(_run_chain(negative_log_posterior, data, starts[chain], seeds[chain], effort))

    draws, divergent = zip(*in_parallel(run, range(CHAINS)), strict=True)
    return np.array(draws), float(np.mean(divergent))


@partial(jax.jit, static_argnums=0, compiler_options=KEEP_BARRIERS)
def _run_chain(negative_log_posterior: NegativeLogPosterior, data: Any, start: Any, seed: int, effort: Effort) -> Any:
    initialise, transition = hmc(lambda raw: negative_log_posterior(raw, data))

    def advance(iteration: Any, chain: _Chain) -> _Chain:
        state = transition(chain.state)
        # The warm-up and the thinned iterations are written too, and then written over.
        draw = jnp.maximum(iteration - WARM_UP, 0) // effort.thinning
        draws = chain.draws.at[draw].set(state.z)
        return _Chain(state, draws, chain.divergences + (state.diverging & (iteration >= WARM_UP)))

    first_state = initialise(
        start,
        WARM_UP,
        FIRST_STEP_SIZE,
        target_accept_prob=effort.target_acceptance,
        max_tree_depth=MOST_TREE_DEPTHS,
        rng_key=jax.random.PRNGKey(seed),
    )
    chain = _Chain(first_state, jnp.zeros((DRAWS, len(start))), 0)
    transitions = DRAWS * effort.thinning
    chain = jax.lax.fori_loop(0, WARM_UP + transitions, advance, chain)
    return chain.draws, chain.divergences / transitions


def _convergence(values: np.ndarray, divergent: float, attempts: int) -> Convergence:
    varies = np.ptp(values, axis=(0, 1)) != 0  # a parameter that the variant fixes says nothing of convergence
    values = values[..., varies]
    with np.errstate(all="ignore"):
        r_hat = float(split_gelman_rubin(values).max())
        effective_draws = float(effective_sample_size(values).min())
    passed = r_hat <= MOST_R_HAT and effective_draws >= FEWEST_EFFECTIVE_DRAWS and divergent <= MOST_DIVERGENT
    return Convergence(passed, r_hat, effective_draws, divergent, attempts)
