"""The pictures of a study's days and of its evidence. Each is made once and shared by all viewers."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.explore import days, evidence
from firemap.names import ALL, WEATHER
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import scales, view

STATION_DISTANCE = "station_km"
MASS_RAMPS = {
    "belief": scales.FIRE,
    "disbelief": scales.BLUE,
    "uncertainty": scales.PURPLE,
    "plausibility": scales.GREEN,
}


def weather_layers(results: Results) -> dict[str, str]:
    names = {name: WEATHER[name].label for name in days.weather_variables(results)}
    return names | {STATION_DISTANCE: "Distance to the nearest station"} if names else {}


@lru_cache(maxsize=24)
def of_days(results: Results, layer: str, cause: str, start: int, stop: int, log_scale: bool = False) -> view.Picture:
    """A model's probabilities or a weather layer, with the fires of those days."""
    span, summary = slice(start, stop), results.analysis("occurrence")
    if layer in results.models:
        values = results.probability(layer, cause, span)
        classes = scales.classes(tuple(summary["legend"]), tuple(summary["fire_shares"][cause].get(layer, ())))
        scale = scales.logarithmic() if log_scale else classes
        kind, size = "fire" if cause == ALL else f"{cause} fire", results.study["region"]["cell_km"]
        title = f"{text.model_name(layer)}: daily chance of {kind} in a {size:g} km cell"
    elif layer == STATION_DISTANCE:
        values = np.tile(results.table("cells")[layer].to_numpy(), (stop - start, 1))
        scale = scales.linear((0, 10, 25, 50, 100, 250, 500), scales.PURPLE, "{:.0f} km".format)
        title = "Distance to the nearest station (km)"
    else:
        values, scale, (label, unit) = (results.part(f"daily/{layer}", span), scales.weather(layer), WEATHER[layer])
        title = f"{label} ({unit})" if unit else label
    return view.picture(results, view.CELLS, values, scale, title, results.dates[start], _fires(results, span, cause))


def _fires(results: Results, span: slice, cause: str) -> list[tuple[int, float, float, str]]:
    fires = days.fires_of(results, span, cause)
    west = results.document(view.CELLS)["meshBounds"][0][1]
    descriptions = [
        "Fire" + f", {name}" * (name != ALL) + f", {text.significant(size, 4)} ha" * (not np.isnan(size))
        for name, size in zip(fires["cause"].tolist(), fires["size_ha"].tolist(), strict=True)
    ]
    numbers = (results.dates[fires["day"]] - view.EPOCH).astype(int).tolist()
    lon = (fires["lon"] - west) % 360 + west
    return list(zip(numbers, fires["lat"].round(5).tolist(), lon.round(5).tolist(), descriptions, strict=True))


@lru_cache(maxsize=8)
def of_evidence(results: Results, cause: str, discount: float, layers: tuple[str, ...]) -> dict[str, view.Picture]:
    return {
        name: view.picture(results, view.PIXELS, values, scales.fitted(values, MASS_RAMPS[name]), name.capitalize())
        for name, values in evidence.pixel_masses(results, cause, discount, layers).items()
    }


def _of_cells(results: Results, values: pd.Series, scale: scales.Scale, title: str) -> view.Picture:
    """`values` is indexed by cell, and may leave cells out."""
    everywhere = values.reindex(range(len(results.table("cells")))).to_numpy(float, na_value=np.nan)
    return view.picture(results, view.CELLS, everywhere, scale, title)


def of_residuals(results: Results, sums: pd.DataFrame, model: str) -> view.Picture:
    title = f"Observed minus {text.model_name(model)} (days with fire)"
    return _of_cells(results, sums["observed"] - sums[model], scales.diverging((1, 3, 10)), title)


def of_difference(results: Results, sums: pd.DataFrame, model: str, other: str) -> view.Picture:
    title = f"{text.model_name(model)} minus {text.model_name(other)} (days with fire)"
    return _of_cells(results, sums[model] - sums[other], scales.diverging((0.3, 1, 5)), title)


def of_fire_counts(results: Results, counts: pd.Series, title: str) -> view.Picture:
    return _of_cells(results, counts, scales.counts(int(counts.max())), title)
