"""Reading results of format 1, which the first release wrote. Their files are never changed.

`migrated` brings the manifest up to date, and states in it what the files lack. By those statements, the `upgraded_`
functions give each table, document and set of arrays today's layout as it is read.

A forecast writes `forecast/` anew and leaves `refit/` as it is, so each of the two has a `format` in its own summary.
"""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING, Any

from firemap.names import Reason
from firemap.weather.variables import is_further, reason_labels

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

Manifest = dict[str, Any]

FORMAT = 2
# In a manifest: its version lists only its files' sizes, and holds no copy of the manifest.
UNSEALED = "unsealed"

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


def migrated(manifest: Manifest) -> Manifest:
    if manifest["format"] == FORMAT:
        return manifest
    manifest = deepcopy(manifest)
    manifest["format"] = FORMAT
    manifest[UNSEALED] = True
    if manifest["study"].get("weather"):
        _state_the_weather_settings(manifest["study"]["weather"], manifest["notes"])
    if "occurrence" in manifest:
        _migrate_occurrence(manifest["occurrence"], manifest["study"])
    if "forecast" in manifest:
        manifest["forecast"] |= {"format": 1, "has_targets": False}
    return manifest


def _state_the_weather_settings(weather: dict[str, Any], notes: list[str]) -> None:
    """Format 1's models learned from weather that was read, spread and started up in one fixed way.

    That way becomes settings, so that its forecasts stay of a kind with its training until the study is built again.
    """
    weather["to_noon"] = False
    weather["interpolation"] = "plain"
    weather["start_codes"] = {"ffmc": 85, "dmc": 6, "dc": 15}
    weather["official_codes"] = False
    if any("read as RAWS" in note for note in notes):  # it took the day's extremes
        weather["preset"] = "raws"
        weather["columns"]["temp"] = weather["columns"].get("temp") or "maxt"
        weather["columns"]["rh"] = weather["columns"].get("rh") or "mnrh"


def _migrate_occurrence(summary: dict[str, Any], study: dict[str, Any]) -> None:
    fitted = [name for name in summary["models"] if name not in summary["added"]]
    summary["classifiers"] = [name for name in fitted if name.split("__")[0] not in MODELS_OF_FORMAT_1]
    summary["reasons"] = reason_labels(())
    if summary["weather"]:
        _name_the_kernels(summary["weather"]["interpolation"])
        if any(map(is_further, summary["weather"]["variables"])):
            summary["reasons"][Reason.WIND] = "Wind and other weather"  # they had no reason to themselves
    if summary["refit"]:
        has_table_of_stations = summary["weather"] and study["weather"].get("places")
        summary["refit"] |= {
            "format": 1,
            "has_usual_counts": False,
            "has_station_record": False,
            "has_climate": False,
            "places": ["weather"] if has_table_of_stations else [],
            "running_totals": {},
            "verdicts": [],
        }


def _name_the_kernels(methods: dict[str, dict[str, Any]]) -> None:
    for method in methods.values():
        method.setdefault("smoothing", None)
        method["kernel"] = "inverse distance" if method["smoothing"] is None else "thin-plate spline"
        method["most_sites"] = None


def is_sealed(manifest: Manifest) -> bool:
    """Whether its version holds each file's checksum and a copy of the manifest."""
    return not manifest.get(UNSEALED)


def _is_of_format_1(manifest: Manifest, name: str) -> bool:
    """For the stored file `name`, of those whose layout has changed."""
    if name.startswith("refit/"):
        summary = manifest.get("occurrence", {}).get("refit")
    elif name.startswith("forecast/"):
        summary = manifest.get("forecast")
    else:
        return False
    return bool(summary) and summary.get("format") == 1


def upgraded_listing(manifest: Manifest, listed: dict[str, Any]) -> dict[str, Any]:
    """By file, its size and its checksum."""
    if is_sealed(manifest):
        return listed
    return {name: [size, None] for name, size in listed.items()}


def source_of_table(manifest: Manifest, name: str) -> str:
    """The stored table from which `upgraded_table` makes the table `name`."""
    if name == "refit/places_of_weather" and _is_of_format_1(manifest, name):
        return "refit/stations"
    return name


def upgraded_table(manifest: Manifest, name: str, table: pd.DataFrame) -> pd.DataFrame:
    if not _is_of_format_1(manifest, name):
        return table
    if name in ("refit/fires", "forecast/fed_fires"):
        return table.assign(withdrawn=0.0)  # a row to skip was left out, and withdrew nothing
    if name == "refit/places_of_weather":
        ids_without_leading_zeros = table["station"].str.casefold().str.replace(r"^0+(\d+)$", r"\1", regex=True)
        places = table.assign(place=ids_without_leading_zeros, elevation=float("nan"))
        return places[["place", "lon", "lat", "elevation"]]
    return table


def upgraded_document(manifest: Manifest, name: str, document: Any) -> Any:
    if name == "forecast/runs" and _is_of_format_1(manifest, name):
        # No morning could be issued after a later one, which is the rule for runs in real time.
        unrecorded = {"in_real_time": True, "strikes_covered": [], "weather_notes": [], "verdicts": []}
        return [run | unrecorded for run in document]
    return document


def upgraded_arrays(manifest: Manifest, name: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    if name == "refit/land" and _is_of_format_1(manifest, name):
        import numpy as np  # not at the top, since a server reads manifests as it starts

        # A day's fires were known in every zone or in none.
        return arrays | {"known_zones": np.ones((len(arrays["known_dates"]), len(manifest["zones"])), bool)}
    return arrays
