"""The pictures of a study's days. Each is made once and shared by all viewers."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, why
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import scales, view
from firemap.weather.variables import weather_variable

STATION_DISTANCE = "station_km"
STATION_TITLE = "Distance to the nearest station (km)"
COMPARISONS = {"normal": "Compared with normal", "change": "Change since yesterday"}


def weather_layers(results: Results) -> dict[str, str]:
    names = {name: weather_variable(name).label for name in days.weather_variables(results)}
    return names | {STATION_DISTANCE: "Distance to the nearest station"} if names else {}


def _station_scale() -> scales.Scale:
    return scales.linear((0, 10, 25, 50, 100, 250, 500), scales.PURPLE, "{:.0f} km".format)


def of_station_distance(results: Results) -> view.Picture:
    values = results.table("cells")[STATION_DISTANCE].to_numpy()[None]
    return view.picture(results, view.CELLS, values, _station_scale(), STATION_TITLE)


@lru_cache(maxsize=24)
def of_days(results: Results, layer: str, cause: str, start: int, stop: int, way: str = "classes") -> view.Picture:
    """A model's probabilities, shown in some `way`, or a weather layer; with the fires of those days."""
    span, summary = slice(start, stop), results.occurrence
    if layer in results.models and way == "normal":
        values, scale = np.log2(why.times_normal(results, layer, cause, span)), scales.ratios()
        title = f"{model_name(layer)}: chance compared with normal for the place and date"
    elif layer in results.models and way == "change":
        values, scale = 100 * why.change(results, layer, cause, span), scales.changes(tuple(summary.legend))
        title = f"{model_name(layer)}: change in the chance since the day before (percentage points)"
    elif layer in results.models:
        values = results.probability(layer, cause, span)
        classes = scales.classes(tuple(summary.legend), tuple(summary.fire_shares[cause].get(layer, ())))
        scale = scales.logarithmic() if way == "log" else classes
        title = chance_title(results.study, layer, cause)
    elif layer == STATION_DISTANCE:
        values = np.tile(results.table("cells")[layer].to_numpy(), (stop - start, 1))
        scale, title = _station_scale(), STATION_TITLE
    else:
        values, (label, unit) = results.part(f"daily/{layer}", span), weather_variable(layer)
        scale = scales.weather(layer) if layer in scales.WEATHER_STOPS else scales.fitted(values, scales.PURPLE)
        title = f"{label} ({unit})" if unit else label
    return with_fires(results, values, scale, title, span, cause)


def with_fires(
    results: Results, values: np.ndarray, scale: scales.Scale, title: str, span: slice, cause: str
) -> view.Picture:
    marks = fire_marks(results, days.fires_of(results, span, cause))
    return view.picture(results, view.CELLS, values, scale, title, results.dates[span.start], marks)


def fire_marks(results: Results, fires: pd.DataFrame) -> list[tuple[int, float, float, str]]:
    west = results.document(view.CELLS)["meshBounds"][0][1]
    descriptions = [
        "Fire" + f", {name}" * (name != ALL) + f", {text.significant(size, 4)} ha" * (not np.isnan(size))
        for name, size in zip(fires["cause"].tolist(), fires["size_ha"].tolist(), strict=True)
    ]
    numbers = (fires["date"].to_numpy("datetime64[D]") - view.EPOCH).astype(int).tolist()
    lon = (fires["lon"] - west) % 360 + west
    return list(zip(numbers, fires["lat"].round(5).tolist(), lon.round(5).tolist(), descriptions, strict=True))


def of_cells(results: Results, values: pd.Series, scale: scales.Scale, title: str) -> view.Picture:
    """`values` is indexed by cell, and may leave cells out."""
    everywhere = values.reindex(range(len(results.table("cells")))).to_numpy(float, na_value=np.nan)
    return view.picture(results, view.CELLS, everywhere, scale, title)


def of_residuals(results: Results, sums: pd.DataFrame, model: str) -> view.Picture:
    title = f"Observed minus {model_name(model)} (days with fire)"
    return of_cells(results, sums["observed"] - sums[model], scales.diverging((1, 3, 10)), title)


def of_difference(results: Results, sums: pd.DataFrame, model: str, other: str) -> view.Picture:
    title = f"{model_name(model)} minus {model_name(other)} (days with fire)"
    return of_cells(results, sums[model] - sums[other], scales.diverging((0.3, 1, 5)), title)


def of_fire_counts(results: Results, counts: pd.Series, title: str) -> view.Picture:
    return of_cells(results, counts, scales.counts(int(counts.max())), title)


def chance_title(study: dict, model: str, cause: str, condition: str = "") -> str:
    kind = "fire" if cause == ALL else f"{cause} fire"
    return f"{model_name(model)}: daily chance of {kind}{condition} in a {study['region']['cell_km']:g} km cell"
