"""One day as a folium map that stands alone, in the dashboard's classes."""

import datetime as dt
import re
from pathlib import Path
from typing import Any

import folium
import numpy as np
import pandas as pd
import shapely

from firemap.analyses.occurrence.naming import chance_title
from firemap.analyses.occurrence.results import days
from firemap.errors import InputError
from firemap.exports.shapes import squares_in_degrees, unwrapped
from firemap.library.cells import chosen_model
from firemap.names import ALL, CLASS_NAMES
from firemap.store import places
from firemap.store.mapped_days import find_day
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import scales
from firemap.ui.map.frame import LEAFLET, data_address
from firemap.ui.templating import render

MOST_CELLS = 100_000  # each is a shape in the browser
TOWNS_NAMED = 8
DEGREE_PLACES = 5  # about a metre
STYLES = (LEAFLET / "leaflet.css", Path(__file__).parent / "templates" / "day_map.css")
COLOURS = dict(zip(CLASS_NAMES, scales.FIRE, strict=True)) | {days.NO_DATA: "#b9bec5"}
FIRE_DOT: dict[str, Any] = {"radius": 5, "color": "#fff", "weight": 1, "fill_color": "#10357f", "fill_opacity": 1}
OUTLINE: dict[str, Any] = {"color": "#3b4656", "weight": 1, "interactive": False}


class _OfflineMap(folium.Map):
    """Carries Leaflet with it. Folium's other scripts are fetched only if its user adds to it, as popups need them."""

    finished_layers = 0

    def render(self, **options: Any) -> Any:
        self.default_js = [("leaflet", data_address("javascript", (LEAFLET / "leaflet.js",)))]
        self.default_css = [("leaflet_css", data_address("css", STYLES))]
        if len(self._children) > self.finished_layers:
            self.default_js += folium.Map.default_js[1:]
            self.default_css += folium.Map.default_css[1:]
        return super().render(**options)

    def finish(self) -> None:
        self.finished_layers = len(self._children)


def day_map(
    results: Results, date: str | dt.date | None, model: str | None, cause: str, tiles: str | None
) -> folium.Map:
    day = find_day(results, date)
    model = chosen_model(results, model)
    cell_count = len(results.table("cells"))
    if cell_count > MOST_CELLS:
        raise InputError(
            f"This study has {cell_count:,} cells, and such a map holds at most {MOST_CELLS:,}.",
            remedy="Use the dashboard, or plot a day of to_xarray().",
        )
    probability = days.probability_on(results, day, model, cause)
    squares = squares_in_degrees(results)
    outlines = results.document("outlines")

    drawn = _OfflineMap(tiles=tiles, prefer_canvas=True, zoom_snap=0.1)
    drawn.add_child(_cells(results, squares, probability, opacity=0.7 if tiles else 1))
    drawn.add_child(folium.PolyLine([*outlines["zones"], *outlines["boundary"]], **OUTLINE))
    drawn.add_child(_towns(results))
    drawn.add_child(_fires(results, days.fires_of(results, slice(day, day + 1), cause)))
    west, south, east, north = shapely.total_bounds(squares).tolist()
    drawn.fit_bounds([[south, west], [north, east]])
    drawn.finish()
    page: Any = drawn.get_root()
    page.html.add_child(folium.Element(_about(results, day, model, cause).replace("{", "&#123;")))
    return drawn


def _as_text(words: str) -> str:
    """Folium puts a marker's words into HTML, and into JavaScript's backticks. They stay text in both."""
    return re.sub(r"[^\w .,:%-]", lambda sign: f"&#{ord(sign[0])};", words)


def _safe_from_jinja(name: str) -> str:
    """Folium runs its finished script through Jinja again. An invisible joiner keeps a brace from opening a tag."""
    return name.replace("{", "{\u2060")


def _cells(results: Results, squares: np.ndarray, probability: np.ndarray, opacity: float) -> folium.GeoJson:
    classes = days.class_of(results, probability).tolist()
    zones = results.table("cells")["zone"].map(_safe_from_jinja).tolist()
    corners = shapely.get_coordinates(squares).round(DEGREE_PLACES).reshape(len(squares), -1, 2).tolist()
    features = []
    for cell, chance in enumerate(probability.tolist()):
        about = {
            "class": classes[cell],
            "chance": text.UNKNOWN if np.isnan(chance) else text.chance(chance),
            "zone": zones[cell],
            "cell": cell,
        }
        shape = {"type": "Polygon", "coordinates": [corners[cell]]}
        features.append({"type": "Feature", "id": cell, "geometry": shape, "properties": about})

    def style(feature: dict[str, Any]) -> dict[str, Any]:
        colour = COLOURS[feature["properties"]["class"]]
        return {"fillColor": colour, "fillOpacity": opacity, "color": colour, "weight": 0.5, "opacity": opacity}

    return folium.GeoJson(
        {"type": "FeatureCollection", "features": features},
        name="Chance of fire",
        style_function=style,
        tooltip=folium.GeoJsonTooltip(["class", "chance", "zone", "cell"], ["Class", "Chance", "Zone", "Cell"]),
        smooth_factor=0,
    )


def _positions(results: Results, table: pd.DataFrame) -> list[list[float]]:
    """As (lat, lon), on the map's side of the 180th meridian."""
    return np.fliplr(unwrapped(results, table[["lon", "lat"]].to_numpy(float))).round(DEGREE_PLACES).tolist()


def _towns(results: Results) -> folium.FeatureGroup:
    towns = places.towns(results)
    named = towns[towns["in_region"] & (towns["name"] != "")].head(TOWNS_NAMED)
    group = folium.FeatureGroup("Towns")
    for position, name in zip(_positions(results, named), named["name"], strict=True):
        label = folium.DivIcon(f"• {_as_text(name)}", icon_size=(0, 0), icon_anchor=(2, 8), class_name="town")
        group.add_child(folium.Marker(position, icon=label, interactive=False, keyboard=False))
    return group


def _fires(results: Results, fires: pd.DataFrame) -> folium.FeatureGroup:
    group = folium.FeatureGroup("Fires")
    for position, cause, size_ha in zip(_positions(results, fires), fires["cause"], fires["size_ha"], strict=True):
        details = ["Fire"]
        if cause != ALL:
            details.append(text.cause_word(cause))
        if not np.isnan(size_ha):
            details.append(text.size(size_ha))
        group.add_child(folium.CircleMarker(position, tooltip=_as_text(", ".join(details)), **FIRE_DOT))
    return group


def _about(results: Results, day: int, model: str, cause: str) -> str:
    """The heading and the legend."""
    summary = results.occurrence
    scale = scales.classes(tuple(summary.legend), tuple(summary.fire_shares.get(cause, {}).get(model, ())))
    about = render(
        "library/templates/day_map.html",
        name=results.name,
        date=text.day(results.dates[day], weekday=True),
        remarks=_remarks(results, day),
        legend=scale.legend(chance_title(results.study, model, cause), mark="Fire"),
        credit=text.credit(results.study),
    )
    return str(about)


def _remarks(results: Results, day: int) -> list[str]:
    remarks = ["Simulated data, not a real forecast."] if results.study["simulated"] else []
    forecast_on = results.forecast.forecast_weather.get(str(results.dates[day])) if results.forecast else None
    if forecast_on:
        remarks.append(f"A forecast, with the weather as it was forecast on {text.day(forecast_on)}.")
    elif not results.array("daily/fires_known")[day]:
        remarks.append("The fire records do not cover this day.")
    if not results.array("daily/has_weather")[day]:
        remarks.append("No usable weather on this day, so there is no prediction. That is not low risk.")
    return remarks
