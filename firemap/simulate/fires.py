"""The district's fires: the true curves, and the draws from them."""

import numpy as np
import pandas as pd
from scipy import signal, special

from firemap.simulate.weather import Arrays, persistent

HUMAN_BASE = -8.9
YEARLY_TREND = -0.012
HUMAN_LINK, LIGHTNING_LINK = 2.0, -0.5  # busy days have larger human fires, and smaller lightning fires
HEAPS_HA = np.array([0.1, 0.5, 1, 1.5, 2])


def ffmc_effect(ffmc: np.ndarray) -> np.ndarray:
    return 3.4 * special.expit((ffmc - 87) / 4.5)


def season_effect(day_of_year: np.ndarray) -> np.ndarray:
    """A peak between snowmelt and green-up, and a small one after leaf fall."""
    snow = -2.2 * special.expit((88 - day_of_year) / 7)
    return snow + 1.6 * np.exp(-(((day_of_year - 128) / 22) ** 2)) + 0.5 * np.exp(-(((day_of_year - 285) / 20) ** 2))


def road_effect(road_km: np.ndarray) -> np.ndarray:
    return 1.1 * (1 - np.exp(-road_km / 6))


def town_effect(distance_km: np.ndarray) -> np.ndarray:
    return 2.1 * np.exp(-distance_km / 14)


def human_probability(
    random: np.random.Generator,
    dates: pd.DatetimeIndex,
    ffmc: np.ndarray,
    place: np.ndarray,
    years: float,
    troubles: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Also returns each day's unexplained effect.

    `place` is each cell's effect on the logit, and `years` the time from the middle season.
    """
    by_day, busy = season_effect(dates.day_of_year.to_numpy()), np.zeros(len(dates))
    if troubles:
        busy = 0.35 * persistent(random, len(dates), 0.7)[:, 0]
        by_day += YEARLY_TREND * years + 0.25 * (dates.day_of_week >= 5) + busy
    return special.expit(HUMAN_BASE + ffmc_effect(ffmc) + by_day[:, None] + place), busy


def lightning_probability(strikes: np.ndarray, weather: Arrays, fuel: np.ndarray) -> np.ndarray:
    """Strikes start fires in dry duff, and some smoulder for days before they show."""
    lit = strikes * fuel * 0.06 * special.expit((weather["dmc"] - 25) / 14)
    smouldering = signal.lfilter([0.6], [1, -0.4], lit, axis=0)
    return -np.expm1(-smouldering * special.expit((weather["ffmc"] - 80) / 6) - 1e-6)


def draw_counts(random: np.random.Generator, probability: np.ndarray) -> np.ndarray:
    """A burning cell has more than one fire more often when fire is likely."""
    return (random.random(probability.shape) < probability) * (1 + random.poisson(0.8 * np.sqrt(probability)))


def sizes_and_aircraft(
    random: np.random.Generator, isi: np.ndarray, road_km: np.ndarray, busy: np.ndarray, lightning: bool
) -> Arrays:
    """Sizes as crews record them, heaped on round numbers, and which aircraft went."""
    remote = np.log1p(road_km)
    log_size = -4 + 1.0 * np.log1p(isi) + 0.35 * remote + 1.6 * random.standard_t(12, len(isi))
    size = np.exp(1.4 * log_size + 1.2 + (LIGHTNING_LINK if lightning else HUMAN_LINK) * busy)
    heaped = (random.random(len(isi)) < 0.6) & (size < 2.25)
    recorded = np.where(heaped, HEAPS_HA[np.abs(size[:, None] - HEAPS_HA).argmin(axis=1)], size.round(1))
    airtanker = special.expit(-3 + 0.4 * np.log1p(isi) + 0.45 * remote + 0.3 * log_size + 0.5 * lightning)
    helicopter = special.expit(-1.8 + 1.0 * remote + 0.15 * log_size + 0.9 * lightning)
    return {
        "size": np.maximum(recorded, 0.01),
        "airtanker": np.where(random.random(len(isi)) < airtanker, "Y", "N"),
        "helicopter": np.where(random.random(len(isi)) < helicopter, "Y", "N"),
    }
