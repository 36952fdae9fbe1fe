"""What the map needs to draw a study, worked out once so that the dashboard projects nothing."""

import base64
import re
from typing import Any

import numpy as np
import shapely
from pyproj import CRS

from firemap.geography.grid import Grid
from firemap.geography.layers import moved
from firemap.geography.pixels import Pixels
from firemap.inputs.maps import MapLayer
from firemap.sources.reading import Sources

MESH = 65
MOST_SHAPES = 3000  # per layer; the largest are drawn
MOST_TOWNS = 300
WATER = re.compile(r"lake|river|water|stream|creek|reservoir", re.IGNORECASE)
ROAD = re.compile(r"road|rail|highway|track|street", re.IGNORECASE)
TOWN = re.compile(r"town|cit(y|ies)|village|settlement|place|communit", re.IGNORECASE)


def _degrees(grid: Grid, points: np.ndarray) -> np.ndarray:
    """Rows of (lat, lon), with longitude running on past 180 rather than jumping."""
    lon, lat = grid.to_degrees(*points.T)
    centre = grid.to_degrees(grid.x.mean(keepdims=True), grid.y.mean(keepdims=True))[0]
    return np.column_stack([lat, (lon - centre + 180) % 360 - 180 + centre])


def grid_drawing(grid: Grid) -> dict[str, Any]:
    """The mesh, and the runs of squares that are cells."""
    every = slice(None, None, max(1, len(grid) // 20_000))
    edge = shapely.multipoints(np.column_stack([grid.x, grid.y])[every]).convex_hull
    view = edge.buffer(grid.size / 2, cap_style="square", join_style="mitre")
    runs = np.flatnonzero(np.diff(grid.mask.ravel(), prepend=False, append=False)).tolist()
    return _mesh(grid, grid.mask.shape, view, view.buffer(grid.size * (1 + every.step))) | {"runs": runs}


def raster_drawing(pixels: Pixels, sources: Sources) -> dict[str, Any]:
    view = moved(sources.land.boundary.convex_hull, sources.land.grid.crs, pixels.crs)
    corner = Grid(CRS(pixels.crs), pixels.size, pixels.west, pixels.north, np.ones((1, 1), bool))
    return _mesh(corner, pixels.whole.shape, view, view.buffer(2 * pixels.size))


def _mesh(grid: Grid, shape: tuple[int, ...], view: shapely.Geometry, reach: shapely.Geometry) -> dict[str, Any]:
    """From Web Mercator to the grid's columns and rows.

    The browser interpolates it to find the square under each pixel of the screen, whatever their number.
    """
    corners = [_degrees(grid, shapely.get_coordinates(area.segmentize(area.length / 200))) for area in (view, reach)]
    (south, west), (north, east) = corners[1].min(axis=0), corners[1].max(axis=0)
    top, bottom = np.arcsinh(np.tan(np.radians([north, south])))
    lat = np.degrees(np.arctan(np.sinh(np.linspace(top, bottom, MESH))))
    x, y = grid.to_metres(*(values.ravel() for values in np.meshgrid(np.linspace(west, east, MESH), lat)))
    mesh = np.column_stack([x - grid.west, grid.north - y]) / grid.size
    return {
        "view": [corners[0].min(axis=0).tolist(), corners[0].max(axis=0).tolist()],
        "meshBounds": [[south, west], [north, east]],
        "meshSize": MESH,
        "mesh": base64.b64encode(mesh.astype("<f4").tobytes()).decode(),
        "rows": shape[0],
        "columns": shape[1],
    }


def outline_drawing(sources: Sources) -> dict[str, Any]:
    """The study's own outlines, water, roads and towns, simplified."""
    land, grid = sources.land, sources.land.grid
    tolerance = np.sqrt(land.boundary.envelope.area) / 3000
    surround = land.boundary.simplify(tolerance * 3).buffer(grid.size / 2)

    def parts(shapes: Any, dimension: int) -> np.ndarray:
        pieces = shapely.get_parts(shapely.get_parts(shapely.simplify(np.asarray(shapes), tolerance)))
        pieces = pieces[(shapely.get_dimensions(pieces) == dimension) & (shapely.length(pieces) > 4 * tolerance)]
        return pieces[np.argsort(-shapely.length(pieces), kind="stable")[:MOST_SHAPES]]

    def path(shape: shapely.Geometry) -> list[list[float]]:
        return _degrees(grid, shapely.get_coordinates(shape.segmentize(tolerance * 200))).round(4).tolist()

    def rings(shapes: Any) -> list[list[list[float]]]:
        return [path(ring) for ring in shapely.get_rings(parts(shapes, 2))]

    zones = land.zones.intersection(land.boundary)
    drawing: dict[str, list[Any]] = {
        "boundary": rings([land.boundary]),
        "zones": rings(zones) if len(zones) > 1 else [],
        "lakes": [],
        "rivers": [],
        "roads": [],
        "towns": [],
    }
    for layer in sources.layers.values():
        if (role := _role(layer)) == "none":
            continue
        near = layer.features[layer.features.intersects(surround)]
        if role == "town":
            # Where names would overlap the earlier one is drawn, so the largest towns go first.
            sizes = [name for name in near.select_dtypes("number") if name.casefold().startswith("pop")]
            near = near.sort_values(sizes, ascending=False, kind="stable")
            places = _degrees(grid, shapely.get_coordinates(near.representative_point().array)).round(4).tolist()
            names = near["value"] if layer.kind == "points" else [""] * len(near)
            drawing["towns"] += [[*place, name] for place, name in zip(places, names, strict=True)][:MOST_TOWNS]
        elif role == "water" and layer.kind == "polygons":
            drawing["lakes"] += rings(near.intersection(surround))
        else:
            lines = parts(near.intersection(surround), 1)
            drawing["rivers" if role == "water" else "roads"] += [path(line) for line in lines]
    return drawing


def service_areas(sources: Sources, bases: np.ndarray) -> dict[str, Any]:
    """The bases' positions, and the lines between the land that is nearest to each. `bases` is in metres."""
    grid, boundary = sources.land.grid, sources.land.boundary
    edges = shapely.voronoi_polygons(shapely.multipoints(bases), extend_to=boundary.envelope, only_edges=True)
    lines = shapely.get_parts(edges.intersection(boundary).segmentize(grid.size))
    paths = [_degrees(grid, shapely.get_coordinates(line)).round(4).tolist() for line in lines if line.length]
    return {"lines": paths, "places": _degrees(grid, bases).round(4).tolist()}


def _role(layer: MapLayer) -> str:
    if layer.kind == "raster":
        return "none"
    if layer.spec.draw:
        return layer.spec.draw
    guesses = {
        "points": [("town", TOWN)],
        "lines": [("water", WATER), ("road", ROAD)],
        "polygons": [("water", WATER)] if layer.measure in ("share", "distance") else [],
    }
    return next((role for role, words in guesses[layer.kind] if words.search(layer.spec.name)), "none")
