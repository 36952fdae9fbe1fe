"""What is known of a cell and day before any fire there is seen."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.settings import Aircraft
from firemap.sources.reading import Sources
from firemap.sources.season_weather import Fields
from firemap.store.stages import Arrays
from firemap.weather.fuels import sheltered_dmc, sustained_flaming
from firemap.weather.variables import LOGGED, STABILITY, weather_variable

LAGGED = ("temp", "rh", "rain", "ffmc", "isi", "fwi", *STABILITY)
LED = ("wind", "rain", "isi", "fwi")
MOST_ZONES = 40  # that get a predictor each
LEAD = "mean of this day and the next two (not known on the day)"
# Marks the predictors whose squares and roots the lasso gets too.
CURVED = "~"


def of_places(sources: Sources, spec: Aircraft, base_km: np.ndarray | None) -> Arrays:
    land = sources.land
    curved = {"easting (km)": land.grid.x / 1000, "northing (km)": land.grid.y / 1000}
    curved |= {f"layer: {name}": own for name, own in sources.measures(sources.study.layers_among(spec.layers)).items()}
    curved |= {} if base_km is None else {"distance to the nearest base (km)": base_km}
    zones = land.zone_names if len(land.zone_names) <= MOST_ZONES else []
    return {CURVED + name: own for name, own in curved.items()} | {
        f"zone: {name}": 1.0 * (land.zone == number) for number, name in enumerate(zones)
    }


def of_season(fields: Fields, season: int, leads: bool) -> Iterator[tuple[str, np.ndarray]]:
    """Each is days x cells, or days x 1."""
    record = fields.sources
    dates = pd.DatetimeIndex(record.calendar.days_of(season))
    yield CURVED + "day of the season", np.arange(len(dates))[:, None]
    for waves in (1, 2, 3):
        angle = 2 * np.pi * waves * dates.day_of_year.to_numpy()[:, None] / 365.25
        yield f"time of year: sine {waves}", np.sin(angle)
        yield f"time of year: cosine {waves}", np.cos(angle)
    yield "weekend", (dates.day_of_week >= 5)[:, None]
    weather = fields.fields(season, record.weather.variables if record.weather else [])
    for name, field in weather.items():
        label, own = weather_variable(name).label, field.astype(np.float32)
        own, label = (np.log1p(own), f"{label}, as ln(1 + mm)") if name in LOGGED else (own, label)
        yield CURVED + label, own
        for days in (1, 2) if name in LAGGED else ():
            yield f"{label}, {days} day{'s' * (days > 1)} before", _shifted(own, -days)
        if leads and name in LED:
            yield f"{label}, {LEAD}", (own + _shifted(own, 1) + _shifted(own, 2)) / 3
    if "isi" in weather:
        yield CURVED + "Sheltered DMC", sheltered_dmc(weather, dates.to_numpy(), record.land.grid.lon_lat[1])
        yield "Chance of sustained flaming", sustained_flaming(weather["isi"].astype(np.float32))


def _shifted(field: np.ndarray, days: int) -> np.ndarray:
    """Where that day has no weather, or is out of season, the day's own stands in."""
    other = field[(np.arange(len(field)) + days).clip(0, len(field) - 1)]
    return np.where(np.isnan(other), field, other)


def of_causes(parts: list[str]) -> Arrays:
    return {f"cause: {name}": np.arange(len(parts)) == number for number, name in enumerate(parts) if len(parts) > 1}
