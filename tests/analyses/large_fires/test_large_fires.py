"""On a tiny study whose fires grow larger on hot days."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.linear_model import LogisticRegression

import firemap
from firemap.analyses.large_fires.analysis import LargeFiresAnalysis
from firemap.analyses.large_fires.models.logistic import Term, fit_logistic
from firemap.analyses.large_fires.results.outlook import LargeFireOutlook
from firemap.analyses.outlook import Outlook
from firemap.errors import InputError
from firemap.geography.blocks import Blocks
from firemap.names import REGION
from firemap.pipeline.planning import plan_build
from firemap.study import load_study
from tests.tiny import Tiny

SIZE_HA = 10
MODELS = ["climatology", "index", "adaptive"]
MORNING = np.datetime64("2020-06-10")


def hot_study(folder):
    tiny = Tiny(folder)
    temp = tiny.fires["date"].map(tiny.weather.groupby("date")["temp"].mean())
    tiny.fires["size"] = (tiny.fires["size"] * np.exp(0.6 * (temp - 18))).round(2) + 0.01
    tiny.fires["reported"] = tiny.fires["date"]
    tiny.edit('"constant", "climatology", "logistic"', '"climatology"')
    tiny.edit('path = "fires.csv"', 'path = "fires.csv"\ncolumns = { reported = "reported" }')
    tiny.text += f"\n[large_fires]\nsize_ha = {SIZE_HA}\n"
    return tiny


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return hot_study(tmp_path_factory.mktemp("hot"))


@pytest.fixture(scope="module")
def results(study):
    return study.build()


def outlook_of(results, morning=MORNING):
    """With the observed weather as its one scenario, and every fire of the test seasons, even those still to come."""
    first = results.span(2019).start
    today = int(np.searchsorted(results.dates, morning))
    past = slice(first, today)
    ahead = slice(today, today + 14)
    zone = pd.Index(results.zones).get_indexer(results.table("cells")["zone"])
    maps = results.part("daily/climatology", slice(None))
    weather = {name: results.part(f"daily/{name}", slice(None)) for name in results.occurrence.weather.variables}
    fires = results.table("fires")
    return Outlook(
        morning=morning,
        dates=results.dates[ahead],
        causes=results.causes,
        probability=maps[:, ahead],
        blocks=Blocks.of_single_cells(zone, np.ones(len(zone), bool)),
        burning=maps[None, :, ahead],
        weather={name: field[None, ahead] for name, field in weather.items()},
        fires=fires[fires["day"] >= first],
        past_dates=results.dates[past],
        past_known=np.ones((today - first, 2), bool),
        past_burning=maps[:, past] @ np.eye(2)[zone],
        past_weather={name: field[past] for name, field in weather.items()},
    )


def issue(results, outlook, held_out=True):
    return LargeFiresAnalysis().issuer(results, held_out)(outlook)


def test_the_solver_agrees_with_scikit_learn():
    random = np.random.default_rng(1)
    columns = random.normal(size=(300, 3))
    outcome = random.random(300) < special.expit(columns @ [1, -2, 0])
    fitted = fit_logistic({"all": Term(columns, precision=4)}, outcome)
    reference = LogisticRegression(C=1 / 4, fit_intercept=False, tol=1e-10).fit(columns, outcome)
    assert fitted["all"] == pytest.approx(reference.coef_[0], abs=1e-5)


def test_the_test_days_are_the_records_and_the_scores_are_theirs(results):
    days = firemap.table(results, "large_fire_days")
    assert list(days) == ["date", "zone", "observed", *MODELS]
    assert len(days) == 2 * 61 * 2
    fires = firemap.table(results, "fires")
    large = fires[(fires["size_ha"] >= SIZE_HA) & (fires["date"] >= "2019")]
    with_large = days[days["observed"] == 1]
    assert set(zip(with_large["date"], with_large["zone"], strict=True)) == set(
        zip(large["date"], large["zone"], strict=True)
    )

    loss = -np.log(days[MODELS].where(days["observed"] == 1, 1 - days[MODELS], axis=0)).mean()
    scores = firemap.table(results, "large_fire_scores").set_index("model")
    assert scores["log_skill"].to_numpy() == pytest.approx(1 - loss / loss["climatology"], abs=1e-5)
    assert (scores.loc[["index", "adaptive"], "skill_low"] > 0.05).all()

    by_zone = days.groupby("date")["adaptive"]
    region = firemap.table(results, "large_fire_days", zone=REGION).set_index("date")["adaptive"]
    assert region.between(by_zone.max(), by_zone.sum() * 1.002).all()


def test_a_size_is_used_only_two_weeks_after_its_report(results, tmp_path):
    """Nor does any test fire reach a fit, or the baselines would move too."""
    changed = hot_study(tmp_path)
    is_changed = changed.fires["date"].between("2020-05-20", "2020-05-24")
    changed.fires.loc[is_changed, "size"] = 5000
    first_known = pd.Timestamp(changed.fires.loc[is_changed, "date"].min()) + pd.Timedelta(days=14)
    before = firemap.table(results, "large_fire_days")
    after = firemap.table(changed.build(), "large_fire_days")
    assert after[["climatology", "index"]].equals(before[["climatology", "index"]])
    assert before.loc[after["adaptive"] != before["adaptive"], "date"].min() == first_known
    assert (after["adaptive"] > before["adaptive"])[before["date"] == "2020-06-10"].all()


def test_a_morning_knows_no_young_size_and_no_later_report(results):
    outlook = outlook_of(results)
    fires = outlook.fires
    age = (MORNING - fires["date"]).dt.days

    def chance(changed_fires):
        return issue(results, replace(outlook, fires=changed_fires))["chance"]

    usual = chance(fires)
    all_large = fires.assign(size_ha=5000.0)
    assert np.array_equal(chance(fires.mask(age < 14, all_large, axis=0)), usual)
    assert (chance(fires.mask(age.between(14, 20), all_large, axis=0)) > usual).all()

    reported_late = fires.assign(reported=fires["reported"].mask(age.between(14, 20), MORNING - 13))
    grown = reported_late.assign(size_ha=fires["size_ha"].mask(age.between(14, 20), 5000.0))
    assert np.array_equal(chance(grown), chance(reported_late))
    not_yet_reported = fires.assign(reported=fires["reported"].mask(age < 5, MORNING))
    assert np.array_equal(chance(not_yet_reported), chance(fires[age >= 5]))
    assert not np.array_equal(chance(not_yet_reported), usual)


def test_a_replayed_morning_is_the_scored_one_and_a_forecast_is_refitted(results):
    outlook = outlook_of(results)
    part = issue(results, outlook)
    scored = firemap.table(results, "large_fire_outlook", date=str(MORNING)).head(3)
    assert part["zone"].tolist() == scored["zone"].tolist() == [REGION, *results.zones]
    assert part["chance"][0] == pytest.approx(scored["chance"], rel=0.003)
    assert np.array_equal(part["usual"][0], scored["usual"])
    assert not np.array_equal(issue(results, outlook, held_out=False)["usual"], part["usual"])


def test_scenarios_are_averaged_and_the_reasons_account_for_a_change(results):
    outlook = outlook_of(results)

    def warmer_by(*degrees):
        weather = {name: field.repeat(len(degrees), axis=0) for name, field in outlook.weather.items()}
        weather["temp"] = np.full_like(weather["temp"], 18) + np.array(degrees)[:, None, None]
        scenarios = replace(outlook, weather=weather, burning=outlook.burning.repeat(len(degrees), axis=0))
        return LargeFireOutlook.of_issued(issue(results, scenarios), MORNING)

    cool, hot, either = warmer_by(-6), warmer_by(6), warmer_by(-6, 6)
    assert (hot.chance > 3 * cool.chance).all()
    assert either.chance[:, 1:] == pytest.approx((cool.chance + hot.chance)[:, 1:] / 2, rel=0.003)
    assert hot.notable_reasons(0, 1)["Temperature"] > 2
    assert cool.notable_reasons(0, 1)["Temperature"] < 0.5
    change = special.logit(hot.chance) - special.logit(cool.chance)
    assert np.log(hot.factors / cool.factors).sum(axis=0)[:, 1:] == pytest.approx(change[:, 1:], abs=0.15)

    busier = LargeFireOutlook.of_issued(issue(results, replace(outlook, burning=3 * outlook.burning)), MORNING)
    assert (busier.factors[0] > 2).all()
    assert LargeFireOutlook.of_issued(issue(results, outlook), MORNING).factors[0].mean() == pytest.approx(1, abs=0.1)


def test_issued_chances_are_scored_once_the_sizes_are_known(study, results, tmp_path):
    folder = shutil.copytree(results.folder, tmp_path / "results")
    weather, fires = study.season_after()

    def forecast(morning):
        weather.to_csv(tmp_path / "weather.csv", index=False)
        reports = fires[fires["date"] < morning]
        reports.assign(reported=reports["date"]).to_csv(tmp_path / "fires.csv", index=False)
        return firemap.forecast(folder, weather=tmp_path / "weather.csv", fires=tmp_path / "fires.csv", issued=morning)

    assert firemap.table(results, "large_fire_issued").empty
    first = firemap.table(forecast("2021-05-20"), "large_fire_outlook")
    assert len(first) == 14 * 3
    later = forecast("2021-06-10")
    issued = firemap.table(later, "large_fire_issued")
    assert issued["chance"].head(len(first)).tolist() == first["chance"].tolist()
    assert issued["observed"].notna().equals(issued["date"] <= "2021-05-27")
    large_dates = set(fires.loc[fires["size"] >= SIZE_HA, "date"])
    region = issued[issued["zone"] == REGION].dropna()
    assert region["observed"].tolist() == region["date"].astype(str).isin(large_dates).tolist()
    assert firemap.table(later, "large_fire_issued_skill")["lead"].tolist() == list(range(8))


def test_unknown_days_and_sizes_are_not_zeros(tmp_path):
    tiny = hot_study(tmp_path)
    tiny.edit('zones = { path = "zones.gpkg", name = "name" }\n', "")
    tiny.fires = tiny.fires[tiny.fires["date"] < "2020-06-01"]
    largest = tiny.fires[tiny.fires["date"] >= "2019"].groupby("date")["size"].max()
    quiet_date = largest.idxmin()
    tiny.fires.loc[tiny.fires["date"] == quiet_date, "size"] = np.nan
    days = firemap.table(tiny.build(), "large_fire_days")
    assert set(days["zone"]) == {REGION}
    assert days["date"].max() < pd.Timestamp("2020-06-08")
    assert quiet_date not in set(days["date"].astype(str))
    assert len(days) > 85


def planned(tiny):
    path = tiny.write()
    return plan_build(load_study(path), path, tiny.folder, {}, lambda step: None)


def test_it_is_on_by_default_wherever_it_can_be(tiny):
    assert planned(tiny).planned["large_fires"].size_ha == 5

    tiny.fires["size"] = 0.1
    too_few = planned(tiny)
    assert list(too_few.planned) == ["occurrence", "fine_map"]
    assert any("no large-fire potential" in note for note in too_few.sources.audit.notes)
    tiny.text += "\n[large_fires]\nsize_ha = 10"
    with pytest.raises(InputError, match="Only 0 of the training fires reached 10 ha"):
        planned(tiny)

    tiny.text += "\nenabled = false"
    results = tiny.build()
    with pytest.raises(InputError, match="no large-fire potential"):
        firemap.table(results, "large_fire_days")


def test_its_table_leaves_the_default_models_alone(tiny):
    tiny.edit('[occurrence]\nmodels = ["constant", "climatology", "logistic"]', "[large_fires]\nsize_ha = 5")
    assert load_study(tiny.write()).analyses["occurrence"].models is None
