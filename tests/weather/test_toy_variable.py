"""One more row in the table of weather variables is all that a further daily reading takes."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.weather import read_days
from firemap.study import Weather
from firemap.weather.variables import WEATHER, Range, Variable
from tests.tiny import Tiny

# The study file's keys are made from the table as firemap is imported, so the row is added in a new process.
SCRIPT = """
import json
import sys
from pathlib import Path

from firemap.weather.variables import WEATHER, Range, Variable

WEATHER["soil"] = Variable("Soil moisture", "m³/m³", possible=Range(0, 0.6), usual_names=("soil water",), decimals=3)

import firemap
from firemap.analyses.occurrence.views import pictures
from firemap.weather.variables import weather_variable

folder = Path(sys.argv[1])
check = firemap.check_study(folder / "study.toml")
results = firemap.build_study(folder / "study.toml", folder / "results")
firemap.table(results, "map", date="2020-06-10").to_csv(folder / "map.csv")
seen = {
    "summary": check.summary,
    "audit": check.audit.to_dict("records"),
    "predictors": results.occurrence.predictors.weather,
    "layers": pictures.weather_layers(results),
    "unit": weather_variable("soil").unit,
}
results = firemap.forecast(folder / "results", weather=folder / "later.csv", issued="2021-05-10")
firemap.table(results, "map", date="2021-05-10").to_csv(folder / "forecast.csv")
(folder / "seen.json").write_text(json.dumps(seen, default=str))
"""
SOIL_BY_STATION = {"A": 0.1, "B": 0.2, "C": 0.3}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The study's file has the column under its usual name, and the forecast's under the row's own."""
    tiny = Tiny(tmp_path_factory.mktemp("toy"))
    later, _ = tiny.season_after()
    later.assign(soil=0.4321).to_csv(tiny.folder / "later.csv", index=False)
    soil = tiny.weather["station"].map(SOIL_BY_STATION)
    is_slip = (tiny.weather["station"] == "A") & (tiny.weather["date"] == "2020-06-09")
    tiny.weather["Soil water (m³/m³)"] = soil.mask(is_slip, 10)
    tiny.edit("[occurrence]", '[occurrence]\nweather = ["temp", "soil"]')
    tiny.write()
    subprocess.run([sys.executable, "-c", SCRIPT, tiny.folder], check=True, cwd=Path(__file__).parents[2])
    return tiny.folder


@pytest.fixture(scope="module")
def seen(folder):
    return json.loads((folder / "seen.json").read_text())


def test_it_is_read_and_checked(seen):
    assert "Weather: temp, rain, soil," in seen["summary"]
    (set_aside,) = [line for line in seen["audit"] if line["reason"] == "soil moisture outside 0 to 0.6 m³/m³"]
    assert set_aside["rows"] == 1


def test_it_is_interpolated_stored_and_exported(folder):
    soil = pd.read_csv(folder / "map.csv")["soil"]
    assert soil.between(0.1, 0.3).all()
    assert soil.min() < 0.11
    assert soil.max() > 0.28
    assert soil.nunique() > len(SOIL_BY_STATION)


def test_models_take_it_and_the_map_offers_it(seen):
    assert seen["predictors"] == ["temp", "soil"]
    assert seen["layers"]["soil"] == "Soil moisture"
    assert seen["unit"] == "m³/m³"


def test_forecasts_are_fed_it(folder):
    assert pd.read_csv(folder / "forecast.csv")["soil"].tolist() == pytest.approx([0.432] * 20, abs=1e-6)


def test_a_grid_gives_it_under_a_usual_name(monkeypatch, tmp_path):
    soil = Variable("Soil moisture", "m³/m³", possible=Range(0, 0.6), usual_names=("Soil water",))
    monkeypatch.setitem(WEATHER, "soil", soil)
    coordinates = {"time": pd.date_range("2020-06-01", periods=3), "lat": [50, 51], "lon": [-120, -119]}
    xr.DataArray(0.12345, coordinates, dims=list(coordinates), name="soil_water").to_netcdf(tmp_path / "soil.nc")
    rows = read_days(Weather(path="soil.nc"), Files(tmp_path), lambda lon, lat: 0 * lon, Audit(), None)
    assert rows["soil"].tolist() == [0.12345] * 12
