"""What speaks for one reading of a table's positions: the land, the file's own words, and the weather stations."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.inputs import headers, values
from firemap.inputs.placing.readings import Points, sample_of
from firemap.inputs.positions import EARTH_KM, on_sphere
from firemap.world import countries, land, towns

COAST_ERROR_KM = 5  # the coastline is true to 1 km, but it lacks islets, and a position may be a few km out
ROUNDINGS_DEGREES = (1, 0.5, 0.25, 0.1)
FEWEST_TO_SHOW_ROUNDING = 10
KM_A_DEGREE = 111
BURNABLE_LATITUDES = (-56, 78)

FAR_KM = 1000  # a reading that moves a position so far is no neighbouring place taken for a slip
NEIGHBOUR_KM = 50
STATION_KM = 150
REMOTE_KM = 150
LEAST_SHARE_NEAR = 0.8
FEWEST_SIGNED = 5

COAST_SHIFT_DEGREES = 0.25
FEWEST_BY_THE_COAST = 15
COAST_SHARPNESS = 10  # how many times more positions lie just inside the coast than outside it

FEWEST_NAMES = 3
LEAST_SHARE_NAMED = 0.15  # of a column's distinct values
SHORTEST_NAME = 4
COUNTRY_COLUMNS = "country|country code|iso|iso2|pais|pays"

TEMPERATE_LAT = 30
LEAST_SUMMER_SHARE = 0.35


def coast_error_km(points: Points) -> float:
    """How far out at sea a fire on the shore may seem to be. Rounded positions may be further."""
    _, distinct = points.sample().distinct()
    if distinct.size >= FEWEST_TO_SHOW_ROUNDING:
        for step in ROUNDINGS_DEGREES:
            steps = np.divide(distinct, step)
            if np.isclose(steps, steps.round(), rtol=0, atol=1e-4).mean() > 0.9:
                return COAST_ERROR_KM + step * KM_A_DEGREE / np.sqrt(2)
    return COAST_ERROR_KM


def is_ashore(points: Points, error_km: float) -> np.ndarray:
    """On land that can burn, or on a lake."""
    southmost, northmost = BURNABLE_LATITUDES
    could_be = points.is_on_earth & (points.lat > southmost) & (points.lat < northmost)
    could_be[could_be] = land.km_offshore(*points.at(could_be)) <= error_km
    return could_be


def is_near(points: Points, others: Points, km: float) -> np.ndarray:
    near = points.is_on_earth
    others = others.at(others.is_on_earth)
    chords, _ = KDTree(on_sphere(*others)).query(on_sphere(*points.at(near)), distance_upper_bound=km / EARTH_KM)
    near[near] = np.isfinite(chords)
    return near


def is_settled(points: Points) -> bool:
    """Whether most have a town within reach, as they would not on an ice cap."""
    return bool(towns.nearest_towns(*points)["km"].median() <= REMOTE_KM)


def follows_a_coast(points: Points) -> bool:
    """Whether many lie just inside a coast and hardly any outside it, which a mirror image does only by a fluke."""
    _, points = points.at(points.is_on_earth).distinct()
    at_sea = np.count_nonzero(land.km_offshore(*points) > 2)
    shifts = COAST_SHIFT_DEGREES * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
    shifted_to_sea = [
        np.count_nonzero(land.km_offshore(points.lon + east, points.lat + north) > 2) for east, north in shifts
    ]
    return int(max(shifted_to_sea)) >= max(FEWEST_BY_THE_COAST, COAST_SHARPNESS * int(at_sea))


def joins_the_rest(before: Points, after: Points) -> bool:
    """Whether a reading leaves some where they are, and brings the others from far away to lie among them."""
    stays = before.is_same_as(after)
    moved = after.at(~stays)
    if stays.sum() < FEWEST_SIGNED or not moved.size or np.median(before.km_to(after)[~stays]) < 2 * FAR_KM:
        return False
    return bool(is_near(moved, after.at(stays), STATION_KM).mean() >= LEAST_SHARE_NEAR)


@dataclass
class Witnesses:
    """What a study's files say of where its fires are, besides their positions."""

    columns: pd.DataFrame  # the fires' other columns
    dates: np.ndarray
    read_stations: Callable[[], Points | None]  # which takes time, so it waits until it is needed

    @cached_property
    def stations(self) -> Points | None:
        return self.read_stations()

    @cached_property
    def _texts(self) -> dict[str, pd.Series]:
        """By column: the share of the rows that each value has."""
        sample = self.columns.iloc[sample_of(np.ones(len(self.columns), bool))]
        texts = {}
        for name, column in sample.items():
            if not pd.api.types.is_numeric_dtype(column):
                shares = values.text(column).value_counts(normalize=True)
                texts[str(name)] = shares[shares.index.str.contains("[A-Za-z]{2}")]
        return {name: shares for name, shares in texts.items() if len(shares)}

    def has_stations_near(self, points: Points) -> bool:
        if self.stations is None:
            return False
        are_among_fires = is_near(self.stations, points, STATION_KM).mean() >= 0.5
        return bool(are_among_fires or is_near(points, self.stations, STATION_KM).mean() >= LEAST_SHARE_NEAR)

    def names(self, points: Points) -> bool:
        """Whether a column names the towns, the states or the country where these lie."""
        if not self._texts:
            return False
        points = points.at(points.is_on_earth)
        west, east = np.quantile(points.lon, [0.02, 0.98])
        south, north = np.quantile(points.lat, [0.02, 0.98])
        around = towns.towns((west - 0.5, south - 0.5, east + 0.5, north + 0.5))
        nearest = towns.nearest_towns(*points)
        code = nearest["country"].mode()[0]
        territories = _keys([*nearest["state"].unique(), countries.country_name(code)])
        places = _keys(around["name"]) | territories
        country_column = headers.first_of(COUNTRY_COLUMNS, list(self._texts))
        for column, shares in self._texts.items():
            is_place = np.array([headers.key(text) in places for text in shares.index])
            if is_place.sum() >= FEWEST_NAMES and is_place.mean() >= LEAST_SHARE_NAMED:
                return True
            # A district may be called "Central Oregon".
            has_territory = np.array([bool(_phrases(text) & territories) for text in shares.index])
            if shares[has_territory].sum() >= 1 / 3:
                return True
            if column == country_column and shares.index[0].upper() == code:
                return True
        return False

    def allows_the_season(self, points: Points) -> bool:
        """Outside the tropics, fires do not keep to the winter half of the year."""
        months = pd.DatetimeIndex(self.dates).month.dropna()
        lat = np.nanmedian(points.lat)
        if abs(lat) < TEMPERATE_LAT or months.empty:
            return True
        is_summer = months.isin(range(4, 10)) == (lat > 0)
        return bool(is_summer.mean() >= LEAST_SUMMER_SHARE)


def _keys(names: "pd.Series | list[str]") -> set[str]:
    """A state may be called "Central" or "Northern", and so may any agency's district."""
    keys = {key for key in map(headers.key, names) if len(key) >= SHORTEST_NAME}
    return {key for key in keys if not re.fullmatch(r"((north|south|east|west)(ern)?|cent(ral|re|er|ro))+", key)}


def _phrases(text: str) -> set[str]:
    """The keys of its runs of up to three words."""
    words = text.split()
    return {headers.key("".join(words[start : start + count])) for start in range(len(words)) for count in (1, 2, 3)}
