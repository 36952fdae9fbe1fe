"""Noon readings at standard height, from a day's means and extremes or from another hour's readings.

The day's course is that of Beck and Trevitt (1989): a sine from sunrise, and an exponential fall through the night.
Its constants, and the rules for the day's range and the wind, are those of the Canadian Forest Service's cffdrs-ng.
The air keeps its vapour pressure through the day. Equation numbers are those of Allen et al. (1998), FAO paper 56.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

COLDEST_AFTER_SUNRISE_H = 0.2
WARMEST_AFTER_NOON_H = 2.0
NIGHT_DECAY = -2.9
CALMEST_SHARE_OF_NOON = 0.15
WINDIEST_SHARE_OF_NOON = 1.25
USUAL_NOON_HUMIDITY = 50  # %, to estimate the range of temperature where there is no humidity
USUAL_RANGE_C = (2, 12)  # ours: without the upper limit, the rule for the range is far too wide in hot places
STAND_IN_TEMP_C = 20  # where there is none: humidity's course hardly depends on the level of the temperature
LEAST_WARMTH_FOR_RANGE = 0.3  # a reading nearer to the day's lowest says too little of the range
ROUNDS = 4  # of estimating noon's temperature and humidity from each other
SHORTEST_DAY_H = 6
LONGEST_DAY_H = 20
MOST_SUN_AHEAD_H = 2
STANDARD_WIND_HEIGHT_M = 10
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
    return wind * np.log(67.8 * STANDARD_WIND_HEIGHT_M - 5.42) / np.log(67.8 * height_m - 5.42)


def day_length_h(lat: np.ndarray, day_of_year: np.ndarray) -> np.ndarray:
    """From sunrise to sunset. Polar days and nights are taken to be merely long."""
    declination = 0.409 * np.sin(2 * np.pi * day_of_year / 365 - 1.39)  # equation 24
    cosine = -np.tan(np.radians(lat)) * np.tan(declination)
    sunset_angle = np.arccos(cosine.clip(-1, 1))  # equation 25
    return (24 / np.pi * sunset_angle).clip(SHORTEST_DAY_H, LONGEST_DAY_H)  # equation 34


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
class Daylight:
    """The sun's course for each row of a table."""

    length_h: np.ndarray
    sun_ahead_h: np.ndarray  # solar time less local standard time

    @classmethod
    def of(cls, table: pd.DataFrame, utc_offset_h: float) -> Self:
        length = day_length_h(table["lat"].to_numpy(), table["date"].dt.day_of_year.to_numpy())
        sun_ahead = (table["lon"].to_numpy() / 15 - utc_offset_h + 12) % 24 - 12  # the sun moves 15° an hour
        return cls(length, sun_ahead.clip(-MOST_SUN_AHEAD_H, MOST_SUN_AHEAD_H))

    def warmth_of(self, statistic: Statistic) -> np.ndarray:
        if statistic == "mean":
            lengths = np.arange(SHORTEST_DAY_H, LONGEST_DAY_H + 1)
            quarter_hours = np.arange(0, 24, 0.25)
            means = warmth(quarter_hours[:, None], lengths).mean(axis=0)
            return np.interp(self.length_h, lengths, means)
        if statistic == "max":
            return np.ones(len(self.length_h))
        if statistic == "min":
            return np.zeros(len(self.length_h))
        hour = 12 if statistic == "noon" else float(statistic)
        return warmth(hour + self.sun_ahead_h, self.length_h)


def to_noon(table: pd.DataFrame, statistics: dict[str, Statistic], utc_offset_h: float) -> pd.DataFrame:
    """`table` with noon's `temp`, `rh` and `wind`. A `temp_min` column gives the day's range."""
    wanted = {name: statistic for name, statistic in statistics.items() if name in table and statistic != "noon"}
    if not wanted:
        return table
    daylight = Daylight.of(table, utc_offset_h)
    converted = {}
    if "wind" in wanted:
        converted["wind"] = _noon_wind(table["wind"].to_numpy(), wanted["wind"], daylight)
    if wanted.keys() & {"temp", "rh"}:
        temp, rh = _noon_air(table, wanted.get("temp", "noon"), wanted.get("rh", "noon"), daylight)
        if "temp" in wanted:
            converted["temp"] = temp
        if "rh" in wanted:
            converted["rh"] = rh
    return table.assign(**{name: values.round(2) for name, values in converted.items()})


def _noon_wind(wind: np.ndarray, statistic: Statistic, daylight: Daylight) -> np.ndarray:
    """The wind rises and falls with the temperature. A calm night says little of noon, so it counts as the mean."""
    swing = WINDIEST_SHARE_OF_NOON - CALMEST_SHARE_OF_NOON
    strength = np.maximum(daylight.warmth_of(statistic), daylight.warmth_of("mean"))
    return wind / (CALMEST_SHARE_OF_NOON + swing * strength)


def _noon_air(
    table: pd.DataFrame, temp_statistic: Statistic, rh_statistic: Statistic, daylight: Daylight
) -> tuple[np.ndarray, np.ndarray]:
    """Noon's temperature and humidity. Each helps to estimate the other, so they are worked out in turns."""
    air = table.reindex(columns=["temp", "temp_min", "rh"]).astype(float)
    has_temp = air["temp"].notna().to_numpy()
    temp = air["temp"].fillna(STAND_IN_TEMP_C).to_numpy()
    rh = air["rh"].to_numpy()

    temp_warmth = daylight.warmth_of(temp_statistic)
    noon_warmth = daylight.warmth_of("noon")
    # The air is driest when it is warmest.
    rh_warmth = daylight.warmth_of({"min": "max", "max": "min"}.get(str(rh_statistic), rh_statistic))
    measured_range = (temp - air["temp_min"].to_numpy()) / np.maximum(temp_warmth, LEAST_WARMTH_FOR_RANGE)
    is_range_measured = (temp_warmth > LEAST_WARMTH_FOR_RANGE) & (measured_range >= 0)

    noon_temp = temp
    noon_rh = rh
    for _ in range(ROUNDS):
        temp_range = np.where(is_range_measured, measured_range, _usual_range(noon_temp, noon_rh))
        lowest = temp - temp_warmth * temp_range
        noon_temp = lowest + noon_warmth * temp_range
        vapour_pressure = rh / 100 * saturation_pressure(lowest + rh_warmth * temp_range)
        noon_rh = np.minimum(100 * vapour_pressure / saturation_pressure(noon_temp), 100)
    return np.where(has_temp, noon_temp, np.nan), noon_rh


def _usual_range(noon_temp: np.ndarray, noon_rh: np.ndarray) -> np.ndarray:
    """The day's range of temperature in °C, from °C and %, by the rule of cffdrs-ng."""
    rh = np.nan_to_num(noon_rh, nan=USUAL_NOON_HUMIDITY)
    return (17 - 0.16 * rh + 0.22 * noon_temp).clip(*USUAL_RANGE_C)
