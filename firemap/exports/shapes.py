"""The shapes of a study's cells and zones."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import shapely

from firemap.names import REGION
from firemap.store.results import Results

GRID_DEGREES = 1e-5  # about a metre


def squares(results: Results) -> Any:
    """The cells as a GeoSeries."""
    import geopandas as gpd

    return gpd.read_parquet(io.BytesIO(results.file("cells.parquet")), columns=["geometry"]).geometry


def is_of_cells(results: Results, table: pd.DataFrame) -> bool:
    """Whether its rows are cells, and not fires or pixels that lie in them."""
    if not {"cell", "lat", "lon"} <= set(table) or "size_ha" in table or table["cell"].isna().any():
        return False
    middles = results.table("cells")[["lat", "lon"]].to_numpy()[table["cell"].to_numpy(int)]
    return np.allclose(table[["lat", "lon"]].to_numpy(float), middles, rtol=0, atol=2 * GRID_DEGREES)


def squares_in_degrees(results: Results) -> np.ndarray:
    """As (lon, lat). Longitude runs on past 180° rather than jumping, as it does in the stored outlines."""
    shapes = squares(results).to_crs(4326).to_numpy()
    return shapely.transform(shapes, lambda points: _unwrapped(results, points))


def _unwrapped(results: Results, points: np.ndarray) -> np.ndarray:
    _, reference_lon = results.document("outlines")["boundary"][0][0]
    lon, lat = points.T
    return np.column_stack([reference_lon + (lon - reference_lon + 180) % 360 - 180, lat])


@lru_cache(maxsize=2)
def zone_outlines(results: Results) -> dict[str, shapely.Geometry]:
    """The region's and each zone's, as the map draws them, in the same degrees as `squares_in_degrees`."""
    outlines = results.document("outlines")
    region = _polygons(outlines["boundary"])
    parts = _polygons(outlines["zones"]) or region
    cells = results.table("cells")
    middles = shapely.points(_unwrapped(results, cells[["lon", "lat"]].to_numpy()))
    zone_of_cell = cells["zone"].to_numpy()

    # The stored outlines have no names. Each is of the zone that has most of its cells, or else the nearest cell.
    index = shapely.STRtree(middles)
    parts_of_zone: dict[str, list[shapely.Geometry]] = {}
    for part in parts:
        within = index.query(part, predicate="contains")
        voters = within if len(within) else index.query_nearest(part)
        parts_of_zone.setdefault(pd.Series(zone_of_cell[voters]).mode()[0], []).append(part)
    shapes = {zone: shapely.union_all(of_zone) for zone, of_zone in parts_of_zone.items()}

    for zone in sorted(set(zone_of_cell) - set(shapes)):  # too narrow to be told from its neighbours
        its_cells = shapely.union_all(squares_in_degrees(results)[zone_of_cell == zone])
        shapes = {other: shape.difference(its_cells) for other, shape in shapes.items()} | {zone: its_cells}
    return shapes | {REGION: shapely.union_all(region)}


def _polygons(rings: list[list[list[float]]]) -> list[shapely.Geometry]:
    """From rings of (lat, lon), in which each polygon's holes follow its edge."""
    polygons: list[shapely.Geometry] = []
    for ring in rings:
        area = shapely.make_valid(shapely.Polygon(np.fliplr(ring)), method="structure", keep_collapsed=False)
        if area.is_empty:
            continue
        if polygons and polygons[-1].contains(area.representative_point()):
            polygons[-1] = polygons[-1].difference(area)
        else:
            polygons.append(area)
    return polygons
