"""The pictures of a study's days. Each is made once and shared by all who read alike."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.naming import chance_title, model_name
from firemap.analyses.occurrence.results import days, why
from firemap.language import cache_by_reader, mark, tr
from firemap.language.units import shown_unit
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import scales, view
from firemap.weather.variables import weather_variable

STATION_DISTANCE = "station_km"
STATION_STOPS_KM = (0, 10, 25, 50, 100, 250, 500)
# In days with fire, either side of 0.
RESIDUAL_STEPS = (1, 3, 10)
DIFFERENCE_STEPS = (0.3, 1, 5)
DEGREE_PLACES = 5  # about a metre
COMPARISONS = {"normal": mark("Compared with normal"), "change": mark("Change since yesterday")}


class _Layer(NamedTuple):
    values: np.ndarray  # days x cells
    scale: scales.Scale
    title: str


def weather_layers(results: Results) -> dict[str, str]:
    """Their labels, by name."""
    labels = {name: text.weather_label(name) for name in days.weather_variables(results)}
    if labels:
        labels[STATION_DISTANCE] = tr("Distance to the nearest station")
    return labels


@cache_by_reader(maxsize=24)
def of_days(results: Results, layer: str, cause: str, start: int, stop: int, way: str = "classes") -> view.Picture:
    """A model's probabilities, shown in some `way`, or a weather layer; with the fires of those days."""
    span = slice(start, stop)
    if layer in results.models:
        shown = _model_layer(results, layer, cause, span, way)
    elif layer == STATION_DISTANCE:
        shown = _station_layer(results, day_count=stop - start)
    else:
        shown = _weather_layer(results, layer, span)
    return with_fires(results, shown.values, shown.scale, shown.title, span, cause)


def _model_layer(results: Results, model: str, cause: str, span: slice, way: str) -> _Layer:
    breaks = tuple(results.occurrence.legend)
    if way == "normal":
        doublings = np.log2(why.times_normal(results, model, cause, span))
        title = tr("{model}: chance compared with normal for the place and date", model=model_name(model))
        return _Layer(doublings, scales.ratios(), title)
    if way == "change":
        points = 100 * why.change(results, model, cause, span)
        title = tr("{model}: change in the chance since the day before (percentage points)", model=model_name(model))
        return _Layer(points, scales.changes(breaks), title)
    fire_shares = tuple(results.occurrence.fire_shares[cause].get(model, ()))
    scale = scales.logarithmic() if way == "log" else scales.classes(breaks, fire_shares)
    return _Layer(results.probability(model, cause, span), scale, chance_title(results.study, model, cause))


def _station_layer(results: Results, day_count: int) -> _Layer:
    distance_km = np.tile(results.table("cells")[STATION_DISTANCE].to_numpy(), (day_count, 1))
    scale = scales.linear(STATION_STOPS_KM, scales.PURPLE, lambda km: text.amount(km, "km"), "km")
    return _Layer(distance_km, scale, text.titled(tr("Distance to the nearest station"), "km"))


def _weather_layer(results: Results, name: str, span: slice) -> _Layer:
    values = results.part(f"daily/{name}", span)
    variable = weather_variable(name)
    scale = scales.weather(name) if variable.stops else scales.fitted(values, scales.RAMPS[variable.ramp])
    return _Layer(values, scale, text.term_name(name, logged=False))


def of_station_distance(results: Results) -> view.Picture:
    shown = _station_layer(results, day_count=1)
    return view.picture(results, view.CELLS, shown.values, shown.scale, shown.title)


def with_fires(
    results: Results, values: np.ndarray, scale: scales.Scale, title: str, span: slice, cause: str
) -> view.Picture:
    marks = fire_marks(results, days.fires_of(results, span, cause))
    return view.picture(results, view.CELLS, values, scale, title, first=results.dates[span.start], fires=marks)


def fire_marks(results: Results, fires: pd.DataFrame) -> list[view.Mark]:
    (_, west), _ = results.document(view.CELLS)["meshBounds"]
    lon = (fires["lon"] - west) % 360 + west  # on the map's side of the 180th meridian
    day_numbers = (fires["date"].to_numpy("datetime64[D]") - view.EPOCH).astype(int).tolist()
    lats = fires["lat"].round(DEGREE_PLACES).tolist()
    lons = lon.round(DEGREE_PLACES).tolist()
    descriptions = map(_describe_fire, fires["cause"].tolist(), fires["size_ha"].tolist())
    return list(map(view.Mark, day_numbers, lats, lons, descriptions))


def _describe_fire(cause: str, size_ha: float) -> str:
    words = tr("Fire")
    if cause != ALL:
        words += f", {text.cause_word(cause)}"
    if not np.isnan(size_ha):
        unit = shown_unit("ha")
        words += f", {text.significant(unit.of(size_ha), digits=4)} {unit.symbol}"
    return words


def of_cells(results: Results, values: pd.Series, scale: scales.Scale, title: str) -> view.Picture:
    """`values` is indexed by cell, and may leave cells out."""
    every_cell = range(len(results.table("cells")))
    everywhere = values.reindex(every_cell).to_numpy(float, na_value=np.nan)
    return view.picture(results, view.CELLS, everywhere, scale, title)


def of_residuals(results: Results, sums: pd.DataFrame, model: str) -> view.Picture:
    title = f"Observed minus {model_name(model)} (days with fire)"
    return of_cells(results, sums["observed"] - sums[model], scales.diverging(RESIDUAL_STEPS), title)


def of_difference(results: Results, sums: pd.DataFrame, model: str, other: str) -> view.Picture:
    title = f"{model_name(model)} minus {model_name(other)} (days with fire)"
    return of_cells(results, sums[model] - sums[other], scales.diverging(DIFFERENCE_STEPS), title)


def of_fire_counts(results: Results, counts: pd.Series, title: str) -> view.Picture:
    return of_cells(results, counts, scales.counts(int(counts.max())), title)
