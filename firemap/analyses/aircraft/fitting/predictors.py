"""What is known of a cell and day before any fire there is seen, after Taylor and Nadeem (2022), table 2."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.settings import Aircraft
from firemap.seasons import DAY
from firemap.sources.reading import Sources
from firemap.sources.season_weather import SeasonWeather
from firemap.store.stages import Arrays
from firemap.weather.fuels import sheltered_dmc, sustained_flaming
from firemap.weather.variables import LOGGED, STABILITY, weather_variable

WITH_LAGS = ("temp", "rh", "rain", "ffmc", "isi", "fwi", *STABILITY)
WITH_LEADS = ("wind", "rain", "isi", "fwi")
LAGS = {1: "1 day before", 2: "2 days before"}
LEAD = "mean of this day and the next two (not known on the day)"
MOST_ZONES = 40  # that get a predictor each
HARMONICS = (1, 2, 3)  # of the year
DAYS_IN_A_YEAR = 365.25
SATURDAY = 5


class Predictor(NamedTuple):
    name: str
    values: np.ndarray
    is_curved: bool = False  # whether the lasso gets its square and root too


def of_places(sources: Sources, settings: Aircraft, base_km: np.ndarray | None) -> Iterator[Predictor]:
    """Each is by cell."""
    land = sources.land
    yield Predictor("easting (km)", land.grid.x / 1000, is_curved=True)
    yield Predictor("northing (km)", land.grid.y / 1000, is_curved=True)
    for name, values in sources.measures(sources.study.layers_among(settings.layers)).items():
        yield Predictor(f"layer: {name}", values, is_curved=True)
    if base_km is not None:
        yield Predictor("distance to the nearest base (km)", base_km, is_curved=True)
    if len(land.zone_names) <= MOST_ZONES:
        for number, name in enumerate(land.zone_names):
            yield Predictor(f"zone: {name}", (land.zone == number).astype(float))


def of_causes(causes: list[str]) -> Iterator[Predictor]:
    """Each is causes x 1."""
    if len(causes) > 1:
        for number, name in enumerate(causes):
            yield Predictor(f"cause: {name}", np.arange(len(causes))[:, None] == number)


def of_season(fields: SeasonWeather, season: int, leads: bool) -> Iterator[Predictor]:
    """Each is days x cells, or days x 1."""
    record = fields.sources
    dates = record.calendar.days_of(season)
    weather = fields.fields(season, record.weather.variables if record.weather else [])
    _, lat = record.land.grid.lon_lat
    return of_days(dates, dates[0], weather, lat, leads)


def of_days(
    dates: np.ndarray,
    season_start: np.datetime64,
    weather: Arrays,
    lat: np.ndarray,
    leads: bool,
    sheltered_before: np.ndarray | float = np.nan,
) -> Iterator[Predictor]:
    """The same for successive days of one season, at any places. `sheltered_before` is the day before's code."""
    yield from _of_dates(pd.DatetimeIndex(dates), (dates - season_start) // DAY)
    for name, field in weather.items():
        yield from _of_weather(name, field.astype(np.float32), leads)
    if "isi" in weather:
        yield Predictor("Sheltered DMC", sheltered_dmc(weather, dates, lat, sheltered_before), is_curved=True)
        yield Predictor("Chance of sustained flaming", sustained_flaming(weather["isi"].astype(np.float32)))


def at_fires(fields: SeasonWeather, fires: pd.DataFrame, leads: bool) -> list[Predictor]:
    """Those of `of_season`, in its order, on each fire's day and cell."""
    calendar = fields.sources.calendar
    gathered: list[Predictor] = []
    for season in calendar.used:
        is_in_season = calendar.season[fires["day"]] == season
        day = calendar.day_of_season[fires["day"][is_in_season]]
        cell = fires["cell"].to_numpy()[is_in_season]
        for number, predictor in enumerate(of_season(fields, season, leads)):
            if number == len(gathered):
                gathered.append(predictor._replace(values=np.empty(len(fires), np.float32)))
            varies_by_cell = predictor.values.shape[1] > 1
            gathered[number].values[is_in_season] = predictor.values[day, cell if varies_by_cell else 0]
    return gathered


def _of_dates(dates: pd.DatetimeIndex, day_of_season: np.ndarray) -> Iterator[Predictor]:
    yield Predictor("day of the season", day_of_season[:, None], is_curved=True)
    for harmonic in HARMONICS:
        angle = 2 * np.pi * harmonic * dates.day_of_year.to_numpy()[:, None] / DAYS_IN_A_YEAR
        yield Predictor(f"time of year: sine {harmonic}", np.sin(angle))
        yield Predictor(f"time of year: cosine {harmonic}", np.cos(angle))
    yield Predictor("weekend", (dates.day_of_week >= SATURDAY)[:, None])


def _of_weather(name: str, field: np.ndarray, leads: bool) -> Iterator[Predictor]:
    label = weather_variable(name).label
    if name in LOGGED:
        field = np.log1p(field)
        label = f"{label}, as ln(1 + mm)"
    yield Predictor(label, field, is_curved=True)
    if name in WITH_LAGS:
        for days, words in LAGS.items():
            yield Predictor(f"{label}, {words}", _shifted(field, -days))
    if leads and name in WITH_LEADS:
        yield Predictor(f"{label}, {LEAD}", (field + _shifted(field, 1) + _shifted(field, 2)) / 3)


def _shifted(field: np.ndarray, days: int) -> np.ndarray:
    """The field so many days later, or on the season's nearest day. Where that has no weather, the day's stands in."""
    other_day = (np.arange(len(field)) + days).clip(0, len(field) - 1)
    shifted = field[other_day]
    return np.where(np.isnan(shifted), field, shifted)
