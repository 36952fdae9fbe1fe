"""The counting rules, and that nothing fitted sees the test seasons."""

import numpy as np
import pandas as pd
import pytest
import shapely

import firemap
from tests.tiny import degrees, write_shapes


def audit_of(results, source):
    audit = firemap.table(results, "audit")
    return audit[audit["input"] == source]


def test_every_row_is_used_or_dropped_for_one_reason(tiny):
    first = tiny.fires.iloc[[0]]
    flaws = [{}, {"date": ""}, {"date": "2016-02-30"}, {"lat": np.nan}, {"lat": 0, "lon": 0}, {"date": "2220-05-01"}]
    flaws += [{"date": "2016-12-01"}, {"size": -1}]
    tiny.fires = pd.concat([tiny.fires, *(first.assign(**flaw) for flaw in flaws)])
    tiny.weather.loc[130, "rain"] = 875
    results = tiny.build()
    for source in ("fires", "weather"):
        rows = audit_of(results, source).groupby("outcome")["rows"].sum()
        assert rows["read"] == rows["used"] + rows["dropped"]
    dropped = audit_of(results, "fires").query("outcome == 'dropped'")
    assert dropped["rows"].tolist() == [1, 1, 2, 1, 1, 1]
    assert dropped["examples"].iloc[0].startswith("fires.csv row 902: 2015-05-01")
    assert len(firemap.table(results, "fires")) == 901
    assert "875" in audit_of(results, "weather").query("outcome == 'value set aside'")["examples"].item()
    assert results.array("daily/rain").max() < 100


def test_only_a_repeated_id_or_a_wholly_identical_row_is_a_duplicate(tiny):
    tiny.fires = tiny.fires.assign(id=range(900), remark="")
    first = tiny.fires.iloc[[0]]
    extra = [
        first.assign(id=900),
        first.assign(size=99),
        first.assign(id="", remark="a"),
        first.assign(id="", remark="b"),
    ]
    tiny.fires = pd.concat([tiny.fires, *extra])
    assert len(firemap.table(tiny.build(), "fires")) == 903


def test_unlisted_causes_stay_out_of_the_models_but_count_in_the_totals(tiny, tiny_results):
    tested = tiny.fires[tiny.fires["date"] > "2019"]
    totals = {c: firemap.table(tiny_results, "daily_totals", cause=c) for c in ("all", "human", "lightning", "other")}
    assert totals["all"]["observed"].sum() == len(tested)
    assert totals["other"]["observed"].sum() == (tested["cause"] == "U").sum() > 0
    assert (totals["other"]["logistic"] > 0).all()
    np.testing.assert_allclose(
        totals["all"]["logistic"], sum(totals[c]["logistic"] for c in totals if c != "all"), 1e-5
    )
    assert set(firemap.table(tiny_results, "predictions")["cause"]) == {"human", "lightning"}


def test_zones_add_up_to_the_region_and_count_fires_not_cells(tiny):
    tiny.fires = pd.concat([tiny.fires, tiny.fires.assign(size=1234)])
    results = tiny.build()
    zones = firemap.table(results, "zones", model="constant", cause="human", date="2020-06-01")
    assert zones[["expected", "observed"]].iloc[0].tolist() == pytest.approx(zones[["expected", "observed"]][1:].sum())
    human = tiny.fires.query("cause == 'H' and date < '2019'")
    assert zones["expected"].iloc[0] == pytest.approx(len(human) / 244, rel=1e-3)
    assert firemap.table(results, "map", cause="human", date="2020-06-01")["fires"].sum() == zones["observed"].iloc[0]


def test_days_after_the_records_end_are_unknown(tiny):
    tiny.fires = tiny.fires[tiny.fires["date"] <= "2020-05-31"]
    results = tiny.build()
    assert set(firemap.score(results)["rows"]) == {20 * (61 + 31)}
    day = firemap.table(results, "zones", date="2020-06-15")
    assert day["observed"].isna().all()
    assert day["expected"].notna().all()

    tiny.edit('path = "fires.csv"', 'path = "fires.csv"\ncomplete_through = 2020-06-10')
    assert set(firemap.score(tiny.build())["rows"]) == {20 * (61 + 41)}


