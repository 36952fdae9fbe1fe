"""Readings as days x places, and who is whose neighbour."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from firemap.inputs.positions import EARTH_KM, on_sphere
from firemap.inputs.weather.rows import distinct_positions, forecast_keys
from firemap.seasons import DAY
from firemap.weather.variables import READINGS

HALF_MONTHS = 24
MOST_NEIGHBOURS = 24
WITNESSES = 4  # the nearest places that report on a day
# Added to each distance, so that no close neighbour outweighs all the others
NEAR_OFFSET_KM = 10
WIDE_OFFSET_KM = 50
FIRST_DATE = np.datetime64("1000-01-01")
DAYS_APART = 10**6  # more than any date is after that


def in_km(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Points in space, whose straight distances are those on the ground."""
    return EARTH_KM * on_sphere(np.asarray(lon, float), np.asarray(lat, float))


@dataclass(frozen=True)
class Neighbours:
    place: np.ndarray  # places x neighbours, the nearest first
    km: np.ndarray

    @classmethod
    def among(cls, points: np.ndarray) -> Self:
        count = min(MOST_NEIGHBOURS + 1, len(points))
        km, place = KDTree(points).query(points, list(range(1, count + 1)))
        return cls(place[:, 1:], km[:, 1:])  # the nearest of all is the place itself

    def _weights(self, weights: np.ndarray) -> csr_array:
        places, count = self.place.shape
        row_starts = np.arange(places + 1) * count
        return csr_array((weights.ravel(), self.place.ravel(), row_starts), shape=(places, places))

    @cached_property
    def near(self) -> csr_array:
        """Weights that favour the nearest."""
        return self._weights(1 / (self.km + NEAR_OFFSET_KM) ** 2)

    @cached_property
    def wide(self) -> csr_array:
        """Weights that take in the whole neighbourhood."""
        return self._weights(1 / (self.km + WIDE_OFFSET_KM))

    def witnesses(self, table: np.ndarray, day: np.ndarray, place: np.ndarray) -> np.ndarray:
        """For each day and place, its neighbours' values: NaN but for the nearest few that have one."""
        values = table[day[:, None], self.place[place]]
        rank = np.cumsum(~np.isnan(values), axis=1)
        return np.where(rank <= WITNESSES, values, np.nan)


def weight_present(table: np.ndarray, weights: csr_array) -> np.ndarray:
    """Days x places: the summed weights of the neighbours that have a value."""
    return ~np.isnan(table) @ weights.T


def neighbours_mean(table: np.ndarray, weights: csr_array) -> np.ndarray:
    """NaN where no neighbour has a value."""
    present = weight_present(table, weights)
    return np.nan_to_num(table) @ weights.T / np.where(present > 0, present, np.nan)


def day_before(table: np.ndarray) -> np.ndarray:
    return np.vstack([np.full((1, table.shape[1]), np.nan), table[:-1]])


def half_month(dates: np.ndarray) -> np.ndarray:
    """From 0 for early January to 23 for late December."""
    days = pd.DatetimeIndex(dates)
    first_half = 2 * (days.month.to_numpy() - 1)
    return np.where(days.day > 15, first_half + 1, first_half)


@dataclass(frozen=True)
class Network:
    """The days of several forecasts, such as an ensemble's members, come one forecast after another."""

    dates: np.ndarray  # those with a row, and the day after each, so that neighbouring rows are successive days
    lon: np.ndarray
    lat: np.ndarray
    tables: dict[str, np.ndarray]  # by reading: days x places
    day_of_row: np.ndarray
    place_of_row: np.ndarray
    neighbours: Neighbours
    first_day: np.ndarray  # by day: the first of the same forecast

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        dates, day, first_day = _days_of(rows)
        place, lon, lat = distinct_positions(rows, sort=True)
        shape = (len(dates), len(lon))
        tables = {name: mean_table(rows[name].to_numpy(), day, place, shape) for name in READINGS if name in rows}
        return cls(dates, lon, lat, tables, day, place, Neighbours.among(in_km(lon, lat)), first_day)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.dates), len(self.lon)

    @cached_property
    def half_month(self) -> np.ndarray:
        return half_month(self.dates)

    def trailing_sum(self, table: np.ndarray, days: int) -> np.ndarray:
        """Over each day and those before it, with NaN as 0. It reaches into no other forecast."""
        sums = np.vstack([np.zeros((1, table.shape[1])), np.nan_to_num(table).cumsum(axis=0)])
        start = np.maximum(np.arange(len(table)) + 1 - days, self.first_day)
        return sums[1:] - sums[start]

    def without(self, flags: dict[str, np.ndarray]) -> Self:
        tables = {name: np.where(flags.get(name, False), np.nan, table) for name, table in self.tables.items()}
        return replace(self, tables=tables)


def _days_of(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A network's `dates`, `day_of_row` and `first_day`."""
    keys = forecast_keys(rows)
    forecast = rows.groupby(keys).ngroup().to_numpy() if keys else 0
    # One number for a forecast and a date, by which they sort in that order.
    row_numbers = forecast * DAYS_APART + (rows["date"].to_numpy("M8[D]") - FIRST_DATE) // DAY
    reported = pd.unique(row_numbers)
    numbers = np.union1d(reported, reported + 1)
    forecast_of_day, days_since_first = np.divmod(numbers, DAYS_APART)
    first_day = np.searchsorted(forecast_of_day, forecast_of_day)
    return FIRST_DATE + days_since_first * DAY, np.searchsorted(numbers, row_numbers), first_day


def mean_table(values: np.ndarray, day: np.ndarray, place: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Days x places, of the mean of the rows that have a value."""
    known = ~np.isnan(values)
    position = day[known] * shape[1] + place[known]
    counts = np.bincount(position, minlength=shape[0] * shape[1])
    sums = np.bincount(position, values[known], len(counts))
    return (sums / np.where(counts > 0, counts, np.nan)).reshape(shape)
