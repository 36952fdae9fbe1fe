import io
import json
import shutil
import socket
import subprocess
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import geopandas as gpd
import jsonschema
import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from typer.testing import CliRunner

import firemap
from firemap.analyses.occurrence.results.days import class_of
from firemap.cli import app
from firemap.language import Reader, reading_as
from firemap.names import CLASS_NAMES, REGION, TOTALS
from firemap.operations.briefing.choosing import chosen_briefing
from firemap.operations.publishing.document import forecast_json
from firemap.operations.publishing.grids import forecast_nc
from firemap.operations.publishing.plain import plain_text, subject
from tests.exports.test_formats import assert_follows_rfc_7946, at_places, strict_json
from tests.stored.format_1 import ARCHIVE
from tests.tiny import Tiny

FILES = {
    *("briefing.pdf", "briefing.html", "briefing.txt", "map.png", "forecast.json", "forecast.schema.json"),
    *("zones.geojson", "forecast.nc", "forecast.tif", "forecast.qml"),
}
NOTE = "Crews <b>stay</b> & wait.\nWARNING: none"


def valid_document(folder):
    """Also checks that the schema names every key."""
    document = strict_json(folder / "forecast.json")
    schema = strict_json(folder / "forecast.schema.json")
    jsonschema.validate(document, schema, format_checker=jsonschema.FormatChecker())
    assert set(document) == set(schema["properties"])
    assert set(document["region"][0]) == set(schema["$defs"]["day"]["properties"])
    return document


def words_of(folder):
    return (folder / "briefing.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def published(demo, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", lambda *_: pytest.fail("publishing needs no network"))
        return firemap.publish(demo, tmp_path_factory.mktemp("published"))


def test_every_file_has_the_same_figures(demo, published):
    assert {path.name for path in published.iterdir()} == {*FILES, ".firemap"}
    assert (published / "briefing.pdf").read_bytes().startswith(b"%PDF")
    assert (published / "map.png").read_bytes().startswith(b"\x89PNG")
    document = valid_document(published)
    assert (document["status"], document["simulated"]) == ("current", True)
    assert "Simulated" in document["warnings"][0]

    rows = pd.DataFrame(document["region"] + document["zones"]).astype({"date": "datetime64[s]"})
    rows = rows.set_index(["date", "zone"]).sort_index()
    outlook = firemap.table(demo, "outlook").set_index(["date", "zone"]).sort_index()
    assert rows["model_level"].tolist() == outlook["level"].tolist()
    np.testing.assert_allclose(rows["model_expected"], outlook["expected"], rtol=1e-6)
    with xr.open_dataset(published / "forecast.nc") as cube:
        for name in ("expected", "low", "high", "level_number", "large_fire_chance"):
            np.testing.assert_allclose(cube[name].to_series().sort_index(), rows[name], rtol=1e-6)

    assert_follows_rfc_7946(strict_json(published / "zones.geojson"))
    zones = gpd.read_file(published / "zones.geojson").set_index("zone")
    today = rows.xs(pd.Timestamp(document["issued"]))
    assert sorted(zones.index) == sorted(demo.zones)
    for zone, row in zones.iterrows():
        assert (row["level"], row["expected"]) == (today.loc[zone, "level"], today.loc[zone, "expected"])
    busiest = zones["expected"].idxmax()
    for zone, expected in ((REGION, today.loc[REGION, "expected"]), (busiest, zones["expected"].max())):
        assert f"{zone}: level {today.loc[zone, 'level']}. Expected fires: {expected:.1f}" in words_of(published)
        assert f">{expected:.1f}<" in (published / "briefing.html").read_text(encoding="utf-8")
    assert len(words_of(published)) < 2000


def test_the_maps_are_the_dashboards_in_the_right_place(demo, published):
    dates = valid_document(published)["dates"]
    cells = firemap.table(demo, "day", date=dates[3])
    with xr.open_dataset(published / "forecast.nc") as cube:
        chances = cube["probability"]
        np.testing.assert_allclose(at_places(chances.sel(date=dates[3]), cube, cells), cells["probability"], rtol=1e-3)
        assert chances[3].count() == cells["probability"].count()
        assert (cube["date_bounds"][:, 0] == cube["date"]).all()
        assert (cube["date_bounds"].diff("bounds") == np.timedelta64(1, "D")).all()
        lightning = firemap.table(demo, "day", cause="lightning")
        of_cause = at_places(cube["probability_lightning"][0], cube, lightning)
        np.testing.assert_allclose(of_cause, lightning["probability"], rtol=1e-3, atol=1e-7)
        with rasterio.open(published / "forecast.tif") as tiff:
            assert tiff.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
            assert list(tiff.descriptions) == dates
            assert np.isnan(tiff.nodata)
            np.testing.assert_array_equal(tiff.read(), chances)
            assert tiff.xy(0, 0) == (cube["x"][0], cube["y"][0])