@pytest.mark.parametrize("year", ["2015", "2016"])
def test_a_season_without_records_does_not_lower_the_rate(tiny, year):
    tiny.fires = tiny.fires[~tiny.fires["date"].str.startswith(year)]
    results = tiny.build()
    fires = firemap.table(results, "fires", cause="human").query("date < '2019'")
    rate = len(fires.drop_duplicates(["date", "cell"])) / (3 * 61 * 20)
    assert firemap.table(results, "map", cause="human")["constant"].iloc[0] == pytest.approx(rate)
    assert any("unknown" in note for note in results.manifest["notes"])


def test_land_outside_the_coverage_is_neither_trained_on_nor_scored(tiny):
    write_shapes(tiny.folder / "forest.gpkg", [shapely.box(0, 0, 2, 4)])
    tiny.edit("cell_km = 10", 'cell_km = 10\ncoverage = "forest.gpkg"')
    results = tiny.build()
    assert set(firemap.score(results)["rows"]) == {8 * 122}
    assert firemap.table(results, "map").groupby("zone")["logistic"].count().to_dict() == {"East": 0, "West": 8}
    zones = firemap.table(results, "zones").set_index("zone")["expected"]
    assert np.isnan(zones["East"])
    assert zones["Whole region"] == zones["West"]


def test_a_large_area_without_fires_is_unknown_and_not_low(tiny, tiny_results):
    write_shapes(tiny.folder / "boundary.gpkg", [shapely.box(0, 0, 10, 4)])
    results = tiny.build()
    assert any("No fire is on record in 2,000 km²" in note for note in results.manifest["notes"])
    cells = firemap.table(results, "map")
    assert (cells["logistic"].isna() == (cells["cell"] % 10 >= 5)).all()
    assert not any("No fire" in note for note in tiny_results.manifest["notes"])


def test_the_test_seasons_change_nothing_that_is_fitted(tiny):
    tiny.use_every_model()
    before = tiny.build()
    tested = tiny.fires["date"] > "2019"
    tiny.fires.loc[tested, ["lon", "lat"]] = degrees(0.5, 0.5)
    tiny.fires = tiny.fires[~tested | (tiny.fires.index % 2 == 0)]
    tiny.weather.loc[tiny.weather["date"] > "2020", "temp"] += 15
    tiny.out = tiny.folder / "again"
    after = tiny.build()

    same_weather = slice(0, before.span(2019).stop)
    assert not np.array_equal(before.array("daily/fires"), after.array("daily/fires"))
    for number, model in enumerate(before.models):
        days = slice(0, before.span(2019).start + 1) if model == "adaptive" else same_weather  # it follows the fires
        np.testing.assert_array_equal(*(r.probability(model, "all", days) for r in (before, after)))
        for name in ("expected", "high"):
            np.testing.assert_array_equal(*(r.array(f"totals/{name}")[number, :, days] for r in (before, after)))
    for name in ("fit-0", "fit-1", "totals", "bands"):
        np.testing.assert_equal(*(r.arrays(f"models/adaptive/{name}") for r in (before, after)))
    assert before.manifest["occurrence"] | {"refit": None} == after.manifest["occurrence"] | {"refit": None}


def test_a_training_season_is_predicted_without_its_own_fires(tiny, tiny_results):
    tiny.fires.loc[tiny.fires["date"].str.startswith("2016"), ["lon", "lat"]] = degrees(0.5, 0.5)
    moved = tiny.build()
    for season, unchanged in ((2016, True), (2017, False)):
        maps = (r.probability("logistic", "human", r.span(season)) for r in (tiny_results, moved))
        assert np.array_equal(*maps) == unchanged


def test_one_training_season_is_enough(tiny):
    tiny.edit("train = [2015, 2018]", "train = [2018, 2018]")
    tiny.use_every_model()
    scores = firemap.score(tiny.build())
    assert (scores["predicted"] / scores["observed"]).between(0.6, 1.5).all()


