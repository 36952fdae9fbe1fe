"""A drawn outline, a boundary's far islands, and a boundary that is picked from a larger file."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import firemap
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.maps import read_polygons
from firemap.inputs.setup.placing import within_areas
from firemap.inputs.setup.region import around
from firemap.inputs.setup.whereabouts import in_words
from firemap.sources.region import read_land
from firemap.study import load_study
from firemap.world import countries, land
from tests.inputs.test_positions import fires_in

EASTER_ISLAND = shapely.box(-109.45, -27.2, -109.25, -27.05)


def holds(outline, lon, lat):
    return within_areas(outline)(np.atleast_1d(lon).astype(float), np.atleast_1d(lat).astype(float))


def test_an_outline_stops_at_the_coast_and_the_border_and_leaves_out_strays():
    fires = fires_in("chile", 2000)
    fires = fires[[countries.country_at(*place) == "CL" for place in zip(fires["lon"], fires["lat"], strict=True)]]
    off_a_beach = (-72.505, -35.36)
    assert 1 < land.km_offshore(*off_a_beach)[0] < 5
    strays = [(-109.35, -27.1)] * 25
    lon, lat = np.vstack([fires[["lon", "lat"]], off_a_beach, strays]).T
    outline = around(lon, lat)
    assert holds(outline, lon[:-25], lat[:-25]).all()
    assert outline.total_bounds[0] > -74.1
    edge = shapely.get_coordinates(outline.geometry.array)
    assert np.quantile(land.km_offshore(*edge.T), 0.95) < 2
    assert not holds(outline, -70.95, -37.3).any()  # in Argentina, 15 km from the border
    assert in_words(lon, lat).startswith("in central Chile, from ")


def test_a_study_across_the_date_line_keeps_its_islands(tmp_path):
    fires = fires_in("fiji")
    fires.to_csv(tmp_path / "fires.csv", index=False)
    path = firemap.init_study(tmp_path / "fires.csv", out=tmp_path / "study.toml")
    cells = read_land(load_study(path), path, Files(tmp_path), Audit())
    assert cells.in_grid(fires["lon"].to_numpy(), fires["lat"].to_numpy()).mean() > 0.97
    assert 15_000 < cells.boundary.area / 1e6 < 25_000


@pytest.fixture
def regions(tmp_path):
    bow_tie = shapely.Polygon([(-72.6, -38), (-71.2, -36.5), (-71.2, -38), (-72.6, -36.5)])
    shapes = {
        "Región de Valparaíso": shapely.MultiPolygon([shapely.box(-71.6, -35, -71, -33), EASTER_ISLAND]),
        "Región del Maule": shapely.box(-72.2, -36.5, -71, -35),
        "Región del Bío-Bío": bow_tie,
        "Región de Los Ríos": shapely.box(-73, -40, -72, -39),
        "Región de Los Lagos": shapely.box(-73, -41, -72, -40),
    }
    gpd.GeoDataFrame({"Región": list(shapes)}, geometry=list(shapes.values()), crs=4326).to_file(tmp_path / "r.geojson")
    return tmp_path / "r.geojson"


@pytest.mark.parametrize(("island_fires", "keeps_island"), [(2, False), (60, True)])
def test_a_picked_boundary_keeps_a_far_island_only_for_its_fires(tmp_path, regions, island_fires, keeps_island):
    fires = fires_in("chile")
    on_island = fires[:island_fires].assign(lon=-109.35, lat=-27.12)
    pd.concat([fires, on_island]).to_csv(tmp_path / "fires.csv", index=False)
    where = {"region": ["VALPARAISO", "Maule", "Biobío"]}
    path = firemap.init_study(tmp_path / "fires.csv", out=tmp_path / "study.toml", boundary=regions, where=where)
    study = load_study(path)
    without_crs = study.model_copy(update={"region": study.region.model_copy(update={"crs": None})})
    audit = Audit()
    cells = read_land(without_crs, path, Files(tmp_path), audit)
    assert cells.zone_names == ["Región de Valparaíso", "Región del Bío-Bío", "Región del Maule"]
    assert cells.in_grid(np.array([-109.35]), np.array([-27.12]))[0] == keeps_island
    assert any("far_islands" in note for note in audit.notes) != keeps_island
    assert "+lon_0=-71.8 " in cells.grid.crs.srs
    assert "+lon_0=-71." in study.region.crs


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"region": ["Ñuble"]}, "no shape has 'Ñuble'.*'Región de Los Lagos'.*'Región del Maule'"),
        ({"region": ["Los"]}, "'Los' could be any of 'Región de Los Lagos', 'Región de Los Ríos' in"),
        ({"name": ["Maule"]}, "no column 'name'. 'Maule' is in 'Región'"),
    ],
)
def test_a_pick_that_fails_lists_the_candidates(regions, where, message):
    with pytest.raises(InputError, match=message):
        read_polygons(regions.name, "region.boundary", Files(regions.parent), where=where)
