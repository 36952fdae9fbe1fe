"""Saying why a revision of a morning's forecast has halved or doubled a zone's expected fires."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.names import REGION
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.weather_used import used_weather
from firemap.store.stages import Arrays
from firemap.weather.checks.network import in_km
from firemap.weather.checks.verdicts import station_labels
from firemap.weather.variables import READINGS, weather_variable

FACTOR = 2
LEAST_EXPECTED = 0.1  # fires, before or after
MOST_NAMED = 3
# By reading: a change that moves the fine fuels' moisture about as much as the others' do. Rain's is of ln(1 + mm).
LIKE_CHANGES = {"temp": 8, "rh": 15, "wind": 20, "rain": 0.7}
MEMORY_DAYS = {"temp": 1.5, "rh": 1.5, "wind": 1, "rain": 5}
INFLUENCE_KM = 30


def explain(before: Arrays, after: Arrays, fed: InputLog, refit: OperationalModels) -> list[str]:
    """`before` and `after` are the issued forecasts. The last run of `fed` is the one that revised it."""
    days = min(len(before["date"]), len(after["date"]))
    old, new = before["expected"][0, :days], after["expected"][0, :days]
    with np.errstate(divide="ignore", invalid="ignore"):
        moved = (np.maximum(old / new, new / old) >= FACTOR) & (np.maximum(old, new) >= LEAST_EXPECTED)
    if not moved.any():
        return []
    day = int(moved.any(axis=1).argmax())
    zones = sorted(np.flatnonzero(moved[day]), key=lambda zone: -abs(new[day, zone] - old[day, zone]))
    zones = [zone for zone in zones if after["zone"][zone] != REGION] or zones
    changes = [f"{after['zone'][zone]} from {old[day, zone]:.1f} to {new[day, zone]:.1f}" for zone in zones]
    cause = _cause(fed, refit, after["date"][day], [str(after["zone"][zone]) for zone in zones])
    return [f"This revision moves the fires expected on {after['date'][day]}: {_few(changes, 'zones')}. {cause}"]


def _few(items: list[str], noun: str) -> str:
    more = len(items) - MOST_NAMED
    return "; ".join(items[:MOST_NAMED]) + (f"; and {more:,} more {noun}" if more > 0 else "")


def _cause(fed: InputLog, refit: OperationalModels, date: np.datetime64, zones: list[str]) -> str:
    changes = _changes(fed, refit, date, zones) if refit.results.occurrence.weather else []
    if changes:
        return f"These changes to the weather weigh most: {_few(changes, 'readings')}."
    return "The weather is much as it was, so new fire reports did that."


def _changes(fed: InputLog, refit: OperationalModels, date: np.datetime64, zones: list[str]) -> list[str]:
    """In words, by how large each is, how near to the zones, and how recent."""
    earlier = replace(fed, weather=fed.weather[fed.weather["run"] < len(fed.runs)], runs=fed.runs[:-1])
    tables = [used_weather(version, refit).checked.rows for version in (earlier, fed)]
    keys = ["date", "lat", "lon"]
    labels = pd.concat([rows[keys].assign(label=station_labels(rows)) for rows in tables]).groupby(keys)["label"].last()
    old, new = (rows.groupby(keys)[list(READINGS)].mean().reindex(labels.index) for rows in tables)
    places = labels.index.to_frame(index=False)

    land = refit.land
    in_zones = np.isin(np.array(land.zone_names)[land.zone], zones) | (REGION in zones)
    km = KDTree(in_km(*land.grid.lon_lat)[in_zones]).query(in_km(places["lon"], places["lat"]))[0]
    days_before = (date - places["date"].to_numpy("M8[D]")).astype(float)
    weighed = []
    for name in READINGS:
        if name not in refit.weather_readings:
            continue
        pair = pd.DataFrame({"old": old[name], "new": new[name]})
        scaled = np.log1p(pair) if name == "rain" else pair
        # Where a station has no value, the day's other stations stood in for it.
        scaled = scaled.fillna(scaled.groupby("date").transform("median"))
        size = (scaled["new"] - scaled["old"]).abs().fillna(0).to_numpy() / LIKE_CHANGES[name]
        is_changed = ~np.isclose(pair["old"], pair["new"], equal_nan=True) & (days_before >= 0)
        weight = size * np.exp(-np.abs(days_before) / MEMORY_DAYS[name]) / (1 + (km / INFLUENCE_KM) ** 2)
        for row in np.flatnonzero(is_changed & (weight > 0.02)):
            weighed.append((weight[row], _in_words(name, labels.iloc[row], places["date"][row], *pair.iloc[row])))
    heaviest = max((weight for weight, _ in weighed), default=0)
    return [words for weight, words in sorted(weighed, reverse=True) if weight >= heaviest / 5]


def _in_words(name: str, station: str, date: pd.Timestamp, old: float, new: float) -> str:
    variable = weather_variable(name)
    was, now = ("none in use" if np.isnan(value) else f"{round(value, 1):g} {variable.unit}" for value in (old, new))
    return f"{variable.label.lower()} at {station} on {date:%Y-%m-%d}, from {was} to {now}"
