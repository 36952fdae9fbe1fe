"""Results as a Dataset, a GeoDataFrame, a series and a map. Each must agree with the tables."""

import shutil

import numpy as np
import pandas as pd
import pyproj
import pytest
import xarray as xr

import firemap
from firemap import InputError
from firemap.store.results import Results
from tests.stored.format_1 import ARCHIVE
from tests.tiny import degrees

TEST_DAY = "2025-06-01"
FORECAST_DAY = "2026-08-20"


@pytest.mark.parametrize("date", [TEST_DAY, FORECAST_DAY])
def test_the_dataset_has_each_cells_values_at_its_place(demo, date):
    cells = firemap.table(demo, "map", date=date, cause="human")
    day = demo.to_xarray().sel(date=date)
    to_grid = pyproj.Transformer.from_crs(4326, pyproj.CRS.from_cf(day["spatial_ref"].attrs), always_xy=True)
    x, y = to_grid.transform(cells["lon"], cells["lat"])
    at_cells = day.sel(x=xr.DataArray(x), y=xr.DataArray(y), method="nearest", tolerance=50)

    assert at_cells["cell"].values.tolist() == cells["cell"].tolist()
    assert at_cells["zone"].values.tolist() == cells["zone"].tolist()
    np.testing.assert_array_equal(at_cells["adaptive"].sel(cause="human"), cells["adaptive"])
    np.testing.assert_array_equal(at_cells["fires"].sel(cause="human"), cells["fires"].astype(float))
    np.testing.assert_array_equal(at_cells["temp"], cells["temp"])
    np.testing.assert_array_equal(at_cells["probability"], firemap.table(demo, "day", date=date)["probability"])
    assert day["probability"].count() == len(cells)
    assert day["period"] == ("test" if date == TEST_DAY else "forecast")
    assert day["temp"].attrs["units"] == "degC"


def test_the_dataset_reads_a_map_only_when_asked_and_then_only_its_chunk(demo, monkeypatch):
    spans = []
    read = Results.probability
    monkeypatch.setattr(Results, "probability", lambda *given: spans.append(given[3]) or read(*given))
    maps = demo.to_xarray()
    assert spans == []
    maps["probability"].sel(date=TEST_DAY).compute()
    (span,) = spans
    assert span.stop - span.start <= 128


def test_the_dataset_survives_netcdf(tiny_results, tmp_path):
    maps = tiny_results.to_xarray().isel(date=slice(-3, None))
    maps.to_netcdf(tmp_path / "maps.nc", engine="h5netcdf")
    with xr.open_dataset(tmp_path / "maps.nc") as saved:
        np.testing.assert_array_equal(saved["logistic"], maps["logistic"])
        assert pyproj.CRS.from_cf(saved["spatial_ref"].attrs).to_epsg() == 3005


def test_the_squares_hold_their_cells_centres(demo):
    cells = demo.to_geodataframe(date=TEST_DAY, model="gam", cause="lightning")
    centres = cells.centroid.to_crs(4326)
    assert centres.x.tolist() == pytest.approx(cells["lon"].tolist(), abs=1e-4)
    assert cells.area.tolist() == pytest.approx([1e8] * 400)
    assert cells["probability"].tolist() == pytest.approx(cells["gam"].tolist())
    assert str(demo.to_geodataframe()["date"].iloc[0].date()) == demo.forecast.issued


def test_a_positions_series_is_its_cells(tiny_results):
    lon, lat = degrees(3.9, 1.1)
    series = tiny_results.series(lat=lat, lon=lon, season=2019, cause="human")
    cell = series["cell"].iloc[0]
    centre = tiny_results.table("cells").loc[cell, ["lon", "lat"]]
    assert centre.tolist() == pytest.approx(degrees(3.5, 1.5), abs=1e-4)
    table = firemap.table(tiny_results, "cell_season", cell=cell, season=2019, cause="human")
    assert series.index.tolist() == table["date"].tolist()
    assert series["logistic"].tolist() == table["logistic"].tolist()
    assert series["fires"].tolist() == table["fires"].tolist()


def test_a_towns_series_runs_into_the_forecast(demo):
    series = demo.series("port merganser")
    assert series.index[-1] == pd.Timestamp(demo.forecast.last)
    assert pd.isna(series["fires"].iloc[-1])
    assert series["probability"].iloc[-1] > 0


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ({"lat": -105, "lon": 56}, "outside the region"),
        ({"lat": 56}, "both lat and lon"),
        ({"town": "Port Mergansr"}, "Did you mean 'Port Merganser'"),
        ({"town": 56}, "lat= and lon="),
    ],
)
def test_a_place_that_cannot_be_found_says_why(demo, place, message):
    with pytest.raises(InputError, match=message):
        demo.series(**place)


def test_the_display_is_short_and_keeps_a_name_as_text(tiny):
    tiny.edit('"Tiny"', '"<b>Tiny</b>"')
    results = tiny.build()
    assert isinstance(results, firemap.Results)
    assert "trained on 2015 to 2018, tested on 2019 to 2020" in repr(results)
    assert len(repr(results).splitlines()) < 12
    assert "&lt;b&gt;Tiny" in results._repr_html_()


def test_results_of_format_1_have_every_form(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    results = firemap.open_results(tmp_path)
    cells = results.to_geodataframe()
    day = results.to_xarray()["probability"].sel(date=cells["date"].iloc[0])
    assert float(day.sum()) == pytest.approx(cells["probability"].sum())
    series = results.series(lat=cells["lat"].iloc[3], lon=cells["lon"].iloc[3])
    assert series["probability"][cells["date"].iloc[0]] == cells["probability"].iloc[3]
