"""The cell in which a position or a town lies."""

import numpy as np
import pandas as pd
from pyproj import Transformer

from firemap.errors import InputError, listing, suggest, wrong_type
from firemap.exports.gridding import NO_CELL, cell_raster
from firemap.inputs.headers import fold, key
from firemap.store import places
from firemap.store.results import Results
from firemap.ui import text


def cell_of_place(results: Results, town: str | None, lat: float | None, lon: float | None) -> int:
    results.require_daily_maps()
    if town is not None and lat is None and lon is None:
        return _cell_of_town(results, town)
    if town is not None or lat is None or lon is None:
        raise InputError("Give either a town's name, or both lat and lon.")
    try:
        position = np.array([[lat], [lon]], float)
    except (TypeError, ValueError):
        raise InputError(f"lat and lon must be numbers of degrees, but they are {lat!r} and {lon!r}.") from None
    (cell,) = _cells_at(results, *position)
    if cell == NO_CELL:
        raise _outside(results, f"lat={lat}, lon={lon}")
    return int(cell)


def _cells_at(results: Results, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    raster = cell_raster(results)
    x, y = Transformer.from_crs(4326, raster.crs, always_xy=True).transform(lon.tolist(), lat.tolist())
    column = np.floor((np.array(x) - raster.transform.c) / raster.transform.a)
    row = np.floor((np.array(y) - raster.transform.f) / raster.transform.e)
    rows, columns = raster.shape
    is_on_grid = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
    cells = np.full(len(lat), NO_CELL)
    cells[is_on_grid] = raster.cell[row[is_on_grid].astype(int), column[is_on_grid].astype(int)]
    return cells


def _cell_of_town(results: Results, town: str) -> int:
    if not isinstance(town, str):
        raise wrong_type("town", town, "a name (a position goes in lat= and lon=)")
    matches = _towns_named(results, town)
    matches = matches.assign(cell=_cells_at(results, matches["lat"].to_numpy(), matches["lon"].to_numpy()))
    inside = matches[matches["cell"] != NO_CELL].drop_duplicates("cell")
    if inside.empty:
        raise _outside(results, repr(town))
    if len(inside) > 1:
        positions = [f"lat={lat:.3f}, lon={lon:.3f}" for lat, lon in zip(inside["lat"], inside["lon"], strict=True)]
        raise InputError(f"Several towns are named {town!r}.", remedy=f"Give one's position: {listing(positions)}.")
    return int(inside["cell"].iloc[0])


def _towns_named(results: Results, town: str) -> pd.DataFrame:
    """Those that are spelled so, or else those that differ only in accents and punctuation."""
    towns = places.towns(results)
    towns = towns[towns["name"] != ""]
    if towns.empty:
        raise InputError("These results know no towns.", remedy="Give lat and lon.")
    for plainly in (fold, key):
        matches = towns[towns["name"].map(plainly) == plainly(town)]
        if len(matches) and plainly(town):
            return matches
    raise InputError(f"These results know no town {town!r}. {suggest(town, towns['name'])}")


def _outside(results: Results, place: str) -> InputError:
    (south, west), (north, east) = _corners(results)
    extent = f"{text.position(south, west)} and {text.position(north, east)}"
    return InputError(f"{place} is outside the region, which lies between {extent}.")


def _corners(results: Results) -> np.ndarray:
    points = np.concatenate(results.document("outlines")["boundary"])
    corners = np.array([points.min(axis=0), points.max(axis=0)])
    corners[:, 1] = (corners[:, 1] + 180) % 360 - 180
    return corners
