"""Layers that need no file, against direct sums over the world's towns and heights."""

import numpy as np
import pytest
import shapely
from pyproj import CRS, Geod

from firemap.geography.builtin_layers import builtin_layer
from firemap.geography.grid import cell_grid
from firemap.geography.layers import measure_cells
from firemap.inputs.maps import equal_area
from firemap.study import Layer, default_layers
from firemap.world.heights import heights
from firemap.world.land import km_offshore
from firemap.world.towns import nearest_towns, towns

GEOD = Geod(ellps="WGS84")
GALICIA = (-8.9, 42.6)
FIJI = (180, -16.7)
SAHARA = (-6, 22)


def grid_at(lon, lat):
    """Cells of 2 km, over a square of 60 km."""
    return cell_grid(shapely.box(-30_000, -30_000, 30_000, 30_000), CRS(equal_area(lon, lat)), 2000)


def measured(builtin, grid):
    [values] = measure_cells(builtin_layer(Layer(name="layer", builtin=builtin), grid), grid).values()
    return values


@pytest.mark.parametrize("place", [GALICIA, FIJI, SAHARA])
def test_distance_is_to_the_nearest_town_on_earth(place):
    grid = grid_at(*place)
    assert measured("towns", grid) == pytest.approx(nearest_towns(*grid.lon_lat)["km"].to_numpy(), rel=0.01)


@pytest.mark.parametrize("place", [GALICIA, FIJI])
def test_population_is_the_weighted_sum_over_towns(place):
    grid = grid_at(*place)
    lon, lat = place
    near = towns((lon - 2, lat - 2, lon + 2, lat + 2))
    cell_lon, cell_lat = (degrees[:, None] for degrees in grid.lon_lat)
    _, _, metres = GEOD.inv(*np.broadcast_arrays(cell_lon, cell_lat, near["lon"], near["lat"]))
    people = (near["population"].to_numpy() / (1 + (metres / 10_000) ** 2) ** 2).sum(axis=1, where=metres < 100_000)
    assert 10 ** measured("population", grid) - 1 == pytest.approx(people, rel=0.1, abs=3)


@pytest.mark.parametrize("place", [GALICIA, FIJI])
def test_elevation_and_water_lie_where_the_world_has_them(place):
    grid = grid_at(*place)
    quarters = [grid.to_degrees(grid.x + east, grid.y + north) for east in (-500, 500) for north in (-500, 500)]
    assert measured("elevation", grid) == pytest.approx(np.mean([heights(*at) for at in quarters], axis=0), abs=0.1)
    at_sea = km_offshore(*grid.lon_lat) > 0.1
    to_water = measured("water", grid)
    assert at_sea.any()
    assert (to_water[at_sea] == 0).all()
    assert to_water.max() > 3


def test_the_alps_are_more_rugged_than_the_landes():
    assert measured("ruggedness", grid_at(7.3, 46.2)).min() > 200
    assert measured("ruggedness", grid_at(-0.7, 44.3)).max() < 30


def test_a_desert_has_every_layer():
    grid = grid_at(*SAHARA)
    values = {layer["name"]: measured(layer["builtin"], grid) for layer in default_layers()}
    assert np.isfinite(list(values.values())).all()
    assert (values["population"] == 0).all()
    assert values["water"].min() > 50
