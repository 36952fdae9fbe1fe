"""Unknown is never zero, and a rained-out fortnight is."""

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap import InputError
from firemap.analyses.occurrence.results.days import zones_without_records
from firemap.store.mapped_days import find_day
from tests.operations.test_forecast import Desk, known_days
from tests.tiny import Tiny, degrees


def observed(results, first, last, **choices):
    totals = firemap.table(results, "daily_totals", season=int(first[:4]), **choices).set_index("date")
    return totals["observed"][first:last]


def test_a_hole_in_a_training_season_is_not_learned_as_fire_free(tiny, tiny_results):
    tiny.fires = tiny.fires[~tiny.fires["date"].between("2016-05-10", "2016-06-10")]
    results = tiny.build()
    assert observed(results, "2016-05-10", "2016-06-10").isna().all()
    predicted = [
        firemap.score(built).query("model == 'constant'")["predicted"].sum() for built in (results, tiny_results)
    ]
    assert predicted[0] == pytest.approx(predicted[1], rel=0.04)


@pytest.mark.parametrize("rains", [True, False])
def test_a_quiet_fortnight_is_zero_only_if_it_rained(tiny, rains):
    tiny.use_fire_weather()
    tiny.fires = pd.concat([tiny.fires.assign(lat=tiny.fires["lat"] + step * 1e-4) for step in range(3)])
    tiny.fires["date"] = np.concatenate([np.roll(tiny.fires["date"][:900], 9 * step) for step in range(3)])
    tiny.fires = tiny.fires[~tiny.fires["date"].between("2019-05-20", "2019-06-02")]
    fortnight = tiny.weather["date"].between("2019-05-20", "2019-06-02")
    noise = np.random.default_rng(0).uniform(0, 2, (fortnight.sum(), 3)).round(1)
    usual = [10, 85, 14] if rains else [24, 33, 0]
    tiny.weather.loc[fortnight, ["temp", "rh", "rain"]] = usual + noise * [1, 3, rains]
    days = observed(tiny.build(), "2019-05-20", "2019-06-02")
    assert (days == 0).all() if rains else days.isna().all()


def test_a_zone_whose_records_start_late_is_not_learned_as_safe(tiny):
    is_east = tiny.fires["lon"] > degrees(1.95, 2)[0]
    tiny.fires = tiny.fires[~is_east | (tiny.fires["date"] > "2018")]
    results = tiny.build()
    scores = firemap.table(results, "scores", zone="East").query("model == 'climatology'")
    assert scores["predicted"].sum() == pytest.approx(scores["observed"].sum(), rel=0.25)
    assert observed(results, "2016-05-01", "2016-06-30", zone="East").isna().all()
    assert observed(results, "2016-05-01", "2016-06-30", zone="West").notna().all()
    assert zones_without_records(results, find_day(results, "2016-05-20")) == ["East"]
    cells = firemap.table(results, "day", date="2016-05-20")
    assert (cells["fires"].isna() == (cells["zone"] == "East")).all()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("study"))
    tiny.edit('"constant", "climatology", "logistic"', '"constant"')
    tiny.build()
    return tiny


@pytest.fixture
def desk(study, tmp_path):
    return Desk(study, tmp_path)


def test_an_export_that_has_stopped_updating_completes_no_day(desk):
    stuck = desk.fires[desk.fires["date"] <= "2021-05-14"]
    for morning in ("2021-05-15", "2021-05-16", "2021-05-20"):
        results = desk.run(morning, fires=stuck, fires_through="yesterday")
    assert known_days(results) == list(range(1, 15))
    assert results.forecast.fires_through == "2021-05-14"


def test_reports_are_not_complete_while_a_zone_is_missing_from_the_export(desk):
    is_west = desk.fires["lon"] < degrees(1.95, 2)[0]
    fires = desk.fires[is_west | (desk.fires["date"] < "2021-05-10")]
    results = desk.run("2021-06-25", fires=fires)
    assert observed(results, "2021-05-10", "2021-06-24", zone="East").isna().all()
    assert observed(results, "2021-05-10", "2021-06-24", zone="West").notna().all()
    assert results.forecast.fires_through < "2021-05-10"


def test_a_day_whose_fires_have_no_position_yet_is_unknown_until_they_have(desk):
    fires = desk.fires[desk.fires["date"] < "2021-05-20"]
    last = fires["date"] == fires["date"].max()
    results = desk.run(fires=fires.assign(lat=fires["lat"].mask(last)), fires_through="yesterday")
    assert observed(results, fires["date"].max(), fires["date"].max()).isna().all()
    assert observed(desk.run(fires=fires), "2021-05-01", "2021-05-19").sum() == len(fires)


def test_a_mistyped_morning_in_a_replay_completes_no_day_and_locks_none_out(desk):
    desk.run("2021-05-11", fires_through="yesterday")
    slip = desk.run("2021-05-22", fires=desk.fires[desk.fires["date"] < "2021-05-12"], fires_through="yesterday")
    assert max(known_days(slip)) <= 11
    for morning in ("2021-05-12", "2021-05-13"):
        assert desk.run(morning, fires_through="yesterday").forecast.issued == morning
    with pytest.raises(InputError, match="has been issued for"):
        desk.run("2021-05-12", fires=desk.fires[:3])
