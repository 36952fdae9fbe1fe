"""Two further indices of fire danger, from the FWI System's readings and codes."""

import numpy as np
from scipy import special

from firemap.weather.fire_weather import Arrays, xclim_fire


def sustained_flaming(isi: np.ndarray) -> np.ndarray:
    """The chance that a flame keeps burning in dry lodgepole pine (Lawson and Armitage 1997)."""
    return special.expit(0.727 * isi - 2.107)


def sheltered_dmc(weather: Arrays, dates: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """The moisture code of the duff under tree crowns (Wotton, Stocks and Martell 2005), for a season's days x cells.

    It starts from the DMC, on the first day and after any gap.
    """
    lengths = xclim_fire().DAY_LENGTHS[np.searchsorted([-30, -15, 15, 30], lat, side="right")]
    codes = np.full((len(dates), len(lat)), np.nan, np.float32)
    for day, month in enumerate(dates.astype("M8[M]").astype(int) % 12):
        temp, rh, rain, dmc = (weather[name][day].astype(float) for name in ("temp", "rh", "rain", "dmc"))
        before = np.where(np.isnan(codes[day - 1]), np.maximum(12, 1.7 * dmc - 3.4), codes[day - 1])
        log = np.log(np.maximum(before, 1))
        reaching = np.where(rain < 7.69, 0.218 * rain - 0.094, 0.83 * rain - 4.8).clip(min=0)
        slope = np.select([before <= 33, before <= 65], [100 / (0.5 + 0.3 * before), 14 - 1.3 * log], 6.2 * log - 17.2)
        moisture = 280 * np.exp(-0.023 * before) + 1000 * reaching / (48.77 + slope * reaching)
        wetted = np.where(rain <= 0.44, before, np.maximum(43.43 * (5.6348 - np.log(moisture)), 0))
        drying = 1.894e-4 * (np.maximum(temp, -1.1) + 1.1) * (100 - np.minimum(rh, 99.9)) * lengths[:, month]
        codes[day] = wetted + 4.91 / 3.57 * drying
    return codes
