import numpy as np
import pytest
import shapely
from pyproj import CRS

import firemap
from firemap import InputError
from firemap.geography.fire_zones import zones_of_cells
from firemap.geography.grid import cell_grid

KM = 1000


def test_zones_fill_the_land_without_specks():
    mainland = shapely.box(0, 0, 200 * KM, 100 * KM)
    island = shapely.box(230 * KM, 0, 250 * KM, 20 * KM)
    grid = cell_grid(mainland | island, CRS(3005), 10 * KM)
    truth = (grid.x > 100 * KM).astype(int)
    cells = np.repeat(np.flatnonzero((grid.y < 50 * KM) & (grid.x < 200 * KM)), 2)  # the north has no fires
    busy_slip = np.flatnonzero((grid.x == 35 * KM) & (grid.y == 25 * KM))
    lone_slip = np.flatnonzero((grid.x == 15 * KM) & (grid.y == 95 * KM))
    slips = np.r_[np.repeat(busy_slip, 20), lone_slip]
    zone = zones_of_cells(grid, np.r_[cells, slips], np.r_[truth[cells], np.ones(len(slips), int)])
    assert zone.tolist() == truth.tolist()


def test_a_study_makes_zones_from_its_training_fires_alone(tiny):
    is_north = tiny.fires["lat"] > tiny.fires["lat"].median()
    north = np.where(tiny.fires.index % 3, "Río Norte", "RIO  NORTE")
    tiny.fires["District"] = np.where(tiny.fires["date"] >= "2019", "Renamed", np.where(is_north, north, "Sur"))
    tiny.edit('path = "zones.gpkg", name = "name"', 'column = "District"')
    cells = firemap.table(firemap.build_study(tiny.write(), tiny.out), "cells")
    latitudes = cells.groupby("zone", observed=True)["lat"]
    assert list(latitudes.groups) == ["Río Norte", "Sur"]
    assert latitudes.min()["Río Norte"] > latitudes.mean()["Sur"]

    tiny.edit('"District"', '"Distrito"')
    with pytest.raises(InputError, match=r"no further column 'Distrito', which region\.zones\.column names"):
        firemap.check_study(tiny.write())
