"""A day's hot spots: the pixels with the highest chances, at most one to a cell."""

import heapq
from typing import NamedTuple

import numpy as np
import pandas as pd
from pyproj import Transformer

from firemap.analyses.fine_map.results.maps import CellMap, FineMaps, open_maps
from firemap.names import ALL
from firemap.store import places
from firemap.store.results import Results

COUNT = 10
APART = 3  # pixels. A nearer one is the same spot, across a cell's edge
DEGREE_DECIMALS = 4
LEAST_LAND_SHARE = 0.1  # of a cell. A sliver's few pixels get its whole chance, which says little of them


class _Peak(NamedTuple):
    probability: float
    cell: int
    cell_probability: float
    row: int
    column: int


def hot_spots(
    results: Results, day: int, model: str | None = None, cause: str = ALL, count: int = COUNT
) -> pd.DataFrame:
    """The likeliest first, for results that `has_fine_map`. `day` is a place in `results.dates`.

    `probability` is the pixel's, and `cell_probability` that of its whole cell. Where the cause's map stays at the
    cell, `located` is False and the position is just the middle of the cell's land.
    """
    maps = open_maps(results)
    model = model or results.occurrence.default_model
    peaks = pd.DataFrame(_highest_peaks(maps, day, model, cause, count), columns=_Peak._fields)
    pixels = maps.layout.pixels
    x, y = pixels.centres(peaks["row"].to_numpy(float), peaks["column"].to_numpy(float))
    lon, lat = Transformer.from_crs(pixels.crs, 4326, always_xy=True).transform(x, y)
    cell = peaks["cell"].to_numpy(int)
    table = {
        "date": np.full(len(peaks), results.dates[day], "datetime64[s]"),
        "rank": np.arange(1, len(peaks) + 1),
        "lat": lat.round(DEGREE_DECIMALS),
        "lon": lon.round(DEGREE_DECIMALS),
        "zone": results.table("cells")["zone"].to_numpy()[cell],
        "near": places.describe(results, lat, lon),
        "cell": cell,
        "probability": peaks["probability"].to_numpy(float),
        "cell_probability": peaks["cell_probability"].to_numpy(float),
        "located": maps.sharpens(cause),
    }
    return pd.DataFrame(table)


def _highest_peaks(maps: FineMaps, day: int, model: str, cause: str, count: int) -> list[_Peak]:
    """No pixel's chance exceeds its cell's, so the search ends long before the last cell."""
    waiting: list[tuple[float, _Peak]] = []  # a heap, with the highest first
    chosen: list[_Peak] = []

    def choose_down_to(probability: float) -> None:
        while waiting and len(chosen) < count and waiting[0][1].probability >= probability:
            _, peak = heapq.heappop(waiting)
            if all(np.hypot(peak.row - other.row, peak.column - other.column) >= APART for other in chosen):
                chosen.append(peak)

    for cell_map in maps.of_day(day, model, cause):
        peak = peak_of(maps, cell_map)
        choose_down_to(peak.cell_probability)
        if len(chosen) == count:
            break
        if maps.is_land[peak.cell].mean() >= LEAST_LAND_SHARE:
            heapq.heappush(waiting, (-peak.probability, peak))
    choose_down_to(0)
    return chosen


def peak_of(maps: FineMaps, cell_map: CellMap) -> _Peak:
    """Of equal pixels, the one in their middle."""
    highest = np.nanmax(cell_map.chances)
    row, column = maps.layout.row_and_column(cell_map.cell, np.flatnonzero(cell_map.chances == highest))
    middle = np.hypot(row - row.mean(), column - column.mean()).argmin()
    total = float(np.nansum(cell_map.chances))
    return _Peak(float(highest), cell_map.cell, total, int(row[middle]), int(column[middle]))
