"""A map of where the fires, the stations and the boundary lie, with enough of the world to recognise the place."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import shapely

from firemap.inputs.setup.infer import Proposal
from firemap.ui import layout, plots, text
from firemap.world import CREDITS, land, towns

MOST_FIRES_DRAWN = 4000
HEIGHT = 460  # in pixels
WIDEST = 2  # the map's width over its height, on a wide screen
MARGIN = 0.12  # around the boundary, as a share of its longer side
LEAST_SPAN_DEGREES = 1.5  # so that a small study still has a town or a coast in view
DETAIL = 1 / 700  # of the map's height
MOST_TOWNS = 14
NAMED_SHARE = 0.85  # of the map's side. A name nearer to its edge would be cut off
NAME_WIDTH, NAME_HEIGHT = 0.22, 0.055  # the room for a town's name, as shares of the map's height

SEA = "#cfe2f0"
LAND = "#f6f4ee"
INK = "#1f2933"
HALO = "0 0 2px white, 0 0 2px white, 0 0 3px white, 0 0 3px white"

Bounds = tuple[float, float, float, float]  # west, south, east and north


class _World(NamedTuple):
    land: shapely.Geometry  # with its lakes
    lakes: shapely.Geometry
    borders: shapely.Geometry
    towns: pd.DataFrame


def show(proposal: Proposal) -> None:
    fires = proposal.survey.fires
    boundary = _in_one_piece(proposal.boundary.geometry.to_numpy())
    west, south, east, north = view = _view(tuple(shapely.total_bounds(boundary)))
    degrees_a_height = (north - south) / _cos_latitude(view)  # of longitude
    detail = DETAIL * (north - south)
    world = _world(view)

    def in_view(lon: pd.Series) -> pd.Series:
        """On the boundary's side of the 180th meridian."""
        return (lon - west + 90) % 360 + west - 90

    shore = {"color": "#9db8cc", "width": 0.7}
    traces = [
        _shapes(world.land, detail, fill="toself", fillcolor=LAND, line=shore),
        _shapes(world.lakes, detail, fill="toself", fillcolor=SEA, line=shore),
        _shapes(world.borders, detail, line={"color": plots.OBSERVED, "width": 1, "dash": "dot"}),
    ]
    drawn = fires[:: math.ceil(len(fires) / MOST_FIRES_DRAWN)]
    dot = {"color": plots.WARM, "size": 3.5, "opacity": 0.4}
    traces.append(_points(in_view(drawn["lon"]), drawn["lat"], name="Fires", marker=dot))
    traces.append(_shapes(shapely.boundary(boundary), detail, name="Boundary", line={"color": INK, "width": 0.8}))
    if len(proposal.survey.stations):
        stations = proposal.survey.stations[["lon", "lat"]].drop_duplicates()
        triangle = {"color": plots.COOL, "size": 6, "symbol": "triangle-up"}
        traces.append(_points(in_view(stations["lon"]), stations["lat"], name="Weather", marker=triangle))
    traces.append(_towns(_with_room(world.towns, NAME_WIDTH * degrees_a_height, NAME_HEIGHT * (north - south))))

    bare = {"visible": False, "fixedrange": True}
    x_axis = bare | {"range": [west, east]}
    y_axis = bare | {"range": [south, north], "scaleanchor": "x", "scaleratio": 1 / _cos_latitude(view)}
    margin = {"l": 0, "r": 0, "t": 30, "b": 0, "pad": 0}  # the legend stands above
    layout.chart(plots.plot(traces, x_axis, y_axis, HEIGHT, plot_bgcolor=SEA, margin=margin), "preview")


def credit() -> None:
    layout.note(f"{CREDITS['land']} {CREDITS['towns']}")


def _in_one_piece(shapes: np.ndarray) -> np.ndarray:
    """Shapes on both sides of the 180th meridian get longitudes beyond 180."""
    turned = shapely.transform(shapes, lambda lon, lat: (lon % 360, lat), interleaved=False)
    spans = [np.ptp(shapely.get_coordinates(option)[:, 0]) for option in (shapes, turned)]
    return turned if spans[1] < spans[0] - 1 else shapes


def _cos_latitude(bounds: Bounds) -> float:
    _, south, _, north = bounds
    return math.cos(math.radians((south + north) / 2))


def _view(bounds: Bounds) -> Bounds:
    """A square on the ground, around these bounds."""
    west, south, east, north = bounds
    side = max((east - west) * _cos_latitude(bounds), north - south) * (1 + MARGIN)  # in degrees of latitude
    return _around(bounds, max(side, LEAST_SPAN_DEGREES))


def _around(bounds: Bounds, side: float) -> Bounds:
    west, south, east, north = bounds
    lon, lat = (west + east) / 2, (south + north) / 2
    half_width = min(side / 2 / _cos_latitude(bounds), 180)
    return lon - half_width, max(lat - side / 2, -90), lon + half_width, min(lat + side / 2, 90)


@lru_cache(maxsize=2)
def _world(view: Bounds) -> _World:
    """Beyond the view too, since the map is as wide as the screen makes it."""
    _, south, _, north = view
    bounds = _around(view, WIDEST * (north - south))
    with_lakes = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(land.land(bounds))))
    borders = shapely.geometrycollections([land.borders(bounds), land.state_borders(bounds)])
    named = towns.towns(_around(view, NAMED_SHARE * (north - south)))
    return _World(shapely.multipolygons(with_lakes), land.lakes(bounds), borders, named)


def _with_room(towns: pd.DataFrame, name_width: float, name_height: float) -> pd.DataFrame:
    """The largest towns whose names do not overlap. A name's size is in degrees."""
    kept: list[pd.Series] = []
    while len(towns) and len(kept) < MOST_TOWNS:
        largest = towns.iloc[0]
        kept.append(largest)
        is_beside = (towns["lon"] - largest["lon"]).abs() > name_width
        is_above_or_below = (towns["lat"] - largest["lat"]).abs() > name_height
        towns = towns[is_beside | is_above_or_below]
    return pd.DataFrame(kept, columns=towns.columns)


def _towns(towns: pd.DataFrame) -> go.Scatter:
    return _points(
        towns["lon"],
        towns["lat"],
        mode="markers+text",
        text=[text.escape(name) for name in towns["name"]],
        textposition="top center",
        textfont={"size": 11, "color": INK, "shadow": HALO},
        marker={"color": "white", "size": 6, "line": {"color": INK, "width": 1.2}},
        showlegend=False,
    )


def _points(lon: pd.Series, lat: pd.Series, mode: str = "markers", **style: Any) -> go.Scatter:
    return go.Scatter(x=lon, y=lat, mode=mode, hoverinfo="skip", **style)


def _shapes(shapes: Any, detail: float, **style: Any) -> go.Scatter:
    """Lines, or the outer edges of polygons, as one trace with gaps between them."""
    parts = shapely.get_parts(shapely.get_parts(shapely.simplify(shapes, detail, preserve_topology=False)))
    lines = [part.exterior if isinstance(part, shapely.Polygon) else part for part in parts]
    gap = np.full((1, 2), np.nan)
    lon, lat = np.vstack([gap, *(np.vstack([shapely.get_coordinates(line), gap]) for line in lines)]).T
    return go.Scatter(x=lon, y=lat, mode="lines", hoverinfo="skip", showlegend="name" in style, **style)