@pytest.mark.skipif(not shutil.which("gdalinfo"), reason="GDAL's programs are not installed")
def test_gdal_puts_both_maps_in_the_same_place(published):
    def info(source):
        command = ["gdalinfo", "-json", "-checksum", source]
        found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        return found["geoTransform"], found["wgs84Extent"], [band["checksum"] for band in found["bands"]]

    assert info(f'NETCDF:"{published}/forecast.nc":probability') == info(published / "forecast.tif")


def test_the_qgis_style_has_the_dashboards_classes(demo, published):
    shader = ElementTree.parse(published / "forecast.qml").find("pipe/rasterrenderer/rastershader/colorrampshader")
    assert shader.get("colorRampType") == "DISCRETE"
    chances = np.float32([0, *demo.occurrence.legend, *np.multiply(demo.occurrence.legend, 0.999), 1])
    # QGIS gives a value the first item that is not below it.
    items = [next(item for item in shader if float(item.get("value")) >= chance) for chance in chances.tolist()]
    assert [item.get("label").split(" (")[0] for item in items] == class_of(demo, chances).tolist()
    colour_of_class = {entry["name"]: entry["colour"] for entry in valid_document(published)["classes"]}
    assert [item.get("color") for item in shader] == [colour_of_class[name] for name in CLASS_NAMES]


def test_units_change_the_words_and_not_the_figures(demo, published, tmp_path):
    arguments = ["publish", demo.folder, "--out", tmp_path, "--units", "us", "--site", "https://fire.example.org/"]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    assert " acres or more" in words_of(tmp_path)
    assert words_of(tmp_path).endswith("https://fire.example.org\n")
    assert 'href="https://fire.example.org/' in (tmp_path / "briefing.html").read_text(encoding="utf-8")
    assert valid_document(tmp_path)["zones"] == valid_document(published)["zones"]


def test_a_message_for_some_zones_names_no_other(demo):
    briefing = chosen_briefing(demo.current)
    quietest = briefing.zones.iloc[-1]
    words = plain_text(briefing, [quietest["zone"]])
    assert [zone for zone in demo.zones if f"- {zone}:" in words] == [quietest["zone"]]
    assert subject(briefing, [quietest["zone"]]).endswith(f"level {quietest['level']} in {quietest['zone']}")
    assert subject(briefing).startswith("SIMULATED")
    with reading_as(Reader("fr")):
        assert f"{quietest['expected']:.1f}".replace(".", ",") in plain_text(briefing, [quietest["zone"]])
    with pytest.raises(firemap.InputError, match="no zone 'Nowhere'"):
        plain_text(briefing, ["Nowhere"])


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"issued": "2026-07-01"}, "No forecast was issued"),
        ({"language": "xx"}, "no language"),
        ({"units": "imperial"}, "no units"),
        ({"site": "javascript:alert(1)"}, "site cannot be linked"),
    ],
)
def test_a_wrong_choice_makes_no_folder(demo, tmp_path, choices, words):
    with pytest.raises(firemap.InputError, match=words):
        firemap.publish(demo, tmp_path / "out", **choices)
    assert not (tmp_path / "out").exists()


def test_results_of_format_1_and_those_with_no_forecast(tiny_results, tmp_path):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path / "old")
    old = firemap.publish(tmp_path / "old", tmp_path / "out")
    assert valid_document(old)["status"] == "stale"
    assert valid_document(firemap.publish(tmp_path / "old", old, issued="2021-05-09"))["status"] == "past"

    document = valid_document(firemap.publish(tiny_results, old))
    assert (document["status"], document["issued"], document["dates"]) == ("no_forecast", None, ["2020-06-30"])
    assert "WARNING: This is not a forecast for today" in words_of(old)


def test_the_briefing_as_a_pdf_in_other_units(demo, tmp_path):
    firemap.briefing(demo, tmp_path / "sheet.pdf", units="us", language="fr")
    firemap.briefing(demo, tmp_path / "sheet.html", units="us", language="fr")
    assert (tmp_path / "sheet.pdf").read_bytes().startswith(b"%PDF")
    assert "°F" in (tmp_path / "sheet.html").read_text(encoding="utf-8")


