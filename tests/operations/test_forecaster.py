import datetime as dt
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

import firemap
from firemap import dates
from firemap.cli import app
from firemap.names import REGION
from firemap.operations.forecaster import score_views, scores
from firemap.operations.forecaster.changes import changes_of
from firemap.operations.forecaster.editing import Editor
from firemap.operations.forecaster.latest import latest_changes, latest_issue
from firemap.store.folder import Busy, drafting
from firemap.store.issues import Issue, issues_of, read_issue
from firemap.store.runs import read_runs, run_that_issued
from tests.conftest import ROOT
from tests.operations.forecast_desk import MORNING, Desk


@pytest.fixture(scope="module")
def first_morning(tmp_path_factory):
    return Desk.issued(tmp_path_factory.mktemp("desk"))


@pytest.fixture
def set_clock(monkeypatch):
    def set_to(date):
        monkeypatch.setattr(dates, "now", lambda: dt.datetime.fromisoformat(f"{date}T16:00Z"))

    set_to(MORNING)
    return set_to


@pytest.fixture
def desk(first_morning, tmp_path, set_clock):
    return first_morning.copy(tmp_path / "desk")


def today_by_zone(results, **choices):
    return firemap.table(results, "zones", **choices).set_index("zone")


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def test_an_override_is_the_final_word_and_the_rest_follows_from_it(desk):
    before = today_by_zone(desk.out)
    lightning_before = today_by_zone(desk.out, cause="lightning")
    results = firemap.override(desk.out, "west", expected=30, reason="Dry lightning", who="duty")
    after = today_by_zone(results)

    west = after.loc["West"]
    assert list(after.index) == [REGION, "West", "East"]
    assert (west["expected"], west["level"], west["override_by"]) == (30, "5", "duty")
    assert after["model_expected"].to_dict() == before["expected"].to_dict()
    assert after["model_level"].to_dict() == before["level"].to_dict()
    assert after.loc["East"].equals(before.loc["East"])
    assert after["expected"][REGION] == pytest.approx(30 + before["expected"]["East"], abs=0.01)

    forecast = read_issue(results, latest_issue(results))
    for zone in (REGION, "West"):
        row = after.loc[zone]
        shape = 1 / float(forecast.dispersion[0, 0, forecast.zone.tolist().index(zone)])
        fires = stats.nbinom(shape, shape / (shape + float(row["expected"])))
        assert [row["low"], row["high"]] == fires.ppf([0.05, 0.95]).tolist()
        assert row["chance_of_more"] == pytest.approx(fires.sf(row["more_than"]), rel=1e-4)
    share = lightning_before["expected"]["West"] / before["expected"]["West"]
    assert today_by_zone(results, cause="lightning")["expected"]["West"] == pytest.approx(30 * share)
    assert (firemap.table(results, "outlook")["override_reason"] != "").sum() == 1

    withdrawn = firemap.withdraw_override(desk.out, "West", who="chief")
    pd.testing.assert_frame_equal(today_by_zone(withdrawn), before)
    assert [len(changes_of(read_issue(withdrawn, issue)).overrides) for issue in issues_of(withdrawn)] == [0, 1, 0]


def test_changes_outlast_reruns_and_overrides_reach_the_next_mornings(desk):
    firemap.note(desk.out, "Crews stand by", who="duty")
    changed = firemap.override(desk.out, "East", level=1, through="2021-05-22", reason="Fog", who="duty")
    assert desk.run().manifest == changed.manifest

    rerun = desk.run(warmer=6)
    assert rerun.forecast.revision == 4
    assert [note.text for note in latest_changes(rerun).notes] == ["Crews stand by"]
    assert today_by_zone(rerun)["level"]["East"] == "1"
    noted = firemap.withdraw_note(desk.out, 2, who="duty")
    assert latest_changes(noted).notes == []
    assert [run_that_issued(noted, read_runs(noted), issue) for issue in issues_of(noted)] == [1, 1, 1, 2, 2]

    firemap.note(desk.out, "For this morning only", who="duty")
    next_morning = desk.run("2021-05-21")
    carried = latest_changes(next_morning)
    assert next_morning.forecast.revision == 1
    assert carried.notes == []
    assert [(str(each.date), str(each.issued), each.who) for each in carried.overrides] == [
        ("2021-05-21", MORNING, "duty"),
        ("2021-05-22", MORNING, "duty"),
    ]
    withdrawn = firemap.withdraw_override(desk.out, "East", date="2021-05-22")
    assert len(latest_changes(withdrawn).overrides) == 1
    assert len(changes_of(read_issue(withdrawn, Issue(np.datetime64(MORNING), 3))).overrides) == 3


