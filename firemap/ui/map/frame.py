"""The Leaflet map that a picture is drawn in."""

import base64
import json
from functools import cache
from pathlib import Path
from typing import Any

import folium
from folium.template import Template
from xstatic.pkg import leaflet

from firemap.language import forms, reader
from firemap.language.catalogue import ENGLISH, IN_JAVASCRIPT, catalogue
from firemap.world import CREDITS

HERE = Path(__file__).parent
LEAFLET = Path(leaflet.BASE_DIR)
PARTS = ("words", "cells", "sharp", "slider", "labels", "background", "positions", "search", "pane")
SCRIPTS = (LEAFLET / "leaflet.js", *(HERE / f"{part}.js" for part in PARTS))
STYLES = (LEAFLET / "leaflet.css", HERE / "pane.css", HERE / "stations.css", HERE / "search.css")


class _AttachPane(folium.MacroElement):
    """Hands the map to pane.js."""

    _template = Template(
        "{% macro script(this, kwargs) %}"
        "Object.assign(reader, JSON.parse(atob({{ this.reader|tojson }})));"
        "attachPane({{ this._parent.get_name() }}, {{ this.group|tojson }}, {{ this.side|tojson }});"
        "{% endmacro %}"
    )

    def __init__(self, group: str, side: str) -> None:
        super().__init__()
        self.group = group
        self.side = side
        # Encoded, since folium and st_folium both rewrite the script, and a translation must stay text.
        self.reader = base64.b64encode(json.dumps(_reader()).encode()).decode()


def _reader() -> dict[str, Any]:
    """As words.js reads it."""
    language = reader().language
    translations = catalogue(language).translations
    return {
        "language": "en-GB" if language == ENGLISH else language,
        "translations": {message: translations[message].forms[0] for message in _messages() if message in translations},
        "decimal": forms.symbols().decimal,
        "hasMiles": reader().units == "us",
    }


@cache
def _messages() -> list[str]:
    scripts = "".join((HERE / f"{part}.js").read_text(encoding="utf-8") for part in PARTS)
    return [*IN_JAVASCRIPT.findall(scripts), *CREDITS.values()]


def empty_map(group: str, side: str) -> folium.Map:
    """The same for every study and day, for one reader: `st_folium` would reload a map whose script changed."""
    frame = folium.Map(
        keyboard_pan_delta=12,
        tiles=None,
        prefer_canvas=True,
        zoom_snap=0.05,
        zoom_delta=0.75,
        zoom_animation=False,
        scroll_wheel_zoom=False,
        track_resize=False,
    )
    frame.default_js = [("map", data_address("javascript", SCRIPTS))]
    frame.default_css = [("style", data_address("css", STYLES))]
    frame.add_child(_AttachPane(group, side))
    return frame


@cache
def data_address(kind: str, paths: tuple[Path, ...]) -> str:
    """Scripts and styles travel with the page, so the map needs no network."""
    content = b"\n".join(path.read_bytes() for path in paths)
    return f"data:text/{kind};charset=utf-8;base64,{base64.b64encode(content).decode()}"
