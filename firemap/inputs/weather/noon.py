"""Noon readings at standard height, from a day's means and extremes or from another hour's readings.

The day's course is that of Beck and Trevitt (1989): a sine from sunrise, and an exponential fall through the night.
Its constants, and the rules for the day's range and the wind, are those of the Canadian Forest Service's cffdrs-ng.
The air keeps its vapour pressure through the day. Equation numbers are those of Allen et al. (1998), FAO paper 56.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

COLDEST_AFTER_SUNRISE_H = 0.2
WARMEST_AFTER_NOON_H = 2.0
NIGHT_DECAY = -2.9
CALMEST_SHARE_OF_NOON = 0.15
WINDIEST_SHARE_OF_NOON = 1.25
USUAL_NOON_HUMIDITY = 50  # %, to estimate the range of temperature where there is no humidity
USUAL_RANGE_C = (2, 12)  # ours: without the upper limit, the rule for the range is far too wide in hot places
TWENTY_FEET_M = 6.1
TWENTY_FEET_TO_TEN_METRES = 1.15  # Turner and Lawson (1978)

# "noon", "max", "min", "mean", or the hour of one reading in local standard time
Statistic = str | float


def saturation_pressure(temp: np.ndarray) -> np.ndarray:
    """In kPa, from °C (equation 11).

    >>> saturation_pressure(np.array(24.5)).round(3).item()
    3.075
    """
    return 0.6108 * np.exp(17.27 * temp / (temp + 237.3))


def humidity_from_dew_point(temp: np.ndarray, dew_point: np.ndarray) -> np.ndarray:
    """In %, from °C (equations 10 and 14)."""
    return np.minimum(100 * saturation_pressure(dew_point) / saturation_pressure(temp), 100)


def wind_at_ten_metres(wind: np.ndarray, height_m: float) -> np.ndarray:
    """By the logarithmic profile over short grass (equation 47). A fire weather station's 20 ft has its own factor.

    >>> wind_at_ten_metres(np.array(10), height_m=2).round(1).item()
    13.4
    """
    if abs(height_m - TWENTY_FEET_M) < 0.15:
        return wind * TWENTY_FEET_TO_TEN_METRES
    return wind * np.log(67.8 * 10 - 5.42) / np.log(67.8 * height_m - 5.42)


def day_length_h(lat: np.ndarray, day_of_year: np.ndarray) -> np.ndarray:
    """From sunrise to sunset. Polar days and nights are taken to be merely long."""
    declination = 0.409 * np.sin(2 * np.pi * day_of_year / 365 - 1.39)  # equation 24
    cosine = -np.tan(np.radians(lat)) * np.tan(declination)
    sunset_angle = np.arccos(cosine.clip(-1, 1))  # equation 25
    return (24 / np.pi * sunset_angle).clip(6, 20)  # equation 34


def warmth(solar_hour: np.ndarray, day_length: np.ndarray) -> np.ndarray:
    """The temperature's place in the day's range: 0 at its lowest and 1 at its highest."""
    coldest = 12 - day_length / 2 + COLDEST_AFTER_SUNRISE_H
    since_coldest = (solar_hour - coldest) % 24
    to_warmest = 12 + WARMEST_AFTER_NOON_H - coldest
    to_sunset = day_length - COLDEST_AFTER_SUNRISE_H
    by_day = np.sin(np.pi / 2 * np.minimum(since_coldest, to_sunset) / to_warmest)
    share_of_night = np.maximum(since_coldest - to_sunset, 0) / (24 - to_sunset)
    return by_day * np.exp(NIGHT_DECAY * share_of_night)


@dataclass(frozen=True)
class Days:
    """The sun's course for each row of a table."""

    length_h: np.ndarray
    sun_ahead_h: np.ndarray  # solar time less local standard time

    @classmethod
    def of(cls, table: pd.DataFrame, utc_offset_h: float) -> "Days":
        length = day_length_h(table["lat"].to_numpy(), table["date"].dt.day_of_year.to_numpy())
        sun_ahead = (table["lon"].to_numpy() / 15 - utc_offset_h + 12) % 24 - 12
        return cls(length, sun_ahead.clip(-2, 2))

    def warmth_of(self, statistic: Statistic) -> np.ndarray:
        if statistic == "mean":
            lengths = np.arange(6, 21)
            means = warmth(np.arange(0, 24, 0.25)[:, None], lengths).mean(axis=0)
            return np.interp(self.length_h, lengths, means)
        if statistic in ("max", "min"):
            return np.full(len(self.length_h), float(statistic == "max"))
        hour = 12 if statistic == "noon" else float(statistic)
        return warmth(hour + self.sun_ahead_h, self.length_h)


