"""Sending a map its sea, land and names. They go after the map itself, which is painted without waiting for them."""

from functools import lru_cache

import streamlit as st

from firemap.geography import mercator
from firemap.store import places
from firemap.store.results import Results
from firemap.ui.map import bridge

MOST_TOWNS = 30_000
TOWN_COLUMNS = ["lat", "lon", "name", "population", "state", "in_region"]


def send(group: str, results: Results, scene: str) -> None:
    if places.has_background(results):
        with st.container(key="bridges_background"):
            bridge.send(group, "background", _message(results.built, scene))


@lru_cache(maxsize=16)
def _message(results: Results, scene: str) -> bytes:
    """Its body is two lines of JSON, which the browser reads only once: the drawing, and the towns."""
    (_, west), (_, east) = results.document("cell_grid")["view"]
    towns = places.towns(results).head(MOST_TOWNS)
    towns["lon"] = mercator.x_of(towns["lon"], (west + east) / 2)
    town_rows = towns[TOWN_COLUMNS].to_json(orient="values", double_precision=4, force_ascii=False)
    return bridge.pack({"scene": scene}, results.file(f"{places.BACKGROUND}.json") + b"\n" + town_rows.encode())
