"""The district's fires: the true curves, and the draws from them. The numbers are invented.

An effect is a term in the logit of a cell-day's chance of human fire.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import signal, special

from firemap.simulate.weather import Arrays, bump, persistent_noise

HUMAN_INTERCEPT = -8.9
YEARLY_TREND = -0.012
WEEKEND_EFFECT = 0.25
SATURDAY = 5
BUSY_SPREAD = 0.35  # of the effect that all cells share on a day, and that no predictor explains
BUSY_MEMORY = 0.7
OUTBREAK_FIRES = 0.2  # that follow a cell's first, on a usual day
OUTBREAK_LINK = 3  # the change in their logarithm with how busy the day is

IGNITIONS_PER_STRIKE = 0.06  # in the driest duff
SMOULDERING_SHARE = 0.4  # of the ignitions, that carry over to the next day
STRAY_IGNITIONS = 1e-6  # in a cell-day, so that no chance is 0

LARGEST_HA = 60_000  # the fuel between the district's lakes and roads
HEAPS_HA = np.array([0.1, 0.5, 1, 1.5, 2])  # the round sizes that crews favour
HEAPED_SHARE = 0.6
LARGEST_HEAPED_HA = 2.25
SMALLEST_RECORDED_HA = 0.01


class Cause(NamedTuple):
    labels: list[str]  # in the fire records
    size_level: float  # a term in ln(size)
    size_link: float  # the change in ln(size) with how busy the day is
    airtanker_logit: float
    helicopter_logit: float


# Busy days have larger human fires, and smaller lightning fires.
HUMAN = Cause(
    ["Recreation", "Resident", "Industry"], size_level=0.5, size_link=4.0, airtanker_logit=0, helicopter_logit=0
)
LIGHTNING = Cause(["Lightning"], size_level=1.2, size_link=-0.5, airtanker_logit=0.5, helicopter_logit=0.9)


class FireDanger(NamedTuple):
    """Of one cause, through a season."""

    probability: np.ndarray  # days x cells
    busy: np.ndarray  # by day: how far its fires are above what is usual, on the scale of a logit


def ffmc_effect(ffmc: np.ndarray) -> np.ndarray:
    return 3.4 * special.expit((ffmc - 87) / 4.5)


def season_effect(day_of_year: np.ndarray) -> np.ndarray:
    snow = -2.2 * special.expit((88 - day_of_year) / 7)
    before_green_up = 1.6 * bump(day_of_year, peak_day=128, width_days=22)
    after_leaf_fall = 0.5 * bump(day_of_year, peak_day=285, width_days=20)
    return snow + before_green_up + after_leaf_fall


def road_effect(road_km: np.ndarray) -> np.ndarray:
    """Of the length of road in a cell."""
    return 1.1 * (1 - np.exp(-road_km / 6))


def town_effect(distance_km: np.ndarray) -> np.ndarray:
    return 2.1 * np.exp(-distance_km / 14)


def human_danger(
    random: np.random.Generator,
    dates: pd.DatetimeIndex,
    ffmc: np.ndarray,
    place_effect: np.ndarray,
    years_from_middle: float,
    troubles: bool,
) -> FireDanger:
    day_effect = season_effect(dates.day_of_year.to_numpy())
    busy = np.zeros(len(dates))
    if troubles:
        busy = BUSY_SPREAD * persistent_noise(random, len(dates), BUSY_MEMORY)[:, 0]
        weekend_effect = np.where(dates.day_of_week >= SATURDAY, WEEKEND_EFFECT, 0)
        day_effect += YEARLY_TREND * years_from_middle + weekend_effect + busy
    logit = HUMAN_INTERCEPT + ffmc_effect(ffmc) + day_effect[:, None] + place_effect
    return FireDanger(special.expit(logit), busy)


def lightning_danger(strikes: np.ndarray, weather: Arrays, fuel: np.ndarray) -> FireDanger:
    """Strikes start fires in dry duff, and some smoulder for days before they show."""
    duff_dryness = special.expit((weather["dmc"] - 25) / 14)
    ignitions = strikes * fuel * IGNITIONS_PER_STRIKE * duff_dryness
    surfacing = signal.lfilter([1 - SMOULDERING_SHARE], [1, -SMOULDERING_SHARE], ignitions, axis=0)
    litter_dryness = special.expit((weather["ffmc"] - 80) / 6)
    probability = -np.expm1(-surfacing * litter_dryness - STRAY_IGNITIONS)
    busy = np.log(probability.sum(axis=1) / 4).clip(min=-2)  # against a day with four cells on fire
    return FireDanger(probability, busy)


def draw_counts(random: np.random.Generator, probability: np.ndarray) -> np.ndarray:
    """A burning cell has more than one fire more often when fire is likely."""
    has_fire = random.random(probability.shape) < probability
    further_fires = random.poisson(0.8 * np.sqrt(probability))
    return np.where(has_fire, 1 + further_fires, 0)


def draw_outbreaks(random: np.random.Generator, counts: np.ndarray, busy: np.ndarray) -> np.ndarray:
    """On a busy day, one human fire brings more in its cell. The chance of any fire there stays the same."""
    further_fires = OUTBREAK_FIRES * np.exp(OUTBREAK_LINK * busy)
    return random.poisson(np.where(counts > 0, further_fires[:, None], 0))


def sizes_and_aircraft(
    random: np.random.Generator, cause: Cause, isi: np.ndarray, road_distance_km: np.ndarray, busy: np.ndarray
) -> Arrays:
    """The columns of the fire records that say how large each fire grew, and which aircraft went."""
    log_isi = np.log1p(isi)
    remoteness = np.log1p(road_distance_km)
    severity = -4 + log_isi + 0.35 * remoteness + 1.6 * random.standard_t(12, len(isi))
    unhindered_ha = np.exp(1.4 * severity + cause.size_level + cause.size_link * busy)
    size_ha = unhindered_ha / (1 + unhindered_ha / LARGEST_HA)
    airtanker_logit = -3 + 0.4 * log_isi + 0.45 * remoteness + 0.3 * severity + cause.airtanker_logit
    helicopter_logit = -1.8 + remoteness + 0.15 * severity + cause.helicopter_logit
    return {
        "size": _as_recorded(random, size_ha),
        "airtanker": _draw_yes_or_no(random, airtanker_logit),
        "helicopter": _draw_yes_or_no(random, helicopter_logit),
    }


def _as_recorded(random: np.random.Generator, size_ha: np.ndarray) -> np.ndarray:
    """Crews heap small sizes on round numbers."""
    is_heaped = (random.random(len(size_ha)) < HEAPED_SHARE) & (size_ha < LARGEST_HEAPED_HA)
    nearest_heap = HEAPS_HA[np.abs(size_ha[:, None] - HEAPS_HA).argmin(axis=1)]
    return np.maximum(np.where(is_heaped, nearest_heap, size_ha.round(1)), SMALLEST_RECORDED_HA)


def _draw_yes_or_no(random: np.random.Generator, logit: np.ndarray) -> np.ndarray:
    return np.where(random.random(len(logit)) < special.expit(logit), "Y", "N")
