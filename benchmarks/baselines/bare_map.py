"""The least that a Streamlit page with a folium map can be. Leaflet comes with the page, as in firemap."""

import base64
from pathlib import Path

import folium
import streamlit as st
from streamlit_folium import st_folium
from xstatic.pkg import leaflet


@st.cache_resource
def inline(name: str, kind: str) -> list[tuple[str, str]]:
    content = base64.b64encode(Path(leaflet.BASE_DIR, name).read_bytes()).decode()
    return [(name, f"data:text/{kind};base64,{content}")]


def empty_map() -> folium.Map:
    frame = folium.Map((54, -126), zoom_start=5, tiles=None, prefer_canvas=True)
    frame.default_js = inline("leaflet.js", "javascript")
    frame.default_css = inline("leaflet.css", "css")
    return frame


if __name__ == "__main__":
    st_folium(empty_map(), height=560, width=None, returned_objects=[])
