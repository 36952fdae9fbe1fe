import geopandas as gpd
import numpy as np
import pytest
import shapely
from pyproj import CRS

from firemap import InputError
from firemap.geography.grid import assign_zones, cell_grid
from firemap.geography.layers import measure_cells
from firemap.geography.projections import choose_crs
from firemap.inputs.files import Files
from firemap.inputs.maps import project, read_layer, read_polygons
from firemap.seasons import Calendar
from firemap.study import Layer, Period
from tests import tiny
from tests.tiny import in_cells, write_raster, write_shapes

GRID = cell_grid(in_cells(shapely.box(0, 0, 5, 4)), CRS(tiny.CRS), tiny.CELL)


def measure(path, **settings):
    layer = read_layer(Layer(name="x", path=path.name, **settings), Files(path.parent), GRID.crs)
    return {name: values.reshape(4, 5) for name, values in measure_cells(layer, GRID).items()}


def test_lines_lie_on_multiples_of_the_size_and_every_touched_cell_is_in():
    boundary = in_cells(shapely.box(0.75, 0.5, 2.01, 1))
    grid = cell_grid(boundary, GRID.crs, tiny.CELL)
    assert grid.bounds == (1_000_000, 800_000, 1_030_000, 810_000)
    assert grid.share(boundary) == pytest.approx([0.125, 0.5, 0.005])
    assert grid.locate(*tiny.degrees(np.array([0.1, 2.9, 3.1]), np.full(3, 0.1))).tolist() == [0, 2, -1]


def test_a_cell_goes_to_the_zone_it_overlaps_most_or_else_the_nearest():
    zones = gpd.GeoDataFrame(geometry=[in_cells(shapely.box(0, 0, 1.4, 4)), in_cells(shapely.box(1.4, 0, 2.5, 4))])
    assert assign_zones(GRID, zones)[:5].tolist() == [0, 1, 1, 1, 1]


@pytest.mark.parametrize("boxes", [[(10, 50, 12, 51)], [(179, -17, 180, -16), (-180, -17, -179, -16)]])
def test_the_default_projection_keeps_areas(boxes):
    boundary = gpd.GeoDataFrame(geometry=[shapely.box(*box).segmentize(0.05) for box in boxes], crs=4326)
    true_area = sum(abs(boundary.crs.get_geod().geometry_area_perimeter(part)[0]) for part in boundary.geometry)
    projected = boundary.to_crs(choose_crs(boundary, None))
    assert projected.area.sum() == pytest.approx(true_area, rel=1e-4)
    assert np.abs(projected.total_bounds).max() < 120_000


@pytest.mark.parametrize("declared", [-9999, None])
def test_raster_means_and_class_shares_skip_no_data(tmp_path, declared):
    image = np.ones((8, 10), "int16")
    image[:2, :4] = [[1, 3, -9999, -9999], [3, -9999, -9999, -9999]]
    write_raster(tmp_path / "a.tif", image, 5000, nodata=declared)
    np.testing.assert_allclose(measure(tmp_path / "a.tif")["x"][0, :3], [7 / 3, np.nan, 1])
    shares = measure(tmp_path / "a.tif", categorical=True, labels={"3": "pine"})
    np.testing.assert_allclose(shares["x: share of pine"][0, :3], [2 / 3, np.nan, 0])


@pytest.mark.parametrize(
    ("kind", "codes", "declared"),
    [("f4", [-99], None), ("i2", [-999, -9999], -32768), ("u2", [65535], None), ("f4", [-9999, -99.9], np.nan)],
)
def test_an_undeclared_code_is_no_height(tmp_path, kind, codes, declared):
    image = np.full((8, 10), 600, kind)
    image[0, : len(codes)], image[7, 9] = codes, 640
    image[1, 0] = 600 if declared is None else declared
    write_raster(tmp_path / "a.tif", image, 5000, nodata=declared)
    assert measure(tmp_path / "a.tif")["x"][0, 0] == 600


def test_a_depth_among_other_depths_is_no_code(tmp_path):
    write_raster(tmp_path / "a.tif", np.arange(-99, -79, dtype="i2").reshape(4, 5), 10_000)
    assert measure(tmp_path / "a.tif")["x"][0, 0] == -99


def test_shapes_on_another_continent_are_refused(tmp_path):
    study = tiny.Tiny(tmp_path)
    gpd.GeoDataFrame(geometry=[shapely.Point(-80, 35)], crs=4326).to_file(tmp_path / "towns.gpkg")
    study.text += '[[layers]]\nname = "towns"\npath = "towns.gpkg"\n'
    with pytest.raises(InputError, match="nothing within 1,000 km"):
        study.build()


def test_raster_tiles_join(tmp_path):
    write_raster(tmp_path / "a1.tif", np.full((4, 2), 1.0), 10_000)
    write_raster(tmp_path / "a2.tif", np.full((4, 2), 7.0), 10_000, west=tiny.WEST + 30_000)
    np.testing.assert_allclose(measure(tmp_path / "a*.tif")["x"][0], [1, 1, np.nan, 7, 7])


def test_lengths_shares_and_distances(tmp_path):
    path = tmp_path / "a.gpkg"
    write_shapes(path, [shapely.LineString([(0.5, 3.5), (2, 3.5)]), shapely.LineString([(4, 0), (4, 1)])])
    length = measure(path)["x: length (km)"]
    assert length[0, :2] == pytest.approx([5, 10], abs=1e-4)
    assert length.sum() == pytest.approx(25, abs=1e-4)  # the line along an edge counts once
    assert measure(path, measure="distance")["x: distance (km)"][:2, 1] == pytest.approx([0, 10])

    write_shapes(path, [shapely.box(0, 3, 0.4, 4), shapely.box(0.2, 3, 0.6, 4)], kind=["a", "b"], people=[10, 30])
    assert measure(path)["x: share"][0, :2] == pytest.approx([0.6, 0])
    assert measure(path, categorical=True, column="KIND")["x: share of b"][0, 0] == pytest.approx(0.4)
    assert measure(path, column="people")["x"][0, 0] == pytest.approx(20)
    assert measure(path, measure="distance")["x: distance (km)"][0, :2] == pytest.approx([0, 9])

    write_shapes(path, [shapely.Point(-2.5, 7.5)])
    assert measure(path)["x: distance (km)"][0, 0] == pytest.approx(50)


@pytest.mark.parametrize(
    ("season", "first", "last", "year_round"),
    [
        (("11-01", "03-31"), "2019-11-01", "2020-03-31", False),
        (("07-01", "06-30"), "2019-07-01", "2020-06-30", True),
        (("03-01", "02-28"), "2019-03-01", "2020-02-29", True),
        (("01-01", "12-31"), "2019-01-01", "2019-12-31", True),
    ],
)
def test_a_season_may_run_over_new_year_and_bears_its_first_year(season, first, last, year_round):
    calendar = Calendar(Period(season=season, train=(2017, 2018), test=(2019, 2019)))
    assert calendar.dates[calendar.span(2019)][[0, -1]].astype(str).tolist() == [first, last]
    assert calendar.year_round == year_round


def test_an_unsplit_boundary_over_the_180th_meridian_takes_the_short_way(tmp_path):
    box = shapely.Polygon([(179.6, -17), (-179.6, -17), (-179.6, -16), (179.6, -16)])
    gpd.GeoDataFrame(geometry=[box], crs=4326).to_file(tmp_path / "a.geojson")
    outline = read_polygons("a.geojson", "region.boundary", Files(tmp_path))
    assert project(outline, choose_crs(outline, None)).area.item() == pytest.approx(85.4e3 * 110.7e3, rel=0.01)
