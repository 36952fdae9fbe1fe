"""A study's stored towns and background, and places described by their nearest town."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from firemap.language import cache_by_reader, forms, mark, tr
from firemap.language.units import shown_unit
from firemap.store.results import Results

TOWNS = "towns"
BACKGROUND = "background"
EARTH_RADIUS_KM = 6371.0
# Clockwise from north. Each is a whole message, since its small words change with the direction.
FROM_TOWN = (
    mark("{distance} N of {town}"),
    mark("{distance} NE of {town}"),
    mark("{distance} E of {town}"),
    mark("{distance} SE of {town}"),
    mark("{distance} S of {town}"),
    mark("{distance} SW of {town}"),
    mark("{distance} W of {town}"),
    mark("{distance} NW of {town}"),
)
AT_TOWN_KM = 1
PAIRS_AT_ONCE = 4_000_000  # of a place and a town


def has_background(results: Results) -> bool:
    """Results of format 1 have none."""
    return results.built.has_table(TOWNS)


def background(results: Results) -> dict[str, Any] | None:
    return results.built.document(BACKGROUND) if has_background(results) else None


def towns(results: Results) -> pd.DataFrame:
    """Name, lat, lon, population, state and in_region, in the order in which they get room on a map."""
    if has_background(results):
        return results.built.table(TOWNS)
    drawn = pd.DataFrame(results.document("outlines")["towns"], columns=["lat", "lon", "name"])
    return drawn.astype({"lat": float, "lon": float}).assign(population=0.0, state="", in_region=True)


def describe(results: Results, lat: ArrayLike, lon: ArrayLike) -> list[str]:
    """Each place as "12 km NE of Talca" or "at Talca". The words are empty if the study knows no town."""
    lat = np.atleast_1d(np.asarray(lat, float))
    lon = np.atleast_1d(np.asarray(lon, float))
    named, town_directions = _named_towns(results.built)
    if named.empty or not len(lat):
        return [""] * len(lat)
    directions = _from_earths_centre(lat, lon)
    batches = np.array_split(directions, 1 + len(lat) * len(named) // PAIRS_AT_ONCE)
    nearest = np.concatenate([(batch @ town_directions.T).argmax(axis=1) for batch in batches])
    chord = np.linalg.norm(directions - town_directions[nearest], axis=1)
    km = 2 * EARTH_RADIUS_KM * np.arcsin(chord / 2)
    town = named.iloc[nearest]
    bearing = _bearing(town["lat"].to_numpy(), town["lon"].to_numpy(), lat, lon)
    return list(map(_words, town["name"], km, bearing))


def describe_cell(results: Results, cell: int) -> str:
    """By its middle."""
    place = results.table("cells").iloc[cell]
    return describe(results, place["lat"], place["lon"])[0]


@cache_by_reader(maxsize=6)
def describe_cells(results: Results) -> tuple[str, ...]:
    cells = results.table("cells")
    return tuple(describe(results, cells["lat"], cells["lon"]))


@lru_cache(maxsize=8)
def _named_towns(results: Results) -> tuple[pd.DataFrame, np.ndarray]:
    named = towns(results)
    named = named[named["name"] != ""]
    return named, _from_earths_centre(named["lat"].to_numpy(), named["lon"].to_numpy())


def _from_earths_centre(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """Unit vectors. The nearer two places are, the larger is their product."""
    north = np.radians(lat)
    east = np.radians(lon)
    return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _bearing(from_lat: np.ndarray, from_lon: np.ndarray, to_lat: np.ndarray, to_lon: np.ndarray) -> np.ndarray:
    """Degrees clockwise from north, at the start of the great circle."""
    start = np.radians(from_lat)
    end = np.radians(to_lat)
    turn = np.radians(to_lon - from_lon)
    eastward = np.sin(turn) * np.cos(end)
    northward = np.cos(start) * np.sin(end) - np.sin(start) * np.cos(end) * np.cos(turn)
    return np.degrees(np.arctan2(eastward, northward))


def _words(town: str, km: float, bearing: float) -> str:
    """
    >>> _words("Talca", 12.3, 40), _words("Talca", 0.4, 40)
    ('12 km NE of Talca', 'at Talca')
    """
    if np.isnan(km):
        return ""
    if km < AT_TOWN_KM:
        return tr("at {town}", town=town)
    unit = shown_unit("km")
    distance = forms.digits(f"{unit.of(km):,.0f}")
    point = round(bearing / 360 * len(FROM_TOWN)) % len(FROM_TOWN)
    return tr(FROM_TOWN[point], distance=f"{distance} {unit.symbol}", town=town)
