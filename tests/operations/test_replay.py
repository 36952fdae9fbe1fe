"""Replays, and the weather scenarios that they share with live forecasts."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap import InputError
from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.names import REASON_STEP, REASONS
from firemap.operations.forecast.morning import Forecaster
from firemap.operations.replay.stored_seasons import stored_predictors, weather_variables
from firemap.store.issues import issues_of, read_issue
from firemap.store.stages import Stages
from tests.tiny import Tiny

MORNINGS = pd.date_range("2020-05-15", "2020-05-20")


def with_fire_weather(folder):
    tiny = Tiny(folder)
    tiny.use_fire_weather(months=(4, 5, 6))
    tiny.edit('"constant", "climatology", "logistic"', '"climatology", "index", "logistic", "gam", "adaptive"')
    return tiny


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    tiny = with_fire_weather(tmp_path_factory.mktemp("study"))
    tiny.build()
    return tiny


def archive(tiny, path):
    """Five days of forecasts on each of MORNINGS."""
    dates = pd.to_datetime(tiny.every_day["date"])
    tables = [
        tiny.every_day[dates.between(day, day + pd.Timedelta(days=4))].assign(issued=f"{day:%Y-%m-%d}")
        for day in MORNINGS
    ]
    pd.concat(tables).to_csv(path, index=False)
    return path


def test_looking_ahead_with_the_weather_that_came_gives_the_scored_maps(study, tmp_path):
    results = firemap.open_results(study.out)
    models = OperationalModels(results)
    stages = Stages(tmp_path)
    forecaster = Forecaster(stored_predictors(models, 2020, stages), models.block_climate, weather_variables(results))
    cells = np.array([17, 3, 8])
    for name in ("index", "logistic", "gam", "adaptive"):
        fitted = models.scored_fit(name, "human").resumed(forecaster.predictors, "human", stages)
        lookahead = fitted.candidate.model.lookahead(fitted, "human", 2020)
        for morning in np.array(["2020-05-01", "2020-06-09"], "M8[D]"):
            days = forecaster.days_ahead(morning)
            came = forecaster.weather_on(days, forecaster.variables, cells)
            twice = {variable: np.array([values, values]) for variable, values in came.items()}
            first, second = forecaster.outputs(fitted, lookahead, days, cells, twice)
            day = int(np.searchsorted(results.dates, morning))
            [scored] = results.probability(name, "human", slice(day, day + 1))
            np.testing.assert_allclose(first[0], scored[cells], rtol=1e-3, err_msg=name)
            np.testing.assert_allclose(first, second, rtol=1e-5)


def test_a_morning_knows_nothing_of_its_own_day_or_later(study, tmp_path):
    changed = with_fire_weather(tmp_path)
    cut = "2020-05-18"
    changed.weather.loc[changed.weather["date"] >= cut, "temp"] += 3
    later = changed.fires[changed.fires["date"] >= cut]
    changed.fires = pd.concat([changed.fires, later.assign(date=cut, size=500, lat=later["lat"] + 1e-3)])
    changed.build()

    forecasts = archive(study, tmp_path / "archive.csv")
    replays = [
        firemap.replay(tiny.out, season=2020, out=tmp_path / name, forecasts=forecasts)
        for name, tiny in (("as it was", study), ("changed", changed))
    ]
    assert replays[0].replay.weather == "archived"
    # The last forecast serves until it runs out.
    assert [str(issue.morning) for issue in issues_of(replays[0])] == [f"2020-05-{day}" for day in range(15, 25)]
    for issue in issues_of(replays[0]):
        one, other = (read_issue(replay, issue) for replay in replays)
        assert one.says_the_same_as(other) == (issue.morning <= np.datetime64(cut)), issue


def test_a_simulated_season_is_issued_and_scored_and_leaves_its_source_alone(study, tmp_path):
    before = firemap.open_results(study.out).manifest
    command = [sys.executable, "-m", "firemap", "replay", study.out, "--season", "2019", "--out", tmp_path / "copy"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "simulated" in done.stdout
    assert firemap.open_results(study.out).manifest == before

    replay = firemap.open_results(tmp_path / "copy")
    assert len(issues_of(replay)) == 61
    issued = replay.table("forecast/issued").query("cause == 'all' and zone == 'Whole region'")
    variation = issued.groupby("lead")["expected"].std()
    assert variation[13] < 0.7 * variation[0]
    assert issued["observed"].between(issued["low"], issued["high"]).groupby(issued["lead"]).mean().min() > 0.85
    with pytest.raises(InputError, match="replay, which takes no forecasts"):
        firemap.forecast(replay, issued="2021-05-20")


def test_a_replayed_morning_keeps_the_weather_that_was_forecast(study, tmp_path):
    forecasts = pd.read_csv(archive(study, tmp_path / "archive.csv"))
    forecasts.assign(temp=forecasts["temp"] + 5).to_csv(tmp_path / "archive.csv", index=False)
    replay = firemap.replay(study.out, season=2020, out=tmp_path / "replay", forecasts=tmp_path / "archive.csv")
    region = firemap.table(replay, "issued_outlook", issued="2020-05-16").iloc[0]
    came = firemap.table(replay, "map", date="2020-05-16")["temp"].mean()
    assert region["temp"] == pytest.approx(came + 5, abs=0.5)
    assert 1 <= region["temp_percentile"] <= 99


def test_a_replay_refuses_a_training_season_and_never_replaces_real_results(study, tmp_path):
    with pytest.raises(InputError, match="2019"):
        firemap.replay(study.out, season=2016, out=tmp_path / "copy")
    with pytest.raises(InputError, match="would be lost"):
        firemap.replay(study.out, season=2019, out=study.out)
    with pytest.raises(InputError, match="morning of 2019"):
        firemap.replay(study.out, season=2019, out=tmp_path / "copy", forecasts=archive(study, tmp_path / "old.csv"))


def forecast(study, folder, issued="2021-05-20", hotter_by=0):
    if not folder.exists():
        shutil.copytree(study.out, folder, ignore=shutil.ignore_patterns(".stages"))
    weather = study.every_day[study.every_day["date"] > "2021"].copy()
    is_ahead = weather["date"] >= issued
    weather.loc[is_ahead, ["temp", "rh", "wind", "rain"]] = [19 + hotter_by, 47 - 2.5 * hotter_by, 13, 0]
    weather.to_csv(folder.with_suffix(".csv"), index=False)
    return firemap.forecast(folder, weather=folder.with_suffix(".csv"), issued=issued)


def test_a_forecast_heat_wave_counts_for_less_far_ahead_and_its_maps_totals_and_reasons_agree(study, tmp_path):
    hot = forecast(study, tmp_path / "hot", hotter_by=6)
    mild = forecast(study, tmp_path / "mild", hotter_by=-3)
    [hot_issue], [mild_issue] = ([read_issue(one, issue) for issue in issues_of(one)] for one in (hot, mild))
    ratio = hot_issue.expected[0, :, 0] / mild_issue.expected[0, :, 0]
    assert ratio[:2].mean() > 2.5
    assert 1 < ratio[-2:].mean() < 0.6 * ratio[:2].mean()
    assert hot_issue.dispersion[0, -1, 0] > 2 * hot_issue.dispersion[0, 0, 0]

    current = hot.current
    day = int(np.searchsorted(current.dates, hot_issue.date[-1]))
    days = slice(day, day + 1)
    np.testing.assert_allclose(
        current.probability(hot_issue.model, "human", days)[0], hot_issue.probability[0, -1], rtol=1e-3
    )
    offsets = []
    for results in (hot.current, mild.current):
        probability = results.probability("adaptive", "human", days)[0]
        reasons = results.part(f"daily/{REASONS}", (0, slice(None), day)).sum(axis=0) * REASON_STEP
        offsets.append(np.log(probability / (1 - probability)) - reasons)
    np.testing.assert_allclose(*offsets, atol=6 * REASON_STEP)

    errors = firemap.table(hot, "weather_errors").query("reading == 'temp'")
    assert errors["error"].is_monotonic_increasing
    assert errors["days"].sum() == 0


def test_what_one_run_keeps_for_the_next_changes_no_result(study, tmp_path):
    for name in ("kept", "lost"):
        forecast(study, tmp_path / name)
    [first, *others] = (tmp_path / "lost/.stages").glob("settled-*")
    first.write_bytes(b"damaged")
    for path in others:
        path.unlink()
    kept, lost = (forecast(study, tmp_path / name, issued="2021-05-23", hotter_by=2) for name in ("kept", "lost"))
    np.testing.assert_array_equal(*(one.current.probability("adaptive", "all", slice(None)) for one in (kept, lost)))
    assert firemap.table(kept, "weather_errors").query("reading == 'temp'")["days"].tolist()[:4] == [1, 1, 1, 0]
