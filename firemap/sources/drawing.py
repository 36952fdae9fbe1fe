"""What the map needs to draw a study, worked out once so that the dashboard projects nothing.

Each drawing is a JSON document for the browser. Its places are (lat, lon).
"""

import base64
import re
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS

from firemap.geography.grid import Grid
from firemap.geography.layers import LINE, POLYGON, single_parts
from firemap.geography.pixels import Pixels
from firemap.geography.projections import reprojected
from firemap.inputs.maps import MapLayer
from firemap.sources.reading import Sources

Drawing = dict[str, Any]
Places = list[list[float]]

MESH_SIDE = 65  # points
CELLS_FOR_THE_HULL = 20_000  # of a larger grid, a regular sample
POINTS_AROUND_A_VIEW = 200
DECIMALS = 4  # of a degree: about 10 m
TOLERANCES_ACROSS = 3000  # outlines are simplified to within the region's width over this
SHORTEST_SHAPE = 4  # tolerances
LONGEST_STRAIGHT_EDGE = 200  # tolerances; a longer one would bend visibly on the screen
MOST_SHAPES = 3000  # per layer; the largest are drawn
MOST_TOWNS = 300
WATER = re.compile(r"lake|river|water|stream|creek|reservoir", re.IGNORECASE)
ROAD = re.compile(r"road|rail|highway|track|street", re.IGNORECASE)
TOWN = re.compile(r"town|cit(y|ies)|village|settlement|place|communit", re.IGNORECASE)


def to_degrees(grid: Grid, points: np.ndarray) -> np.ndarray:
    """Rows of (lat, lon) from rows of (x, y), with longitude running on past 180 rather than jumping."""
    lon, lat = grid.to_degrees(*points.T)
    centre_lon, _ = grid.to_degrees(grid.x.mean(keepdims=True), grid.y.mean(keepdims=True))
    east_of_centre = (lon - centre_lon + 180) % 360 - 180
    return np.column_stack([lat, east_of_centre + centre_lon])


def _places(grid: Grid, points: np.ndarray) -> Places:
    return to_degrees(grid, points).round(DECIMALS).tolist()


