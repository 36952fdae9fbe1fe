"""Downloads and ArcGIS layers, each up to the file that the forecast is given."""

import base64
import gzip
import html
import io
import json
import logging
import zipfile
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

from firemap.errors import InputError
from firemap.operations.daily.arcgis_table import Form
from firemap.operations.daily.fetching import Fetcher
from firemap.operations.daily.job import Feed, Limits
from firemap.operations.daily.secrets import Secrets, private_logs
from firemap.study import Fires
from tests.operations.daily.conftest import TOKEN
from tests.operations.daily.servers import LAYER, ArcGIS, refusing_port, web_server

TABLE = b"date,lat,lon\n2021-05-01,52,-125\n"
MORNING = np.datetime64("2021-05-10")
EVENING = 1620531000000  # 03:30 UTC on 9 May 2021, which is still the 8th in Vancouver
MIDNIGHT = 1620518400000


@pytest.fixture
def fetch(tmp_path):
    def fetch(source, seconds=20, timezone=None, causes=None, **settings):
        scratch = tmp_path / str(len(list(tmp_path.iterdir())))
        scratch.mkdir()
        limits = Limits(tries=2, pause_seconds=0, download_seconds=seconds, download_mb=1)
        fetcher = Fetcher(tmp_path, scratch, limits, Secrets(["FEED_TOKEN"]))
        form = Form(Fires(path="fires.csv", causes=causes or {}), timezone, "America/Vancouver")
        (path,) = fetcher.files(Feed(source=source, **settings), "fires", form, MORNING, MORNING - 5)
        return path

    return fetch


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("fires.csv", content)
    return archive.getvalue()


