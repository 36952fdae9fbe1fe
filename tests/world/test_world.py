"""The built-in geography against what an atlas says, and against its packages' own readers."""

import numpy as np
import pytest
import shapely
from pyproj import Geod

from firemap.errors import InputError
from firemap.world import land
from firemap.world.countries import country_at, country_name
from firemap.world.heights import heights
from firemap.world.packages import data_file
from firemap.world.towns import nearest_towns, towns

GEOD = Geod(ellps="WGS84")
FIJI = (176, -20, 182, -15)


def km2(shape):
    return abs(GEOD.geometry_area_perimeter(shapely.orient_polygons(shape))[0]) / 1e6


def test_an_island_has_its_published_area():
    corsica = land.land((8.4, 41.35, 9.7, 43.02))
    assert km2(corsica) == pytest.approx(8722, rel=0.02)


def test_a_lake_is_not_land_but_its_island_is():
    lake_huron = (-85, 43, -79, 47)
    lon = [-82.4, -82.25, -80.5]  # open water, Manitoulin Island and Ontario
    lat = [44.8, 45.75, 43.5]
    assert shapely.contains_xy(land.land(lake_huron), lon, lat).tolist() == [False, True, True]
    assert shapely.contains_xy(land.lakes(lake_huron), lon, lat).tolist() == [True, False, False]
    assert land.km_offshore(lon, lat).tolist() == [0, 0, 0]


def test_an_island_on_the_date_line_is_whole():
    islands = land.land(FIJI)
    assert islands.is_valid
    [taveuni] = [island for island in islands.geoms if island.contains(shapely.Point(179.97, -16.9))]
    assert taveuni.bounds[2] > 180.1
    assert towns((176, -20, 190, -13)).set_index("name").loc["Apia", "lon"] == pytest.approx(188.2, abs=0.1)


def test_the_open_sea_has_nothing():
    atlantic = (-45, 30, -44, 31)
    for find in (land.land, land.lakes, land.rivers, land.borders, land.state_borders):
        assert find(atlantic).is_empty
    assert towns(atlantic).empty


def test_lines_lie_where_they_should():
    north_west = (-125, 44, -115, 51)
    assert land.borders(north_west).distance(shapely.Point(-119, 49)) < 0.02
    assert land.state_borders(north_west).distance(shapely.Point(-118, 46)) < 0.02
    assert land.rivers(north_west).distance(shapely.Point(-121.45, 49.38)) < 0.03  # the Fraser at Hope


def test_distance_offshore_at_the_ends_of_the_earth():
    point_nemo = land.km_offshore(-123.393, -48.877)
    assert point_nemo == pytest.approx(2688, rel=0.01)
    assert land.km_offshore([0, 0], [90, -90]) == pytest.approx([710, 0], rel=0.02)
    assert land.km_offshore([180, -180, 181], [67, 67, 67]).tolist() == [0, 0, 0]
    assert np.isnan(land.km_offshore([np.nan, 0], [0, 91])).all()
    assert len(land.km_offshore([], [])) == 0


def test_distance_offshore_agrees_with_the_drawn_coast():
    generator = np.random.default_rng(0)
    lon = generator.uniform(-9.6, -8.6, 100)
    lat = generator.uniform(42, 43, 100)
    coast = shapely.get_coordinates(shapely.segmentize(land.land((-10.5, 41, -8, 44)).boundary, 0.002))
    points = zip(lon, lat, strict=True)
    expected = np.array([GEOD.inv(*np.broadcast_arrays(x, y, *coast.T))[2].min() / 1000 for x, y in points])
    expected[shapely.contains_xy(land.land((-10.5, 41, -8, 44)), lon, lat)] = 0
    assert land.km_offshore(lon, lat) == pytest.approx(expected, abs=0.1, rel=0.015)


def test_a_city_is_listed_without_its_districts_but_with_its_neighbours():
    names = towns((5.2, 43.2, 5.6, 43.4))["name"]
    assert names[:2].tolist() == ["Marseille", "Aubagne"]
    assert not names.str.startswith("Marseille ").any()
    assert {"Paris", "Boulogne-Billancourt"} <= set(towns((2.1, 48.7, 2.6, 49))["name"])


def test_the_nearest_town():
    found = nearest_towns([-179.9, np.nan, 17.1], [-16.5, 0, -22.6], least_population=20_000)
    assert found.loc[0, ["name", "country"]].tolist() == ["Labasa", "FJ"]  # across the date line
    assert found.loc[0, "km"] == pytest.approx(GEOD.inv(-179.9, -16.5, 179.3645, -16.4332)[2] / 1000, rel=0.01)
    assert found.loc[1].isna().all()
    assert found.loc[2, ["name", "country"]].tolist() == ["Windhoek", "NA"]


def test_heights_at_pixel_centres_are_pvlibs():
    from pvlib.location import lookup_altitude

    lon = np.array([-120, -70, 7, 87, -30]) + 1 / 24
    lat = np.array([50, -33, 45, 28, 40]) + 1 / 24
    assert heights(lon, lat) == pytest.approx([lookup_altitude(y, x) for x, y in zip(lon, lat, strict=True)])


def test_heights_have_no_edge_and_no_sea_floor():
    assert heights(179.9999, 68) == pytest.approx(heights(-179.9999, 68), abs=1)
    assert heights(179.9999, 68) > 100
    assert heights(-123.2, 49.2) >= 0
    assert np.isnan(heights([np.nan, 0], [0, 91])).all()


@pytest.mark.parametrize(
    ("lon", "lat", "name"),
    [
        (-8.645, 42.047, "Spain"),  # Tui and Valença face each other over the Minho
        (-8.642, 42.027, "Portugal"),
        (-109.35, -27.12, "Chile"),
        (105.85, 21.03, "Vietnam"),
        (188.24, -13.85, "Samoa (western)"),
    ],
)
def test_the_country_of_a_position(lon, lat, name):
    assert country_name(country_at(lon, lat)) == name


def test_a_missing_package_is_named():
    with pytest.raises(InputError, match=r"from the package absent\.maps"):
        data_file("absent.maps", "coast.dat")
