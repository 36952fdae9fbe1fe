"""The slow half of working out a study: reading its files, before any season or cell is settled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files, short_name
from firemap.inputs.fires import group_hot_spots, sizes
from firemap.inputs.maps import read_polygons
from firemap.inputs.records import read_records
from firemap.inputs.setup import columns, region
from firemap.inputs.setup.settings import Settings, merged, validated
from firemap.inputs.weather import Request, is_gridded, read_files
from firemap.inputs.weather.rows import by_place_and_day
from firemap.inputs.weather.typical import refuse_absurd
from firemap.study import Fires, Weather
from firemap.weather.variables import READINGS


@dataclass(frozen=True)
class Survey:
    files: Files
    source: str  # the fires' name in messages
    settings: Settings  # the name, the time zone, and how the tables are read
    remarks: dict[str, str]
    preset: dict[str, Any]  # the fires'
    boundary: gpd.GeoDataFrame | None  # in WGS84, if one was given
    fires: pd.DataFrame  # date, lat, lon, and any cause as it is written
    stations: pd.DataFrame  # a row for each place and day; empty without files of weather


def survey(stated: Settings, folder: Path) -> Survey:
    """`stated` is a study with at least `fires.path`. Its paths start at `folder`."""
    files = Files(folder)
    remarks = {"timezone": "the time zone that most fires lie in; any with the same clocks will do"}
    fire_settings, seen = _source("fires", stated["fires"], files, remarks)
    spec = validated(Fires, fire_settings, "fires")
    # The time zone follows from the places, and until it is known a date may be a day out.
    records = read_records(spec, "fires", [], files, Audit(), stated.get("timezone") or "Etc/GMT")
    group_hot_spots(records)
    boundary = None
    if stated.get("region", {}).get("boundary"):
        boundary = read_polygons(stated["region"]["boundary"], "region.boundary", files).to_crs(4326)
    records.keep_places(lambda lon, lat: _within(boundary, lon, lat), "outside the boundary")
    records.refuse_if_mostly_faulty()
    if not records.ledger.kept.any():
        raise InputError(
            "no fire with a date lies in the boundary.", file=records.source, setting="region.boundary", action="Check"
        )
    if "size" in records.rows:
        sizes(records)
    fires = pd.DataFrame({"date": records.date.astype("M8[s]"), "lat": records.lat, "lon": records.lon})
    if "cause" in records.rows and stated["fires"].get("columns", {}).get("cause") != "":
        fires["cause"] = values.text(records.rows["cause"]).array
    fires = fires[records.ledger.kept].reset_index(drop=True)

    timezone = stated.get("timezone") or region.time_zone(fires["lon"].to_numpy(), fires["lat"].to_numpy())
    name = short_name(seen.sheet.name).split(".")[0].replace("_", " ")[:80].strip() or "Study"
    settings = {"name": name, "timezone": timezone, "fires": fire_settings}
    stations = pd.DataFrame()
    if "path" in stated.get("weather", {}):
        settings["weather"], stations = _weather(stated["weather"], fires, timezone, files, remarks)
    return Survey(files, records.source, settings, remarks, seen.preset, boundary, fires, stations)


def _within(boundary: gpd.GeoDataFrame | None, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    if boundary is None:
        return (np.abs(lat) <= 90) & (np.abs(lon) <= 360)
    area = boundary.make_valid().union_all()
    return np.any([shapely.contains_xy(area, lon + turn, lat) for turn in (0, 360, -360)], axis=0)


def _source(
    table: str, stated: Settings, files: Files, remarks: dict[str, str]
) -> tuple[Settings, columns.TablePreview]:
    paths = files.find(stated["path"], f"{table}.path")
    seen = columns.glance(paths[0], table, stated)
    glances = [seen, *columns.other_readings(paths, seen, stated)] if table == "weather" else [seen]
    inferred: Settings = {"path": stated["path"]}
    for glance in reversed(glances):
        inferred = merged(inferred, glance.settings)
    settings = merged(inferred, stated)
    if seen.preset:
        remarks[f"{table}.preset"] = seen.preset.get("title", "")
    units, doubts = {}, []
    for role in ("size", *READINGS):
        if role not in settings["columns"]:
            continue
        holder = next((glance for glance in glances if role in glance.settings["columns"]), seen)
        unit, how = columns.unit_of(holder, role, settings["columns"][role])
        if how and role not in stated.get("units", {}):
            doubts.append(f"{role} {how}")
        # A reading's unit that is merely assumed stays unwritten, so that its values are still checked against it.
        if how != "assumed" or role == "size":
            units[role] = unit
    if doubts:
        remarks[f"{table}.units.*"] = ", ".join(doubts)
    return merged(settings | {"units": merged(units, {})} if units or doubts else settings, stated), seen


def _weather(
    stated: Settings, fires: pd.DataFrame, timezone: str, files: Files, remarks: dict[str, str]
) -> tuple[Settings, pd.DataFrame]:
    settings = merged({}, stated)
    source = str(files.folder / stated["path"])
    lon, lat = fires["lon"].to_numpy(), fires["lat"].to_numpy()
    is_placed = True
    if not is_gridded(files.find(stated["path"], "weather.path")[0]):
        settings, seen = _source("weather", stated, files, remarks)
        is_placed = (
            bool({"places", "position"} & settings.keys()) or "lat" in settings["columns"] or "above" in seen.preset
        )
    if not is_placed:
        settings["position"] = list(region.centre(lon, lat)[::-1])
        remarks["weather.position"] = "the file gives none, and one station serves the whole region anyway"
    request = Request(validated(Weather, settings, "weather"), files, region.distance_from(lon, lat), timezone)
    read = read_files(request, Audit())
    if read.rows.empty:
        raise InputError("no station with readings is near the fires.", file=source)
    if not is_placed and (stations := _stations_among(read.rows)) > 1:
        raise InputError(
            f"it has {stations} stations, and no column of their positions.",
            file=source,
            setting="weather.places",
            remedy="If positions are in another table, name it in weather.places.",
        )
    refuse_absurd(read, source, Audit())
    return settings, by_place_and_day(read.rows)


def _stations_among(rows: pd.DataFrame) -> int:
    """By their ids or names, or else by the files that report one reading on the same days."""
    counts = [rows[column].nunique() for column in ("station", "name")]
    for name in READINGS:
        if name in rows and rows[name].notna().any():
            counts.append(int(rows[rows[name].notna()].groupby("date")["file"].nunique().median()))
    return max(counts)
