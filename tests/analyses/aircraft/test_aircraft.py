import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

import firemap
from firemap import InputError
from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.targets import observed
from firemap.scoring import beta_score
from tests.tiny import Tiny, degrees

AIRCRAFT = """
[aircraft]
fits = 8
bases = { path = "bases.csv" }
[aircraft.types.tanker]
any = { action = ["air tanker", "Skimmer"] }
fleet = { west = 2 }
speed_kmh = 25
response_minutes = 60
targets_a_day = 1
"""
LOG = """[aircraft.types.logged]
log = { path = "flights.csv", columns = { id = "Fire", date = "Flown" }, any = { kind = "AT" } }
"""


def with_aircraft(tiny):
    """Tankers go mostly to the east."""
    random = np.random.default_rng(5)
    east = tiny.fires["lon"] > tiny.fires["lon"].median()
    tiny.fires["action"] = np.where(random.random(900) < np.where(east, 0.7, 0.1), "Air Tanker ", "Crew")
    tiny.fires["id"] = np.arange(900) + 1
    lon, lat = degrees(np.array([1, 4]), np.array([2, 2]))
    pd.DataFrame({"Name": ["West", "East"], "lat": lat, "lon": lon}).to_csv(tiny.folder / "bases.csv", index=False)
    tiny.text += AIRCRAFT
    return tiny


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    tiny = with_aircraft(Tiny(tmp_path_factory.mktemp("aircraft")))
    flights = pd.DataFrame({"Fire": tiny.fires["id"].map("{:04}".format), "Flown": pd.to_datetime(tiny.fires["date"])})
    tanker = tiny.fires["action"] != "Crew"
    late = flights[~tanker].assign(Flown=flights["Flown"] + pd.Timedelta(days=2))
    log = [flights[tanker].assign(kind="AT")] * 2 + [late.assign(kind="AT"), flights.assign(kind="Patrol")]
    pd.concat(log).to_csv(tiny.folder / "flights.csv", index=False)
    tiny.text += LOG
    return tiny, tiny.build()


def test_a_rule_and_a_flight_log_find_the_same_targets(built):
    tiny, results = built
    rule, log = (
        firemap.table(results, "targets", aircraft=name).drop(columns="aircraft") for name in ("tanker", "logged")
    )
    assert len(rule) == (tiny.fires["action"] != "Crew").sum()
    pd.testing.assert_frame_equal(rule, log)
    audit = results.table("audit").query("input == 'logged flights'").set_index("reason")["rows"]
    assert audit["another type of aircraft"] == 900
    assert audit["not flown in the fire's initial attack"] == 900 - len(rule)
    assert any("'skimmer'" in note for note in results.manifest["notes"])


def test_scores_agree_with_scikit_learn_and_the_maps(built):
    _, results = built
    span = slice(results.span(2019).start, None)
    scores = firemap.table(results, "aircraft_scores", aircraft="tanker").set_index(["model", "rows"])
    fires = stored.table(results, "fires", "tanker")
    assert scores.loc[("lasso", "fires"), "auc"] == pytest.approx(
        roc_auc_score(fires["flown"], fires["lasso"]), abs=1e-3
    )
    assert scores.loc[("lasso", "fires"), "auc_low"] > 0.7
    false, true, _ = roc_curve(fires["flown"], fires["lasso"])
    assert scores.loc[("lasso", "fires"), ["sensitivity", "specificity"]].sum() - 1 == pytest.approx(max(true - false))
    places = fires[["part", "day", "cell"]][:9].itertuples(index=False, name=None)
    mapped = [results.part("daily/aircraft__0__lasso", place) for place in places]
    assert mapped == pytest.approx(fires["lasso"][:9].tolist(), 0.004)

    model = results.occurrence.default_model
    by_cause = [
        results.probability(model, cause, span) * stored.given_fire(results, "tanker", "lasso", cause, span)
        for cause in results.parts
    ]
    chance = (1 - np.prod(1 - np.array(by_cause), axis=0)).ravel()
    target = observed(results, "tanker", span).ravel() > 0
    assert scores.loc[("lasso", "all"), "auc"] == pytest.approx(roc_auc_score(target, chance), abs=2e-3)
    rescored = firemap.table(results, "scores", aircraft="tanker", beta=9).set_index("model")
    assert rescored.loc["lasso", "beta_score"] == pytest.approx(beta_score(target, chance, alpha=1, beta=9), 1e-4)
    assert firemap.table(results, "pairs", aircraft="tanker")["t_p_value"].between(0, 1).all()


def test_totals_agree_between_cells_zones_and_bases_and_with_what_happened(built):
    _, results = built
    choices = {"aircraft": "tanker", "date": "2020-06-01"}
    cells, zones, bases = (firemap.table(results, f"target_{name}", **choices) for name in ("map", "zones", "bases"))
    for name in ("expected", "observed"):
        assert [cells[name].sum(), zones[name][1:].sum(), bases[name].sum()] == pytest.approx([zones[name][0]] * 3)
    daily = firemap.table(results, "aircraft_daily", aircraft="tanker")
    assert daily["expected"].sum() == pytest.approx(daily["observed"].sum(), 0.2)
    assert daily["observed"].between(daily["low"], daily["high"]).mean() > 0.88


