"""The forecast for programs: `forecast.json`, as `forecast.schema.json` describes it, and `zones.geojson`."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.exports import json_files
from firemap.exports.json_files import Record, records
from firemap.language import reader
from firemap.names import CLASS_NAMES, REGION
from firemap.operations.briefing.content import Briefing
from firemap.operations.publishing.standing import labels_of, status_of, warnings_of
from firemap.ui import text
from firemap.ui.map.scales import FIRE
from firemap.weather.variables import weather_variable

SCHEMA = Path(__file__).with_name("forecast.schema.json")
SCHEMA_VERSION = "1.0"
# The columns of a zone's day, which every study has. Those that it does not forecast are unknown.
FIGURES = (
    *("expected", "low", "high", "normal", "busy_over", "chance_of_busy"),
    *("large_fire_chance", "large_fire_usual", "model_expected"),
)
WORDS = ("level", "model_level", "driver", "override_reason", "override_by")
HOT_SPOT_COLUMNS = ["near", "zone", "lat", "lon", "chance"]


def zone_days(briefing: Briefing) -> pd.DataFrame:
    """The one table that every file for programs is made from. Each day's first row is the whole region."""
    ahead = briefing.ahead
    weather = [column for name in briefing.weather_names for column in (name, f"{name}_percentile")]
    table = ahead.reindex(columns=["date", "zone", *WORDS, *FIGURES, *weather])
    table = table.astype(dict.fromkeys([*FIGURES, *weather], np.float32))
    for name in WORDS:
        table[name] = table[name].where(table[name] != "")
    for name in ("level", "model_level"):
        table[name] = table[name].where(table[name].isin(briefing.level_names))  # and not "No data"
    number_of_level = {name: number for number, name in enumerate(briefing.level_names, start=1)}
    table.insert(3, "level_number", table["level"].map(number_of_level).astype("Int8"))
    return table


def forecast_document(briefing: Briefing) -> dict[str, Any]:
    results = briefing.results
    status = briefing.morning.status
    table = zone_days(briefing)
    is_region = table["zone"] == REGION
    return {
        "$schema": SCHEMA.name,
        "schema_version": SCHEMA_VERSION,
        "study": results.name,
        "simulated": bool(results.study["simulated"]),
        "status": status_of(briefing),
        "issued": None if status.issued is None else str(status.issued),
        "revision": None if status.issued is None else status.revision,
        "model": briefing.model,
        "fires_complete_through": None if status.fires_through is None else str(status.fires_through),
        "language": reader().language,
        "warnings": warnings_of(briefing),
        "summary": list(briefing.opening),
        "notes": [
            {"text": note.text, "who": note.who, "when": note.when.isoformat()} for note in briefing.changes.notes
        ],
        "records": briefing.records or None,
        "credit": text.credit(results.study) or None,
        "levels": list(briefing.level_names),
        "large_fire_ha": briefing.large_fire_ha,
        "cell_km": results.study["region"]["cell_km"],
        "classes": [
            {"name": name, "from": float(lowest), "colour": colour}
            for name, lowest, colour in zip(CLASS_NAMES, [0, *briefing.legend], FIRE, strict=True)
        ],
        "weather_units": {name: weather_variable(name).unit for name in briefing.weather_names},
        "dates": briefing.morning.forecast.date.astype("datetime64[D]").astype(str).tolist(),
        "region": _with_weather_nested(briefing, table[is_region]),
        "zones": _with_weather_nested(briefing, table[~is_region]),
        "hot_spots": records(briefing.hot_spots.reindex(columns=HOT_SPOT_COLUMNS)),
        "basing": records(briefing.basing),
    }


def _with_weather_nested(briefing: Briefing, table: pd.DataFrame) -> list[Record]:
    """Studies differ in their weather variables, and the rest of a row is the same in all."""
    rows = records(table)
    for row in rows:
        row["weather"] = {
            name: {"value": row.pop(name), "percentile": row.pop(f"{name}_percentile")}
            for name in briefing.weather_names
        }
    return rows


def forecast_json(briefing: Briefing) -> bytes:
    return json_files.dumps(forecast_document(briefing), indent=1) + b"\n"


def zones_geojson(briefing: Briefing) -> bytes:
    """A feature for each zone on the first day. A study with no zones has one, for its region."""
    table = zone_days(briefing)
    table = table[table["date"] == briefing.date]
    if len(table) > 1:
        table = table[table["zone"] != REGION]
    labels = labels_of(briefing)
    table = table.assign(**{name: labels.get(name) for name in ("issued", "status", "warning")})
    file = io.BytesIO()
    shapes = json_files.zone_shapes(briefing.results, table["zone"])
    json_files.write_features(json_files.features(records(table), shapes), file)
    return file.getvalue()
