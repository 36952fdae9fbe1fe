"""The stations' record: what the training seasons say of each place's readings. Every check rests on it."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.inputs.weather.rows import share_in_tenths
from firemap.weather.checks.air import AirFit, fit_air
from firemap.weather.checks.network import Network, in_km
from firemap.weather.checks.normals import AIR_READINGS, Anomalies, Normals
from firemap.weather.checks.rain import RainFit, fit_rain
from firemap.weather.checks.stuck import chance_of_repeat
from firemap.weather.fire_weather import Arrays
from firemap.weather.variables import READINGS

SAME_PLACE_KM = 3
FEWEST_READINGS = 28  # of one kind, for it to be checked
MOST_MODELLED_PLACES = 200
FEWEST_DAYS_FOR_CLIMATE = 10
QUARTILES_APART_SPREADS = 1.35  # in a normal distribution
CALM_KMH = 0.1  # added to a mean wind, so that a calm has a logarithm


@dataclass(frozen=True)
class Repeats:
    chance: np.ndarray  # by place: that a reading is the same as the day before

    def at(self, places: np.ndarray) -> Self:
        return type(self)(self.chance[places])


@dataclass(frozen=True)
class Climate:
    """Of a reading's daily level over the whole network, as `daily_level` gives it."""

    mean: np.ndarray
    spread: np.ndarray
    in_tenths: np.ndarray  # the share of its values above 0 that have no second decimal


@dataclass(frozen=True)
class StationRecord:
    """Each dictionary is by reading."""

    lon: np.ndarray
    lat: np.ndarray
    normals: dict[str, Normals]
    air: dict[str, AirFit]
    rain: dict[str, RainFit]
    repeats: dict[str, Repeats]
    climate: dict[str, Climate]

    @classmethod
    def fit(cls, rows: pd.DataFrame) -> Self:
        network = Network.of(_thinned(rows))
        names = [name for name, table in network.tables.items() if (~np.isnan(table)).sum() >= FEWEST_READINGS]
        normals = {name: Normals.fit(name, network) for name in names if name in AIR_READINGS}
        anomalies = Anomalies(network, normals)
        air = {name: fit_air(name, anomalies) for name in normals}
        rain = {"rain": fit_rain(anomalies)} if "rain" in names else {}
        repeats = {name: Repeats(chance_of_repeat(name, network)) for name in names}
        climate = {name: _climate(name, network, normals) for name in names}
        return cls(network.lon, network.lat, normals, air, rain, repeats, climate)

    def at(self, network: Network) -> tuple[Self, np.ndarray]:
        """For a network's places, each of which takes the nearest record; and which of them have none of their own."""
        km, places = KDTree(in_km(self.lon, self.lat)).query(in_km(network.lon, network.lat))
        record = type(self)(
            network.lon,
            network.lat,
            {name: fit.at(places) for name, fit in self.normals.items() if name in network.tables},
            {name: fit.at(places) for name, fit in self.air.items() if name in network.tables},
            {name: fit.at(places) for name, fit in self.rain.items() if name in network.tables},
            {name: fit.at(places) for name, fit in self.repeats.items() if name in network.tables},
            self.climate,
        )
        return record, km > SAME_PLACE_KM

    def as_arrays(self) -> Arrays:
        arrays = {"lon": self.lon, "lat": self.lat}
        for part in PARTS:
            for name, fit in getattr(self, part).items():
                arrays |= {f"{part}.{name}.{field}": values for field, values in asdict(fit).items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        parts: dict[str, Any] = {}
        for part, kind in PARTS.items():
            parts[part] = {}
            for name in READINGS:
                keys = {field.name: f"{part}.{name}.{field.name}" for field in fields(kind)}
                if set(keys.values()) <= arrays.keys():
                    parts[part][name] = kind(**{field: arrays[key] for field, key in keys.items()})
        return cls(arrays["lon"], arrays["lat"], **parts)


PARTS: dict[str, Any] = {"normals": Normals, "air": AirFit, "rain": RainFit, "repeats": Repeats, "climate": Climate}


def _thinned(rows: pd.DataFrame) -> pd.DataFrame:
    """A few of a grid's points give its climate as well as all do."""
    if not rows["modelled"].all():
        return rows
    place = rows.groupby(["lon", "lat"]).ngroup()
    every = place.max() // MOST_MODELLED_PLACES + 1
    return rows[place % every == 0]


def daily_level(name: str, table: np.ndarray, normal: np.ndarray | None) -> np.ndarray:
    """For each day that has one: how far all places' readings are from their `normal`, on a scale that a unit shifts.

    That is the mean anomaly for temperature and humidity, the log of the ratio for wind, and the mean log of rain
    where it fell.
    """
    if normal is None:
        table = np.log(np.where(table > 0, table, np.nan))
        normal = np.zeros(table.shape)
    known = ~np.isnan(table + normal)
    days = known.any(axis=1)

    def mean_by_day(values: np.ndarray) -> np.ndarray:
        return np.where(known, values, 0)[days].sum(axis=1) / known[days].sum(axis=1)

    if name == "wind":  # whose normal is that of its root
        return np.log((mean_by_day(table) + CALM_KMH) / (mean_by_day(normal**2) + CALM_KMH))
    return mean_by_day(table) - mean_by_day(normal)


def _climate(name: str, network: Network, normals: dict[str, Normals]) -> Climate:
    table = network.tables[name]
    normal = normals[name].median[network.half_month] if name in normals else None
    levels = daily_level(name, table, normal)
    in_tenths = np.array(share_in_tenths(table))
    if len(levels) < FEWEST_DAYS_FOR_CLIMATE:
        return Climate(mean=np.array(np.nan), spread=np.array(np.nan), in_tenths=in_tenths)
    lower, median, upper = np.quantile(levels, [0.25, 0.5, 0.75])
    spread = (upper - lower) / QUARTILES_APART_SPREADS
    return Climate(mean=np.array(median), spread=np.array(spread), in_tenths=in_tenths)
