import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap import dates
from firemap.api.forecaster import override
from firemap.operations.briefing import cells, figures, parts
from firemap.operations.briefing.choosing import chosen_briefing
from firemap.store.issues import Issue, issues_of, read_issue
from tests.operations.test_briefing import sheet
from tests.tiny import degrees


def figure(page, name):
    """One of the headline numbers."""
    return re.search(f"<span>{name}</span><b>(.*?)</b>", page)[1]


def test_a_replayed_morning_shows_what_it_issued_and_no_later_fire(replay_with_known_forecasts, tmp_path):
    replay = replay_with_known_forecasts
    fires = firemap.table(replay, "fires", season=2020)
    busiest = fires.query("'2020-05-02' < date < '2020-06-20'")["date"].mode()[0]
    morning = np.datetime64(busiest, "D") + 1
    forecast = read_issue(replay, Issue(morning, 1))
    page = sheet(replay, tmp_path, issued=str(morning), date=str(morning + 5))

    assert "A replay, not a live forecast" in page
    assert "simulated forecast" in page
    assert 'role="alert"' not in page
    assert figure(page, "Expected fires") == f"{forecast.expected[0, 5, 0]:.1f}"
    assert f"{forecast.parts['large_fires']['chance'][5, 0]:.0%}</td>" in page
    of_yesterday = fires[fires["date"] == busiest]
    reported_by_then = (of_yesterday["reported"] == busiest).sum()
    assert figure(page, f"Reported on {busiest.day} {busiest:%b}") == str(reported_by_then)
    assert reported_by_then < len(of_yesterday)

    on_the_busiest_day = sheet(replay, tmp_path, date=str(busiest.date()))
    assert f"morning of {busiest.day} {busiest:%b} 2020" in on_the_busiest_day
    assert "fires that started this day" not in on_the_busiest_day
    assert 'class="fire"' not in on_the_busiest_day
    assert firemap.table(replay, "issued_outlook", issued=str(morning))["observed"].isna().all()
    cells = firemap.table(replay, "issued_day", issued=str(morning), date=str(morning + 5), cause="lightning")
    np.testing.assert_array_equal(cells["probability"], forecast.probability[1, 5])


def test_the_latest_issue_is_the_latest_briefing(demo):
    as_issued = firemap.table(demo, "issued_outlook")
    latest = firemap.table(demo, "outlook")
    pd.testing.assert_frame_equal(as_issued[latest.columns], latest)
    cells = firemap.table(demo, "issued_day")
    np.testing.assert_allclose(cells["probability"], firemap.table(demo, "day")["probability"], rtol=1e-3)


def test_later_reports_and_revisions_leave_a_past_briefing_as_it_was(tiny):
    tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
    tiny.build()
    weather, fires = tiny.season_after()
    fires = fires[fires["date"] < "2021-05-19"]

    def run(morning, places_on_19th, warmer=0):
        lon, lat = degrees(np.array(places_on_19th), np.full(len(places_on_19th), 1.5))
        of_19th = pd.DataFrame({"date": "2021-05-19", "lat": lat, "lon": lon, "cause": "H", "size": 1.0})
        pd.concat([fires, of_19th]).to_csv(tiny.folder / "reports.csv", index=False)
        weather.assign(temp=weather["temp"] + warmer).to_csv(tiny.folder / "new.csv", index=False)
        files = {"weather": tiny.folder / "new.csv", "fires": tiny.folder / "reports.csv"}
        return firemap.forecast(tiny.out, issued=morning, replace=("2021-05-19", "2021-05-19"), **files)

    first = sheet(run("2021-05-20", [0.5]), tiny.folder)
    second = sheet(run("2021-05-20", [0.5, 4.5], warmer=3), tiny.folder)
    results = run("2021-05-23", [1.5, 3.5, 4.5], warmer=-3)
    for revision, then, reported in ((1, first, "1"), (None, second, "2")):
        page = sheet(results, tiny.folder, issued="2021-05-20", revision=revision)
        assert "A past issue, not the live forecast" in page
        assert "Stale" not in page
        assert ("A later revision" in page) == (revision == 1)
        assert figure(page, "Reported on 19 May") == reported
        assert "with observed weather" in page
        days_ahead = '<div class="ahead">.*?</table>'
        assert re.search(days_ahead, page)[0] == re.search(days_ahead, then)[0]