BOMB = bytes(3_000_000)
FAULTS = {
    "status": (503, "answered 503"),
    "nothing": (b"", "empty"),
    "login": (b"\n<!DOCTYPE html><title>Sign in</title>", "web page"),
    "error as JSON": (b'{"message": "quota"}', "no GeoJSON"),
    "first page": (b'{"type": "FeatureCollection", "properties": {"exceededTransferLimit": true}}', "first page"),
    "cut at the source": (TABLE + b"2021-05-02,5", "middle of a row"),
    "cut on the way": (lambda request: request.answer(TABLE, Content_Length=999), "broke off"),
    "cut gzip": (gzip.compress(TABLE)[:-6], "broke off"),
    "large": (BOMB, "limit of 1 MB"),
    "large encoding": (lambda request: request.answer(gzip.compress(BOMB), Content_Encoding="gzip"), "limit of 1 MB"),
    "large gzip": (gzip.compress(BOMB), "limit of 1 MB"),
    "large zip": (zipped(BOMB), "limit of 1 MB"),
    "hangs": (lambda request: request.hang(), "within"),
    "drips": (lambda request: request.drip(b"HTTP/1.0 200 OK\r\n\r\n"), "within"),
    "drips a header": (lambda request: request.drip(b"HTTP/1.0 200 OK\r\nX: "), "within"),
    "circles": (lambda request: request.answer(b"", 302, Location="/f"), "more than 5 times"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_is_not_the_whole_table_is_refused(fetch, web, fault):
    web.routes["/f"], words = FAULTS[fault]
    with pytest.raises(InputError, match=words):
        fetch(f"{web.url}/f", seconds=0.15 if words == "within" else 20)


def test_a_refused_connection_is_named_without_its_address(fetch):
    with refusing_port() as port, pytest.raises(InputError, match="cannot be reached") as error:
        fetch(f"http://127.0.0.1:{port}/f?token=${{FEED_TOKEN}}")
    assert str(port) not in str(error.value)


def test_dates_and_secrets_are_filled_in_and_a_passing_failure_is_tried_again(fetch, web):
    answers = [502, gzip.compress(TABLE)]
    web.routes["/20210509.gz"] = lambda request: answers.pop(0)
    path = fetch(web.url + "/{date-1:%Y%m%d}.gz?from={since}&key=${FEED_TOKEN}", headers={"X-Key": "${FEED_TOKEN}"})
    assert (path.name, path.read_bytes()) == ("fires.csv", TABLE)
    assert web.requests[-1].query == {"from": "2021-05-05", "key": TOKEN}
    assert web.requests[-1].headers["X-Key"] == TOKEN


def test_a_redirect_is_followed_only_on_the_same_server(fetch, web):
    web.routes |= {"/old": lambda request: request.answer(b"", 301, Location="/new"), "/new": TABLE}
    assert fetch(f"{web.url}/old").read_bytes() == TABLE
    with web_server() as other:
        web.routes["/old"] = lambda request: request.answer(b"", 302, Location=f"{other.url}/new")
        with pytest.raises(InputError, match="another host"):
            fetch(f"{web.url}/old", token="${FEED_TOKEN}")
        assert not other.requests


@pytest.mark.parametrize(
    "spelling",
    [
        TOKEN.upper(),
        quote(TOKEN),
        quote(quote(TOKEN, safe="")),
        json.dumps(TOKEN).replace("/", "\\/"),
        "".join(f"&#{ord(letter)};" for letter in html.escape(TOKEN)),
        TOKEN.encode().hex(),
        *(base64.b64encode(f"{user}:{TOKEN}".encode()).decode() for user in ("a", "ab", "abc")),
    ],
)
def test_a_secret_is_hidden_however_it_is_spelled(spelling):
    hidden = Secrets(["FEED_TOKEN"]).hidden(f"It said {spelling}.")
    assert hidden.startswith("It said ") and "***" in hidden
    assert len(hidden) <= len("It said ***.") + 9  # Base64 leaves the user's name, and the odd bits at the end


def test_the_logs_stay_private_until_the_last_of_two_runs_ends():
    first, second = private_logs(), private_logs()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert not logging.getLogger("httpx").propagate
    assert logging.getLogger("httpx").propagate


def layer_of(count, **settings):
    features = [
        {"attributes": {"OBJECTID": 3 * number, "Found": EVENING}, "geometry": {"x": -125.0, "y": 52 + number / 1000}}
        for number in range(count)
    ]
    return ArcGIS([{"name": "Found", "type": "esriFieldTypeDate"}], features, **settings)


@pytest.mark.parametrize("count", [0, 10, 23])
@pytest.mark.parametrize("settings", [{}, {"short_by": 3}, {"can_page": False}, {"can_page": False, "short_by": 3}])
def test_every_feature_of_a_layer_comes_once(fetch, web, count, settings):
    url = layer_of(count, max_record_count=10, token=TOKEN, **settings).serve(web)
    table = pd.read_csv(fetch(url, token="${FEED_TOKEN}", where="Found >= DATE '{since}'", rename={"Found": "date"}))
    assert list(table) == ["OBJECTID", "date", "lon", "lat"]
    assert table["OBJECTID"].tolist() == list(range(0, 3 * count, 3))
    np.testing.assert_allclose(table["lat"].astype(float), 52 + np.arange(count) / 1000)
    assert {request.query["where"] for request in web.asked(f"{LAYER}/query")} == {"Found >= DATE '2021-05-05'"}
    assert not any("token" in request.query for request in web.requests)


@pytest.mark.parametrize(
    ("settings", "token", "words"),
    [
        ({"token": "another"}, "${FEED_TOKEN}", "498: its token is wrong"),
        ({"token": "another"}, None, "499: it needs a token"),
        ({"fails_from": 10}, None, "error 500"),
        ({"short_by": 10, "can_page": False}, None, "counts 23 features, but gave only 0"),
    ],
)
def test_an_error_inside_a_200_gives_no_table(fetch, web, settings, token, words):
    with pytest.raises(InputError, match=words) as error:
        fetch(layer_of(23, max_record_count=10, **settings).serve(web), token=token)
    assert TOKEN not in str(error.value)


PACIFIC = {"timeZone": "Pacific Standard Time", "timeZoneIANA": "America/Los_Angeles", "respectsDaylightSaving": True}
EASTERN = {"timeZone": "Eastern Standard Time", "timeZoneIANA": "America/New_York", "respectsDaylightSaving": True}


@pytest.mark.parametrize(
    ("kind", "value", "description", "timezone", "written"),
    [
        ("Date", EVENING, {}, None, "2021-05-08 20:30:00"),
        ("Date", EVENING, {}, "America/Vancouver", "2021-05-08T20:30:00-07:00"),
        ("Date", EVENING, {"dateFieldsTimeReference": PACIFIC}, None, "2021-05-08 20:30:00"),
        ("Date", EVENING, {"datesInUnknownTimezone": True}, None, "2021-05-09 03:30:00"),
        ("Date", MIDNIGHT, {}, None, "2021-05-09"),
        ("Date", MIDNIGHT + 4 * 3600_000, {"dateFieldsTimeReference": EASTERN}, None, "2021-05-09"),
        ("DateOnly", "2021-05-09", {}, None, "2021-05-09"),
        ("TimestampOffset", "2021-05-09T00:30:00-03:00", {}, None, "2021-05-08 20:30:00"),
    ],
)
def test_a_layers_dates_become_the_studys_local_ones(fetch, web, kind, value, description, timezone, written):
    features = [{"attributes": {"OBJECTID": number, "date": date}} for number, date in enumerate([value, None])]
    url = ArcGIS([{"name": "date", "type": f"esriFieldType{kind}"}], features, description).serve(web)
    table = pd.read_csv(fetch(url, timezone=timezone), keep_default_na=False)
    assert table["date"].tolist() == [written, ""]


@pytest.mark.parametrize(("listed", "written"), [("Lightning", ["Lightning", "7", ""]), ("1", ["1", "7", ""])])
def test_coded_values_are_as_the_study_lists_them_and_no_geometry_is_no_position(fetch, web, listed, written):
    domain = {"type": "codedValue", "name": "Causes", "codedValues": [{"name": "Lightning", "code": 1}]}
    square = {"rings": [[[0, 0], [0, 2], [2, 2], [2, 0], [0, 0]]]}
    features = [
        {"attributes": {"OBJECTID": number, "cause": cause}, "geometry": geometry}
        for number, (cause, geometry) in enumerate([(1, square), (7, None), (None, {"x": "NaN", "y": "NaN"})])
    ]
    url = ArcGIS([{"name": "cause", "type": "esriFieldTypeSmallInteger", "domain": domain}], features).serve(web)
    table = pd.read_csv(fetch(f"{url}/query?where=1%3D1&f=geojson", causes={"natural": [listed]}), dtype=str).fillna("")
    assert table["cause"].tolist() == written
    assert table["lat"].tolist() == ["1.0", "", ""]
