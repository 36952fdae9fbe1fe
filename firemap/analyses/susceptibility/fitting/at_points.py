"""Reading a built map at the places that another analysis asks about."""

import numpy as np
from pyproj import CRS, Transformer

from firemap.analyses.susceptibility.results.maps import Maps
from firemap.geography.pixels import Window

MOST_PIXELS_READ = 4_000_000  # a band has smaller copies, from which a wide window is read


def belief_at(maps: Maps, crs: CRS, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """At points that lie near each other, in the metres of `crs`. NaN where the map has nothing."""
    pixels = maps.stored.pixels
    pixel = pixels.locate(*Transformer.from_crs(crs, pixels.crs, always_xy=True).transform(x, y))
    is_on_map = pixel >= 0
    belief = np.full(x.shape, np.nan)
    if not is_on_map.any():
        return belief
    row, column = pixels.row_and_column(pixel[is_on_map])
    step = pixels.step_for(MOST_PIXELS_READ, _around(row, column))
    row //= step
    column //= step
    window = _around(row, column)

    def levels_of(band: str) -> np.ndarray:
        return maps.stored.read(band, window, step)[row - window.row, column - window.column]

    belief[is_on_map] = maps.values(["ebf"], levels_of)["ebf"]
    return belief


def _around(row: np.ndarray, column: np.ndarray) -> Window:
    return Window(int(row.min()), int(column.min()), int(np.ptp(row)) + 1, int(np.ptp(column)) + 1)
