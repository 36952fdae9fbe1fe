"""The targets of issued forecasts: by which fits, over which scenarios, and how they are scored."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap.analyses.aircraft.fitting.issuing import TargetIssuer
from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.outlook import TargetOutlook
from firemap.analyses.aircraft.results.targets import chance_of_target
from firemap.names import REGION
from firemap.scoring.ranges import interval_score
from tests.analyses.aircraft.test_aircraft import with_aircraft
from tests.tiny import Tiny

MORNINGS = ("2021-05-20", "2021-05-23")


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    """Tankers go out on hot days, and far more often in the test seasons than before."""
    tiny = Tiny(tmp_path_factory.mktemp("issued"))
    tiny.use_fire_weather()
    with_aircraft(tiny).edit('"constant", "climatology", "logistic"', '"climatology", "logistic"')
    temp = tiny.fires["date"].map(tiny.weather.groupby("date")["temp"].mean())
    logit = (temp - temp.mean()) / 2.5 + np.where(tiny.fires["date"] < "2019", -1, 1.5)
    tiny.fires["action"] = np.where(np.random.default_rng(1).logistic(size=len(temp)) < logit, "Air Tanker", "Crew")
    tiny.build()

    _, fires = tiny.season_after()
    fires = fires.assign(
        id=fires["id"] + 1000, date=np.resize(pd.date_range("2021-05", periods=40).astype(str), len(fires))
    )
    outlooks = []
    issue = TargetIssuer.__call__
    tiny.every_day[tiny.every_day["date"].between("2021", "2021-06-10")].to_csv(tiny.folder / "new.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TargetIssuer, "__call__", lambda self, outlook: outlooks.append(outlook) or issue(self, outlook))
        for morning in MORNINGS:
            fires[fires["date"] < morning].to_csv(tiny.folder / "reports.csv", index=False)
            files = {"weather": tiny.folder / "new.csv", "fires": tiny.folder / "reports.csv"}
            results = firemap.forecast(tiny.out, issued=morning, fires_through=str(np.datetime64(morning) - 1), **files)
    return results, outlooks[-1], fires


def of_region(results, outlook, name="expected", held_out=False):
    return TargetOutlook.from_arrays(TargetIssuer(results, held_out)(outlook)).of(name, "tanker", "all")[:, 0]


def test_forecasts_learn_from_the_test_seasons_and_a_replay_does_not(issued):
    results, outlook, _ = issued
    assert of_region(results, outlook).sum() > 1.2 * of_region(results, outlook, held_out=True).sum()


def test_the_page_shows_what_was_issued(issued):
    results, outlook, _ = issued
    shown = firemap.table(results, "target_zones")
    for zone in (REGION, "West", "East"):
        as_issued = firemap.table(results, "issued_targets", zone=zone)
        as_issued = as_issued[as_issued["issued"] == MORNINGS[1]]
        columns = ["expected", "low", "high"]
        np.testing.assert_allclose(shown[shown["zone"] == zone][columns], as_issued[columns], rtol=1e-5)

    # The maps come to the same by themselves.
    current = results.current
    days = slice(*np.searchsorted(current.dates, [outlook.dates[0], outlook.dates[-1] + 1]))
    model = current.occurrence.default_model
    share = chance_of_target(current, "tanker", model, None, days, "human").sum(axis=1)
    share /= current.probability(model, "human", days).sum(axis=1)
    targets = firemap.table(results, "target_zones", cause="human").query("zone == @REGION")["expected"]
    fires = firemap.table(results, "outlook", cause="human").query("zone == @REGION")["expected"]
    per_fire = stored.type_summary(results, "tanker").per_fire
    np.testing.assert_allclose(share * per_fire, targets.to_numpy() / fires.to_numpy(), rtol=0.02)


def test_a_past_briefing_has_the_targets_that_it_issued(issued, tmp_path):
    results, _, _ = issued
    said = firemap.table(results, "issued_targets").query("lead == 2").iloc[0]
    firemap.briefing(results, tmp_path / "past.html", issued=MORNINGS[0], date=said["date"].date())
    page = (tmp_path / "past.html").read_text(encoding="utf-8")
    assert f"Tanker targets</span><b>{said['expected']:.1f}</b>" in page


def test_a_days_predictors_are_the_same_in_a_scenario_as_on_the_maps(issued):
    results, outlook, _ = issued
    past_days = 9
    window = {name: field[None, -past_days:] for name, field in outlook.past_weather.items()}
    whole = replace(
        outlook,
        dates=outlook.past_dates,
        burning=outlook.burning[:1],
        weather={name: field[None] for name, field in outlook.past_weather.items()},
        past_dates=outlook.past_dates[:0],
        past_weather={name: field[:0] for name, field in outlook.past_weather.items()},
    )
    last_days = replace(
        whole,
        dates=outlook.past_dates[-past_days:],
        burning=np.repeat(outlook.burning[:1], 2, axis=0),
        weather={name: np.repeat(field, 2, axis=0) for name, field in window.items()},
        past_dates=outlook.past_dates[:-past_days],
        past_weather={name: field[:-past_days] for name, field in outlook.past_weather.items()},
    )
    issuer = TargetIssuer(results, held_out=False)
    of_season, of_scenarios = (issuer.fires_ahead(days).predictors for days in (whole, last_days))
    for from_the_start, taken_up in zip(of_season, of_scenarios, strict=True):
        np.testing.assert_allclose(taken_up[-1], from_the_start[0, -past_days:], rtol=1e-5)


def test_hot_scenarios_have_more_targets_a_fire_and_widen_the_range(issued):
    results, outlook, _ = issued
    burning = outlook.burning.mean(axis=0)
    weather = {name: field.mean(axis=0) for name, field in outlook.weather.items()}

    def with_scenarios(warmer, busier):
        scenarios = {name: np.array([field] * len(warmer)) for name, field in weather.items()}
        scenarios["temp"] += np.reshape(warmer, (-1, 1, 1))
        return replace(outlook, weather=scenarios, burning=np.array([burning * factor for factor in busier]))

    cool, hot = (of_region(results, with_scenarios([warmer], [1])) for warmer in (-5, 5))
    assert (hot > 1.1 * cool).all()
    both = with_scenarios([-5, 5], [0.5, 1.5])
    np.testing.assert_allclose(of_region(results, both), 0.25 * cool + 0.75 * hot, atol=0.03)  # of up to 4 targets
    same_weather = with_scenarios([0, 0], [0.5, 1.5])
    assert (of_region(results, both, "dispersion") > of_region(results, same_weather, "dispersion") + 0.02).all()


def test_targets_are_scored_as_they_become_known(issued):
    results, _, fires = issued
    table = firemap.table(results, "issued_targets").dropna()
    by_date = fires[fires["action"] != "Crew"].groupby("date").size()
    assert table["date"].tolist() == pd.date_range(MORNINGS[0], periods=3).tolist()
    assert table["observed"].tolist() == by_date.reindex(table["date"].astype(str), fill_value=0).tolist()
    assert table["observed"].sum() > 0
    skill = firemap.table(results, "issued_target_skill")
    assert skill["lead"].tolist() == [0, 1, 2]
    assert skill["interval_score"].tolist() == interval_score(table["observed"], table["low"], table["high"]).tolist()
    assert skill["usual_interval_score"].notna().all()
