"""Mornings on which a feed is dead, stuck or changed, or on which the job did not run."""

import shutil

import numpy as np
import pandas as pd

import firemap
from firemap.inputs import open_meteo
from firemap.store.issues import issues_of
from tests.operations.daily.conftest import TOKEN
from tests.operations.daily.servers import ArcGIS
from tests.tiny import Tiny


def test_fires_that_cannot_be_had_are_unknown_until_they_come(agency, web, mail):
    agency.text += f'[[send]]\nto = "{mail.url("chief")}"\nlevel = "Red"\n'
    assert agency.run().fires_through == "2021-05-09"
    agency.wake(11, "weather")
    for answer in (500, b"Service unavailable\n", b"when,place\n2021-05-10,Alder\n"):
        web.routes["/fires.csv"] = answer
        report = agency.fail("Feed of fires")
        assert (report.revision, report.fires_through) == (1, "2021-05-09")
    assert np.isnan(agency.observed(10))
    assert len(mail.to("crew")) == 2
    assert "fire reports did not arrive" in mail.body("crew")
    assert ["some data is missing" in subject for subject in mail.subjects("chief")] == [True]
    assert "briefing was issued, but" in mail.subjects("admin")[0]

    agency.wake(12)
    assert agency.run().fires_through == "2021-05-11"
    assert agency.observed(10) > 0


def test_an_export_that_stuck_early_in_a_day_does_not_complete_it_and_soon_alarms(agency, web, mail):
    fires = agency.fires
    early = pd.concat([fires[fires["date"] < "2021-05-10"], fires[fires["date"] == "2021-05-10"].head(1)])
    web.routes["/fires.csv"] = early.to_csv(index=False).encode()
    agency.run()
    agency.wake(11, "weather")
    web.routes["/fires.csv"] = early.assign(exported="11 May").to_csv(index=False).encode()
    assert agency.run().fires_through == "2021-05-09"  # one quiet day is plausible here
    assert not mail.to("admin")
    agency.wake(13, "weather")
    assert agency.fail("nothing new after 2021-05-09").fires_through == "2021-05-09"
    assert "may be stuck" in mail.body("admin")


def test_a_stuck_forecast_stands_in_as_far_as_it_reaches_and_never_passes_for_readings(agency, web, mail):
    agency.text += f'[[send]]\nto = "{mail.url("chief")}"\nlevel = "Red"\nlanguage = "fr"\n'
    agency.run()
    agency.wake(11, "fires")
    web.routes["/weather.csv"] = agency.weather_on(10).assign(exported="11 May").to_csv(index=False).encode()
    agency.fail("Feed of weather: it has nothing new")
    assert "rests on older weather" in mail.body("crew")
    assert firemap.open_results(agency.results).forecast.forecast_weather["2021-05-10"] == "2021-05-10"

    agency.wake(20, "fires")
    assert agency.fail("There is no weather").revision is None
    assert "NO BRIEFING" in mail.subjects("crew")[-1] and "NO BRIEFING" in mail.subjects("admin")[-1]
    assert "not mean a quiet day" in mail.body("crew")
    assert len(mail.to("chief")) == 2
    assert "No run came to its end from 2021-05-12 to 2021-05-19" in mail.body("admin")

    agency.wake(20)
    kinds = [delivery.kind for delivery in agency.run().deliveries]
    assert kinds == ["briefing", "below level"]


def test_the_off_season_is_silent(agency, web, mail):
    agency.today = "2021-01-15"
    web.routes.clear()
    report = agency.run()
    assert not (report.is_in_season or report.deliveries or mail.received)
    assert any("404" in note for note in report.notes)


def serve_by_morning(agency, days):
    for day in days:
        yesterdays = agency.fires[agency.fires["date"] == f"2021-05-{day - 1:02}"]
        agency.web.routes[f"/fires-{day}.csv"] = yesterdays.to_csv(index=False).encode()
        agency.web.routes[f"/weather-{day}.csv"] = agency.weather_on(day).to_csv(index=False).encode()


def test_missed_mornings_are_caught_up_and_only_todays_is_sent(agency, mail):
    agency.run()
    agency.edit("/weather.csv", "/weather-{date:%d}.csv")
    agency.edit("/fires.csv", "/fires-{date:%d}.csv")
    serve_by_morning(agency, [11, 12])
    agency.wake(12)
    assert agency.run().fires_through == "2021-05-11"
    assert agency.observed(10) > 0
    mornings = [str(issue.morning) for issue in issues_of(firemap.open_results(agency.results))]
    assert mornings == ["2021-05-10", "2021-05-11", "2021-05-12"]
    assert ["May 11" in subject or "11 May" in subject for subject in mail.subjects("crew")] == [False, False]


