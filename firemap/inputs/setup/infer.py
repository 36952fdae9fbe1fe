"""Working out a study's settings from its files. What the user has stated always stands."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pydantic import BaseModel, ValidationError

from firemap.errors import InputError
from firemap.inputs import headers, values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fires import group_hot_spots
from firemap.inputs.maps import equal_area, project, read_polygons
from firemap.inputs.records import read_records
from firemap.inputs.setup import columns, period, region
from firemap.inputs.weather import Request, is_gridded, read_files
from firemap.inputs.weather.rows import by_place_and_day
from firemap.inputs.weather.typical import refuse_absurd
from firemap.names import ADAPTIVE, BASELINE, READINGS
from firemap.study import Fires, Study, Weather, first_problem

Model = TypeVar("Model", bound=BaseModel)
Settings = dict[str, Any]
ZONE_NAMES = "name|nom|nombre|zone|district|region|label"


@dataclass
class Proposal:
    settings: Settings
    remarks: dict[str, str] = field(default_factory=dict)  # by dotted key: how it was chosen, where that needs checking
    boundary: gpd.GeoDataFrame | None = None  # in WGS84
    causes: list[str] = field(default_factory=list)  # as the training fires have them
    fires: pd.DataFrame = field(default_factory=pd.DataFrame)
    stations: pd.DataFrame = field(default_factory=pd.DataFrame)


def merged(inferred: Settings, stated: Settings) -> Settings:
    """A stated "" takes an inferred setting away."""
    both = inferred | stated
    for key, own in stated.items():
        if isinstance(own, dict) and key != "causes":
            both[key] = merged(inferred.get(key) or {}, own)
    return {key: own for key, own in both.items() if own != ""}


def validated(kind: type[Model], settings: Settings, table: str = "") -> Model:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"{table}{'.' * bool(table)}{first_problem(error)}") from None


def propose(stated: Settings) -> Proposal:
    """`stated` is a study with at least `fires.path`. Its paths start at the working folder."""
    found, files = Proposal({}), Files(Path())
    fires, seen = _source("fires", stated["fires"], files, found)
    spec = validated(Fires, fires, "fires")
    # The time zone follows from the places, and until it is known a date may be a day out.
    records = read_records(spec, "fires", [], files, Audit(), stated.get("timezone", "Etc/GMT"))
    group_hot_spots(records)
    if stated.get("region", {}).get("boundary"):
        found.boundary = read_polygons(stated["region"]["boundary"], "region.boundary", files).to_crs(4326)
    records.keep_places(lambda lon, lat: _within(found.boundary, lon, lat), "outside the boundary")
    records.refuse_if_mostly_faulty()
    if not (kept := records.ledger.kept).any():
        raise InputError(f"{records.source}: no fire with a date lies in the boundary.")
    found.fires = pd.DataFrame({"date": records.date.astype("M8[s]"), "lat": records.lat, "lon": records.lon})[kept]
    lon, lat = found.fires["lon"].to_numpy(), found.fires["lat"].to_numpy()
    study: Settings = {"name": Path(fires["path"]).name.split(".")[0].replace("_", " ")[:80] or "Study"}
    study["timezone"] = stated.get("timezone") or region.time_zone(lon, lat)
    found.remarks["timezone"] = "the time zone that most fires lie in; any with the same clocks will do"

    weather = _weather(stated["weather"], study["timezone"], files, found) if "weather" in stated else None
    dates, seasons = pd.DatetimeIndex(found.fires["date"]), stated.get("period", {})
    if not seasons.keys() >= {"train", "test"}:
        seasons = (
            period.infer(dates, pd.DatetimeIndex(found.stations["date"]) if len(found.stations) else None) | seasons
        )
    found.remarks["period.season"] = "the months that hold 98% of the training fires"
    season = period.season_of(dates, int(str(seasons.get("season", ["01"])[0])[:2]) - 1)
    if not (training := (season >= seasons["train"][0]) & (season <= seasons["train"][-1])).any():
        raise InputError(f"{records.source}: there are no fires in period.train.")
    if "size" in records.rows:
        records.quantity("size", "size")
    if "cause" in records.rows:
        written = values.text(records.rows["cause"][kept][training]).reset_index(drop=True)
        found.causes = [own for own in written.value_counts().index if own] * (written.nunique() <= columns.MOST_CAUSES)
        if causes := columns.causes(written, season[training], seen.preset):
            fires, found.remarks["fires.causes"] = (
                {"causes": causes} | fires,
                "any other cause counts in the totals only",
            )

    study["region"] = _region(stated.get("region", {}), lon[training], lat[training], files, found)
    study |= {"period": seasons, "fires": fires} | ({"weather": weather} if weather else {})
    study["occurrence"] = {"models": [BASELINE, "gam", ADAPTIVE]}
    found.remarks["occurrence.models"] = "leave this line out for all eight, which take about three times as long"
    found.settings = merged(study, stated)
    validated(Study, found.settings)
    found.remarks = {key: own for key, own in found.remarks.items() if _at(stated, key) is None}
    return found


def _at(settings: Settings, key: str) -> Any:
    table, _, rest = key.partition(".")
    return _at(settings.get(table) or {}, rest) if rest else settings.get(table)


def _within(boundary: gpd.GeoDataFrame | None, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    if boundary is None:
        return (np.abs(lat) <= 90) & (np.abs(lon) <= 360)
    area = boundary.make_valid().union_all()
    return np.any([shapely.contains_xy(area, lon + turn, lat) for turn in (0, 360, -360)], axis=0)


def _source(table: str, stated: Settings, files: Files, found: Proposal) -> tuple[Settings, columns.Glance]:
    paths = files.find(stated["path"], f"{table}.path")
    seen = columns.glance(paths[0], table, stated)
    glances = [seen, *columns.other_readings(paths, seen, stated)] if table == "weather" else [seen]
    inferred: Settings = {"path": stated["path"]}
    for glance in reversed(glances):
        inferred = merged(inferred, glance.settings)
    settings = merged(inferred, stated)
    if seen.preset:
        found.remarks[f"{table}.preset"] = seen.preset.get("title", "")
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
        found.remarks[f"{table}.units.*"] = ", ".join(doubts)
    return merged(settings | {"units": merged(units, {})} if units or doubts else settings, stated), seen


def _weather(stated: Settings, timezone: str, files: Files, found: Proposal) -> Settings:
    if "path" not in stated:
        return stated
    settings = stated
    lon, lat = found.fires["lon"].to_numpy(), found.fires["lat"].to_numpy()
    is_placed = True
    if not is_gridded(files.find(stated["path"], "weather.path")[0]):
        settings, seen = _source("weather", stated, files, found)
        is_placed = (
            bool({"places", "position"} & settings.keys()) or "lat" in settings["columns"] or "above" in seen.preset
        )
    if not is_placed:
        settings["position"] = list(region.centre(lon, lat)[::-1])
        found.remarks["weather.position"] = "the file gives none, and one station serves the whole region anyway"
    request = Request(validated(Weather, settings, "weather"), files, region.distance_from(lon, lat), timezone)
    read = read_files(request, Audit())
    if read.rows.empty:
        raise InputError(f"{stated['path']}: no station with readings is near the fires.")
    if not is_placed and (stations := _stations_among(read.rows)) > 1:
        raise InputError(
            f"{stated['path']}: it has {stations} stations, and no column of their positions. If positions are in "
            "another table, name it in weather.places."
        )
    refuse_absurd(read, stated["path"], Audit())
    found.stations = by_place_and_day(read.rows)
    return settings


def _stations_among(rows: pd.DataFrame) -> int:
    """By their ids or names, or else by the files that report one reading on the same days."""
    counts = [rows[column].nunique() for column in ("station", "name")]
    for name in READINGS:
        if name in rows and rows[name].notna().any():
            counts.append(int(rows[rows[name].notna()].groupby("date")["file"].nunique().median()))
    return max(counts)


def _region(stated: Settings, lon: np.ndarray, lat: np.ndarray, files: Files, found: Proposal) -> Settings:
    if found.boundary is None:
        found.boundary, found.remarks["region.boundary"] = region.around(lon, lat), "drawn around the training fires"
    land = project(found.boundary, equal_area(*region.centre(lon, lat))).dissolve()
    middle = land.envelope.centroid.to_crs(4326)[0]
    crs, area = equal_area(round(middle.x, 1), round(middle.y, 1)), land.area[0] / 1e6
    found.remarks["region.cell_km"] = f"for {area:,.0f} km² and {len(lon):,} training fires"
    settings = {"boundary": "boundary.geojson", "crs": crs, "cell_km": region.cell_km(area, lon, lat)}
    if "zones" in stated and "name" not in stated["zones"]:
        sheet = columns.glance(files.find(stated["zones"]["path"], "region.zones")[0], "fires", {})
        texts = [name for name in sheet.header if sheet.sheet.frame[name].dtype == "str"]
        name = headers.first_of(ZONE_NAMES, sheet.header) or max(
            texts, key=lambda own: sheet.sheet.frame[own].nunique(), default="name"
        )
        settings["zones"] = stated["zones"] | {"name": name}
    return settings
