import io

import jax
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from typer.testing import CliRunner

import firemap
from firemap import InputError, cli
from firemap.analyses.count_and_size.fitting import seasons
from firemap.analyses.count_and_size.models import density, independence, predictive, sampler, season_fit
from firemap.analyses.count_and_size.models.findings import RegionTests
from firemap.analyses.count_and_size.models.parameters import LINK_SD, from_raw, part_lengths
from firemap.analyses.count_and_size.models.posterior import fit_joint, inclusion_chance
from firemap.analyses.count_and_size.models.rounding import Rounding
from firemap.analyses.count_and_size.models.season import joint_data
from firemap.analyses.count_and_size.results import season_so_far
from firemap.analyses.count_and_size.settings import Variant
from tests.analyses.count_and_size.joint_truth import simulate

ROUNDINGS = [Rounding(), Rounding(spot=0.009), Rounding(0.01, spot=0.01), Rounding().in_acres()]


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_each_regime_shares_out_every_size_once(rounding):
    records = np.unique(rounding.record(np.arange(0, 400, rounding.step)))
    chance = np.diff(stats.lognorm(1).cdf(rounding.intervals(records)), axis=1)
    assert chance.sum(axis=2).ravel() == pytest.approx([1, 1], abs=1e-8)


@given(st.sampled_from(ROUNDINGS), st.floats(1e-4, 50), st.booleans())
def test_a_size_lies_in_the_interval_of_its_record(rounding, size, heaped):
    low, high = rounding.intervals(rounding.written(np.array([size]), np.array([heaped])))[int(heaped), :, 0]
    assert low - 1e-6 <= size <= high + 1e-6


def test_the_likelihood_agrees_with_scipy_and_its_gradient_with_differences():
    random = np.random.default_rng(1)
    season = simulate(random, [0.5, -0.5], days=40, effects=[0.3])
    data = joint_data(season, Variant(), season.fires + 5)
    raw = random.normal(0, 0.3, sum(part_lengths(data))).astype(np.float32)
    drawn = jax.device_get(jax.jit(from_raw)(raw, data))

    log_mean = (drawn.trend + drawn.daily_effect)[:, None] + drawn.count_level
    mean = np.exp(log_mean + season.weather_in_zones @ drawn.count_effect)
    count = stats.nbinom(1 / drawn.dispersion[:, None], 1 / (1 + drawn.dispersion[:, None] * mean))
    of_counts = np.where(season.counts > 0, count.logpmf(season.counts) - count.logsf(0), 0)
    centre = drawn.size_level[season.zone] + drawn.link[season.zone] * drawn.daily_effect[season.day]
    centre += season.weather_at_fires @ drawn.size_effect
    size = stats.lognorm(drawn.size_spread[season.zone], scale=np.exp(centre))
    lower, upper = season.rounding.intervals(season.rounding.record(season.hectares)).swapaxes(0, 1)
    if_rounded, if_heaped = size.cdf(upper) - size.cdf(lower)
    of_sizes = np.log(if_rounded + drawn.heaping[season.zone] * (if_heaped - if_rounded))
    expected = np.r_[of_counts.ravel(), of_sizes, np.zeros(5)]
    assert np.asarray(jax.jit(density.pointwise_log_likelihood)(raw, data)) == pytest.approx(expected, abs=3e-3)

    value_and_gradient = jax.jit(jax.value_and_grad(density.negative_log_posterior))
    step = random.normal(0, 0.003, len(raw)).astype(np.float32)
    after, _ = value_and_gradient(raw + step, data)
    before, _ = value_and_gradient(raw - step, data)
    _, gradient = value_and_gradient(raw, data)
    assert float(gradient @ step) == pytest.approx(float(after - before) / 2, 0.02)


def test_counts_beyond_the_hurdle_are_a_truncated_negative_binomial():
    drawn = predictive.counts_beyond_hurdle(np.full(50_000, 1.5), np.array(0.8), np.random.default_rng(1))
    law = stats.nbinom(1 / 0.8, 1 / (1 + 0.8 * 1.5))
    assert np.bincount(drawn)[:5] / 50_000 == pytest.approx([0, *law.pmf([1, 2, 3, 4]) / law.sf(0)], abs=0.007)


def test_the_tests_of_a_link_on_a_known_posterior():
    draws = np.random.default_rng(1).normal(size=(20_000, 1))
    clear = independence.zone_tests(1 + 0.2 * draws)
    none = independence.zone_tests(0.2 * draws)
    assert np.exp(none.log_bf_savage_dickey.item()) == pytest.approx(0.2 / LINK_SD, 0.05)
    assert none.rope.item() == pytest.approx(0.683 / 0.95, abs=0.01)
    assert all(independence.decisions(clear, RegionTests(2, 2, 2, waic_gain=1)).values())
    assert not any(independence.decisions(none, RegionTests(1, 1, 1, waic_gain=-1)).values())


def test_the_link_and_the_covariates_that_matter_are_recovered():
    random = np.random.default_rng(3)
    true_links = [-1, 1]
    season = simulate(random, true_links, level=0.7, effects=[0.5, 0])
    fit = fit_joint(joint_data(season, Variant(), season.fires, is_selecting=True), random)
    assert fit.sample.convergence.passed
    link = fit.parameters.link
    spread = link.std(axis=0)
    assert ((abs(link.mean(axis=0) - true_links) < 2.6 * spread) & (spread < 0.55)).all()
    assert (link * true_links > 0).all()
    for effects in (fit.parameters.count_effect, fit.parameters.size_effect):
        assert (inclusion_chance(effects) > 0.5).tolist() == [True, False]


