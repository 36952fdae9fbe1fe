"""The tail of sizes that is learned from earlier seasons."""

import numpy as np
import pytest
from scipy import stats

from firemap.analyses.count_and_size.models.tail import fit_pareto, fit_tail

START = stats.norm.ppf(0.95, scale=2)  # in ln(ha)


def true_seasons(seasons, scale, random):
    """Seasons x fires, in hectares: lognormal, but for a bounded tail."""
    log_hectares = random.normal(0, 2, (seasons, 1000))
    excess = stats.genpareto.rvs(-0.2, scale=scale, size=log_hectares.shape, random_state=random)
    return np.exp(np.where(log_hectares > START, START + excess, log_hectares))


@pytest.mark.parametrize("shape", [-0.5, -0.2])
def test_the_pareto_fit_agrees_with_scipy(shape):
    excess = stats.genpareto.rvs(shape, scale=2, size=2000, random_state=1)
    expected_shape, _, expected_scale = stats.genpareto.fit(excess, floc=0)
    assert fit_pareto(excess) == pytest.approx((expected_shape, expected_scale), rel=0.03)


def test_no_tail_is_heavier_than_a_pareto_one_of_hectares():
    excess = stats.genpareto.rvs(0.5, size=500, random_state=1)
    assert fit_pareto(excess) == pytest.approx((0, excess.mean()), abs=1e-5)


@pytest.mark.parametrize("scale", [0.3, 2.5])
def test_ranges_hold_where_the_lognormal_is_too_long_or_too_short(scale):
    random = np.random.default_rng(2)
    tail = fit_tail(true_seasons(12, scale, random).ravel(), np.arange(12).repeat(1000))
    lognormal = random.normal(0, 2, (400, 1000))
    with_tail = tail.applied(lognormal, np.array(0), np.array(2), np.arange(400)[:, None], random)
    is_small = lognormal <= np.log(tail.start_ha)
    assert (with_tail[is_small] == lognormal[is_small]).all()

    def share_held(log_hectares, statistic):
        low, high = np.quantile(statistic(np.exp(log_hectares), axis=1), [0.05, 0.95])
        came = statistic(true_seasons(200, scale, random), axis=1)
        return ((low <= came) & (came <= high)).mean()

    for statistic in (np.sum, np.max):
        assert share_held(lognormal, statistic) < 0.3
        assert 0.8 < share_held(with_tail, statistic) < 0.99


def test_a_fire_may_pass_the_record_but_not_tenfold():
    random = np.random.default_rng(3)
    earlier = 1 + random.pareto(0.5, 3000)
    tail = fit_tail(earlier, np.arange(3000) // 1000)
    drawn = tail.applied(np.full(100, 100.0), np.array(0), np.array(2), np.arange(100), random)
    assert np.exp(drawn).max() == pytest.approx(10 * earlier.max())


@pytest.mark.parametrize("hectares", [np.full(3000, np.nan), np.zeros(3000), np.ones(3000), np.arange(3000.0), []])
def test_there_is_no_tail_without_three_seasons_of_large_fires(hectares):
    assert fit_tail(np.array(hectares), np.arange(len(hectares)) // 1000) is None
