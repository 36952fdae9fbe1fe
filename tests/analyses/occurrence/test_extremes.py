import numpy as np
import pandas as pd
import pytest

import firemap
from firemap.analyses.occurrence.figures import extreme_days
from firemap.analyses.occurrence.results import extremes
from tests.tiny import Tiny


@pytest.fixture(scope="module")
def heat_wave(tmp_path_factory):
    """The test seasons have a day a week that is hotter than any in training, with far more fires."""
    tiny = Tiny(tmp_path_factory.mktemp("heat"))
    hot = [str(day.date()) for year in (2019, 2020) for day in pd.date_range(f"{year}-05-03", periods=8, freq="7D")]
    tiny.weather.loc[tiny.weather["date"].isin(hot), "temp"] = np.tile(np.linspace(38, 41, len(hot)).round(1), 3)
    tiny.fires = pd.concat([tiny.fires, tiny.fires[:320].assign(date=np.resize(hot, 320), cause="H")])
    return tiny.build(), hot


def test_a_failure_beyond_the_training_weather_is_found_and_said(heat_wave):
    results, hot = heat_wave
    table = firemap.table(results, "extreme_days", cause="human")
    rows = table[table["model"] == "logistic"].set_index("kind")
    beyond = rows.loc["beyond_training"]
    assert len(hot) <= beyond["days"] <= len(hot) + 2
    assert beyond["verdict"] == "expects too few"
    assert "expects too few fires on days with weather beyond" in extreme_days.answer(table, "logistic")

    totals = firemap.table(results, "daily_totals", cause="human")
    hottest = totals[totals["date"].astype(str).isin(hot[-7:])]
    busiest_expected = totals.nlargest(7, "logistic")
    for kind, days in (("all", totals), ("worst_weather", hottest), ("most_predicted", busiest_expected)):
        assert rows.loc[kind, "days"] == len(days)
        assert rows.loc[kind, "observed"] == days["observed"].sum()
        assert rows.loc[kind, "predicted"] == pytest.approx(days["logistic"].sum(), rel=1e-4)
    assert rows.loc["worst_weather", "verdict"] == "too few days"


def test_a_zone_counts_only_its_fires(heat_wave):
    results, _ = heat_wave
    west, east, whole = (
        firemap.table(results, "extreme_days", cause="human", **zone).query("kind == 'beyond_training'")["observed"]
        for zone in ({"zone": "West"}, {"zone": "East"}, {})
    )
    assert (west + east).tolist() == whole.tolist()


def test_the_interval_holds_a_right_model_whose_fires_come_in_spells():
    random = np.random.default_rng(0)
    week = np.repeat(np.arange(16), 3)
    held = []
    for _ in range(400):
        predicted = random.lognormal(3, 0.4, len(week))
        observed = random.poisson(predicted * random.gamma(6, 1 / 6, 16)[week])
        compared = extremes.compare(observed.astype(float), predicted, week)
        held.append(compared["low"] <= 1 <= compared["high"])
    assert 0.92 < np.mean(held) < 0.98


def test_no_fire_where_many_were_expected_is_a_fault():
    assert extremes.compare(np.zeros(10), np.full(10, 2.0), np.arange(10))["verdict"] == "expects too many"