def test_the_model_learns_and_is_scored_as_if_nobody_had_written(desk, first_morning, tmp_path):
    untouched = first_morning.copy(tmp_path / "untouched").run("2021-05-22")
    firemap.note(desk.out, "A note")
    firemap.override(desk.out, "West", expected=40, through="2021-05-25", reason="Wind")
    changed = desk.run("2021-05-22")
    for table in ("issued", "issued_skill", "issued_ranges"):
        pd.testing.assert_frame_equal(firemap.table(changed, table), firemap.table(untouched, table))
    latest = "forecast/issues/2021-05-22-1.npz"
    assert changed.file(latest) == untouched.file(latest)


def test_a_rebuild_keeps_changes_and_never_guesses_at_a_level(desk):
    firemap.note(desk.out, "Kept")
    firemap.override(desk.out, "East", level="2", reason="Fog")
    desk.tiny.text += '[briefing]\nlevels = ["Low", "Guarded", "High", "Severe", "Extreme"]\n'
    renamed = desk.tiny.build()
    assert renamed.forecast.revision == 3
    assert today_by_zone(renamed)["level"]["East"] == "Guarded"

    desk.tiny.edit('"Low", "Guarded", "High", "Severe", "Extreme"', '"1", "2", "3"')
    other_scale = desk.tiny.build()
    assert today_by_zone(other_scale)["override_reason"]["East"] == ""
    listed = command("note", desk.out)
    assert "Kept" in listed
    assert "this level is not applied" in listed

    desk.tiny.edit('zones = { path = "zones.gpkg", name = "name" }\n', "")
    with pytest.raises(firemap.InputError, match="the zones have changed"):
        desk.tiny.build()
    assert not latest_changes(firemap.withdraw_override(desk.out, "East")).lapsed


def test_of_two_editors_on_one_revision_the_second_is_told_what_the_first_wrote(desk):
    def save(who):
        try:
            firemap.override(desk.out, "West", level=3, reason=f"Reason of {who}", who=who, revision=1)
        except firemap.InputError as error:
            return str(error)

    with ThreadPoolExecutor(2) as pool:
        (refusal,) = filter(None, pool.map(save, ["early", "late"]))
    (standing,) = latest_changes(firemap.open_results(desk.out)).overrides
    assert f"“{standing.reason}” ({standing.who}, 20 May 2021" in refusal

    with pytest.raises(firemap.InputError, match=f"another's override.*{standing.reason}"):
        firemap.override(desk.out, "West", level=4, reason="Unaware", who="third")
    firemap.override(desk.out, "West", level=4, reason="Aware", who="third", revision=2)
    desk.run("2021-05-21")
    with pytest.raises(firemap.InputError, match="latest is revision 1 of 21 May"):
        firemap.note(desk.out, "Of yesterday's page", issued=MORNING, revision=1)


def test_a_change_waits_for_the_lock_or_says_why_not(desk):
    saving = threading.Thread(target=firemap.note, args=(desk.out, "Waited"))
    with drafting(desk.out):
        saving.start()
        with pytest.raises(Busy):
            Editor(desk.out, "duty", wait_seconds=0.2).note("Impatient")
    saving.join()
    assert firemap.table(desk.out, "changes")["text"].tolist() == ["Waited"]


def test_a_change_does_not_vouch_for_a_damaged_file(desk):
    name = "cells.parquet"
    stored = firemap.open_results(desk.out).contents / "forecast/issued.parquet"
    stored.write_bytes(stored.read_bytes()[::-1])
    results = firemap.note(desk.out, "A note")
    assert results.file(name)
    with pytest.raises(firemap.InputError, match="damaged"):
        results.file("forecast/issued.parquet")


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"reason": " \n"}, "needs a reason"),
        ({"reason": "x" * 301}, "at most 300"),
        ({"level": None}, "a level, a number of expected fires, or both"),
        ({"level": "9"}, "no level '9'"),
        ({"zone": "Wset"}, "Did you mean 'West'"),
        ({"expected": -1}, "from 0 to"),
        ({"expected": float("nan")}, "from 0 to"),
        ({"zone": REGION, "expected": 3}, "sum of its zones"),
        ({"date": "2021-05-19"}, "covers 20 May 2021 to 2 Jun 2021"),
        ({"date": "2021-05-22", "through": "2021-05-21"}, "before the first"),
        ({"who": ""}, "needs the name"),
    ],
)
def test_a_wrong_override_is_refused_and_changes_nothing(first_morning, choices, words):
    with pytest.raises(firemap.InputError, match=words):
        firemap.override(first_morning.out, **{"zone": "West", "level": 2, "reason": "Wind"} | choices)
    assert firemap.open_results(first_morning.out).forecast.revision == 1


