"""Against a server on this computer that answers as Open-Meteo's documentation says the service does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import firemap
from firemap.inputs import open_meteo

TODAY = np.datetime64("2021-06-10")
POINTS = np.array([[-123.0, 50.0], [-122.0, 51.0]])
MAY = np.arange("2019-05-01", "2019-06-01", dtype="datetime64[D]")


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        self.server.asked.append((address.path, query))
        status, body = self.server.failures.pop(0) if self.server.failures else self.answer(address.path, query)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def answer(self, path, query):
        first, last = (np.datetime64(query[name]) for name in ("start_date", "end_date"))
        allowed = {"/v1/archive": (np.datetime64("1940-01-01"), TODAY), "/v1/forecast": (TODAY - 92, TODAY + 15)}[path]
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
        places = [{"latitude": float(lat), "hourly": hourly} for lat in query["latitude"].split(",")]
        return 200, places if len(places) > 1 else places[0]

    def log_message(self, *_):
        pass


@pytest.fixture
def service(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.asked, server.failures, server.waits = [], [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPEN_METEO_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(open_meteo, "_today", lambda: TODAY)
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
        ((500, ""), 6, "answered 500"),
        ((200, [{"hourly": {"time": []}}]), 1, "does not hold the hours"),
    ],
)
def test_a_refusal_is_passed_on_without_the_key(service, monkeypatch, failure, asked, words):
    monkeypatch.setenv("OPEN_METEO_API_KEY", "secret")
    service.failures += [failure] * 9
    with pytest.raises(firemap.InputError, match=words) as error:
        open_meteo.noon_weather(POINTS, MAY, None)
    assert [query["apikey"] for _, query in service.asked] == ["secret"] * asked
    assert "secret" not in str(error.value)


def test_a_study_with_no_stations_builds_and_forecasts(service, tiny):
    tiny.edit('path = "weather.csv"', 'source = "open-meteo"\npoints = 3')
    assert "ffmc" in firemap.table(tiny.build(), "map")
    assert {path for path, _ in service.asked} == {"/v1/archive"}
    service.asked.clear()
    results = firemap.forecast(tiny.out, issued=str(TODAY))
    assert [path for path, _ in service.asked] == ["/v1/archive"] * 2 + ["/v1/forecast"]
    assert firemap.table(results, "outlook")["expected"].notna().sum() == 14 * 3
    assert firemap.forecast(tiny.out, issued=str(TODAY)).manifest == results.manifest
    firemap.briefing(results, tiny.folder / "briefing.html")
    assert "Open-Meteo.com" in (tiny.folder / "briefing.html").read_text(encoding="utf-8")