def test_an_agency_can_set_its_own_legend(tiny):
    tiny.text += "legend = [0.003, 0.01, 0.03, 0.1]"
    summary = tiny.build().manifest["occurrence"]
    assert summary["legend"] == [0.003, 0.01, 0.03, 0.1]
    assert summary["fire_shares"]["human"]["constant"] == [0, 0, 0, 1, 0]


@pytest.mark.parametrize("stray", ["2220-05-01", "1900-05-01"])
def test_a_mistyped_date_does_not_stretch_the_records(tiny, stray):
    tiny.fires = tiny.fires[tiny.fires["date"].between("2015-06-01", "2020-05-31")]
    clean = firemap.score(tiny.build())
    tiny.fires = pd.concat([tiny.fires, tiny.fires[:1].assign(date=stray)])
    assert firemap.score(tiny.build()).equals(clean)


@pytest.mark.parametrize(
    ("dropped", "words"), [("index % 50 > 0", "nearly empty"), ("cause == 'L'", "no lightning fires")]
)
def test_a_training_season_with_stray_records_or_a_cause_missing_is_unknown(tiny, dropped, words):
    tiny.fires = tiny.fires.query(f"not ('2016' < date < '2017' and {dropped})")
    results = tiny.build()
    assert np.array_equal(results.array("daily/fires_known"), results.season != 2016)
    assert any(words in note for note in results.manifest["notes"])


def test_a_season_whose_fires_mostly_lack_a_position_is_unknown(tiny):
    tiny.fires.loc[tiny.fires["date"].str.startswith("2019") & (tiny.fires.index % 6 > 0), "lat"] = np.nan
    assert set(firemap.score(tiny.build())["rows"]) == {20 * 61}


def test_training_seasons_without_records_change_nothing(tiny):
    tiny.fires = tiny.fires[tiny.fires["date"] > "2018"]
    # The weather checks rightly learn from those seasons, and without them would doubt this shower.
    tiny.edit('path = "weather.csv"', 'path = "weather.csv"\naccept = ["C 2019-06-01 rain"]')
    padded = tiny.build()
    tiny.edit("train = [2015", "train = [2018")
    tiny.out = tiny.folder / "again"
    plain = tiny.build()
    assert padded.manifest["occurrence"]["legend"] == plain.manifest["occurrence"]["legend"]
    pd.testing.assert_frame_equal(firemap.score(padded), firemap.score(plain), atol=1e-3)


def test_a_station_of_the_test_seasons_moves_no_site(tiny, tiny_results):
    late = tiny.weather.query("station == 'A' and date > '2019'")
    tiny.weather = pd.concat([tiny.weather, late.assign(station="D", lat=late["lat"] + 0.025)])
    np.testing.assert_array_equal(tiny.build().array("daily/temp"), tiny_results.array("daily/temp"))


def test_skill_errors_and_the_all_cause_chance_by_hand(tiny_results):
    scores = firemap.score(tiny_results).query("cause == 'human'").set_index("model")
    for skill, score in (("log_skill", "log_score"), ("beta_skill", "beta_score")):
        assert scores.loc["logistic", skill] == pytest.approx(
            1 - scores.loc["logistic", score] / scores.loc["climatology", score]
        )
    days = firemap.table(tiny_results, "daily_totals")
    rmse = firemap.table(tiny_results, "daily_errors")["rmse"].iloc[0]
    assert rmse == pytest.approx(np.sqrt(np.mean((days["observed"] - days["constant"]) ** 2)))
    chance = {
        cause: firemap.table(tiny_results, "map", cause=cause)["logistic"]
        for cause in ("all", "human", "lightning", "other")
    }
    np.testing.assert_allclose(
        1 - chance["all"], (1 - chance["human"]) * (1 - chance["lightning"]) * (1 - chance["other"]), 1e-6
    )


def test_the_default_model_did_best_in_training(demo):
    totals = firemap.table(demo, "candidates").groupby("model")["training_log_score"].sum()
    assert demo.manifest["occurrence"]["default_model"] == totals.idxmin() != "constant"
