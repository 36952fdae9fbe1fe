"""From satellites' hot spots, of which one fire has many, to the fires that they show."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from firemap.inputs.positions import EARTH_KM, on_sphere
from firemap.study.inputs import HotSpots


def first_of_each_fire(
    date: np.ndarray, time: np.ndarray, lon: np.ndarray, lat: np.ndarray, spec: HotSpots
) -> np.ndarray:
    """Which hot spots start a fire.

    Those of one day that touch are one patch. A patch is a new fire if none of it touches a hot spot of the days
    before, so no later day can change what a day had.
    """
    xyz, day = EARTH_KM * on_sphere(lon, lat), date.astype(int)
    order = np.lexsort([lon, lat, time, day])
    # Hot spots that nearly coincide add nothing but work.
    order = order[~pd.DataFrame(np.c_[day, xyz // (spec.km / 8)][order]).duplicated().to_numpy()]
    starts, by_day = np.zeros(len(day), bool), dict[int, KDTree]()
    for rows in np.split(order, np.flatnonzero(np.diff(day[order])) + 1) if len(order) else ():
        today, tree = day[rows[0]], KDTree(xyz[rows])
        by_day = {own: earlier for own, earlier in by_day.items() if own >= today - spec.days}
        pairs = tree.query_pairs(spec.km, output_type="ndarray")
        patch = connected_components(coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(rows),) * 2), False)[1]
        known = [patch[np.isfinite(own.query(xyz[rows], distance_upper_bound=spec.km)[0])] for own in by_day.values()]
        first = np.unique(patch, return_index=True)[1]
        starts[rows[np.delete(first, np.concatenate([*known, patch[:0]]))]] = True
        by_day[today] = tree
    return starts