def grid_drawing(grid: Grid) -> Drawing:
    """The mesh, and the runs of squares that are cells."""
    step = max(1, len(grid) // CELLS_FOR_THE_HULL)
    hull = shapely.multipoints(np.column_stack([grid.x, grid.y])[::step]).convex_hull
    view = hull.buffer(grid.size / 2, cap_style="square", join_style="mitre")
    reach = view.buffer(grid.size * (1 + step))
    run_edges = np.flatnonzero(np.diff(grid.mask.ravel(), prepend=False, append=False))
    return _mesh(grid, grid.mask.shape, view, reach) | {"runs": run_edges.tolist()}


def raster_drawing(pixels: Pixels, sources: Sources) -> Drawing:
    view = reprojected(sources.land.boundary.convex_hull, sources.land.grid.crs, pixels.crs)
    first_pixel = Grid(CRS(pixels.crs), pixels.size, pixels.west, pixels.north, np.ones((1, 1), bool))
    return _mesh(first_pixel, pixels.whole.shape, view, reach=view.buffer(2 * pixels.size))


def _mesh(grid: Grid, shape: tuple[int, ...], view: shapely.Geometry, reach: shapely.Geometry) -> Drawing:
    """From Web Mercator to the grid's columns and rows, over `reach`. The map opens on `view`.

    The browser interpolates it to find the square under each pixel of the screen, whatever their number.
    """
    mesh_bounds = _corners(grid, reach)
    (south, west), (north, east) = mesh_bounds
    # Mercator's y is arsinh(tan(latitude)).
    top, bottom = np.arcsinh(np.tan(np.radians([north, south])))
    latitudes = np.degrees(np.arctan(np.sinh(np.linspace(top, bottom, MESH_SIDE))))
    lon, lat = np.meshgrid(np.linspace(west, east, MESH_SIDE), latitudes)
    x, y = grid.to_metres(lon.ravel(), lat.ravel())
    columns_and_rows = np.column_stack([x - grid.west, grid.north - y]) / grid.size
    rows, columns = shape
    return {
        "view": _corners(grid, view),
        "meshBounds": mesh_bounds,
        "meshSize": MESH_SIDE,
        "mesh": base64.b64encode(columns_and_rows.astype("<f4").tobytes()).decode(),
        "rows": rows,
        "columns": columns,
    }


def _corners(grid: Grid, area: shapely.Geometry) -> Places:
    """The south-west and north-east ones of its bounds in degrees."""
    outline = area.segmentize(area.length / POINTS_AROUND_A_VIEW)
    degrees = to_degrees(grid, shapely.get_coordinates(outline))
    return [degrees.min(axis=0).tolist(), degrees.max(axis=0).tolist()]


class _Tracer:
    """Turns shapes into simplified paths."""

    def __init__(self, grid: Grid, tolerance_m: float) -> None:
        self.grid = grid
        self.tolerance_m = tolerance_m

    def lines(self, shapes: Any) -> list[Places]:
        return [self._path(line) for line in self._largest_parts(shapes, LINE)]

    def rings(self, shapes: Any) -> list[Places]:
        return [self._path(ring) for ring in shapely.get_rings(self._largest_parts(shapes, POLYGON))]

    def _largest_parts(self, shapes: Any, dimension: int) -> np.ndarray:
        parts = single_parts(shapely.simplify(np.asarray(shapes), self.tolerance_m))
        is_visible = shapely.length(parts) > SHORTEST_SHAPE * self.tolerance_m
        parts = parts[(shapely.get_dimensions(parts) == dimension) & is_visible]
        longest_first = np.argsort(-shapely.length(parts), kind="stable")
        return parts[longest_first[:MOST_SHAPES]]

    def _path(self, line: shapely.Geometry) -> Places:
        line = line.segmentize(self.tolerance_m * LONGEST_STRAIGHT_EDGE)
        return _places(self.grid, shapely.get_coordinates(line))


def outline_drawing(sources: Sources) -> Drawing:
    """The study's own outlines, water, roads and towns, simplified."""
    land = sources.land
    tolerance_m = np.sqrt(land.boundary.envelope.area) / TOLERANCES_ACROSS
    tracer = _Tracer(land.grid, tolerance_m)
    surround = land.boundary.simplify(tolerance_m * 3).buffer(land.grid.size / 2)
    zones = land.zones.intersection(land.boundary)
    drawing: Drawing = {
        "boundary": tracer.rings([land.boundary]),
        "zones": tracer.rings(zones) if len(zones) > 1 else [],
        "lakes": [],
        "rivers": [],
        "roads": [],
        "towns": [],
    }
    for layer in sources.layers.values():
        role = _role(layer)
        if role == "none":
            continue
        near = layer.features[layer.features.intersects(surround)]
        if role == "town":
            drawing["towns"] += _towns(near, land.grid, are_named=layer.kind == "points")
        elif role == "water" and layer.kind == "polygons":
            drawing["lakes"] += tracer.rings(near.intersection(surround))
        elif role == "water":
            drawing["rivers"] += tracer.lines(near.intersection(surround))
        else:
            drawing["roads"] += tracer.lines(near.intersection(surround))
    return drawing


def _towns(towns: gpd.GeoDataFrame, grid: Grid, are_named: bool) -> list[list[Any]]:
    """Each as its lat, lon and name. Where names would overlap the earlier is drawn, so the largest go first."""
    largest = towns.sort_values(population_columns(towns), ascending=False, kind="stable").head(MOST_TOWNS)
    places = _places(grid, shapely.get_coordinates(largest.representative_point().array))
    names = largest["value"] if are_named else [""] * len(largest)
    return [[*place, name] for place, name in zip(places, names, strict=True)]


def population_columns(towns: gpd.GeoDataFrame) -> list[str]:
    return [column for column in towns.select_dtypes("number") if column.casefold().startswith("pop")]


def layers_drawn_as(sources: Sources, role: str) -> list[MapLayer]:
    return [layer for layer in sources.layers.values() if _role(layer) == role]


def _role(layer: MapLayer) -> str:
    """What a layer is drawn as: what the study says, or else what its name suggests."""
    if layer.kind == "raster":
        return "none"
    if layer.settings.draw:
        return layer.settings.draw
    name = layer.settings.name
    if layer.kind == "points":
        return "town" if TOWN.search(name) else "none"
    can_be_water = layer.kind == "lines" or layer.measure in ("share", "distance")
    if can_be_water and WATER.search(name):
        return "water"
    if layer.kind == "lines" and ROAD.search(name):
        return "road"
    return "none"


def service_areas(sources: Sources, bases: np.ndarray) -> Drawing:
    """The bases' positions, and the lines between the land that is nearest to each. `bases` is in metres."""
    grid = sources.land.grid
    boundary = sources.land.boundary
    edges = shapely.voronoi_polygons(shapely.multipoints(bases), extend_to=boundary.envelope, only_edges=True)
    lines = shapely.get_parts(edges.intersection(boundary).segmentize(grid.size))
    paths = [_places(grid, shapely.get_coordinates(line)) for line in lines if line.length]
    return {"lines": paths, "places": _places(grid, bases)}