def test_the_fleet_moves_towards_the_targets_unless_ferrying_is_dear(built):
    _, results = built

    def suggested(**choices):
        table = firemap.table(results, "basing", aircraft="tanker", **choices)
        return dict(zip(table["base"], table["aircraft_suggested"], strict=True))

    assert suggested(fleet={"West": 1}) == {"East": 1, "West": 0}
    assert suggested(given={"ferry_cost": 100}) == {"East": 0, "West": 2}
    assert suggested(fleet={"West": 0}) == {"East": 0, "West": 0}
    replay = firemap.table(results, "basing_replay", aircraft="tanker").sum()
    assert replay["targets"] >= replay["daily"] > 1.5 * replay["home"]
    with pytest.raises(InputError, match="whole number"):
        suggested(fleet={"West": "1.5"})


def test_no_model_sees_the_test_seasons_and_forecasts_have_targets(built, tmp_path):
    _, first_results = built
    tiny = with_aircraft(Tiny(tmp_path))
    tested = tiny.fires["date"] >= "2019"
    tiny.fires.loc[tested, "action"] = tiny.fires["action"][tested].sample(frac=1, random_state=1).array
    before = first_results.part("daily/aircraft__0__boosted", ...)
    after = tiny.build().part("daily/aircraft__0__boosted", ...)
    np.testing.assert_array_equal(before, after)

    tiny.season_after()[0].to_csv(tmp_path / "new.csv", index=False)
    results = firemap.forecast(tiny.out, weather=tmp_path / "new.csv", issued="2021-05-10")
    targets, fires = (
        firemap.table(results, name).query("zone == 'Whole region'") for name in ("target_zones", "outlook")
    )
    assert len(targets) == 14
    assert targets["observed"].isna().all()
    assert (targets["expected"].to_numpy() / fires["expected"].to_numpy()) == pytest.approx(0.4, abs=0.1)


def test_a_season_with_hardly_a_target_on_record_is_unknown(tiny):
    stray = tiny.fires.index % 100 == 0
    with_aircraft(tiny).fires.loc[tiny.fires["date"].str.contains("2015|2016|2020") & ~stray, "action"] = ""
    daily = firemap.table(tiny.build(), "aircraft_daily").groupby("season")[["observed", "expected"]].sum(min_count=1)
    assert daily["observed"].isna().tolist() == [False, True]
    assert daily["expected"][2019] == pytest.approx(daily["observed"][2019], 0.2)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("action =", "acton =", "Did you mean 'action'"),
        ('"air tanker", ', "", "Its values are 'crew', 'air tanker'"),
        ("west = 2", "wset = 2", "Did you mean 'West'"),
        ('bases = { path = "bases.csv" }', "", "a fleet needs bases"),
        ("any = {", "# {", "either a rule"),
    ],
)
def test_a_slip_in_the_study_is_named(tiny, old, new, words):
    with_aircraft(tiny).edit(old, new)
    with pytest.raises(InputError, match=words):
        tiny.build()


def test_too_few_targets_are_explained_by_that_types_rule_alone(tiny):
    with_aircraft(tiny).edit("types.tanker]", "types.tankers]")
    tiny.text += '[aircraft.types.tanker]\nany = { action = "Helitack" }\n'
    with pytest.raises(InputError) as refusal:
        tiny.build()
    assert refusal.value.setting == "aircraft.types.tanker"
    assert "'helitack'" in refusal.value.remedy
    assert "'skimmer'" not in str(refusal.value)


def test_targets_come_with_a_forecasts_fires_and_follow_their_corrections(built, tmp_path):
    tiny, results = built
    folder = shutil.copytree(results.folder, tmp_path / "copy")
    weather, fires = tiny.season_after()
    weather.to_csv(tmp_path / "weather.csv", index=False)
    fires = fires[fires["date"] < "2021-05-10"].assign(id=lambda table: table["id"] + 1000)
    day = fires["date"].mode()[0]

    def observed_after(reports, issued, aircraft="tanker"):
        reports.to_csv(tmp_path / "fires.csv", index=False)
        firemap.forecast(folder, weather=tmp_path / "weather.csv", fires=tmp_path / "fires.csv", issued=issued)
        return firemap.table(folder, "target_zones", aircraft=aircraft, date=day)["observed"][0]

    assert np.isnan(observed_after(fires.drop(columns="action"), "2021-05-10"))
    assert observed_after(fires.assign(action="Skimmer"), "2021-05-11") == (fires["date"] == day).sum()
    assert observed_after(fires, "2021-05-12") == ((fires["date"] == day) & (fires["action"] != "Crew")).sum()
    assert np.isnan(firemap.table(folder, "target_zones", aircraft="logged", date=day)["observed"][0])
