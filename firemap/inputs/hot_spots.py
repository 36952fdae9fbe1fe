"""From satellites' hot spots, of which one fire has many, to the fires that they show."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from firemap.inputs.positions import EARTH_KM, on_sphere
from firemap.study.inputs import HotSpots

CUBES_A_REACH = 8  # hot spots in one cube, whose side is this part of `km`, count as one


def first_of_each_fire(
    date: np.ndarray, time: np.ndarray, lon: np.ndarray, lat: np.ndarray, settings: HotSpots
) -> np.ndarray:
    """Which hot spots start a fire.

    Those of one day that touch are one patch. A patch is a new fire if none of it touches a hot spot of the days
    before, so no later day can change what a day had.
    """
    starts_fire = np.zeros(len(date), bool)
    if not len(date):
        return starts_fire
    xyz_km = EARTH_KM * on_sphere(lon, lat)
    day = date.astype(int)
    order = np.lexsort([lon, lat, time, day])
    # Hot spots that nearly coincide add nothing but work.
    day_and_cube = np.column_stack([day, xyz_km // (settings.km / CUBES_A_REACH)])
    order = order[~pd.DataFrame(day_and_cube[order]).duplicated().to_numpy()]

    recent: dict[int, KDTree] = {}  # by day
    for rows in np.split(order, np.flatnonzero(np.diff(day[order])) + 1):
        today = day[rows[0]]
        recent = {earlier: spots for earlier, spots in recent.items() if earlier >= today - settings.days}
        todays_spots = KDTree(xyz_km[rows])
        patch = _patches(todays_spots, settings.km)
        _, first_of_patch = np.unique(patch, return_index=True)
        is_new = np.ones(len(first_of_patch), bool)
        for spots in recent.values():
            distance_km, _ = spots.query(todays_spots.data, distance_upper_bound=settings.km)
            is_new[patch[np.isfinite(distance_km)]] = False
        starts_fire[rows[first_of_patch[is_new]]] = True
        recent[today] = todays_spots
    return starts_fire


def _patches(spots: KDTree, km: float) -> np.ndarray:
    """For each hot spot, a number from 0 that it shares with all that a chain of steps up to `km` can reach."""
    one, other = spots.query_pairs(km, output_type="ndarray").T
    touching = coo_array((np.ones(len(one)), (one, other)), shape=(spots.n, spots.n))
    _, patch = connected_components(touching, directed=False)
    return patch