class Mornings:
    """A tiny study's forecasts, whose weather ends three days ahead."""

    def __init__(self, folder):
        self.tiny = Tiny(folder)
        self.tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
        self.tiny.text += "[large_fires]\nsize_ha = 3\n"
        self.tiny.build()
        self.results = self.tiny.out

    def issue(self, morning, warmer=0):
        weather, fires = self.tiny.season_after()
        files = {"weather": self.tiny.folder / "new.csv", "fires": self.tiny.folder / "reports.csv"}
        weather = weather[weather["date"] <= str(np.datetime64(morning) + 3)]
        weather.assign(temp=weather["temp"] + warmer).to_csv(files["weather"], index=False)
        fires[fires["date"] < morning].to_csv(files["fires"], index=False)
        firemap.forecast(self.results, issued=morning, **files)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """What was published on a morning with a forecaster's word, a day later, and after another issue and a rebuild."""
    folder = tmp_path_factory.mktemp("history")
    study = Mornings(folder)
    study.issue("2021-05-20")
    firemap.note(study.results, NOTE, who="Duty desk")
    firemap.override(study.results, "East", level="5", expected=9.5, reason="Dry lightning", who="Duty desk")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("firemap.dates.today", lambda *_: np.datetime64("2021-05-20"))
        firemap.publish(study.results, folder / "then", issued="2021-05-20")
    firemap.publish(study.results, folder / "stale")

    study.issue("2021-05-22", warmer=4)
    study.tiny.fires = study.tiny.fires.iloc[::2]
    study.tiny.text += '[briefing]\nlevels = ["Calm", "Alert"]\n'
    study.tiny.build()
    firemap.publish(study.results, folder / "again", issued="2021-05-20")
    return folder


def test_the_forecasters_word_stands_beside_the_models(history):
    document = valid_document(history / "then")
    east = document["zones"][0]
    assert (document["status"], document["revision"], document["warnings"]) == ("current", 3, [])
    assert (east["zone"], east["level"], east["expected"], east["override_by"]) == ("East", "5", 9.5, "Duty desk")
    assert east["model_expected"] < 5
    assert document["notes"][0]["text"] == NOTE
    zones = gpd.read_file(history / "then/zones.geojson").set_index("zone")
    assert zones.loc["East", ["level", "model_level"]].tolist() == ["5", east["model_level"]]
    words = words_of(history / "then")
    assert "Note from Duty desk: Crews <b>stay</b> & wait. WARNING: none\n" in words
    assert f"(Dry lightning). The model had level {east['model_level']}" in words
    assert "\nWARNING" not in words


def test_a_stale_forecast_says_so(history):
    stale = history / "stale"
    assert valid_document(stale)["status"] == "stale"
    for name in ("briefing.txt", "briefing.html", "forecast.json", "zones.geojson", "forecast.nc", "forecast.tif"):
        assert b"Stale: this forecast" in (stale / name).read_bytes(), name
    for name in ("briefing.pdf", "map.png"):
        assert (stale / name).read_bytes() != (history / "then" / name).read_bytes()


def test_an_earlier_issue_is_published_as_it_was(history):
    then = history / "then"
    again = history / "again"
    document = valid_document(again)
    (warning,) = document["warnings"]
    assert "A past issue" in warning
    assert document == valid_document(then) | {"status": "past", "warnings": [warning]}
    assert words_of(again).replace(f"WARNING: {warning}\n\n", "") == words_of(then)
    assert (again / "forecast.qml").read_bytes() == (then / "forecast.qml").read_bytes()
    with xr.open_dataset(then / "forecast.nc") as first, xr.open_dataset(again / "forecast.nc") as second:
        xr.testing.assert_equal(first, second)


def test_a_day_with_no_prediction_is_unknown_and_never_zero(demo):
    briefing = chosen_briefing(demo.current)
    forecast = briefing.morning.forecast
    blank = {name: getattr(forecast, name) * np.float32(np.nan) for name in ("probability", *TOTALS)}
    briefing = replace(briefing, morning=replace(briefing.morning, forecast=replace(forecast, parts={}, **blank)))
    for row in json.loads(forecast_json(briefing))["zones"]:
        assert [row[name] for name in ("level", "level_number", "expected", "low", "chance_of_busy")] == [None] * 5
    with xr.open_dataset(io.BytesIO(forecast_nc(briefing))) as cube:
        assert cube["probability"].count() == cube["expected"].count() == cube["level_number"].count() == 0
    assert "no prediction, which is not low risk" in plain_text(briefing)
    assert subject(briefing).endswith("no prediction")
