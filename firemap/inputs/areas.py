"""A study's boundary: picked from its file, and without the far islands that would stretch the map."""

import geopandas as gpd
import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.maps import read_polygons
from firemap.inputs.placing.words import place_of
from firemap.inputs.positions import EARTH_KM, on_sphere
from firemap.study.inputs import Region

FAR_ISLAND_KM = 400  # from all other land. Corsica is 170 km from France, and Juan Fernández 600 km from Chile
LARGEST_FAR_SHARE = 0.05  # of the area. A larger part is no stray, however far it is
SQUARE_DEGREES = 0.5  # distances are measured between squares of this size


def read_boundary(region: Region, files: Files, audit: Audit) -> gpd.GeoDataFrame:
    """In its file's CRS."""
    areas = read_polygons(region.boundary_file.path, "region.boundary", files, where=region.boundary_file.where)
    if region.far_islands:
        return areas
    mainland, far_islands = split_far_islands(areas)
    if len(far_islands):
        lon, lat = shapely.get_coordinates(far_islands[shapely.area(far_islands).argmax()])[:1].T
        audit.note(
            f"The boundary's small parts over {FAR_ISLAND_KM} km from the rest are left out. The largest lies "
            f"{place_of(lon, lat)}. To keep them, set region.far_islands = true."
        )
    return mainland


def split_far_islands(areas: gpd.GeoDataFrame) -> tuple[gpd.GeoDataFrame, np.ndarray]:
    """The areas without their small parts that lie far from the main body; and those parts, in WGS84."""
    parts, area_of_part = shapely.get_parts(areas.geometry.array, return_index=True)
    in_degrees = np.asarray(gpd.GeoSeries(parts, crs=areas.crs).to_crs(4326).array)
    if len(parts) == 1:
        return areas, in_degrees[:0]
    vertices, part_of_vertex = shapely.get_coordinates(shapely.segmentize(in_degrees, 1), return_index=True)
    group = _groups(vertices, part_of_vertex, len(parts))
    _, south, _, north = shapely.bounds(in_degrees).T
    part_area = shapely.area(in_degrees) * np.cos(np.radians((south + north) / 2))
    group_area = np.bincount(group, np.nan_to_num(part_area))
    is_far = group_area[group] < LARGEST_FAR_SHARE * group_area.max()
    shapes = np.array(areas.geometry.array)
    for number in np.unique(area_of_part[is_far]):
        near = shapely.get_parts(parts[(area_of_part == number) & ~is_far])
        shapes[number] = shapely.MultiPolygon(list(near[shapely.get_dimensions(near) == 2]))
    mainland = areas.set_geometry(shapes, crs=areas.crs)
    return mainland[~mainland.is_empty], in_degrees[is_far]


def _groups(vertices: np.ndarray, part_of_vertex: np.ndarray, part_count: int) -> np.ndarray:
    """For each part, a number that it shares with those that it reaches in steps of FAR_ISLAND_KM."""
    lon, lat = (np.nan_to_num(vertices, posinf=0, neginf=0) / SQUARE_DEGREES).round().T * SQUARE_DEGREES
    squares, square_of_vertex = np.unique(lon + 1j * lat, return_inverse=True)
    neighbours = KDTree(on_sphere(squares.real, squares.imag)).query_pairs(
        FAR_ISLAND_KM / EARTH_KM, output_type="ndarray"
    )
    # The graph's nodes are the parts, and then the squares.
    links = np.vstack([np.column_stack([part_of_vertex, part_count + square_of_vertex]), part_count + neighbours])
    node_count = part_count + len(squares)
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(node_count, node_count))
    return connected_components(graph, directed=False)[1][:part_count]