def to_noon(table: pd.DataFrame, statistics: dict[str, Statistic], utc_offset_h: float) -> pd.DataFrame:
    """`table` with noon's `temp`, `rh` and `wind`. A `temp_min` column gives the day's range."""
    wanted = {name: kind for name, kind in statistics.items() if name in table and kind != "noon"}
    if not wanted:
        return table
    days = Days.of(table, utc_offset_h)
    converted = {}
    if "wind" in wanted:
        converted["wind"] = _noon_wind(table["wind"].to_numpy(), wanted["wind"], days)
    if wanted.keys() & {"temp", "rh"}:
        temp, rh = _noon_air(table, wanted.get("temp", "noon"), wanted.get("rh", "noon"), days)
        converted |= {name: values for name, values in (("temp", temp), ("rh", rh)) if name in wanted}
    return table.assign(**{name: values.round(2) for name, values in converted.items()})


def _noon_wind(wind: np.ndarray, statistic: Statistic, days: Days) -> np.ndarray:
    """The wind rises and falls with the temperature. A calm night says little of noon, so it counts as the mean."""
    swing = WINDIEST_SHARE_OF_NOON - CALMEST_SHARE_OF_NOON
    strength = np.maximum(days.warmth_of(statistic), days.warmth_of("mean"))
    return wind / (CALMEST_SHARE_OF_NOON + swing * strength)


def _noon_air(
    table: pd.DataFrame, temp_statistic: Statistic, rh_statistic: Statistic, days: Days
) -> tuple[np.ndarray, np.ndarray]:
    """Noon's temperature and humidity. Each helps to estimate the other, so they are worked out in turns."""
    temp, temp_min, rh = (table.reindex(columns=[name])[name].to_numpy(float) for name in ("temp", "temp_min", "rh"))
    has_temp = ~np.isnan(temp)
    temp = np.where(has_temp, temp, 20)  # humidity's course hardly depends on the level of the temperature
    given_warmth = days.warmth_of(temp_statistic)
    noon_warmth = days.warmth_of("noon")
    measured_range = np.where(given_warmth > 0.3, (temp - temp_min) / np.maximum(given_warmth, 0.3), np.nan)

    noon_temp = temp
    noon_rh = rh
    for _ in range(4):
        usual_range = 17 - 0.16 * np.nan_to_num(noon_rh, nan=USUAL_NOON_HUMIDITY) + 0.22 * noon_temp
        temp_range = np.where(measured_range >= 0, measured_range, usual_range.clip(*USUAL_RANGE_C))
        lowest = temp - given_warmth * temp_range
        noon_temp = lowest + noon_warmth * temp_range
        # The air is driest when it is warmest.
        rh_warmth = days.warmth_of({"min": "max", "max": "min"}.get(str(rh_statistic), rh_statistic))
        vapour_pressure = rh / 100 * saturation_pressure(lowest + rh_warmth * temp_range)
        noon_rh = np.minimum(100 * vapour_pressure / saturation_pressure(noon_temp), 100)
    return np.where(has_temp, noon_temp, np.nan), noon_rh
