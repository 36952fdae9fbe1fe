import re
from html import unescape
from types import SimpleNamespace

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import CRS, Geod

import firemap
from firemap.analyses.occurrence.views.still import still_map
from firemap.geography import mercator
from firemap.geography.grid import cell_grid
from firemap.inputs.maps import equal_area
from firemap.sources.background.document import background_drawing
from firemap.sources.background.frame import Frame
from firemap.sources.background.gazetteer import town_table
from firemap.store import places

OKANAGAN_LAKE = (-119.72, 49.74)


def drawn_around(lon, lat, km, layers=(), simulated=False, edge_km=None):
    """The background and the towns of a square region with two zones."""
    crs = CRS(equal_area(lon, lat))
    half = km * 500
    boundary = shapely.box(-half, -half, half, half).segmentize(1000 * (edge_km or km))
    halves = [shapely.box(-half, -half, 0, half), shapely.box(0, -half, half, half)]
    zones = gpd.GeoDataFrame({"name": ["West", "East"]}, geometry=halves)
    land = SimpleNamespace(grid=cell_grid(boundary, crs, km * 100), boundary=boundary, zones=zones)
    sources = SimpleNamespace(land=land, study=SimpleNamespace(simulated=simulated), layers=dict(enumerate(layers)))
    frame = Frame.around(land)
    return background_drawing(sources, frame), town_table(sources, frame)


def covers(background, shape, lon, lat):
    """By the even-odd rule, as the maps fill it."""
    rings = [np.reshape(path, (-1, 2)).cumsum(axis=0) * background["step"] for path in background["shapes"][shape]]
    return sum(shapely.contains_xy(shapely.Polygon(ring), lon, mercator.y_of(lat)) for ring in rings) % 2 == 1


def names(background, kind):
    return {area["name"] for area in background["names"] if area["kind"] == kind}


@pytest.mark.parametrize("edge_km", [50, 0.2])
def test_the_region_ends_at_the_coast_however_fine_its_boundary(edge_km):
    background, _ = drawn_around(-9.3, 38.75, 50, edge_km=edge_km)
    sintra, atlantic, santarem = (-9.38, 38.8), (-9.56, 38.9), (-8.69, 39.24)
    assert [covers(background, "region", *place) for place in (sintra, atlantic, santarem)] == [True, False, False]
    assert [covers(background, "land", *place) for place in (sintra, atlantic, santarem)] == [True, False, True]


def test_neighbours_are_named_on_their_own_side_of_the_border():
    background, _ = drawn_around(-119.5, 50, 200)
    assert names(background, "zone") == {"West", "East"}
    assert names(background, "country") == {"Canada", "United States"}
    assert {"Alberta", "Washington"} <= names(background, "state")
    for area in background["names"]:
        lat = mercator.latitude_of(np.array(area["places"])[:, 1] * background["step"])
        if area["name"] in ("United States", "Washington"):
            assert lat.max() < 49
        if area["name"] == "Alberta":
            assert lat.min() > 49


def test_a_region_across_the_date_line_has_land_and_towns_on_both_sides():
    background, towns = drawn_around(179.5, -17, 400)
    assert covers(background, "region", 178, -17.8)
    assert covers(background, "region", 180.08, -16.8)  # Taveuni
    assert not covers(background, "land", 179, -17.3)
    assert "Suva" in set(towns.query("in_region")["name"])
    assert towns["lon"].between(-180, -170).any()


def test_the_studys_lakes_replace_the_built_in_ones_within_its_boundary():
    settings = SimpleNamespace(draw="water")
    lakes = SimpleNamespace(kind="polygons", settings=settings)
    arrow_lake = (-117.9, 50.5)
    built_in, _ = drawn_around(-119.5, 50, 150)
    replaced, _ = drawn_around(-119.5, 50, 150, [lakes])
    assert covers(built_in, "lakes", *OKANAGAN_LAKE)
    assert not covers(replaced, "lakes", *OKANAGAN_LAKE)
    assert covers(replaced, "lakes", *arrow_lake)


def test_a_fictional_study_has_its_zones_names_and_nothing_real():
    background, towns = drawn_around(-9.3, 38.75, 50, simulated=True)
    assert [area["kind"] for area in background["names"]] == ["zone", "zone"]
    assert background["shapes"] is None
    assert background["credits"] == []
    assert towns.empty


def test_a_region_with_no_land_or_town_in_sight_is_still_drawn_and_has_a_nearest_town():
    background, towns = drawn_around(-30, 30, 100)
    assert covers(background, "region", -30, 30)
    assert set(towns["state"]) == {"Azores"}


def test_the_studys_towns_come_first_and_replace_their_namesakes(lisbon_results):
    towns = places.towns(lisbon_results)
    assert towns["name"].head(3).tolist() == ["SINTRA", "<b>Moinho</b> & Água", "Lisbon"]
    assert "Sintra" not in set(towns["name"])
    assert towns["population"].iloc[0] > 1000


def test_a_cell_is_described_by_the_distance_and_direction_from_its_nearest_town(lisbon_results):
    towns = places.towns(lisbon_results)
    cells = firemap.table(lisbon_results, "day", date="2020-06-10")
    assert cells.columns[-1] == "near"
    for cell in cells.itertuples():
        same = np.ones(len(towns))
        bearing, _, metres = Geod(a=6_371_000, f=0).inv(towns["lon"], towns["lat"], cell.lon * same, cell.lat * same)
        nearest = metres.argmin()
        point = ["S", "SW", "W", "NW", "N", "NE", "E", "SE", "S"][int((bearing[nearest] + 202.5) // 45)]
        way = f"{metres[nearest] / 1000:.0f} km {point} of" if metres[nearest] >= 1000 else "at"
        assert cell.near == f"{way} {towns['name'].iloc[nearest]}"
    assert places.describe(lisbon_results, [38.801, np.nan], [-9.39, 0]) == ["at SINTRA", ""]


def test_the_printed_map_names_zones_and_towns_as_text(lisbon_results):
    no_fires = pd.DataFrame(columns=["lat", "lon"])
    drawing = str(still_map(lisbon_results, np.full(20, 0.1), no_fires, "Chance"))
    written = {unescape(words) for words in re.findall(r"<text[^>]*>([^<]*)</text>", drawing)}
    assert {"WEST", "EAST", "SINTRA", "Lisbon", "<b>Moinho</b> & Água"} <= written
