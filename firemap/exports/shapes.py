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
    return shapely.transform(shapes, lambda points: unwrapped(results, points))


def unwrapped(results: Results, points: np.ndarray) -> np.ndarray:
    _, reference_lon = results.document("outlines")["boundary"][0][0]
    lon, lat = points.T
    return np.column_stack([reference_lon + (lon - reference_lon + 180) % 360 - 180, lat])


@lru_cache(maxsize=2)
def zone_outlines(results: Results) -> dict[str, shapely.Geometry]:
    """The region's and each zone's, as the map draws them, in the same degrees as `squares_in_degrees`."""
    outlines = results.document("outlines")
    region = _polygons(outlines["boundary"])
    parts = np.array(_polygons(outlines["zones"]) or region)
    cells = squares_in_degrees(results)
    zone_of_cell = results.table("cells")["zone"].to_numpy()
    zone_of_part = _zones_of_parts(parts, cells, zone_of_cell)

    shapes = {zone: shapely.union_all(parts[zone_of_part == zone]) for zone in dict.fromkeys(zone_of_part) if zone}
    for zone in sorted(set(zone_of_cell) - set(shapes)):  # too small to have been drawn
        its_cells = shapely.union_all(cells[zone_of_cell == zone])
        shapes = {other: shape.difference(its_cells) for other, shape in shapes.items()} | {zone: its_cells}
    return shapes | {REGION: shapely.union_all(region)}


def _zones_of_parts(parts: np.ndarray, cells: np.ndarray, zone_of_cell: np.ndarray) -> np.ndarray:
    """The stored outlines have no names, but each cell has that of the zone which it overlaps most.

    A part that has the most of no cell, such as an islet, goes to the zone that counts its fires.
    """
    shapely.prepare(parts)
    part, cell = shapely.STRtree(cells).query(parts, predicate="intersects")
    area = shapely.area(cells[cell])
    is_on_edge = ~shapely.contains_properly(parts[part], cells[cell])
    area[is_on_edge] = shapely.area(shapely.intersection(parts[part[is_on_edge]], cells[cell[is_on_edge]]))

    overlaps = pd.DataFrame({"part": part, "cell": cell, "zone": zone_of_cell[cell], "area": area})
    is_most_of_cell = overlaps["area"] == overlaps.groupby("cell")["area"].transform("max")
    overlaps["area_won"] = overlaps["area"].where(is_most_of_cell, 0)
    by_zone = overlaps.groupby(["part", "zone"], as_index=False)[["area_won", "area"]].sum()
    best = by_zone.sort_values(["area_won", "area"]).drop_duplicates("part", keep="last")
    return best.set_index("part")["zone"].reindex(range(len(parts)), fill_value="").to_numpy(object)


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
