"""An ArcGIS layer's features as a table that the study's settings can read."""

import zoneinfo
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from firemap.errors import InputError, choose
from firemap.operations.daily.arcgis import Json, Layer
from firemap.study.inputs import Source


@dataclass(frozen=True)
class Form:
    """How the study reads such a table."""

    settings: Source
    timezone: str | None  # the study's
    local_zone: str  # that, or else the time zone where the study lies

    @property
    def known_words(self) -> set[str]:
        """The values that the study names, in small letters."""
        lists = [*(getattr(self.settings, "causes", None) or {}).values(), *self.settings.skip.values()]
        return {str(word).casefold() for words in lists for word in words}


def as_table(layer: Layer, rename: Mapping[str, str], form: Form) -> pd.DataFrame:
    fields = [field for field in layer.description["fields"] if field["type"] != "esriFieldTypeGeometry"]
    names = [field["name"] for field in fields]
    for name in rename:
        choose("field", name, names)
    stored = pd.DataFrame([feature["attributes"] for feature in layer.features], columns=names, dtype=object)
    table = stored.copy()
    for field in fields:
        values = stored[field["name"]]
        if field["type"] == "esriFieldTypeDate":
            table[field["name"]] = _from_epoch(values, layer.description, form)
        elif field["type"] == "esriFieldTypeTimestampOffset":
            table[field["name"]] = _as_local(pd.to_datetime(values, utc=True, format="ISO8601"), form)
        elif field["type"] == "esriFieldTypeDateOnly":
            table[field["name"]] = _as_written(pd.to_datetime(values, format="ISO8601"), form)
        else:
            table[field["name"]] = _decoded(stored, field, layer.description, form.known_words)
    table = table.rename(columns=rename)
    if layer.description.get("geometryType") and "lat" not in rename.values():
        table = table.drop(columns=[name for name in table if name.casefold() in ("lon", "lat")])
        positions = [_position(feature.get("geometry") or {}) for feature in layer.features]
        table[["lon", "lat"]] = np.array(positions, float).reshape(-1, 2)
    return table


def _from_epoch(milliseconds: pd.Series, description: Json, form: Form) -> pd.Series:
    """They count in UTC, in whichever zone `dateFieldsTimeReference` says that the database keeps them.

    There are two exceptions. A layer whose zone is unknown gives its clock times as if they were UTC. And a field
    that holds only midnights holds dates, which another zone would move to the day before.
    """
    try:
        moments = pd.to_datetime(pd.to_numeric(milliseconds).astype("Int64"), unit="ms", utc=True)
    except (ValueError, TypeError):
        raise InputError(f"its field {milliseconds.name!r} does not hold dates in milliseconds.") from None
    if description.get("datesInUnknownTimezone"):
        return _as_written(moments.dt.tz_localize(None), form)
    zone_of_database = (description.get("dateFieldsTimeReference") or {}).get("timeZoneIANA")
    if zone_of_database not in zoneinfo.available_timezones():
        zone_of_database = "UTC"
    on_its_clock = moments.dt.tz_convert(zone_of_database).dt.tz_localize(None)
    known = on_its_clock.dropna()
    if (known == known.dt.normalize()).all():
        return _as_written(on_its_clock, form)
    return _as_local(moments, form)


def _as_local(moments: pd.Series, form: Form) -> pd.Series:
    """With their offset where the study can use one, so that no column's name can make them pass for UTC."""
    local = moments.dt.tz_convert(form.settings.times_in or form.local_zone)
    if form.timezone and not form.settings.date_format:
        return local.map(lambda moment: moment.isoformat(timespec="seconds"), na_action="ignore")
    return _as_written(local.dt.tz_localize(None), form)


def _as_written(clock_times: pd.Series, form: Form) -> pd.Series:
    known = clock_times.dropna()
    usual_format = "%Y-%m-%d" if (known == known.dt.normalize()).all() else "%Y-%m-%d %H:%M:%S"
    return clock_times.dt.strftime(form.settings.date_format or usual_format)


def _decoded(stored: pd.DataFrame, field: Json, description: Json, known_words: set[str]) -> pd.Series:
    """A coded value gives way to its name, unless the study speaks of the field by its codes."""
    name = field["name"]
    codes = stored[name]
    type_field = description.get("typeIdField")
    types = (description.get("types") or []) if type_field in stored else []
    names = codes.map(_names_by_code(field.get("domain")))
    for subtype in types:  # each may have a domain of its own
        in_subtype = _names_by_code((subtype.get("domains") or {}).get(name))
        if name == type_field:
            in_subtype = {subtype["id"]: subtype["name"]}
        is_named = (stored[type_field] == subtype["id"]) & codes.isin(in_subtype)
        names = names.astype(object).mask(is_named, codes.map(in_subtype))
    if _count_among(codes, known_words) > _count_among(names, known_words):
        return codes
    return names.astype(object).where(names.notna(), codes)


def _names_by_code(domain: Json | None) -> dict[Any, str]:
    return {value["code"]: value["name"] for value in (domain or {}).get("codedValues", [])}


def _count_among(values: pd.Series, words: set[str]) -> int:
    return sum(str(value).casefold() in words for value in values.dropna())


def _position(geometry: Json) -> tuple[float, float]:
    """(lon, lat) of a point, or of the middle of a shape. An empty point's x is null or "NaN"."""
    if geometry.get("x") is not None and geometry.get("y") is not None:
        return float(geometry["x"]), float(geometry["y"])
    parts = geometry.get("rings") or geometry.get("paths") or [geometry.get("points") or []]
    vertices = [vertex[:2] for part in parts for vertex in part]
    if not vertices:
        return np.nan, np.nan
    middle = shapely.MultiPoint(vertices).convex_hull.centroid
    return middle.x, middle.y
