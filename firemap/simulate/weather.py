"""The district's noon weather and lightning. The numbers are invented, to look like a boreal summer."""

from typing import NamedTuple

import numpy as np
from scipy import signal, special

from firemap.simulate.land import USUAL_ELEVATION_M

Arrays = dict[str, np.ndarray]

METRES_PER_DEGREE = 160  # of height, for each °C of cooling
PATTERN_SCALE_M = 100_000
PATTERN_SPREAD = 1.15  # about that of the patterns' sum


class SeasonWeather(NamedTuple):
    """As days x places."""

    readings: Arrays  # in °C, %, km/h and mm
    expected_strikes: np.ndarray  # in 100 km²


def persistent_noise(random: np.random.Generator, days: int, memory: float, series: int = 1) -> np.ndarray:
    """Days x series of AR(1) noise with unit spread. `memory` is the correlation of one day with the next."""
    shock_spread = np.sqrt(1 - memory**2)
    shocks = random.normal(size=(days, series))
    shocks[0] /= shock_spread  # so that the first day has the full spread too
    return signal.lfilter([shock_spread], [1, -memory], shocks, axis=0)


def bump(day_of_year: np.ndarray, peak_day: float, width_days: float) -> np.ndarray:
    """1 on the peak day, and 1/e a width away."""
    return np.exp(-(((day_of_year - peak_day) / width_days) ** 2))


def season_weather(
    random: np.random.Generator, day_of_year: np.ndarray, xy: np.ndarray, elevation_m: np.ndarray
) -> SeasonWeather:
    east, north = xy.T / PATTERN_SCALE_M
    patterns = np.array(
        [np.ones(len(xy)), 0.5 * east, 0.6 * north, 0.3 * np.sin(2 * east + north), 0.3 * np.cos(east - 2 * north)]
    )

    def noise(memory: float) -> np.ndarray:
        """Days x places, smooth over the land, with about unit spread."""
        return persistent_noise(random, len(day_of_year), memory, len(patterns)) @ patterns / PATTERN_SPREAD

    day = day_of_year[:, None]
    summer = bump(day, peak_day=195, width_days=55)
    spring = bump(day, peak_day=130, width_days=30)
    ridge = 0.9 * noise(0.75) + 0.35 * noise(0.985)  # warm, dry spells, within wetter and drier months
    showers = 0.8 * noise(0.2) - 0.6 * ridge - 0.75 + 0.35 * summer - 0.2 * spring  # it rains where this is positive

    usual_temp = 4 + 18 * np.cos((day - 200) * 2 * np.pi / 365)
    cooling_with_height = (elevation_m - USUAL_ELEVATION_M) / METRES_PER_DEGREE
    temp = usual_temp + 3.5 * ridge + 2 * noise(0.6) - north - cooling_with_height
    usual_rh_logit = 0.25 - 0.65 * spring - 0.3 * summer
    rh = 100 * special.expit(usual_rh_logit - 0.35 * ridge + 0.3 * np.maximum(showers + 0.5, 0) + 0.3 * noise(0.3))
    convection = noise(0.3) + 0.3 * showers + random.normal(0, 0.5, temp.shape)
    wind = 12 * np.exp(0.4 * noise(0.4) + 0.15 * spring)
    rain = np.maximum(showers, 0) ** 1.5 * (5 + 9 * summer)

    # Storms grow where the air is moist low down and cools quickly with height. The numbers in names are hPa.
    t850 = temp - 8 + cooling_with_height
    t500 = t850 - 25 - 2.2 * convection - 0.2 * (temp - 18)
    t700 = 0.62 * t850 + 0.38 * t500
    td850 = t850 - (100 - rh) / 6 + 0.8 * convection - 2
    td700 = t700 - np.maximum(9 - 2 * convection + ridge, 0)
    expected_strikes = 1.5 * summer * np.maximum(convection + (temp - 22) / 10 - 0.7, 0) ** 2

    aloft = {"t850": t850, "t700": t700, "t500": t500, "td850": td850, "td700": td700}
    return SeasonWeather(aloft | {"temp": temp, "rh": rh, "wind": wind, "rain": rain}, expected_strikes)