def test_the_power_study_finds_a_strong_link_more_often_than_none():
    table = firemap.power_study(levels=[0], spreads=[1], links=[1.5, 0], repeats=1).set_index("link")
    assert table["failed"].tolist() == [0, 0]
    assert table["interval"].tolist() == [1, 0]
    assert table["bf_savage_dickey"].tolist() == [1, 0]
    assert table.loc[1.5, "right_sign"] == 1

    # In this process, and with the same first season, so that the compiled sampler serves again.
    options = ["--level", "0", "--spread", "1", "--link", "1.5", "--repeats", "1"]
    printed = CliRunner().invoke(cli.app, ["power-study", *options], catch_exceptions=False).stdout
    row = pd.read_csv(io.StringIO(printed)).set_index("link")
    assert list(row.columns) == list(table.columns)
    assert row.loc[1.5, ["seasons", "failed", "interval"]].tolist() == [1, 0, 1]


def test_the_power_study_refuses_a_setting_out_of_range():
    with pytest.raises(InputError, match="spread must be from 0 to 2, but is 5"):
        firemap.power_study(spreads=[5])


JOINT = '[count_and_size]\ncauses = ["human"]\nweather = []\nseasons = [2018, 2019]\n'


def test_a_stopped_run_keeps_its_seasons_and_a_failed_fit_is_no_finding(tiny, monkeypatch):
    tiny.text += JOINT
    fit = season_fit.whole_season
    fitted = []

    def stopping(season, variant, slots, is_selecting, seed):
        *_, year = seed
        fitted.append(year)
        if len(fitted) == 2:
            raise KeyboardInterrupt
        if len(fitted) == 3:
            monkeypatch.setattr(sampler, "MOST_R_HAT", 0.5)
            monkeypatch.setattr(sampler, "EFFORTS", sampler.EFFORTS[:1] * 2)
        return fit(season, variant, slots, is_selecting, seed)

    with monkeypatch.context() as patch:
        patch.setattr(season_fit, "whole_season", stopping)
        with pytest.raises(KeyboardInterrupt):
            tiny.build()
        results = tiny.build()
    monkeypatch.undo()
    assert fitted == [2018, 2019, 2019]
    fits = firemap.table(results, "joint_fits")
    assert (fits["status"].tolist(), fits["attempts"][1]) == (["converged", "failed"], 2)
    links = firemap.table(results, "linking")
    assert list(links)[:7] == ["cause", "season", "zone", "mean", "lower", "upper", "r_hat"]
    assert links["mean"].isna().tolist() == [False, False, True, True]
    assert set(firemap.table(results, "joint_daily")["season"]) == {2018}

    so_far = firemap.season(tiny.out, through="2020-06-10")
    known = tiny.fires.query("cause == 'H' and '2020' <= date <= '2020-06-10'")
    assert firemap.table(so_far, "season_kind")["fires"].item() == len(known)
    week = firemap.table(so_far, "season_ahead").iloc[0]
    assert (str(week["first"].date()), str(week["last"].date())) == ("2020-06-11", "2020-06-17")
    assert week["low"] < 7 * len(known) / 41 < week["high"]


def test_without_numpyro_the_build_says_how_to_get_it(tiny, monkeypatch):
    tiny.text += JOINT
    monkeypatch.setattr(seasons, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"firemap\[bayes\]"):
        tiny.build()
    assert not tiny.out.exists()


def test_rain_after_a_dry_start_is_not_zeroed():
    rain = np.r_[np.zeros(3000), np.arange(100.0)]
    assert seasons.standardised(rain).std() == pytest.approx(1)


def season_with(fires, large):
    return np.r_[np.full(large, 50.0), np.linspace(0.1, 1, fires - large)]


@pytest.mark.parametrize(
    ("season", "count", "size"),
    [
        (season_with(200, 80), "more", "larger"),
        (season_with(60, 0), "fewer", "smaller"),
        (season_with(100, 15), "usual", "usual"),
        (season_with(12, 4), "fewer", "usual"),  # so few could be luck
        (np.r_[season_with(99, 15), 1e6], "usual", "usual"),  # one fire does not decide it
        (np.full(200, np.nan), "more", "unknown"),
        (np.zeros(0), "fewer", "unknown"),
    ],
)
def test_a_season_is_set_beside_the_earlier_ones(season, count, size):
    earlier = [season_with(fires, fires // 7) for fires in (80, 90, 100, 110, 120)]
    found = season_so_far.compare(season, earlier)
    assert (found.count, found.size, found.usual_fires) == (count, size, 100)
    assert season_so_far.compare(season, earlier[:2]).count == "unknown"


def test_what_is_usual_is_counted_over_the_same_dates(demo):
    now = firemap.table(demo, "season_kind", cause="human").iloc[0]
    fires = firemap.table(demo, "fires", cause="human")
    by_this_date = fires["date"][fires["date"].dt.strftime("%m-%d") <= f"{now['through']:%m-%d}"]
    counts = by_this_date.dt.year.value_counts()
    assert now["earlier_seasons"] == len(counts) - 1
    assert now["usual_fires"] == pytest.approx(counts.drop(now["season"]).median(), abs=1)  # a day may lack records
