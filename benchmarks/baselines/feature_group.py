"""A daily choropleth in the best documented way: a fragment, and `feature_group_to_add`.

A button moves the day, since a slider would add its own delay to the baseline.
"""

import os

import folium
import geopandas as gpd
import numpy as np
import streamlit as st
from bare_map import empty_map
from streamlit_folium import st_folium

import firemap
from firemap.ui.map.scales import FIRE


@st.cache_resource
def load() -> tuple[dict, np.ndarray]:
    results = firemap.open_results(os.environ["RESULTS"])
    cells = gpd.read_parquet(results.contents / "cells.parquet")[["geometry"]].to_crs(4326)
    probability = results.probability(results.models[-1], "all", results.span(results.test_seasons[0]))
    outlines = cells.set_geometry(cells.set_precision(1e-4)).to_geo_dict()
    return outlines, np.searchsorted(results.occurrence.legend, probability)


@st.fragment
def daily_map() -> None:
    outlines, classes = load()
    day = st.session_state.get("day", 90)
    if st.button("Next day"):
        day += 1
    st.session_state["day"] = day
    layer = folium.FeatureGroup()
    colours = [FIRE[number] for number in classes[day]]
    folium.GeoJson(outlines, lambda cell: {"fillColor": colours[int(cell["id"])], "stroke": False}).add_to(layer)
    st_folium(empty_map(), key="map", height=560, width=None, feature_group_to_add=layer, returned_objects=[])


daily_map()
