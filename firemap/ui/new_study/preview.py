"""A sketch of where the fires, the stations and the boundary lie."""

import math

import numpy as np
import plotly.graph_objects as go
import shapely

from firemap.inputs.setup.infer import Proposal
from firemap.ui import layout, plots

MOST_DRAWN = 5000


def show(found: Proposal) -> None:
    fires = found.survey.fires
    stations = found.survey.stations.reindex(columns=["lon", "lat"]).drop_duplicates()
    west, south, east, north = found.boundary.total_bounds
    rings = shapely.get_rings(shapely.get_parts(found.boundary.simplify(0.005).array))
    gap = [[np.nan, np.nan]]
    outline = np.vstack([np.r_[shapely.get_coordinates(ring), gap] for ring in rings])
    traces = [
        go.Scatter(x=outline[:, 0], y=outline[:, 1], name="Boundary", mode="lines", line={"color": plots.OBSERVED})
    ]
    for name, points, marker in (
        ("Fires", fires[:: math.ceil(len(fires) / MOST_DRAWN)], {"color": plots.WARM, "size": 3, "opacity": 0.5}),
        ("Weather", stations, {"color": plots.COOL, "size": 8, "symbol": "triangle-up"}),
    ):
        if len(points):
            lon = (points["lon"] - west + 90) % 360 + west - 90  # on the boundary's side of the 180th meridian
            traces.append(go.Scatter(x=lon, y=points["lat"], name=name, mode="markers", marker=marker))
    x = {"ticksuffix": "°", "range": [west, east]}
    y = {"ticksuffix": "°", "range": [south, north]}
    y |= {"scaleanchor": "x", "scaleratio": 1 / np.cos(np.radians((south + north) / 2))}
    plots.plot(traces, "preview", x, y, 440)
    layout.note(f"{len(fires):,} fires, from {fires['date'].min():%Y-%m-%d} to {fires['date'].max():%Y-%m-%d}.")
