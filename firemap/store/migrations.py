"""Bringing the manifest of an earlier format up to date. The files beside it are never changed."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from firemap.names import Reason
from firemap.weather.variables import is_further, reason_labels

Manifest = dict[str, Any]

MODELS_OF_FORMAT_1 = (
    "constant",
    "climatology",
    "logistic",
    "gam",
    "bagged_trees",
    "random_forest",
    "neural_nets",
    "adaptive",
    "observed_lightning",
)


def _to_format_2(manifest: Manifest) -> None:
    _name_the_reasons(manifest)
    _list_the_classifiers(manifest)
    _state_the_weather_methods(manifest)
    if "forecast" in manifest:
        manifest["forecast"]["has_targets"] = False


def _name_the_reasons(manifest: Manifest) -> None:
    """Format 1 has eight reasons, and counts any further reading with the wind."""
    summary = manifest.get("occurrence")
    if not summary:
        return
    summary["reasons"] = reason_labels(())
    if summary["weather"] and any(map(is_further, summary["weather"]["variables"])):
        summary["reasons"][Reason.WIND] = "Wind and other weather"


def _list_the_classifiers(manifest: Manifest) -> None:
    if summary := manifest.get("occurrence"):
        fitted = [name for name in summary["models"] if name not in summary["added"]]
        summary["classifiers"] = [name for name in fitted if name.split("__")[0] not in MODELS_OF_FORMAT_1]


def _state_the_weather_methods(manifest: Manifest) -> None:
    """Format 1's models learned from weather that was read, spread and started up in one fixed way.

    That way becomes settings, so that its forecasts stay of a kind with its training until the study is built again.
    """
    weather = manifest["study"].get("weather")
    if not weather:
        return
    weather["to_noon"] = False
    weather["interpolation"] = "plain"
    weather["start_codes"] = {"ffmc": 85, "dmc": 6, "dc": 15}
    weather["official_codes"] = False
    if any("read as RAWS" in note for note in manifest.get("notes", ())):  # it took the day's extremes
        weather["preset"] = "raws"
        weather["columns"]["temp"] = weather["columns"].get("temp") or "maxt"
        weather["columns"]["rh"] = weather["columns"].get("rh") or "mnrh"
    summary = manifest.get("occurrence", {}).get("weather") or {}
    for method in summary.get("interpolation", {}).values():
        method["kernel"] = "inverse distance" if method.setdefault("smoothing", None) is None else "thin-plate spline"
        method["most_sites"] = None


# By the format that each starts from
STEPS: dict[int, Callable[[Manifest], None]] = {1: _to_format_2}
FORMAT = max(STEPS) + 1


def migrated(manifest: Manifest) -> Manifest:
    if manifest["format"] < FORMAT:
        manifest = deepcopy(manifest)
    while manifest["format"] < FORMAT:
        STEPS[manifest["format"]](manifest)
        manifest["format"] += 1
    return manifest
