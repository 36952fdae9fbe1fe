"""The Leaflet map that a picture is drawn in."""

import base64
from functools import cache
from pathlib import Path

import folium
from folium.template import Template
from xstatic.pkg import leaflet

HERE = Path(__file__).parent
LEAFLET = Path(leaflet.BASE_DIR)
PARTS = ("cells", "sharp", "slider", "labels", "background", "positions", "search", "pane")
SCRIPTS = (LEAFLET / "leaflet.js", *(HERE / f"{part}.js" for part in PARTS))
STYLES = (LEAFLET / "leaflet.css", HERE / "pane.css", HERE / "stations.css", HERE / "search.css")


class _AttachPane(folium.MacroElement):
    """Hands the map to pane.js."""

    _template = Template(
        "{% macro script(this, kwargs) %}"
        "attachPane({{ this._parent.get_name() }}, {{ this.group|tojson }}, {{ this.side|tojson }});"
        "{% endmacro %}"
    )

    def __init__(self, group: str, side: str) -> None:
        super().__init__()
        self.group = group
        self.side = side


def empty_map(group: str, side: str) -> folium.Map:
    """The same for every study and day: `st_folium` would reload a map whose script changed."""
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
    frame.default_js = [("map", _data_address("javascript", SCRIPTS))]
    frame.default_css = [("style", _data_address("css", STYLES))]
    frame.add_child(_AttachPane(group, side))
    return frame


@cache
def _data_address(kind: str, paths: tuple[Path, ...]) -> str:
    """Scripts and styles travel with the page, so the map needs no network."""
    content = b"\n".join(path.read_bytes() for path in paths)
    return f"data:text/{kind};charset=utf-8;base64,{base64.b64encode(content).decode()}"
