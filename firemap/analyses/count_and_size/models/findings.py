"""What is kept of a season's fits: summaries, as arrays."""

import numpy as np
from numpyro.diagnostics import split_gelman_rubin

from firemap.analyses.count_and_size.models import independence, predictive
from firemap.analyses.count_and_size.models.posterior import (
    REPORTED,
    Arrays,
    Hurdle,
    Joint,
    fit_hurdle,
    fit_joint,
    waic,
)
from firemap.analyses.count_and_size.models.season import Season, Variant, as_data

EVERY_NTH = 5  # draw makes a replicate season


def summary(draws: np.ndarray) -> np.ndarray:
    """The mean and the 90% interval, along a last axis."""
    return np.stack([draws.mean(axis=0), *np.quantile(draws, [0.05, 0.95], axis=0)], axis=-1)


def _fit(season: Season, variant: Variant, room: int, selecting: bool, seed: list[int]) -> tuple[Joint, Hurdle, Arrays]:
    random = np.random.default_rng(seed)
    joint, hurdle = fit_joint(as_data(season, variant, room, selecting), random), fit_hurdle(season, variant, random)
    both, link = (joint.sample, hurdle.sample), joint.values["link"]
    found = {
        "converged": all(own.passed for own in both),
        "r_hat": np.max([own.r_hat for own in both]),
        "effective_draws": np.min([own.effective_draws for own in both]),
        "divergent": max(own.divergent for own in both),
        "attempts": max(own.attempts for own in both),
        "link_r_hat": split_gelman_rubin(link.reshape(*joint.sample.draws.shape[:2], -1)),
        "whole_link": summary(link @ (season.counts.sum(axis=0) / len(season.day))),
        **{name: summary(joint.values[name]) for name in (*REPORTED, "effect")},
    }
    return joint, hurdle, {name: np.asarray(values) for name, values in found.items()}


def of_season(season: Season, variant: Variant, room: int, selecting: bool, seed: list[int]) -> Arrays:
    joint, hurdle, found = _fit(season, variant, room, selecting, seed)
    found["waic"] = np.array(waic(joint.log_likelihood) + hurdle.waic)
    if not found["converged"]:
        return found
    random = np.random.default_rng([*seed, 1])
    few = {name: values[::EVERY_NTH] for name, values in joint.values.items()}
    found |= predictive.check(season, few, hurdle.chance[::EVERY_NTH], random)
    found["inclusion"] = np.r_[joint.inclusion("count_effect"), joint.inclusion("size_effect")]
    by_zone = [independence.of_link(link) for link in joint.values["link"].T.astype(float)]
    found |= {f"zone_{name}": np.array([tests[name] for tests in by_zone]) for name in by_zone[0]}
    unlinked = fit_joint(joint.data._replace(linked=np.zeros_like(joint.data.linked)), random)
    tests = independence.against_unlinked(joint, unlinked, random)
    return found | {f"whole_{name}": np.where(unlinked.sample.passed, own, np.nan) for name, own in tests.items()}


def so_far(season: Season, variant: Variant, room: int, ahead: slice, largest: float, seed: list[int]) -> Arrays:
    joint, hurdle, found = _fit(season, variant, room, False, seed)
    if not found["converged"] or ahead.start >= len(season.known):
        return found
    random = np.random.default_rng([*seed, 1])
    return found | predictive.look_ahead(joint.values, hurdle.chance, ahead, largest, random)