def test_a_day_whose_file_is_missing_is_never_taken_for_a_quiet_one(agency):
    agency.run()
    agency.edit("/fires.csv", "/fires-{date:%d}.csv")
    serve_by_morning(agency, [12])
    agency.wake(12)
    assert agency.fail("2021-05-10 to 2021-05-10 were never fetched").fires_through == "2021-05-09"
    assert np.isnan(agency.observed(10))
    serve_by_morning(agency, [11])
    assert agency.run().fires_through == "2021-05-11"
    assert agency.observed(10) > 0


def test_a_feed_of_the_last_day_alone_cannot_make_up_for_a_missed_morning(agency, web):
    agency.run()
    agency.wake(12)
    web.routes["/fires.csv"] = agency.fires[agency.fires["date"] == "2021-05-11"].to_csv(index=False).encode()
    assert agency.fail("never fetched").fires_through == "2021-05-09"


def test_a_layer_and_a_path_give_the_same_forecast_as_the_command(agency, web, tmp_path, built):
    fires = agency.fires[agency.fires["date"] < agency.today]
    evenings = (pd.to_datetime(fires["date"]) + pd.Timedelta(hours=21)).dt.tz_localize("America/Vancouver")
    features = [
        {
            "attributes": {"OBJECTID": number, "Found": int(evening.timestamp() * 1000), "cause": fire.cause},
            "geometry": {"x": fire.lon, "y": fire.lat},
        }
        for number, (fire, evening) in enumerate(zip(fires.itertuples(), evenings, strict=True))
    ]
    fields = [{"name": "Found", "type": "esriFieldTypeDate"}, {"name": "cause", "type": "esriFieldTypeString"}]
    url = ArcGIS(fields, features, max_record_count=10, token=TOKEN).serve(web)
    agency.edit(f'"{web.url}/fires.csv"', f'"{url}", rename = {{ Found = "date" }}')
    agency.edit(f"{web.url}/weather.csv", "in/*.csv")
    (tmp_path / "in").mkdir()
    agency.weather_on(10).to_csv(tmp_path / "in" / "weather.csv", index=False)
    fires.to_csv(tmp_path / "fires.csv", index=False)
    by_hand = shutil.copytree(built.out, tmp_path / "by_hand")
    firemap.forecast(by_hand, weather=tmp_path / "in" / "weather.csv", fires=tmp_path / "fires.csv")

    agency.run()
    pd.testing.assert_frame_equal(firemap.table(agency.results, "outlook"), firemap.table(by_hand, "outlook"))
    assert agency.observed(9) == (fires["cause"][-3:] != "U").sum()


def test_open_meteo_is_asked_only_if_the_job_names_it(agency, web, mail, tmp_path, monkeypatch):
    def noon_weather(points, days, *_):
        rows = pd.DataFrame(points, columns=["lon", "lat"]).merge(pd.DataFrame({"date": days}), "cross")
        readings = np.random.default_rng(0).uniform([10, 30, 5, 0], [25, 70, 20, 2], (len(rows), 4))
        rows[["temp", "rh", "wind", "rain"]] = readings
        return open_meteo.completed(rows.assign(modelled=True))

    monkeypatch.setenv("OPEN_METEO_URL", web.url)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "fetching").mkdir()
    tiny = Tiny(tmp_path / "fetching")
    tiny.edit('path = "weather.csv"', 'source = "open-meteo"\npoints = 3')
    tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
    with monkeypatch.context() as patch:
        patch.setattr(open_meteo, "noon_weather", noon_weather)
        tiny.build()
        agency.edit('"results"', '"fetching/results"')
        agency.edit(f"{web.url}/weather.csv", "open-meteo")
        assert agency.run().revision == 1
    assert web.asked("/v1/ensemble")

    agency.wake(11)
    assert agency.fail("Feed of open-meteo.*Open-Meteo refused").revision == 1
    web.requests.clear()
    agency.edit('"open-meteo"', f'"{web.url}/gone.csv"')
    assert agency.fail("Feed of weather").revision == 1
    agency.edit(f'weather = "{web.url}/gone.csv"', "")
    agency.fail("weather is missing")
    assert {request.route for request in web.requests} == {"/gone.csv", "/fires.csv"}


def test_strikes_are_fed_in_and_a_dead_feed_of_them_is_said(agency, web, mail, tmp_path):
    (tmp_path / "stormy").mkdir()
    tiny = Tiny(tmp_path / "stormy")
    tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
    tiny.text += '\n[lightning]\npath = "fires.csv"\n'
    tiny.build()
    agency.edit('"results"', f'"stormy/results"\nlightning = "{web.url}/strikes.csv"')
    web.routes["/strikes.csv"] = web.routes["/fires.csv"]
    agency.run()
    assert len(firemap.open_results(tiny.out).table("forecast/fed_strikes")) == 27
    agency.wake(14)
    agency.fail("Feed of lightning: it has nothing new after 2021-05-09")
    assert "strikes did not arrive" in mail.body("crew")
