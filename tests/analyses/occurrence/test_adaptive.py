import numpy as np
import pandas as pd
import pytest

import firemap
from firemap.analyses.occurrence.models.adaptive import ensemble, network
from firemap.analyses.occurrence.models.dataset import public_holidays
from firemap.names import REASON_STEP, REASONS
from firemap.numerics import boosting
from tests.tiny import Tiny, degrees

DAY = "2019-06-05"


def adaptive(tiny, name):
    tiny.text = tiny.text.replace('"constant", "climatology", "logistic"', '"adaptive"').replace(
        ', lightning = ["L"]', ""
    )
    results = firemap.build_study(tiny.write(), tiny.folder / name)
    return pd.DataFrame(results.probability("adaptive", "human", slice(None)), results.dates), results


def outbreak(date, **more):
    lon, lat = degrees(np.linspace(0.1, 2.9, 40), np.linspace(0.1, 2.9, 40))
    return pd.DataFrame({"date": date, "lat": lat, "lon": lon, "cause": "H", "size": 1.0, **more})


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return adaptive(Tiny(tmp_path_factory.mktemp("plain")), "results")


def test_fires_on_or_after_a_day_change_no_prediction_up_to_that_day(tiny, plain):
    later = tiny.fires["date"] >= DAY
    tiny.fires.loc[later, "lat"] = tiny.fires.loc[later, "lat"].to_numpy()[::-1]
    tiny.fires = pd.concat([tiny.fires, outbreak(DAY)])
    changed, results = adaptive(tiny, "results")
    pd.testing.assert_frame_equal(changed[:DAY], plain[0][:DAY], check_exact=True)
    assert (changed.loc["2019-06-06"] != plain[0].loc["2019-06-06"]).all()
    up_to = (slice(None), slice(None), slice(len(changed[:DAY])))
    np.testing.assert_array_equal(results.part("totals/high", up_to), plain[1].part("totals/high", up_to))


def test_a_fire_is_unknown_until_the_morning_after_it_is_reported(tiny, plain):
    tiny.fires = pd.concat([tiny.fires, outbreak(DAY, reported="2019-06-09")])
    changed = adaptive(tiny, "results")[0]
    pd.testing.assert_frame_equal(changed[:"2019-06-09"], plain[0][:"2019-06-09"], check_exact=True)
    assert changed.loc["2019-06-10"].sum() > plain[0].loc["2019-06-10"].sum()


def test_test_seasons_that_come_first_do_not_enter_the_fit(tiny):
    tiny.edit("train = [2015, 2018]\ntest = [2019, 2020]", "train = [2017, 2020]\ntest = [2015, 2016]")
    before = adaptive(tiny, "results")[0]
    tiny.fires = pd.concat([tiny.fires, outbreak("2016-06-29", reported="2017-05-02")])
    pd.testing.assert_frame_equal(adaptive(tiny, "results")[0]["2017":], before["2017":], check_exact=True)


def test_it_follows_a_fall_in_fires_that_climatology_misses(tiny):
    random = np.random.default_rng(1)
    lon, lat = degrees(random.uniform(0, 5, 1500), random.uniform(0, 4, 1500))
    dates = random.choice(tiny.fires["date"][tiny.fires["date"] < "2019"], 1500)
    tiny.fires = pd.concat([tiny.fires, pd.DataFrame({"date": dates, "lat": lat, "lon": lon, "cause": "H"})])
    probability, results = adaptive(tiny, "results")
    usual = pd.DataFrame(results.probability("climatology", "human", slice(None)), results.dates)
    share = (probability.sum(axis=1) / usual.sum(axis=1)).resample("YS").mean()
    assert share["2018"].item() > 0.9 > 0.8 > share["2020"].item()


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(2)
    table = random.normal(size=(20_000, 6)).astype(np.float32)
    logit = table[:, 0] * table[:, 1] + np.abs(table[:, 2]) - 2
    return table, (random.logistic(size=len(table)) < logit).astype(np.float32), logit


def test_the_stored_trees_give_what_lightgbm_gives_and_their_parts_add_up(rows):
    table, fire, _ = rows
    booster = boosting.grow(table, fire, np.full(len(fire), -1.0), ensemble.TREE_SETTINGS, 300)
    trees = boosting.BoostedTrees.from_booster(booster, np.array([0, 0, 1, 2, 2, 2]), 3)
    total, parts = trees.apply(np.ascontiguousarray(table.T), explain=True)
    np.testing.assert_allclose(total, booster.predict(table, raw_score=True), atol=1e-4)
    np.testing.assert_allclose(parts.sum(axis=0) + trees.mean, total, atol=1e-4)
    assert parts[1].std() > 2 * parts[2].std()


def test_the_network_learns_a_product_and_its_parts_add_up(rows):
    table, fire, logit = rows
    fitted = network.train_network(
        table, fire, np.full(len(fire), -1, np.float32), np.array([3]), np.random.default_rng(1)
    )
    total, parts = fitted.apply(table.T, explain=True)
    assert np.corrcoef(total, logit)[0, 1] > 0.9
    assert np.ptp(total - parts.sum(axis=0)) < 1e-3
    assert (fitted.apply((table + np.eye(6, dtype="f4")[3]).T).logit >= total - 1e-5).all()


def test_on_the_demo_it_wins_and_stays_calibrated_far_ahead(demo):
    assert demo.occurrence.default_model == "adaptive"
    scores = firemap.score(demo).set_index(["model", "cause"])
    assert (scores.loc["adaptive", "log_score"] < scores.loc["gam", "log_score"]).all()
    leads = firemap.table(demo, "leads")
    assert (leads["predicted"] / leads["observed"]).between(0.85, 1.2).all()
    assert (leads["in_range"] >= 0.88).all()
    lightning = leads[leads["cause"] == "lightning"].set_index("lead")["log_skill"]
    assert lightning[0] > lightning[13] > 0


def test_the_stored_reasons_add_up_to_the_map(demo):
    day = demo.span(2026).stop - 1
    probability = demo.probability("adaptive", "lightning", slice(day, day + 1))[0]
    reasons = REASON_STEP * demo.part(f"daily/{REASONS}", (1, slice(None), day)).sum(axis=0)
    assert np.std(np.log(probability / (1 - probability)) - reasons) < 0.15 < np.std(reasons) / 4


def test_holidays_are_those_of_the_place(tiny):
    dates = np.arange("2021-06-30", "2021-08-04", dtype="datetime64[D]")
    assert dates[public_holidays("CA-BC", dates)].astype(str).tolist() == ["2021-07-01", "2021-08-02"]
    tiny.text = 'holidays = "Canada"\n' + tiny.text
    with pytest.raises(firemap.InputError, match="not a country code"):
        tiny.build()


def test_weather_that_the_study_lacks_has_no_importance(plain):
    _, results = plain
    terms = set(firemap.table(results, "importance", model="adaptive")["term"])
    assert {"Temperature", "Dryness and rain"} <= terms
    assert "Wind" not in terms
