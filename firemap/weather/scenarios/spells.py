"""Errors that hang together across days, places and readings, because they are real spells of the study's weather.

Each spell also serves upside down, so that the errors' mean is zero, however few they are.
"""

from collections.abc import Mapping

import numpy as np

from firemap.weather.scenarios.climate import Climate

DAYS_BETWEEN_SPELLS = 7  # of one season, so that they are not alike
LEAST_SPREAD = 1e-3


def draw_errors(
    climates: Mapping[str, Climate], day_of_season: int, days: int, count: int, random: np.random.Generator
) -> dict[str, np.ndarray]:
    """By reading, `count` x days x places of scores with a mean of 0 and a variance of 1."""
    seasons, spell_days = _spells_near(climates, day_of_season, days, (count + 1) // 2, random)
    share_of_tie = random.uniform(0.01, 0.99, (*spell_days.shape, 1))  # the same everywhere, as a dry day is
    errors = {}
    for reading, climate in climates.items():
        scores = np.nan_to_num(climate.spells(seasons, spell_days).at(share_of_tie))
        scores = np.concatenate([scores, -scores])[:count]
        spread = np.sqrt((scores**2).mean(axis=(0, 2), keepdims=True))
        errors[reading] = scores / np.maximum(spread, LEAST_SPREAD)
    return errors


def _spells_near(
    climates: Mapping[str, Climate], day_of_season: int, days: int, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each spell's season, and its days of that season. Whole spells at the same time of year come first."""
    has_weather = np.all([climate.has_weather for climate in climates.values()], axis=0)
    season_days = has_weather.shape[1]
    starts = np.arange(day_of_season % DAYS_BETWEEN_SPELLS, max(season_days - days, 0) + 1, DAYS_BETWEEN_SPELLS)
    if not len(starts):  # the season is shorter than a forecast
        starts = np.zeros(1, int)
    spell_days = (starts[:, None] + np.arange(days)).clip(max=season_days - 1)
    missing_days = (~has_weather[:, spell_days]).sum(axis=2)  # seasons x starts
    days_apart = next(iter(climates.values())).days_apart(day_of_season)[starts]
    unsuitability = missing_days * season_days + days_apart + random.random(missing_days.shape)
    best = np.resize(np.argsort(unsuitability, axis=None), count)
    season, start = np.unravel_index(best, missing_days.shape)
    return season, spell_days[start]
