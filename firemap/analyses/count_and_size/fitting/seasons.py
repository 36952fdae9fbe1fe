"""A study's fires as the joint model's seasons."""

import math
from collections.abc import Iterable
from importlib.util import find_spec

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.models.rounding import Rounding
from firemap.analyses.count_and_size.models.season import Season
from firemap.analyses.count_and_size.models.tail import SizeTail
from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.errors import InputError

FEWEST_SIZED_FIRES = 30  # of one cause in one season
MOST_FIRES = 50_000
SLOTS_A_BLOCK = 128


def require_numpyro() -> None:
    if not find_spec("numpyro"):
        raise InputError(
            "Fitting count and size needs NumPyro.",
            remedy="Install it with: pip install 'firemap[bayes]', or in a checkout pip install -e '.[bayes]'. "
            "Results that are already built open without it.",
        )


def season_of(
    fires: pd.DataFrame,
    is_known: np.ndarray,
    year: int,
    settings: CountAndSize,
    weather: list[np.ndarray],
    zone_of_cell: np.ndarray,
    tail: SizeTail | None,
) -> Season:
    """`fires` has their days from the season's start, `is_known` is by day, and each of `weather` is days x cells."""
    fires = fires[is_known[fires["day"]]]
    day = fires["day"].to_numpy()
    cell = fires["cell"].to_numpy()
    zones = zone_of_cell.max() + 1
    is_in_zone = np.eye(zones)[zone_of_cell]  # cells x zones
    weather_at_fires = np.zeros((len(fires), len(weather)))
    weather_in_zones = np.zeros((len(is_known), zones, len(weather)))
    for covariate, field in enumerate(weather):
        zone_means = field @ is_in_zone / is_in_zone.sum(axis=0)
        weather_at_fires[:, covariate] = standardised(field[day, cell])
        weather_in_zones[..., covariate] = standardised(zone_means)

    rounding = Rounding(settings.step, tuple(settings.heaps), settings.spot)
    if settings.acres_before and year < settings.acres_before:
        rounding = rounding.in_acres()
    hectares = fires["size_ha"].to_numpy()
    return Season(is_known, day, zone_of_cell[cell], hectares, weather_at_fires, weather_in_zones, rounding, tail)


def standardised(values: np.ndarray) -> np.ndarray:
    """A day without weather counts as a usual one."""
    known = values[~np.isnan(values)]
    if len(known) == 0 or np.ptp(known) == 0:
        return np.zeros(values.shape)
    return np.nan_to_num((values - known.mean()) / known.std())


def can_fit(season: Season) -> bool:
    return int(season.has_size.sum()) >= FEWEST_SIZED_FIRES


def slots_for(seasons: Iterable[Season]) -> int:
    """One number of fires to pad them all to, so that the sampler is compiled once."""
    most_fires = max((season.fires for season in seasons), default=1)
    if most_fires > MOST_FIRES:
        raise InputError(
            f"One season has {most_fires:,} fires of one cause; [count_and_size] takes up to {MOST_FIRES:,}."
        )
    return math.ceil(most_fires / SLOTS_A_BLOCK) * SLOTS_A_BLOCK
