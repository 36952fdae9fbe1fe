"""A sketch of where the fires, the stations and the boundary lie."""

import math

import numpy as np
import plotly.graph_objects as go
import shapely

from firemap.inputs.setup.infer import Proposal
from firemap.ui import layout, plots

MOST_DRAWN = 5000
OUTLINE_PRECISION_DEGREES = 0.005
HEIGHT = 440  # in pixels


def show(proposal: Proposal) -> None:
    fires = proposal.survey.fires
    stations = proposal.survey.stations.reindex(columns=["lon", "lat"]).drop_duplicates()
    west, south, east, north = proposal.boundary.total_bounds
    rings = shapely.get_rings(shapely.get_parts(proposal.boundary.simplify(OUTLINE_PRECISION_DEGREES).array))
    gap = [[np.nan, np.nan]]
    outline_lon, outline_lat = np.vstack([np.r_[shapely.get_coordinates(ring), gap] for ring in rings]).T
    traces = [go.Scatter(x=outline_lon, y=outline_lat, name="Boundary", mode="lines", line={"color": plots.OBSERVED})]
    for name, points, marker in (
        ("Fires", fires[:: math.ceil(len(fires) / MOST_DRAWN)], {"color": plots.WARM, "size": 3, "opacity": 0.5}),
        ("Weather", stations, {"color": plots.COOL, "size": 8, "symbol": "triangle-up"}),
    ):
        if len(points):
            lon = (points["lon"] - west + 90) % 360 + west - 90  # on the boundary's side of the 180th meridian
            traces.append(go.Scatter(x=lon, y=points["lat"], name=name, mode="markers", marker=marker))
    x_axis = {"ticksuffix": "°", "range": [west, east]}
    y_axis = {"ticksuffix": "°", "range": [south, north]}
    y_axis |= {"scaleanchor": "x", "scaleratio": 1 / np.cos(np.radians((south + north) / 2))}
    plots.plot(traces, "preview", x_axis, y_axis, HEIGHT)
    layout.note(f"{len(fires):,} fires, from {fires['date'].min():%Y-%m-%d} to {fires['date'].max():%Y-%m-%d}.")
