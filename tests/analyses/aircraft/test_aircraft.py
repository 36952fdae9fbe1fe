import shutil
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve

import firemap
from firemap import InputError
from firemap.analyses.aircraft.models.base_rate import Rows, base_rates
from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.basing import Fleet, Problem
from firemap.analyses.aircraft.results.replay import served
from firemap.geography.grid import Grid
from firemap.numerics import lasso
from firemap.scoring import beta_score
from firemap.weather.fuels import sheltered_dmc, sustained_flaming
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
    random, east = np.random.default_rng(5), tiny.fires["lon"] > tiny.fires["lon"].median()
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
    late = flights[~tanker].assign(AircraftTargets=flights["Flown"] + pd.Timedelta(days=2))
    log = [flights[tanker].assign(kind="AT")] * 2 + [late.assign(kind="AT"), flights.assign(kind="Patrol")]
    pd.concat(log).to_csv(tiny.folder / "flights.csv", index=False)
    tiny.text += LOG
    return tiny, tiny.build()


def test_a_lasso_fit_agrees_with_scikit_learn_from_any_start():
    random = np.random.default_rng(1)
    x = random.normal(size=(600, 6)) * [1, 5, 0.1, 1, 1, 1]
    y = random.random(600) < special.expit(x[:, 0] - 0.1 * x[:, 1])
    own = lasso.Sample(np.c_[np.ones(600), x], y).fit(0.02)
    theirs = LogisticRegression(l1_ratio=1, C=1 / (600 * 0.02), solver="saga", tol=1e-9).fit(x / x.std(axis=0), y)
    assert own * np.r_[1, x.std(axis=0)] == pytest.approx(np.r_[theirs.intercept_, theirs.coef_[0]], abs=1e-5)
    assert lasso.Sample(np.c_[np.ones(600), x], y).fit(0.02, np.full(7, 2.0)) == pytest.approx(own, abs=1e-4)
    assert 2 <= np.count_nonzero(own[1:]) < 6


@pytest.mark.parametrize("level", [-2.5, 1.5])
def test_the_ensemble_recovers_the_true_odds_whichever_outcome_is_rare(level):
    random = np.random.default_rng(2)
    x = random.normal(size=(8000, 5))
    y = random.random(8000) < special.expit(level + x[:, 0] - 0.5 * x[:, 1])
    own = lasso.fit_ensemble(np.c_[x, x[:, 4]], y, 20, [1])
    assert own.coefficients == pytest.approx([level, 1, -0.5, 0, 0, 0, 0], abs=0.12)
    assert own.mean_rank[:2].tolist() == [1, 2]
    assert own.drop_rate[:2].tolist() == [0, 0]
    assert own.drop_rate[2:].mean() > 0.1


def test_a_base_rate_never_holds_its_own_seasons_targets():
    grid, random = Grid(None, 1, 0, 0, np.ones((6, 6), bool)), np.random.default_rng(3)
    rows = Rows(np.arange(3000) % 5, np.zeros(3000, int), random.integers(36, size=3000), random.random(3000) < 0.3)
    moved = Rows(rows.block, rows.cause, np.where(rows.block == 2, 7, rows.cell), rows.flown)
    before, after = (base_rates(own, grid, 1)["rank of the cell’s targets"] for own in (rows, moved))
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [False, False, True, *[False] * 3]


def test_the_further_indices_by_hand():
    assert sustained_flaming(np.array(2.107 / 0.727)) == pytest.approx(0.5)
    weather = {"temp": [20, 20], "rh": [40, 100], "rain": [0, 10], "dmc": [30, 0]}
    dates = np.array(["2020-07-01", "2020-07-02"], "M8[D]")
    codes = sheltered_dmc({name: np.array(own)[:, None] for name, own in weather.items()}, dates, np.array([50]))
    # 47.6 + 1.3754 x 1.894e-4 x 21.1 x 60 x 12.4; then 3.5 mm reach the duff, with b = 8.871 and M = 149.13.
    assert codes[:, 0] == pytest.approx([51.689, 33.62], abs=0.02)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.3, 3]))
def test_the_placement_is_the_best_of_all(seed, ferry_cost):
    random = np.random.default_rng(seed)
    xy, today = random.uniform(0, 300, (4, 2)), random.multinomial(5, [0.25] * 4)
    fleet = Fleet(tuple(today), 100, 60, ferry_cost, 1 + seed % 2)
    ferry_km = np.linalg.norm(xy[:, None] - xy, axis=2)
    problem = Problem(fleet, random.random((9, 4)) < 0.4, random.exponential(size=9), 0.5, ferry_km)

    def worth(goals):
        costs = problem.costs[np.ix_(np.repeat(range(4), today), goals)]
        return problem.covered(np.bincount(goals, minlength=4)) - costs[optimize.linear_sum_assignment(costs)].sum()

    moves = problem.solve()
    assert moves.sum(axis=1).tolist() == today.tolist()
    best = max(map(worth, combinations_with_replacement(range(4), 5)))
    assert problem.covered(moves.sum(axis=0)) - (moves * problem.costs).sum() == pytest.approx(best, abs=1e-5)


