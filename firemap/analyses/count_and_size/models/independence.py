"""Tests of whether count and size are independent: whether γ = 0 (Becker, Woolford and Dean 2022, section 6.2)."""

import numpy as np
from scipy import special, stats

from firemap.analyses.count_and_size.models.findings import RegionTests, ZoneTests
from firemap.analyses.count_and_size.models.parameters import LINK_SD
from firemap.analyses.count_and_size.models.posterior import JointFit
from firemap.analyses.count_and_size.models.waic import waic

CUT_OFF = 0.05
MODERATE_EVIDENCE = np.log(3)  # a log Bayes factor
FEWEST_BEYOND_ZERO = 10  # draws, for a kernel estimate of the density there


def zone_tests(link: np.ndarray) -> ZoneTests:
    """From γ as draws x zones."""
    by_zone = link.T.astype(float)
    lower, upper = np.quantile(by_zone, [CUT_OFF / 2, 1 - CUT_OFF / 2], axis=1)
    log_bayes_factor = np.array([_log_savage_dickey_ratio(draws) for draws in by_zone])
    return ZoneTests(
        lower_95=lower,
        upper_95=upper,
        direction=np.maximum((by_zone > 0).mean(axis=1), (by_zone < 0).mean(axis=1)),
        rope=np.array([_share_in_rope(draws) for draws in by_zone]),
        log_bf_savage_dickey=log_bayes_factor,
        inclusion=special.expit(log_bayes_factor),  # a spike at 0 with even prior odds, summed out
    )


def _share_in_rope(draws: np.ndarray) -> float:
    """The share of the highest-density interval that lies within one posterior standard deviation of 0."""
    ordered = np.sort(draws)
    inside = int((1 - CUT_OFF) * len(draws))
    first = np.argmin(ordered[inside:] - ordered[:-inside])
    densest = ordered[first : first + inside]
    return (np.abs(densest) < draws.std()).mean()


def _log_savage_dickey_ratio(draws: np.ndarray) -> float:
    """The prior density at 0 over the posterior density there (equation 15)."""
    log_posterior = stats.gaussian_kde(draws).logpdf(0).item()
    if min((draws > 0).sum(), (draws < 0).sum()) < FEWEST_BEYOND_ZERO:
        # Beyond the draws a kernel estimate falls away far too fast, so it may not go below a normal's.
        log_posterior = max(log_posterior, stats.norm.logpdf(0, draws.mean(), draws.std()))
    return stats.norm.logpdf(0, 0, LINK_SD) - log_posterior


def region_tests(linked: JointFit, unlinked: JointFit, random: np.random.Generator) -> RegionTests:
    """Three estimates of the Bayes factor (equation 10), and WAIC.

    A fit's marginal likelihood is taken as the harmonic mean of the likelihood over the posterior (equation 11), its
    mean over the posterior, or its mean over the prior.
    """
    linked_posterior = linked.log_likelihood.sum(axis=1, dtype=float)
    unlinked_posterior = unlinked.log_likelihood.sum(axis=1, dtype=float)
    linked_prior = linked.log_likelihood_under_prior(random)
    unlinked_prior = unlinked.log_likelihood_under_prior(random)
    return RegionTests(
        log_bf_harmonic=special.logsumexp(-unlinked_posterior) - special.logsumexp(-linked_posterior),
        log_bf_posterior=special.logsumexp(linked_posterior) - special.logsumexp(unlinked_posterior),
        log_bf_prior=special.logsumexp(linked_prior) - special.logsumexp(unlinked_prior),
        waic_gain=waic(unlinked.log_likelihood) - waic(linked.log_likelihood),
    )


def decisions(zone: ZoneTests, region: RegionTests) -> dict[str, bool]:
    """For a region of one zone: whether each test finds a link. Direction is two-sided, like the interval."""
    return {
        "interval": zone.lower_95.item() > 0 or zone.upper_95.item() < 0,
        "direction": zone.direction.item() > 1 - CUT_OFF / 2,
        "rope": zone.rope.item() < CUT_OFF,
        "bf_savage_dickey": zone.log_bf_savage_dickey.item() > MODERATE_EVIDENCE,
        "bf_harmonic": region.log_bf_harmonic > MODERATE_EVIDENCE,
        "bf_posterior": region.log_bf_posterior > MODERATE_EVIDENCE,
        "bf_prior": region.log_bf_prior > MODERATE_EVIDENCE,
        "waic": region.waic_gain > 0,
        "inclusion": zone.inclusion.item() > 1 - CUT_OFF,
    }
