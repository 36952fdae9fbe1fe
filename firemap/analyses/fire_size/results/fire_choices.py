"""The choices that describe one imagined fire: their defaults, and what is refused."""

import datetime as dt
import math
from typing import Any

import numpy as np

from firemap.analyses.fire_size.distribution import Term
from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.summary import AT_ASSESSMENT, BEFORE_FIRE, FireSizeSummary
from firemap.analyses.fire_size.variables import INITIAL_SIZE, unit_of
from firemap.errors import InputError, choose
from firemap.language import forms, mark, tr, units
from firemap.names import DAY_OF_SEASON
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.store.today import today
from firemap.weather.variables import WEATHER, weather_variable

POSSIBLE_RANGES: dict[str, tuple[float, float]] = {
    **{name: variable.possible for name, variable in WEATHER.items() if variable.possible},
    "rh": (0, 100),  # %: a sensor may overshoot, but a typed value should not
    INITIAL_SIZE: (0, 10_000_000),  # ha
    DAY_OF_SEASON: (0, 365),
}
INITIAL_SIZE_LABEL = mark("Initial size")  # as `weather_variable` makes it
KM_PER_DEGREE = 111.2
HALF_DIAGONAL = 0.75  # of a cell, in sides, with a little to spare for the map's projection


def usual_model(results: Results) -> str:
    return AT_ASSESSMENT if AT_ASSESSMENT in results.summary(FireSizeSummary).distributions else BEFORE_FIRE


def usual_cell(results: Results) -> int | None:
    """The one with the most training fires. A bare table has none."""
    fires = stored.fires_in_training(results)
    return int(fires["cell"].mode().min()) if "cell" in fires else None


def checked_cell(results: Results, cell: int) -> int:
    cell_count = len(stored.table(results, "places"))
    if not 0 <= cell < cell_count:
        advice = f"Cells are numbered from 0 to {cell_count - 1}." if cell_count else "A bare table has no cells."
        raise InputError(f"There is no cell {cell}. {advice}")
    return cell


def cell_at(results: Results, lat: float, lon: float) -> int:
    cells = results.table("cells")
    degrees_east = (cells["lon"] - lon + 180) % 360 - 180
    degrees_apart = np.hypot(cells["lat"] - lat, degrees_east * np.cos(np.radians(cells["lat"])))
    distance_km = KM_PER_DEGREE * degrees_apart.to_numpy()
    is_inside = distance_km.min() <= HALF_DIAGONAL * results.study["region"]["cell_km"]
    if not is_inside:
        position = {"lat": forms.digits(f"{lat:g}"), "lon": forms.digits(f"{lon:g}")}
        raise InputError(tr("Latitude {lat}, longitude {lon} is outside {study}.", study=results.name, **position))
    return int(distance_km.argmin())


def opening_day(results: Results, date: str | dt.date | None) -> int | None:
    """The date's position in `results.dates`; by default today's forecast, or the latest. None without a forecast."""
    if date is not None:
        return mapped_days.find_day(results, date)
    if not results.forecast or not mapped_days.has_map(results).any():
        return None
    is_todays_map = (results.dates == today(results)) & mapped_days.has_map(results)
    return int(is_todays_map.argmax()) if is_todays_map.any() else mapped_days.latest_day(results)


def checked_value(term: Term, value: Any) -> float | str:
    if term.levels:
        return choose(term.name, str(value), term.levels)
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(tr("{variable} must be a number, but is {value}.", variable=term.name, value=repr(value)))
    low, high = POSSIBLE_RANGES.get(term.name, (-math.inf, math.inf))
    if not low <= number <= high:
        unit = unit_of(term.name)
        problem = tr(
            "{variable} must be from {low} to {high}, but is {value}.",
            variable=tr(weather_variable(term.name).label).replace("_", " "),
            low=forms.digits(f"{units.rounded(low, unit):,.10g}"),
            high=units.in_words(high, unit),
            value=forms.digits(f"{units.shown_unit(unit).of(number):g}"),
        )
        raise InputError(problem)
    return number
