"""The day's hot spots under the daily map, and what the map's pixels are worth."""

from functools import lru_cache

import pandas as pd
import streamlit as st

from firemap.analyses.fine_map.results import day_files
from firemap.analyses.fine_map.results.hot_spots import hot_spots
from firemap.analyses.fine_map.results.maps import has_fine_map, open_maps
from firemap.analyses.fine_map.results.trust import rests_on
from firemap.analyses.fine_map.summary import SCORES_TABLE, FineMapSummary
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.views import map_links
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.map import view

SHOWN = 5
ZOOM = 10  # about 100 m to a pixel of the screen

_hot_spots = lru_cache(maxsize=256)(hot_spots)


def show(results: Results, day: int, model: str, cause: str) -> None:
    """Nothing, if the cause's map stays at the cell."""
    if not has_fine_map(results) or not open_maps(results).sharpens(cause):
        return
    maps = open_maps(results)
    spots = _hot_spots(results, day, model, cause)
    if spots.empty:
        return
    date = results.dates[day]
    pixel = f"{text.significant(maps.pixel_km)} km"
    st.subheader("Hot spots", anchor=False)
    with st.container(key="hot_spots", gap="xsmall"):
        layout.note(f"The highest chances of fire in a {pixel} pixel. Each leads to its place on the map.")
        for _, spot in spots.head(SHOWN).iterrows():
            place = view.address_of(results, spot["lat"], spot["lon"], ZOOM)
            map_links.link(_label(spot), date, icon="location_on", **place)
    with layout.controls():
        downloads.table("Hot spots", "hot_spots", lambda: spots, date)
        name = "fine_day.tif"
        downloads.file(f"{pixel} map", name, "image/tiff", lambda: day_files.geotiff(maps, day, model, cause), date)


def _label(spot: pd.Series) -> str:
    where = spot["near"] or text.position(spot["lat"], spot["lon"])
    if not spot["near"] and spot["zone"]:
        where += f", {spot['zone']}"
    return f"**{text.chance(spot['probability'])}** · {text.plain(where)}"


def about_pixels(results: Results, cause: str) -> str:
    """For the foot of the page."""
    if not results.has(FineMapSummary):
        return "These results have no 1 km map. Build the study again to get one."
    summary = results.summary(FineMapSummary)
    if not has_fine_map(results):
        return ""
    sentences = []
    if open_maps(results).sharpens(cause):
        sentences.append("Zoom in to see the chance by pixel. The pixels of a cell add up to its chance.")
    for part in results.causes if cause == ALL else [cause]:
        kind = "" if part == ALL else f" of {part} fires"
        sentences.append(f"The finer map{kind} {rests_on(summary.trust[part])}.")
    scores = results.table(SCORES_TABLE)
    scores = scores[scores["cause"] == cause].set_index("map")
    if len(scores) and open_maps(results).sharpens(cause):
        caught = scores["top_1_percent"]
        sentences.append(
            f"In the test seasons, {caught['pixel']:.0%} of fires started on the 1% of land-days that "
            f"{model_name(scores['model']['pixel'])} rated highest by pixel, against {caught['cell']:.0%} by cell."
        )
    return " ".join(sentences)
