"""What is asked of a reader of weather."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from firemap.inputs.files import Files
from firemap.inputs.weather.rows import Distance
from firemap.study import Weather
from firemap.weather.variables import READINGS

# From lon, lat and a number of cells along a side, to the lon and lat of the centre of each point's square of that size
Squares = Callable[[np.ndarray, np.ndarray, int], tuple[np.ndarray, np.ndarray]]


def hundredths_of_a_degree(lon: np.ndarray, lat: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Squares for a region that has no cells yet."""
    degrees = side / 100
    return (lon / degrees).round() * degrees, (lat / degrees).round() * degrees


@dataclass(frozen=True)
class WeatherRequest:
    settings: Weather
    files: Files
    km_outside: Distance
    timezone: str | None
    days: np.ndarray | None = None  # by default, all that there are
    spin_up_days: np.ndarray | None = None  # wanted too, if the readings give the FWI System's codes
    squares: Squares = hundredths_of_a_degree
    issued: np.datetime64 | None = None  # of a forecast. Only then are an ensemble's members told apart
    is_archive: bool = False  # of many mornings' forecasts: each row says which it is of
    paths: Sequence[Path] = ()  # in place of the settings' own. Where they overlap, the last one stands

    def days_for(self, readings: Collection[str]) -> np.ndarray | None:
        """The days to keep, of a source that has these readings."""
        gives_codes = set(READINGS) <= set(readings)
        if self.days is None or self.spin_up_days is None or not gives_codes:
            return self.days
        return np.union1d(self.days, self.spin_up_days)
