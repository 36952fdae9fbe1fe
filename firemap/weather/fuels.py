"""Two further indices of fire danger, from the FWI System's readings and codes."""

import numpy as np
from scipy import special

from firemap.weather.fire_weather import Arrays, xclim_fire

# The logit of sustained flaming in dry lodgepole pine, by the ISI
FLAMING_INTERCEPT = -2.107
FLAMING_SLOPE = 0.727
LATITUDE_BANDS = (-30, -15, 15, 30)  # that part the rows of xclim's table of day lengths
SHELTERED_RAIN_MM = 0.44  # the crowns catch all of a lighter rain
HEAVY_RAIN_MM = 7.69
SHELTERED_DRYING = 4.91 / 3.57  # as a multiple of the DMC's
COLDEST_DRYING_C = -1.1
MOISTEST_AIR = 99.9  # %


def sustained_flaming(isi: np.ndarray) -> np.ndarray:
    """The chance that a flame keeps burning in dry lodgepole pine (Lawson and Armitage 1997).

    >>> sustained_flaming(np.array([0, 5])).round(2).tolist()
    [0.11, 0.82]
    """
    return special.expit(FLAMING_SLOPE * isi + FLAMING_INTERCEPT)


def sheltered_dmc(
    weather: Arrays, dates: np.ndarray, lat: np.ndarray, start: np.ndarray | float = np.nan
) -> np.ndarray:
    """The moisture code of the duff under tree crowns (Wotton, Stocks and Martell 2005), for a season's days x cells.

    `start` is the code of the day before. Without it, and after any gap, the code starts from the DMC.
    """
    day_lengths = xclim_fire().DAY_LENGTHS[np.searchsorted(LATITUDE_BANDS, lat, side="right")]  # cells x months
    months = dates.astype("M8[M]").astype(int) % 12
    codes = np.full((len(dates), len(lat)), np.nan, np.float32)
    for day, month in enumerate(months):
        today = {name: weather[name][day].astype(float) for name in ("temp", "rh", "rain", "dmc")}
        start_up = np.maximum(12, 1.7 * today["dmc"] - 3.4)
        before = codes[day - 1] if day else start
        before = np.where(np.isnan(before), start_up, before)
        drying = _dmc_drying(today["temp"], today["rh"], day_lengths[:, month])
        codes[day] = _after_rain(before, today["rain"]) + SHELTERED_DRYING * drying
    return codes


def _after_rain(code: np.ndarray, rain_mm: np.ndarray) -> np.ndarray:
    """The DMC's own wetting, by the rain that comes through the crowns."""
    effective_mm = np.where(rain_mm < HEAVY_RAIN_MM, 0.218 * rain_mm - 0.094, 0.83 * rain_mm - 4.8).clip(min=0)
    log_code = np.log(np.maximum(code, 1))
    slope = np.select(
        [code <= 33, code <= 65],
        [100 / (0.5 + 0.3 * code), 14 - 1.3 * log_code],
        default=6.2 * log_code - 17.2,
    )
    # Moisture is in % of the duff's dry weight, above its equilibrium of 20%.
    moisture_before = 280 * np.exp(-0.023 * code)
    moisture = moisture_before + 1000 * effective_mm / (48.77 + slope * effective_mm)
    wetted = np.maximum(43.43 * (5.6348 - np.log(moisture)), 0)
    return np.where(rain_mm <= SHELTERED_RAIN_MM, code, wetted)


def _dmc_drying(temp: np.ndarray, rh: np.ndarray, day_length_h: np.ndarray) -> np.ndarray:
    """The points that the DMC gains in a day, from °C and %."""
    warmth = np.maximum(temp, COLDEST_DRYING_C) - COLDEST_DRYING_C
    dryness = 100 - np.minimum(rh, MOISTEST_AIR)
    return 1.894e-4 * warmth * dryness * day_length_h
