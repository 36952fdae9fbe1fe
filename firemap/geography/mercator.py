"""The web map's projection, in degrees: x is the longitude, and y is arsinh(tan(latitude))."""

import numpy as np
from numpy.typing import ArrayLike

FURTHEST_LATITUDE = 85.0  # the poles lie infinitely far


def y_of(lat: ArrayLike) -> np.ndarray:
    """
    >>> y_of([0, 60]).round(1)
    array([ 0. , 75.5])
    """
    radians = np.radians(np.clip(lat, -FURTHEST_LATITUDE, FURTHEST_LATITUDE))
    return np.degrees(np.arcsinh(np.tan(radians)))


def latitude_of(y: ArrayLike) -> np.ndarray:
    return np.degrees(np.arctan(np.sinh(np.radians(y))))


def x_of(lon: ArrayLike, middle: float) -> np.ndarray:
    """Longitudes that run on past 180 rather than jump, on a map centred on the longitude `middle`.

    >>> x_of([175, -175], middle=178)
    array([175, 185])
    """
    return (np.asarray(lon) - middle + 180) % 360 - 180 + middle
