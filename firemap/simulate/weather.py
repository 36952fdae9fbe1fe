"""The district's noon weather and lightning."""

import numpy as np
from scipy import signal, special

Arrays = dict[str, np.ndarray]


def persistent(random: np.random.Generator, days: int, memory: float, series: int = 1) -> np.ndarray:
    """Days x series of AR(1) noise with unit spread."""
    shocks = random.normal(size=(days, series))
    shocks[0] /= np.sqrt(1 - memory**2)
    return signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)


def season_weather(random: np.random.Generator, day_of_year: np.ndarray, xy: np.ndarray, height: np.ndarray) -> Arrays:
    """Days x places of readings, and `storminess`, the expected lightning strikes in 100 km²."""
    x, y = xy.T / 100_000
    patterns = np.array([np.ones(len(x)), 0.5 * x, 0.6 * y, 0.3 * np.sin(2 * x + y), 0.3 * np.cos(x - 2 * y)])

    def field(memory: float) -> np.ndarray:
        return persistent(random, len(day_of_year), memory, len(patterns)) @ patterns / 1.15

    day = day_of_year[:, None]
    ridge = 0.9 * field(0.75) + 0.35 * field(0.985)  # warm, dry spells, within wetter and drier months
    summer, spring = np.exp(-(((day - 195) / 55) ** 2)), np.exp(-(((day - 130) / 30) ** 2))
    showers = 0.8 * field(0.2) - 0.6 * ridge - 0.75 + 0.35 * summer - 0.2 * spring
    temp = 4 + 18 * np.cos((day - 200) * 2 * np.pi / 365) + 3.5 * ridge + 2 * field(0.6) - y - (height - 620) / 160
    rh = 100 * special.expit(
        0.25 - 0.65 * spring - 0.3 * summer - 0.35 * ridge + 0.3 * np.maximum(showers + 0.5, 0) + 0.3 * field(0.3)
    )
    towers = field(0.3) + 0.3 * showers + random.normal(0, 0.5, temp.shape)
    # Storms grow where the air is moist low down and cools quickly with height.
    t850 = temp - 8 + (height - 620) / 160
    t500 = t850 - 25 - 2.2 * towers - 0.2 * (temp - 18)
    td850, t700 = t850 - (100 - rh) / 6 + 0.8 * towers - 2, 0.62 * t850 + 0.38 * t500
    aloft = {
        "t850": t850,
        "t700": t700,
        "t500": t500,
        "td850": td850,
        "td700": t700 - np.maximum(9 - 2 * towers + ridge, 0),
    }
    return aloft | {
        "temp": temp,
        "rh": rh,
        "wind": 12 * np.exp(0.4 * field(0.4) + 0.15 * spring),
        "rain": np.maximum(showers, 0) ** 1.5 * (5 + 9 * summer),
        "storminess": 1.5 * summer * np.maximum(towers + (temp - 22) / 10 - 0.7, 0) ** 2,
    }