def test_cover_is_exact_for_bases_that_share_nothing():
    problem = Problem(Fleet((1, 2), 100, 60, 0, 2), np.eye(2, dtype=bool), np.array([3.0, 1]), 0.5, 1 - np.eye(2))
    laws = [(stats.nbinom(2, 1 / (1 + 0.5 * mean)), slots) for mean, slots in ((3, 2), (1, 4))]
    exact = sum(law.pmf(np.arange(200)) @ np.minimum(np.arange(200), slots) for law, slots in laws)
    assert problem.covered(np.array([1, 2])) == pytest.approx(exact)
    assert served(np.array([[True, True], [True, False], [True, False]]), np.array([1, 1])) == 2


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
    results, span = built[1], slice(built[1].span(2019).start, None)
    scores = firemap.table(results, "aircraft_scores", aircraft="tanker").set_index(["model", "rows"])
    fires = stored.table(results, "fires", "tanker")
    assert scores.loc[("lasso", "fires"), "auc"] == pytest.approx(
        roc_auc_score(fires["flown"], fires["lasso"]), abs=1e-3
    )
    assert scores.loc[("lasso", "fires"), "auc_low"] > 0.7
    false, true, _ = roc_curve(fires["flown"], fires["lasso"])
    assert scores.loc[("lasso", "fires"), ["sensitivity", "specificity"]].sum() - 1 == pytest.approx(max(true - false))
    mapped = [
        results.part("daily/aircraft__0__lasso", own)
        for own in fires[["part", "day", "cell"]][:9].itertuples(False, None)
    ]
    assert mapped == pytest.approx(fires["lasso"][:9].tolist(), 0.004)

    model = results.occurrence.default_model
    by_part = [
        results.probability(model, own, span) * stored.given_fire(results, "tanker", "lasso", own, span)
        for own in results.parts
    ]
    chance, target = (
        (1 - np.prod(1 - np.array(by_part), axis=0)).ravel(),
        stored.observed(results, "tanker", span).ravel() > 0,
    )
    assert scores.loc[("lasso", "all"), "auc"] == pytest.approx(roc_auc_score(target, chance), abs=2e-3)
    rescored = firemap.table(results, "scores", aircraft="tanker", beta=9).set_index("model")
    assert rescored.loc["lasso", "beta_score"] == pytest.approx(beta_score(target, chance, alpha=1, beta=9), 1e-4)
    assert firemap.table(results, "pairs", aircraft="tanker")["t_p_value"].between(0, 1).all()


def test_totals_agree_between_cells_zones_and_bases_and_with_what_happened(built):
    choices = {"aircraft": "tanker", "date": "2020-06-01"}
    cells, zones, bases = (firemap.table(built[1], f"target_{name}", **choices) for name in ("map", "zones", "bases"))
    for name in ("expected", "observed"):
        assert [cells[name].sum(), zones[name][1:].sum(), bases[name].sum()] == pytest.approx([zones[name][0]] * 3)
    daily = firemap.table(built[1], "aircraft_daily", aircraft="tanker")
    assert daily["expected"].sum() == pytest.approx(daily["observed"].sum(), 0.2)
    assert daily["observed"].between(daily["low"], daily["high"]).mean() > 0.88


def test_the_fleet_moves_towards_the_targets_unless_ferrying_is_dear(built):
    def suggested(**choices):
        table = firemap.table(built[1], "basing", aircraft="tanker", **choices)
        return dict(zip(table["base"], table["aircraft_suggested"], strict=True))

    assert suggested(fleet={"West": 1}) == {"East": 1, "West": 0}
    assert suggested(given={"ferry_cost": 100}) == {"East": 0, "West": 2}
    assert suggested(fleet={"West": 0}) == {"East": 0, "West": 0}
    replay = firemap.table(built[1], "basing_replay", aircraft="tanker").sum()
    assert replay["targets"] >= replay["daily"] > 1.5 * replay["home"]
    with pytest.raises(InputError, match="whole number"):
        suggested(fleet={"West": "1.5"})


def test_no_model_sees_the_test_seasons_and_forecasts_have_targets(built, tmp_path):
    tiny = with_aircraft(Tiny(tmp_path))
    tested = tiny.fires["date"] >= "2019"
    tiny.fires.loc[tested, "action"] = tiny.fires["action"][tested].sample(frac=1, random_state=1).array
    before, after = (own.part("daily/aircraft__0__boosted", ...) for own in (built[1], tiny.build()))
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
