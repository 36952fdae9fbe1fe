"""Saying why a revision of a morning's forecast has halved or doubled a zone's expected fires."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.names import REGION
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.issues import Revision
from firemap.operations.forecast.weather_used import used_weather
from firemap.weather.checks.network import in_km
from firemap.weather.checks.verdicts import station_labels
from firemap.weather.variables import READINGS, weather_variable

NOTABLE_FACTOR = 2
LEAST_EXPECTED = 0.1  # fires, before or after
MOST_NAMED = 3
ALL_CAUSES = 0
PLACE_AND_DAY = ["date", "lat", "lon"]

# The weights below are rules of thumb. They choose which readings a note names, and enter no forecast.
# By reading: a change that moves the fine fuels' moisture about as much as the others' do.
LIKE_CHANGES = {"temp": 8, "rh": 15, "wind": 20, "rain": 0.7}  # °C, %, km/h, ln(1 + mm)
MEMORY_DAYS = {"temp": 1.5, "rh": 1.5, "wind": 1, "rain": 5}
INFLUENCE_KM = 30
LEAST_WEIGHT = 0.02
MOST_TIMES_LIGHTER = 5  # than the heaviest change, for another to be named


class _WeatherChange(NamedTuple):
    weight: float
    words: str


def explain(revision: Revision, log: InputLog, models: OperationalModels) -> list[str]:
    """A note on the first day that has moved much, if any. The log's last run is the one that revised it."""
    days = min(len(revision.before.date), len(revision.after.date))
    old = revision.before.expected[ALL_CAUSES, :days]
    new = revision.after.expected[ALL_CAUSES, :days]
    with np.errstate(divide="ignore", invalid="ignore"):
        factor = np.maximum(old / new, new / old)
        has_moved = (factor >= NOTABLE_FACTOR) & (np.maximum(old, new) >= LEAST_EXPECTED)
    if not has_moved.any():
        return []

    day = int(has_moved.any(axis=1).argmax())
    date = revision.after.date[day]
    zone_names = revision.after.zone.tolist()
    zones = sorted(np.flatnonzero(has_moved[day]), key=lambda zone: -abs(new[day, zone] - old[day, zone]))
    if len(zones) > 1:  # the region's total follows from theirs
        zones = [zone for zone in zones if zone_names[zone] != REGION]
    moves = [f"{zone_names[zone]} from {old[day, zone]:.1f} to {new[day, zone]:.1f}" for zone in zones]
    reason = _reason(log, models, date, [zone_names[zone] for zone in zones])
    return [f"This revision moves the fires expected on {date}: {_first_few(moves, 'zones')}. {reason}"]


def _first_few(items: list[str], noun: str) -> str:
    named = items[:MOST_NAMED]
    if len(items) > MOST_NAMED:
        named.append(f"and {len(items) - MOST_NAMED:,} more {noun}")
    return "; ".join(named)


def _reason(log: InputLog, models: OperationalModels, date: np.datetime64, zones: list[str]) -> str:
    changes = _weather_changes(log, models, date, zones) if models.weather_readings else []
    if not changes:
        return "The weather is much as it was, so new fire reports did that."
    least_named = max(changes).weight / MOST_TIMES_LIGHTER
    heaviest = [change.words for change in sorted(changes, reverse=True) if change.weight >= least_named]
    return f"These changes to the weather weigh most: {_first_few(heaviest, 'readings')}."


def _weather_changes(
    log: InputLog, models: OperationalModels, date: np.datetime64, zones: list[str]
) -> list[_WeatherChange]:
    """Each reading that the last run changed, weighed by how much, how long before `date`, and how far from `zones`:

    weight = size exp(-days / MEMORY_DAYS) / (1 + (km / INFLUENCE_KM)²)
    """
    old_rows = used_weather(_without_last_run(log), models).checked.rows
    new_rows = used_weather(log, models).checked.rows
    labelled = pd.concat([rows[PLACE_AND_DAY].assign(label=station_labels(rows)) for rows in (old_rows, new_rows)])
    labels = labelled.groupby(PLACE_AND_DAY)["label"].last()
    old = old_rows.groupby(PLACE_AND_DAY)[list(READINGS)].mean().reindex(labels.index)
    new = new_rows.groupby(PLACE_AND_DAY)[list(READINGS)].mean().reindex(labels.index)
    places = labels.reset_index()
    km = _km_from_zones(places, zones, models)
    days_before = (date - places["date"].to_numpy("M8[D]")).astype(float)

    changes = []
    for reading in READINGS:
        if reading not in models.weather_readings:
            continue
        size = _size_of_change(reading, old[reading], new[reading])
        weight = size * np.exp(-np.abs(days_before) / MEMORY_DAYS[reading]) / (1 + (km / INFLUENCE_KM) ** 2)
        is_changed = ~np.isclose(old[reading], new[reading], equal_nan=True)
        for row in np.flatnonzero(is_changed & (days_before >= 0) & (weight > LEAST_WEIGHT)):
            words = _in_words(reading, places.iloc[row], old[reading].iloc[row], new[reading].iloc[row])
            changes.append(_WeatherChange(weight[row], words))
    return changes


def _without_last_run(log: InputLog) -> InputLog:
    earlier_weather = log.weather[log.weather["run"] < len(log.runs)]
    return replace(log, weather=earlier_weather, runs=log.runs[:-1])


def _km_from_zones(places: pd.DataFrame, zones: list[str], models: OperationalModels) -> np.ndarray:
    land = models.land
    cells = in_km(*land.grid.lon_lat)
    if REGION not in zones:
        zone_of_cell = np.array(land.zone_names)[land.zone]
        cells = cells[np.isin(zone_of_cell, zones)]
    km, _nearest = KDTree(cells).query(in_km(places["lon"], places["lat"]))
    return km


def _size_of_change(reading: str, old: pd.Series, new: pd.Series) -> np.ndarray:
    """In multiples of LIKE_CHANGES."""
    values = pd.DataFrame({"old": old, "new": new})
    if reading == "rain":
        values = np.log1p(values)
    # Where a station has no value, the day's other stations stood in for it.
    values = values.fillna(values.groupby("date").transform("median"))
    change = (values["new"] - values["old"]).abs().fillna(0)
    return change.to_numpy() / LIKE_CHANGES[reading]


def _in_words(reading: str, place: pd.Series, old: float, new: float) -> str:
    variable = weather_variable(reading)

    def shown(value: float) -> str:
        return "none in use" if np.isnan(value) else f"{round(value, 1):g} {variable.unit}"

    where_and_when = f"at {place['label']} on {place['date']:%Y-%m-%d}"
    return f"{variable.label.lower()} {where_and_when}, from {shown(old)} to {shown(new)}"
