"""The weather in each zone, in the few measures that tell a quiet day from a missing one."""

import numpy as np
from scipy import signal

from firemap.geography.cells import Cells
from firemap.weather.fields import StationWeather

CELLS_A_ZONE = 4
RAIN_HALF_LIVES_DAYS = (1, 7)
TYPICAL_SPREAD = {"temp": 5.0, "rh": 15.0}  # in °C and %


def zone_conditions(weather: StationWeather | None, land: Cells, dates: np.ndarray) -> np.ndarray:
    """Days x zones x measures, each of a spread near 1. A day without weather has NaN."""
    zones = len(land.zone_names)
    if not weather:
        return np.empty((len(dates), zones, 0))
    places = weather.cell_places[np.concatenate([_sample_cells(land, zone) for zone in range(zones)])]

    def by_zone(reading: str) -> np.ndarray:
        values = weather.at(reading, dates, places).reshape(len(dates), zones, CELLS_A_ZONE).mean(axis=2)
        return np.where(weather.usable(dates, [reading])[:, None], values, np.nan)

    measures = [by_zone(name) / spread for name, spread in TYPICAL_SPREAD.items() if name in weather.series]
    if "rain" in weather.series:
        rain = by_zone("rain").clip(min=0)
        for half_life in RAIN_HALF_LIVES_DAYS:
            share_kept = 0.5 ** (1 / half_life)
            recent_rain = signal.lfilter([1 - share_kept], [1, -share_kept], np.nan_to_num(rain), axis=0)
            measures.append(np.where(np.isnan(rain), np.nan, np.log1p(recent_rain)))
    return np.stack(measures, axis=2) if measures else np.empty((len(dates), zones, 0))


def _sample_cells(land: Cells, zone: int) -> np.ndarray:
    """A few that are evenly spaced among the zone's."""
    cells = np.flatnonzero(land.zone == zone)
    shares = (np.arange(CELLS_A_ZONE) + 0.5) / CELLS_A_ZONE
    return cells[(shares * len(cells)).astype(int)]
