import numpy as np
import pandas as pd
import pytest

import firemap
from firemap.operations.findings import rules
from firemap.operations.findings.printing import describe_replay
from tests.operations.replayed import LARGE_HA, replayed
from tests.tiny import Tiny

REGION = "Whole region"


@pytest.fixture
def replay(replay_with_known_forecasts):
    return replay_with_known_forecasts


def printed(results):
    return " ".join(" ".join(describe_replay(results)).split())


@pytest.mark.parametrize(("zone", "lead", "cause"), [(REGION, 0, "all"), ("East", 7, "human")])
def test_ranges_are_scored_beside_climatologys_on_the_same_days(replay, zone, lead, cause):
    said = firemap.table(replay, "issued", zone=zone, cause=cause).query("lead == @lead")
    usual = firemap.table(replay, "daily_totals", season=2020, zone=zone, cause=cause)[lead:]

    def score(rows, low, high):
        each_day = zip(rows["observed"], rows[low], rows[high], strict=True)
        return np.mean([high - low + 20 * max(low - fires, fires - high, 0) for fires, low, high in each_day])

    found = firemap.table(replay, "issued_ranges", cause=cause).set_index(["zone", "lead"]).loc[zone, lead]
    assert found["days"] == 61 - lead
    assert found["in_range"] == pytest.approx(len(said.query("low <= observed <= high")) / len(said))
    assert found["interval_score"] == pytest.approx(score(said, "low", "high"))
    assert found["climatology_interval_score"] == pytest.approx(score(usual, "climatology_low", "climatology_high"))
    assert found["predicted"] == pytest.approx(said["expected"].sum())
    assert found["observed"] == usual["observed"].sum()


def test_a_busy_day_is_called_if_that_mornings_briefing_had_the_level(replay):
    fires = firemap.table(replay, "fires")
    training_days = pd.date_range("2015-01-01", "2018-12-31")
    training_days = training_days[training_days.month.isin([5, 6])]
    per_day = fires.groupby("date").size()
    busy_over = per_day.reindex(training_days, fill_value=0).quantile(0.9, interpolation="higher")
    level = rules.busy_rule(replay).level
    is_busy, has_alarm = [], []
    for morning in pd.date_range("2020-05-01", "2020-06-29"):
        briefing = firemap.table(replay, "issued_outlook", issued=str(morning.date()))
        tomorrow = briefing[briefing["zone"] == REGION].iloc[1]
        is_busy.append(per_day.get(tomorrow["date"], 0) > busy_over)
        has_alarm.append(tomorrow["level"] >= level)
    is_busy, has_alarm = np.array([is_busy, has_alarm])

    counts = firemap.table(replay, "issued_alarms").set_index(["event", "zone", "lead"]).loc["busy day", REGION, 1]
    assert counts["events"] == is_busy.sum()
    assert counts["called"] == (is_busy & has_alarm).sum() > 0
    assert counts["false_alarms"] == (~is_busy & has_alarm).sum() > 0
    assert f"over {busy_over} in the whole region" in printed(replay)


def test_large_fires_are_counted_by_zone_and_day(replay):
    fires = firemap.table(replay, "fires")
    large = fires[fires["size_ha"] >= LARGE_HA].drop_duplicates(["date", "zone"])
    rule = rules.large_fire_rule(replay)
    assert rule.training_share == pytest.approx((large["date"].dt.year <= 2018).sum() / (4 * 61 * 2))
    counts = firemap.table(replay, "issued_alarms").set_index(["event", "zone", "lead"])
    assert counts.loc[("large fire", "All zones", 0), "events"] == (large["date"].dt.year == 2020).sum() > 0

    listed = firemap.table(replay, "issued_largest_fires")
    largest = listed[listed["rank"] == 1].iloc[-1]
    assert largest["size_ha"] == firemap.table(replay, "fires", season=2020)["size_ha"].max()
    briefing = firemap.table(replay, "issued_outlook", issued=str(largest["issued"].date())).set_index(["date", "zone"])
    assert briefing.loc[(largest["date"], largest["zone"]), "large_fire_chance"] == largest["chance"]


def test_the_replayed_season_has_no_say_in_the_rules(tiny_results, tmp_path):
    tiny = Tiny(tmp_path)
    of_2020 = tiny.fires[tiny.fires["date"] > "2020"]
    tiny.fires = pd.concat([tiny.fires, *(of_2020.assign(size=size) for size in (100, 200))])
    usual = replayed(tiny_results, tmp_path / "usual", 2020, "logistic")
    severe = replayed(tiny.build(), tmp_path / "severe", 2020, "logistic")
    for name, value in vars(rules.busy_rule(usual)).items():
        np.testing.assert_array_equal(getattr(rules.busy_rule(severe), name), value)
    busy_days = [firemap.table(results, "issued_alarms")["events"][0] for results in (usual, severe)]
    assert busy_days[1] > 3 * busy_days[0]
    assert "Large fires" not in printed(severe)
    assert firemap.table(severe, "issued_largest_fires")["size_ha"].eq(200).all()


def test_the_words_say_what_was_replayed_and_agree_with_the_tables(replay, demo):
    words = printed(replay)
    counts = firemap.table(replay, "issued_alarms").iloc[0]
    assert "replay of the season 2020: 61 mornings" in words
    assert "forecasts were simulated" in words
    assert f"Of {counts['events']} busy days in the whole region, {counts['called']} had an alarm" in words
    assert f"held on {firemap.table(replay, 'issued_ranges_by_zone')['in_range'][0]:.0%} of days" in words
    assert "The live forecasts of 27 mornings" in printed(demo)


def test_findings_wait_for_fire_reports_and_do_without_climatology(tiny):
    tiny.edit('"constant", "climatology", "logistic"', '"constant"')
    with pytest.raises(firemap.InputError, match="No forecast has been issued"):
        firemap.table(tiny.build(), "findings")
    weather, fires = tiny.season_after()
    weather.to_csv(tiny.folder / "new.csv", index=False)
    results = firemap.forecast(tiny.out, weather=tiny.folder / "new.csv", issued="2021-05-20")
    assert "nothing to find" in printed(results)
    for name in ("issued_ranges", "issued_alarms", "issued_busiest_days", "issued_largest_fires"):
        assert firemap.table(results, name).empty

    fires.to_csv(tiny.folder / "later.csv", index=False)
    results = firemap.forecast(tiny.out, fires=tiny.folder / "later.csv", issued="2021-05-25")
    assert "With only 5 days scored" in printed(results)
    assert "Climatology" not in printed(results)
    assert firemap.table(results, "issued_ranges").filter(like="climatology").isna().all(axis=None)
