"""The tests of Becker, Woolford and Dean (2022) of whether count and size are independent: whether γ = 0."""

import numpy as np
from scipy import special, stats

from firemap.analyses.count_and_size.models.density import LINK_SPREAD
from firemap.analyses.count_and_size.models.posterior import Joint, waic

LEVEL = 0.05
MODERATE_EVIDENCE = np.log(3)


def of_link(link: np.ndarray) -> dict[str, float]:
    """From the draws of one zone's γ. Bayes factors are logarithms, and favour a link when above 0."""
    ordered, inside = np.sort(link), int((1 - LEVEL) * len(link))
    densest = ordered[np.argmin(ordered[inside:] - ordered[:-inside]) :][:inside]
    # Beyond the draws a kernel estimate falls away far too fast, so it may not go below a normal's.
    at_zero = stats.gaussian_kde(link).logpdf(0)[0]
    if min((link > 0).sum(), (link < 0).sum()) < 10:
        at_zero = max(at_zero, stats.norm.logpdf(0, link.mean(), link.std()))
    savage_dickey = stats.norm.logpdf(0, 0, LINK_SPREAD) - at_zero
    return {
        "lower_95": np.quantile(link, LEVEL / 2),
        "upper_95": np.quantile(link, 1 - LEVEL / 2),
        "direction": max((link > 0).mean(), (link < 0).mean()),
        "rope": (np.abs(densest) < link.std()).mean(),
        "log_bf_savage_dickey": savage_dickey,
        "inclusion": special.expit(savage_dickey),  # a spike at 0 with even prior odds, summed out
    }


def against_unlinked(linked: Joint, unlinked: Joint, random: np.random.Generator) -> dict[str, float]:
    """From two fits, of which the second holds every γ at 0."""
    after = [fit.log_likelihood.sum(axis=1, dtype=float) for fit in (linked, unlinked)]
    before = [fit.under_prior(random) for fit in (linked, unlinked)]
    return {
        "log_bf_harmonic": special.logsumexp(-after[1]) - special.logsumexp(-after[0]),
        "log_bf_posterior": special.logsumexp(after[0]) - special.logsumexp(after[1]),
        "log_bf_prior": special.logsumexp(before[0]) - special.logsumexp(before[1]),
        "waic_gain": waic(unlinked.log_likelihood) - waic(linked.log_likelihood),
    }


def decisions(tests: dict[str, float]) -> dict[str, bool]:
    """Whether each test finds a link, at Becker et al.'s cut-offs. Direction is two-sided, like the interval."""
    return {
        "interval": tests["lower_95"] > 0 or tests["upper_95"] < 0,
        "direction": tests["direction"] > 1 - LEVEL / 2,
        "rope": tests["rope"] < LEVEL,
        **{name.removeprefix("log_"): tests[name] > MODERATE_EVIDENCE for name in tests if name.startswith("log_bf")},
        "waic": tests["waic_gain"] > 0,
        "inclusion": tests["inclusion"] > 1 - LEVEL,
    }
