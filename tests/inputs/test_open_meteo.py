"""Against a server on this computer that answers as Open-Meteo's documentation says the service does."""

import datetime as dt
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import firemap
from firemap import dates
from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.inputs import open_meteo
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.members import standing_members

TODAY = np.datetime64("2021-06-10")
NOT_IN_PLAN = {"error": True, "reason": "This API endpoint requires the API Professional or Enterprise plan"}
MEMBERS = 5
POINTS = np.array([[-123.0, 50.0], [-122.0, 51.0]])
MAY = np.arange("2019-05-01", "2019-06-01", dtype="datetime64[D]")


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        self.server.asked.append((address.path, query))
        status, body = self.server.failures.pop(0) if self.server.failures else self.answer(address.path, query)
        self.server.after_request()
        with suppress(OSError):  # the client has given up
            if body == "hangs":
                time.sleep(0.6)
            self.send_response(status)
            self.end_headers()
            for _ in range(20 if body == "trickles" else 0):
                self.wfile.write(b" ")
                time.sleep(0.05)
            self.wfile.write(json.dumps(body).encode())

    def answer(self, path, query):
        first, last = (np.datetime64(query[name]) for name in ("start_date", "end_date"))
        if path != "/v1/forecast" and query.get("apikey") == "standard":
            return 403, NOT_IN_PLAN
        today = np.datetime64(self.server.now.date())
        allowed = {
            "/v1/archive": (np.datetime64("1940-01-01"), today),
            "/v1/forecast": (today - 92, today + 15),
            "/v1/ensemble": (today - 92, today + 35),
        }[path]
        if first < allowed[0] or last > allowed[1] or (query["timezone"], query["timeformat"]) != ("GMT", "unixtime"):
            return 400, {"error": True, "reason": "Parameter 'start_date' is out of allowed range"}
        seconds = np.arange(first, last + 1, np.timedelta64(1, "h")).astype("datetime64[s]").astype(int)
        hour, day = seconds // 3600 % 24, seconds // 86400
        values = {
            "temperature_2m": hour + day % 7 / 10,
            "relative_humidity_2m": 30 + day % 50,
            "wind_speed_10m": 5 + day % 11,
            "precipitation": (hour == 21) * (day % 5 == 0) * 4.0,
        }
        hourly = {"time": seconds.tolist()} | {name: values[name].tolist() for name in query["hourly"].split(",")}
        for member in range(1, MEMBERS if path == "/v1/ensemble" else 0):  # each is a degree warmer than the last
            of_member = values | {"temperature_2m": values["temperature_2m"] + member}
            hourly |= {f"{name}_member{member:02}": of_member[name].tolist() for name in query["hourly"].split(",")}
        places = [{"latitude": float(lat), "hourly": hourly} for lat in query["latitude"].split(",")]
        return 200, places if len(places) > 1 else places[0]

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.asked, server.failures, server.waits = [], [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPEN_METEO_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        server.now, server.after_request = dt.datetime(2021, 6, 10, 14, tzinfo=dt.UTC), lambda: None
        monkeypatch.setattr(dates, "now", lambda: server.now)
        monkeypatch.setattr(open_meteo, "sleep", server.waits.append)
        yield server
        server.shutdown()


@pytest.mark.parametrize(("timezone", "hour"), [("America/Vancouver", 20), (None, 20), ("Australia/Sydney", 2)])
def test_readings_are_of_noon_in_standard_time(service, timezone, hour):
    table = open_meteo.noon_weather(POINTS[:1], MAY, timezone)
    day = MAY.astype(int)
    np.testing.assert_allclose(table["temp"], hour + day % 7 / 10)
    np.testing.assert_allclose(table["rain"], 4 * ((day - 1) % 5 == 0))  # it fell after noon the day before


def test_it_backs_off_and_then_asks_nothing_twice(service):
    minutely = {"error": True, "reason": "Minutely API request limit exceeded. Please try again in one minute."}
    service.failures += [(503, "busy"), (502, "busy"), (429, minutely)]
    first = open_meteo.noon_weather(POINTS, MAY, None)
    assert service.waits == [1, 2, 61]
    service.asked.clear()
    assert open_meteo.noon_weather(POINTS, MAY, None).equals(first)
    assert service.asked == []


@pytest.mark.parametrize(
    ("failure", "asked", "words"),
    [
        ((429, {"error": True, "reason": "Daily API request limit exceeded."}), 1, "Daily API request limit"),
        ((400, {"error": True, "reason": "Latitude must be in range"}), 1, "Latitude must be"),
        ((400, {"error": True, "reason": "The supplied API key is invalid."}), 1, "Check OPEN_METEO_API_KEY"),
        ((403, NOT_IN_PLAN), 1, "takes the Professional plan"),
        ((200, "hangs"), 3, "did not answer within"),
        ((200, "trickles"), 3, "did not answer within"),
        ((500, ""), 6, "answered 500"),
        ((200, [{"hourly": {"time": []}}]), 1, "does not hold the hours"),
    ],
)
def test_a_refusal_is_passed_on_without_the_key(service, monkeypatch, failure, asked, words):
    monkeypatch.setenv("OPEN_METEO_API_KEY", "secret")
    monkeypatch.setattr(open_meteo, "ANSWER_SECONDS", 0.3 if "answer within" in words else 45)
    service.failures += [failure] * 9
    with pytest.raises(firemap.InputError, match=words) as error:
        open_meteo.noon_weather(POINTS, MAY, None)
    assert [query["apikey"] for _, query in service.asked] == ["secret"] * asked
    assert "secret" not in str(error.value)
    assert ("again later" in str(error.value)) == (failure[0] not in (400, 403) and "hold" not in words)


@pytest.fixture
def fetched(service, tiny):
    tiny.edit('path = "weather.csv"', 'source = "open-meteo"\npoints = 3')
    tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
    assert "ffmc" in firemap.table(tiny.build(), "map")
    assert {path for path, _ in service.asked} == {"/v1/archive"}
    service.asked.clear()
    return tiny


def test_a_morning_job_needs_no_date_fetches_each_day_once_and_survives_a_failure(service, fetched):
    results = firemap.forecast(fetched.out)
    assert results.forecast.issued == str(TODAY)
    assert firemap.table(results, "outlook")["expected"].notna().sum() == 14 * 3
    assert firemap.forecast(fetched.out).manifest == results.manifest
    firemap.briefing(results, fetched.folder / "briefing.html")
    assert "Open-Meteo.com" in (fetched.folder / "briefing.html").read_text(encoding="utf-8")

    service.now += dt.timedelta(days=1)
    service.failures += [(503, "busy")] * 6
    with pytest.raises(firemap.InputError, match="answered 503"):
        firemap.forecast(fetched.out)
    assert firemap.open_results(fetched.out).manifest == results.manifest
    service.asked.clear()
    assert firemap.forecast(fetched.out).forecast.issued == str(TODAY + 1)
    asked = [(path, query["start_date"]) for path, query in service.asked]
    assert asked == [("/v1/forecast", "2021-06-03"), ("/v1/ensemble", "2021-06-10")]

    for issued in (TODAY, TODAY + 2):
        with pytest.raises(firemap.InputError, match="gives today's forecast, and today is 2021-06-11"):
            firemap.forecast(fetched.out, issued=str(issued))


def test_the_standard_plan_forecasts_without_the_archive(service, fetched, monkeypatch):
    monkeypatch.setenv("OPEN_METEO_API_KEY", "standard")
    results = firemap.forecast(fetched.out)
    assert firemap.table(results, "daily_totals", season=2021)["logistic"][:54].notna().all()
    assert [path for path, _ in service.asked].count("/v1/archive") == 1
    assert any("ensemble was not to be had" in note and "403" in note for note in results.forecast.notes)
    assert standing_members(InputLog.of(results), OperationalModels(results)) is None


def test_the_days_ahead_are_the_ensembles_and_the_days_past_are_not(service, fetched):
    results = firemap.forecast(fetched.out)
    members = standing_members(InputLog.of(results), OperationalModels(results))
    assert len(members) == MEMBERS * 14 * 3
    plain = 20 + members["date"].to_numpy("M8[D]").astype(int) % 7 / 10
    np.testing.assert_allclose(members["temp"], plain + members["member"].astype(int))

    fed = firemap.table(results, "fed_weather")
    days = fed["date"].to_numpy("M8[D]")
    np.testing.assert_allclose(fed["temp"], 20 + days.astype(int) % 7 / 10 + np.where(days >= TODAY, 2, 0))


@pytest.mark.parametrize("hour", [7, 23], ids=["the region's midnight", "UTC's"])
def test_a_run_that_goes_on_past_midnight_is_of_the_day_that_it_started(service, fetched, hour):
    service.now = service.now.replace(day=11 if hour == 7 else 10, hour=hour, minute=59, second=59)
    service.after_request = lambda: setattr(service, "now", service.now + dt.timedelta(seconds=1))
    results = firemap.forecast(fetched.out)
    assert results.forecast.issued == str(TODAY)
    assert min(results.forecast.forecast_weather) == str(TODAY)
    assert len(results.forecast.forecast_weather) == 14
