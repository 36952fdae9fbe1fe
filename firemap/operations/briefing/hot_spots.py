"""The briefing's hot spots: the likeliest cells, far enough apart to be different places."""

from collections import Counter
from functools import lru_cache

import numpy as np
import pandas as pd
from pyproj import Geod, Transformer

from firemap.analyses.fine_map.results.hot_spots import DEGREE_DECIMALS, LEAST_LAND_SHARE, peak_of
from firemap.analyses.fine_map.results.maps import CellMap, FineMaps, has_fine_map, open_maps
from firemap.operations.briefing.chances import of_any
from firemap.operations.briefing.facts import HotSpot
from firemap.store import places
from firemap.store.results import Results

COUNT = 5
APART_CELLS = 2.5
MOST_A_TOWN = 2
MOST_TRIED = 40  # cells, where a few towns are the nearest to all
CHANCE_DECIMALS = 5
METRES_A_KM = 1000
EARTH = Geod(ellps="WGS84")


def hot_spots(results: Results, by_part: np.ndarray, date: np.datetime64, cause: str) -> list[HotSpot]:
    """The likeliest first. `by_part` has the chance of fire, as the parts of the cause x cells.

    Where there is a 1 km map, a spot lies at its cell's likeliest pixel.
    """
    chance = of_any(by_part)
    cells = results.table("cells")
    towns = places.towns(results.built)
    towns = towns[towns["name"] != ""]
    maps = open_maps(results) if has_fine_map(results) else None
    apart_km = APART_CELLS * results.study["region"]["cell_km"]
    is_open = (chance > 0) & (cells["inside"].to_numpy() >= LEAST_LAND_SHARE)
    spots_by_town: Counter[int] = Counter()
    spots: list[HotSpot] = []
    for _ in range(MOST_TRIED):
        if len(spots) == COUNT or not is_open.any():
            break
        cell = int(np.where(is_open, chance, 0).argmax())
        lon, lat = cells["lon"].iloc[cell], cells["lat"].iloc[cell]
        is_open &= _km_from(lon, lat, cells) >= apart_km
        if maps and maps.sharpens(cause):
            lon, lat = _likeliest_pixel(maps, cell, by_part[:, cell], date, cause)
        if len(towns):
            town = int(_km_from(lon, lat, towns).argmin())
            spots_by_town[town] += 1
            if spots_by_town[town] > MOST_A_TOWN:
                continue
        spot = HotSpot(
            lat=round(float(lat), DEGREE_DECIMALS),
            lon=round(float(lon), DEGREE_DECIMALS),
            zone=cells["zone"].iloc[cell],
            chance=round(float(chance[cell]), CHANCE_DECIMALS),
        )
        spots.append(spot)
    return spots


def _km_from(lon: float, lat: float, others: pd.DataFrame) -> np.ndarray:
    count = len(others)
    *_, metres = EARTH.inv(np.full(count, lon), np.full(count, lat), others["lon"].to_numpy(), others["lat"].to_numpy())
    return metres / METRES_A_KM


def _likeliest_pixel(
    maps: FineMaps, cell: int, by_part: np.ndarray, date: np.datetime64, cause: str
) -> tuple[float, float]:
    """Its longitude and latitude."""
    chances = by_part @ maps.shares(cause, cell, np.array([date]))[:, 0]
    peak = peak_of(maps, CellMap(cell, np.where(maps.is_land[cell], chances, np.nan)))
    pixels = maps.layout.pixels
    x, y = pixels.centres(np.array([peak.row], float), np.array([peak.column], float))
    return _to_degrees(maps).transform(x.item(), y.item())


@lru_cache(maxsize=4)
def _to_degrees(maps: FineMaps) -> Transformer:
    return Transformer.from_crs(maps.layout.pixels.crs, 4326, always_xy=True)
