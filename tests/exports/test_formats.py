import json

import dask.array
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
import xarray as xr
from pyproj import CRS, Transformer

import firemap
from firemap.exports import json_files, overwriting
from firemap.exports.gridding import Cube, Variable, gridded
from firemap.exports.shapes import zone_outlines
from firemap.names import REGION
from tests.tiny import COLUMNS, ROWS, degrees, in_cells, write_shapes


def strict_json(path):
    return json.loads(path.read_bytes(), parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def at_places(variable, cube, table):
    """Found by the file's own projection and coordinates."""
    projection = Transformer.from_crs(4326, CRS.from_cf(cube[variable.attrs["grid_mapping"]].attrs), always_xy=True)
    x, y = projection.transform(table["lon"], table["lat"])
    return variable.sel(x=xr.DataArray(x), y=xr.DataArray(y), method="nearest", tolerance=5)


def assert_follows_rfc_7946(collection):
    assert "crs" not in collection
    for feature in collection["features"]:
        shape = shapely.geometry.shape(feature["geometry"])
        assert shape.is_valid
        for polygon in shapely.get_parts(shape):
            west, _, east, _ = polygon.bounds
            assert -180 <= west < east <= min(180, west + 90)
            assert polygon.exterior.is_ccw
            assert not any(hole.is_ccw for hole in polygon.interiors)


@pytest.mark.parametrize("name", ["outlook", "fires", "audit", "scores", "day", "stations", "fed_weather"])
def test_json_has_the_tables_rows(demo, tmp_path, name):
    firemap.export(demo, name, tmp_path / "table.json")
    rows = pd.DataFrame(strict_json(tmp_path / "table.json"))
    table = firemap.table(demo, name)
    assert list(rows) == list(table)
    assert rows.isna().equals(table.isna())
    numbers = table.select_dtypes("number").astype(float)
    np.testing.assert_allclose(rows[numbers.columns].astype(float), numbers, rtol=1e-6)


def test_geojson_has_squares_points_and_outlines(demo, tmp_path):
    read = {}
    for name in ("day", "fires", "zones"):
        firemap.export(demo, name, tmp_path / f"{name}.geojson")
        read[name] = gpd.read_file(tmp_path / f"{name}.geojson")
    for name in ("day", "zones"):
        assert_follows_rfc_7946(strict_json(tmp_path / f"{name}.geojson"))
    cells = read["day"]
    assert cells.contains(gpd.GeoSeries.from_xy(cells["lon"], cells["lat"], crs=4326)).all()
    np.testing.assert_allclose(cells["probability"], firemap.table(demo, "day")["probability"], rtol=1e-6)
    np.testing.assert_allclose(read["fires"].geometry.x, firemap.table(demo, "fires")["lon"], atol=1e-5)
    fires = read["fires"].sjoin(read["zones"].query("zone != @REGION"))
    assert (fires["zone_left"] == fires["zone_right"]).mean() > 0.9  # the rest are in cells that straddle an edge


def test_zones_keep_their_holes_and_islands_and_are_cut_at_the_date_line(tiny):
    fiji = "+proj=tmerc +lon_0=180 +lat_0=-17 +x_0=1025000 +y_0=820000 +datum=WGS84 +units=m"
    move = Transformer.from_crs(3005, 4326, always_xy=True)
    back = Transformer.from_crs(fiji, 4326, always_xy=True)
    for table in (tiny.fires, tiny.weather):
        table["lon"], table["lat"] = back.transform(*move.transform(table["lon"], table["lat"], direction="INVERSE"))
    whole = shapely.box(0, 0, COLUMNS, ROWS)
    inner = shapely.box(1, 1, 4, 2) | shapely.box(0.1, 3.1, 0.9, 3.9)
    drawn = {"Outer": whole - inner, "Inner": inner}
    write_shapes(tiny.folder / "boundary.gpkg", [whole], crs=fiji)
    write_shapes(tiny.folder / "zones.gpkg", drawn.values(), crs=fiji, name=list(drawn))
    tiny.edit("EPSG:3005", fiji)
    tiny.edit('name = "Tiny"', 'name = "Tiny"\nsimulated = true')
    tiny.edit('"constant", "climatology", "logistic"', '"climatology"')
    results = tiny.build()

    for name in ("zones", "day"):
        firemap.export(results, name, tiny.folder / f"{name}.geojson")
        assert_follows_rfc_7946(strict_json(tiny.folder / f"{name}.geojson"))
    zones = gpd.read_file(tiny.folder / "zones.geojson").set_index("zone")
    assert zones.total_bounds[[0, 2]].tolist() == [-180, 180]
    for name, shape in drawn.items():
        found = zones.to_crs(fiji).make_valid()[name]
        assert found.symmetric_difference(in_cells(shape)).area < 0.005 * found.area


def test_a_zone_too_narrow_to_hold_a_cells_middle_keeps_its_outline(tiny):
    whole = shapely.box(0, 0, COLUMNS, ROWS)
    narrow = shapely.box(2, 0, 2.45, ROWS)
    zones = [shapely.box(0, 0, 2, ROWS), narrow, shapely.box(2.45, 0, 2.7, ROWS), whole - shapely.box(0, 0, 2.7, ROWS)]
    write_shapes(tiny.folder / "zones.gpkg", zones, name=["West", "Narrow", "No cells", "East"])
    tiny.edit('"constant", "climatology", "logistic"', '"climatology"')
    results = tiny.build()
    outlines = zone_outlines(results)
    for column, zone in ((1.9, "West"), (2.1, "Narrow"), (2.8, "East")):
        place = shapely.Point(degrees(column, 2))
        assert [name for name, outline in outlines.items() if outline.contains(place)] == [zone, REGION]


def test_netcdf_has_each_cell_in_its_place(tiny_results, tmp_path):
    firemap.export(tiny_results, "predictions", tmp_path / "all.nc", season=2020)
    rows = firemap.table(tiny_results, "predictions", season=2020).query("date == '2020-06-03' and cause == 'human'")
    with xr.open_dataset(tmp_path / "all.nc") as cube:
        assert cube["logistic"].dims == ("date", "cause", "y", "x")
        of_day = cube["logistic"].sel(date="2020-06-03", cause="human")
        np.testing.assert_array_equal(at_places(of_day, cube, rows), rows["logistic"])


def test_netcdf_of_zones_and_of_pixels(demo, tmp_path):
    firemap.export(demo, "outlook", tmp_path / "outlook.nc")
    row = firemap.table(demo, "outlook").iloc[-2]
    with xr.open_dataset(tmp_path / "outlook.nc") as cube:
        assert cube["expected"].sel(date=row["date"], zone=row["zone"]) == row["expected"]
    for ending in ("nc", "tif"):
        firemap.export(demo, "fine_day", tmp_path / f"fine.{ending}")
    with rasterio.open(tmp_path / "fine.tif") as tiff, xr.open_dataset(tmp_path / "fine.nc") as cube:
        np.testing.assert_array_equal(cube["probability"], tiff.read(1))
        assert (cube["x"][0], cube["y"][0]) == tiff.xy(0, 0)


def test_gridding_leaves_a_dask_array_lazy(demo):
    cells = firemap.table(demo, "cells")
    numbers = dask.array.from_array(np.float32([cells["cell"]] * 2), chunks=(1, -1))
    cube = gridded(demo, Cube({"number": Variable(("date", "cell"), numbers, {})}, {}, {})).to_xarray()
    assert cube["number"].chunks[0] == (1, 1)
    np.testing.assert_array_equal(at_places(cube["number"][1], cube, cells), cells["cell"])
    assert cube["number"][0].count() == len(cells) < cube["number"][0].size


@pytest.mark.parametrize(
    ("name", "file", "words"),
    [("audit", "a.geojson", "cells, zones or positions"), ("scores", "a.nc", "Only a map"), ("fires", "a.nc", "Only")],
)
def test_a_table_that_does_not_suit_a_format_is_refused(demo, tmp_path, name, file, words):
    with pytest.raises(firemap.InputError, match=words):
        firemap.export(demo, name, tmp_path / file)
    assert not list(tmp_path.iterdir())


def test_too_many_features_are_refused(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(json_files, "MOST_FEATURES", 10)
    with pytest.raises(firemap.InputError, match="at most 10 rows"):
        firemap.export(demo, "day", tmp_path / "day.geojson")


@pytest.mark.parametrize("ending", ["json", "geojson", "nc"])
def test_only_firemaps_own_files_are_replaced(demo, tmp_path, monkeypatch, ending):
    monkeypatch.setattr(overwriting, "remember", lambda path: None)  # as if written on another computer
    for _ in range(2):
        firemap.export(demo, "day", tmp_path / f"day.{ending}")
    (tmp_path / f"mine.{ending}").write_text('[\n{"a": 1, "b": 2}\n]')
    with pytest.raises(firemap.InputError, match="firemap did not write it"):
        firemap.export(demo, "day", tmp_path / f"mine.{ending}")
