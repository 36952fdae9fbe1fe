"""How far to trust a distribution of sizes over the historical share, judged forward in time on the training fires."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from firemap.analyses.fire_size.distribution import Distribution, Fallback, Values, exceedance_from_logits
from firemap.analyses.fire_size.level import DAYS_UNTIL_SIZE_IS_KNOWN, Level, Surprises
from firemap.threads import in_parallel

TRIAL_STARTS = (1 / 2, 2 / 3, 5 / 6)  # as shares of the training fires, in order of date
TRUSTS = np.linspace(0, 1, 21)
FEWEST_FIRES_TO_FIT = 25
FEWEST_FIRES_EACH_SIDE = 10  # of a threshold, for the trials to judge it
SMALLEST_CHANCE = 1e-9


class _Trial(NamedTuple):
    """Each is thresholds x the fires that were predicted."""

    chance: np.ndarray
    share: np.ndarray  # of the fires that were fitted to
    has_passed: np.ndarray


def historical_chances(hectares: np.ndarray, sizes: np.ndarray | Sequence[float]) -> np.ndarray:
    """The share of the fires over each size. Half a fire is added on each side, so that none is 0 or 1.

    >>> historical_chances(np.array([1, 2, 50]), [4, 200])
    array([0.375, 0.125])
    """
    fires_over = (hectares > np.array(sizes)[:, None]).sum(axis=1)
    return (fires_over + 0.5) / (len(hectares) + 1)


def fit(
    fit_to: Callable[[np.ndarray], Distribution],
    thresholds: np.ndarray,
    values: Values,
    hectares: np.ndarray,
    dates: np.ndarray,
) -> Fallback | None:
    """`fit_to` fits the model to the fires that are marked. None if there are too few to judge it by.

    In each trial, the model is fitted to the earlier fires, and predicts the next ones while following their level.
    """
    starts = np.unique(np.sort(dates)[(np.array(TRIAL_STARTS) * len(dates)).astype(int)])
    trial_of_fire = np.searchsorted(starts, dates, side="right") - 1
    is_known_by_trial = dates <= starts[:, None] - np.timedelta64(DAYS_UNTIL_SIZE_IS_KNOWN, "D")

    def run_trial(number: int) -> _Trial:
        is_known = is_known_by_trial[number]
        is_predicted = trial_of_fire == number
        logits = fit_to(is_known).logits(values)
        level = Level(Surprises.of_fires(dates, hectares, thresholds, logits))
        chance = exceedance_from_logits(logits[:, is_predicted] + level.shifts(dates[is_predicted]))
        share = np.broadcast_to(historical_chances(hectares[is_known], thresholds)[:, None], chance.shape)
        return _Trial(chance, share, has_passed=hectares[is_predicted] > thresholds[:, None])

    possible_trials = np.flatnonzero(is_known_by_trial.sum(axis=1) >= FEWEST_FIRES_TO_FIT).tolist()
    if not possible_trials:
        return None
    trials = in_parallel(run_trial, possible_trials)
    trust = best_trust(
        chance=np.hstack([trial.chance for trial in trials]),
        share=np.hstack([trial.share for trial in trials]),
        has_passed=np.hstack([trial.has_passed for trial in trials]),
    )
    return None if trust is None else Fallback(trust, historical_chances(hectares, thresholds))


def best_trust(chance: np.ndarray, share: np.ndarray, has_passed: np.ndarray) -> np.ndarray | None:
    """By threshold, the model's weight in the mixture with the best log score. The arguments are thresholds x fires.

    A threshold that too few fires passed, or too few stayed under, takes the trust of those beside it.
    """
    fires_on_rarer_side = np.minimum(has_passed.sum(axis=1), (~has_passed).sum(axis=1))
    judged = np.flatnonzero(fires_on_rarer_side >= FEWEST_FIRES_EACH_SIDE)
    if len(judged) == 0:
        return None
    by_model = np.where(has_passed, chance, 1 - chance)[judged].clip(min=SMALLEST_CHANCE)  # of what happened
    by_share = np.where(has_passed, share, 1 - share)[judged]
    log_likelihoods = [np.log(trust * by_model + (1 - trust) * by_share).sum(axis=1) for trust in TRUSTS]
    best = TRUSTS[np.argmax(log_likelihoods, axis=0)]
    return np.interp(np.arange(len(chance)), judged, best)