def all_that_it_says(briefing):
    tables = (briefing.ahead, briefing.hot_spots, briefing.yesterday.round(1), cells.day_table(briefing)["class"])
    words = (briefing.opening, briefing.records, briefing.level_names, briefing.legend, parts.notes(briefing))
    headline = figures.headline_figures(briefing)
    stations = parts.status_entries(briefing)[1:]
    return [*(table.to_csv() for table in tables), *words, headline, stations, hash(briefing.probability.tobytes())]


def test_a_past_issue_reads_the_same_after_later_mornings_and_a_rebuild(tiny, monkeypatch):
    monkeypatch.setattr(dates, "today", lambda zone, longitude: np.datetime64("2021-05-22"))
    tiny.use_fire_weather()
    tiny.edit('"constant", ', "")
    tiny.build()
    _, fires = tiny.season_after()

    def run(morning, warmer=0, silent=None, fires=fires):
        weather = tiny.every_day[tiny.every_day["date"].between("2021-01-01", "2021-05-26")]
        weather = weather[(weather["station"] != silent) | (weather["date"] < "2021-05-15")]
        weather.assign(temp=weather["temp"] + warmer).to_csv(tiny.folder / "new.csv", index=False)
        fires[fires["date"] < morning].to_csv(tiny.folder / "reports.csv", index=False)
        files = {"weather": tiny.folder / "new.csv", "fires": tiny.folder / "reports.csv"}
        return firemap.forecast(tiny.out, issued=morning, fires_through="yesterday", **files).current

    def as_then(results):
        return chosen_briefing(results.current, issued="2021-05-20", revision=2, as_then=True)

    run("2021-05-20", silent="Elm")
    rerun = run("2021-05-20", silent="Elm", fires=fires[::-1])  # another file, with nothing new
    assert issues_of(rerun) == [Issue(np.datetime64("2021-05-20"), 1)]
    results = override(tiny.out, "West", expected=6, reason="Dry lightning", who="Duty desk").current
    live = replace(chosen_briefing(results), printed=True)
    then = as_then(results)
    assert then.opening == live.opening
    assert "the forecaster has overridden the model in West, where it gives level" in then.opening[1]
    assert then.opening[2].startswith("Since revision 1, the total has risen")
    assert figures.headline_figures(then) == figures.headline_figures(live)
    assert parts.status_entries(then) == parts.status_entries(live)
    assert "Elm (last 14 May 2021)" in str(parts.status_entries(then))
    said = all_that_it_says(then)

    late = pd.concat([fires, fires.head(3).assign(date="2021-05-19")])
    later = as_then(run("2021-05-22", warmer=4, fires=late))
    assert all_that_it_says(later) == said
    assert parts.warnings(later) == []
    assert parts.status_entries(later)[0].words == "20 May 2021, revision 2 (a past issue)"

    tiny.fires = tiny.fires[::2]
    tiny.weather["temp"] -= 3
    tiny.text += '[briefing]\nlevels = ["Green", "Red"]\nlimits = [9]\nmore_than = 30\nrecords = "large fires"'
    rebuilt = tiny.build()
    assert all_that_it_says(as_then(rebuilt)) == said
    latest = chosen_briefing(rebuilt.current)
    assert (latest.level_names, latest.records) == (["Green", "Red"], "The records count large fires.")


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"issued": "2026-07-01"}, "No forecast was issued on 2026-07-01.*nearest of 2026-07-17"),
        ({"issued": "July"}, "--issued: 'July' is not a date"),
        ({"issued": "2026-07-20", "revision": 2}, "no revision 2"),
        ({"issued": "2026-07-20", "date": "2026-07-19"}, "covers 2026-07-20 to 2026-08-02"),
        ({"issued": "2026-07-20", "model": "gam"}, "by the model 'adaptive' alone"),
    ],
)
def test_a_briefing_that_was_never_issued_is_refused(demo, tmp_path, choices, words):
    with pytest.raises(firemap.InputError, match=words):
        sheet(demo, tmp_path, **choices)
