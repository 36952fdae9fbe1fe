"""The day's hot spots under the daily map, and what the map's pixels are worth."""

import pandas as pd
import streamlit as st

from firemap.analyses.fine_map.results import day_files
from firemap.analyses.fine_map.results.hot_spots import hot_spots
from firemap.analyses.fine_map.results.maps import has_fine_map, open_maps
from firemap.analyses.fine_map.results.trust import rests_on
from firemap.analyses.fine_map.summary import SCORES_TABLE, FineMapSummary
from firemap.analyses.fine_map.views import sharp_picture
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.views import map_links
from firemap.language import cache_by_reader, tr
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.map import links

SHOWN = 5
ZOOM = 10  # about 100 m to a pixel of the screen

_hot_spots = cache_by_reader(maxsize=256)(hot_spots)


def show(results: Results, day: int, model: str, cause: str) -> None:
    """Nothing, if the cause's map stays at the cell."""
    if not has_fine_map(results) or not open_maps(results).sharpens(cause):
        return
    maps = open_maps(results)
    spots = _hot_spots(results, day, model, cause)
    if spots.empty:
        return
    date = results.dates[day]
    pixel = sharp_picture.pixel_width(maps)
    st.subheader(text.label(tr("Hot spots")), anchor=False)
    with st.container(key="hot_spots", gap="xsmall"):
        layout.note(
            tr("The highest chances of fire in a {width} pixel. Each leads to its place on the map.", width=pixel)
        )
        for _, spot in spots.head(SHOWN).iterrows():
            place = links.address_of(results, spot["lat"], spot["lon"], ZOOM)
            map_links.link(_label(spot), date, icon="location_on", **place)
    with layout.controls():
        downloads.table(tr("Hot spots"), "hot_spots", lambda: hot_spots(results, day, model, cause), date)
        label = tr("{width} map", width=pixel)
        downloads.file(label, "fine_day.tif", "image/tiff", lambda: day_files.geotiff(maps, day, model, cause), date)


def _label(spot: pd.Series) -> str:
    where = spot["near"] or text.position(spot["lat"], spot["lon"])
    if not spot["near"] and spot["zone"]:
        where += f", {spot['zone']}"
    return f"**{text.chance(spot['probability'])}** · {text.plain(where)}"


def about_pixels(results: Results, cause: str) -> str:
    """For the foot of the page."""
    if not results.has(FineMapSummary):
        return tr("These results have no 1 km map. Build the study again to get one.")
    summary = results.summary(FineMapSummary)
    if not has_fine_map(results):
        return ""
    sentences = []
    if open_maps(results).sharpens(cause):
        sentences.append(tr("Zoom in to see the chance by pixel. The pixels of a cell add up to its chance."))
    for part in results.causes if cause == ALL else [cause]:
        basis = rests_on(summary.trust[part])
        if part == ALL:
            sentences.append(tr("The finer map {rests_on}.", rests_on=basis))
        else:
            sentences.append(
                tr("The finer map of {cause} fires {rests_on}.", cause=text.cause_word(part), rests_on=basis)
            )
    scores = results.table(SCORES_TABLE)
    scores = scores[scores["cause"] == cause].set_index("map")
    if len(scores) and open_maps(results).sharpens(cause):
        caught = scores["top_1_percent"]
        sentences.append(
            tr(
                "In the test seasons, {by_pixel} of fires started on the 1% of land-days that {model} rated highest "
                "by pixel, against {by_cell} by cell.",
                by_pixel=text.percent(caught["pixel"]),
                model=model_name(scores["model"]["pixel"]),
                by_cell=text.percent(caught["cell"]),
            )
        )
    return " ".join(sentences)
