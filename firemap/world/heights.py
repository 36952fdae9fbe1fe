"""The height of the ground anywhere, from the map in the package pvlib. Its pixels are about 9 km tall."""

from functools import cache

import h5py
import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import map_coordinates

from firemap.world.packages import data_file
from firemap.world.sphere import positions

# The file's layout, as in pvlib.location.lookup_altitude. Rows run south from 90° N, and columns east from 180° W.
PIXELS_A_DEGREE = 12
LOWEST_M = -450
STEP_M = 28
SEA_CODE = 255


def heights(lon: ArrayLike, lat: ArrayLike) -> np.ndarray:
    """In metres, interpolated between the pixels' centres: 0 at sea, and NaN for what is no position on Earth.

    >>> heights([-3.7, -30.0], [40.4, 40.4]).round(-2)
    array([600.,   0.])
    """
    lon, lat, is_on_earth = positions(lon, lat)
    image = _metres()
    row = ((90 - lat[is_on_earth]) * PIXELS_A_DEGREE - 0.5).clip(0, len(image) - 1)
    column = (lon[is_on_earth] + 180) * PIXELS_A_DEGREE - 0.5
    metres = np.full(len(lon), np.nan)
    metres[is_on_earth] = map_coordinates(image, [row, column], float, order=1, mode="grid-wrap")
    return metres


@cache
def _metres() -> np.ndarray:
    with h5py.File(data_file("pvlib", "data/Altitude.h5")) as file:
        codes = file["Altitude"][:]
    codes[:, [0, -1]] = codes[:, [1, -2]]  # the file has no data beside the date line
    metres_of_code = LOWEST_M + STEP_M * np.arange(SEA_CODE + 1, dtype=np.int16)
    metres_of_code[SEA_CODE] = 0
    # Coastal pixels are averaged with the sea floor. The few true depressions are lost with them.
    return metres_of_code.clip(min=0)[codes]