def test_only_a_live_forecast_can_be_changed(tiny_results, replay_with_known_forecasts):
    for folder, words in (
        (ROOT / "data", "bundled demo"),
        (tiny_results.folder, "no current forecast"),
        (replay_with_known_forecasts.folder, "a replay"),
    ):
        with pytest.raises(firemap.InputError, match=words):
            firemap.note(folder, "A note")


def test_results_of_the_first_format_take_a_note(tmp_path):
    shutil.unpack_archive(ROOT / "tests/stored/format-1.zip", tmp_path)
    (manifest,) = tmp_path.rglob("manifest.json")
    before = firemap.table(manifest.parent, "outlook")
    results = firemap.note(manifest.parent, "A note")
    assert [note.text for note in latest_changes(results).notes] == ["A note"]
    pd.testing.assert_frame_equal(firemap.table(results, "outlook"), before)


def test_commands_sign_list_and_keep_text_as_text(desk, tmp_path):
    said = command("note", desk.out, "=SUM(A1) {x}\r\n\r\n\x1b[2J<b>two</b>", "--who", "duty")
    assert "[2] Note: “=SUM(A1) {x}\n[2J<b>two</b>” (duty, 20 May 2021 at 16:00 UTC)" in said
    said = command(
        "override", desk.out, "--zone", "West", "--expected", 7, "--reason", "@risk", "--through", "2021-05-21"
    )
    assert "revision 3" in said
    assert "West, 20 May to 21 May: expected fires 7.0" in said
    for table, cell in (("changes", "\"'=SUM(A1)"), ("outlook", "\"'@risk"), ("overrides", "\"'@risk")):
        firemap.export(desk.out, table, tmp_path / f"{table}.csv")
        assert cell in (tmp_path / f"{table}.csv").read_text()
    assert "Reason: “@risk”" in command("forecast", desk.out, "--issued", "2021-05-21")
    assert "no note and no override" in command("override", desk.out, "--zone", "West", "--withdraw")
    with pytest.raises(firemap.InputError, match="at most 1,000"):
        firemap.note(desk.out, "x" * 1001)


def test_overrides_are_scored_as_they_stood_when_their_day_ended(desk, set_clock):
    model = firemap.table(desk.out, "outlook").set_index(["date", "zone"])["expected"]
    firemap.override(desk.out, "West", expected=20, level=5, through="2021-05-21", reason="Wind")
    firemap.override(desk.out, "East", expected=9, date="2021-05-22", reason="Thought better of")
    firemap.withdraw_override(desk.out, "East", date="2021-05-22")
    firemap.override(desk.out, "East", level=2, date="2021-05-30", reason="Still ahead")
    set_clock("2021-05-22")
    firemap.withdraw_override(desk.out, "West")
    assert "will not be scored" in command(
        "override", desk.out, "--zone", "East", "--level", 1, "--reason", "Hindsight"
    )
    results = desk.run("2021-05-24")

    rows = firemap.table(results, "overrides")
    assert rows[["reason", "status"]].to_numpy().tolist() == [
        ["Hindsight", "made after the day"],
        ["Wind", "scored"],
        ["Wind", "scored"],
        ["Still ahead", "awaiting reports"],
    ]
    days = [MORNING, "2021-05-21"]
    reported = np.array([today_by_zone(results, date=day)["observed"]["West"] for day in days])
    by_model = np.array([model[pd.Timestamp(day), "West"] for day in days])
    of_fires, of_levels = scores.scores(results)
    assert of_fires.error == pytest.approx(np.sqrt(np.mean((20 - reported) ** 2)))
    assert of_fires.model_error == pytest.approx(np.sqrt(np.mean((by_model - reported) ** 2)))
    limits = firemap.table(results, "levels").query("zone == 'West'")["from_expected"]
    assert of_levels.error == np.mean([5 - (limits <= fires).sum() for fires in reported])
    words = score_views.in_words(of_fires)
    assert "did not beat the model, over 2 zone-days" in words
    assert "could be luck" in words
    assert firemap.table(results, "override_scores")["further"][0] == 2


def test_the_chance_of_luck_agrees_with_an_exact_permutation_test():
    gains = np.random.default_rng(1).normal(0.7, 1, 10)
    exact = stats.permutation_test([gains], np.sum, permutation_type="samples").pvalue
    assert scores.sign_flip_p_value(gains) == pytest.approx(exact, abs=0.005)
