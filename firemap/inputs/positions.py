"""Latitudes and longitudes: from decimal degrees, from minutes and seconds, projected, or by a table of places."""

from pathlib import Path

import numpy as np
import pandas as pd
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError

from firemap.errors import InputError, listing
from firemap.inputs import units, values
from firemap.inputs.files import Files
from firemap.inputs.headers import find_columns, usual
from firemap.inputs.sheets import read_sheets
from firemap.study.inputs import Places

_PART = r"(\d+(?:[.,]\d+)?)"
_SEXAGESIMAL = rf"^([NSEW]?)\s*([-+−]?){_PART}(?:[^\d.,NSEW]+{_PART}(?:[^\d.,NSEW]+{_PART})?)?[^\dA-Z]*([NSEW]?)$"
EARTH_KM = 6371
SAME_PLACE_DEGREES = 0.05


def degrees(column: pd.Series, source: str) -> np.ndarray:
    """Also as in 49°15'30"N, W 120 30.5, -120:30:00 or 394657N."""
    found = values.numbers(column, source)
    if (left := np.isnan(found)).any():
        codes, written = values.distinct(column.iloc[np.flatnonzero(left)])
        written = written.str.upper().str.replace(r"^(\d{2,3})(\d\d)(\d\d)([NSEW])$", r"\1 \2 \3\4", regex=True)
        parts = written.str.replace(r"(\d)D(\s*\d+)M(\s*[\d.]+)S(\s*[NSEW])", r"\1 \2 \3\4", regex=True).str.extract(
            _SEXAGESIMAL
        )
        whole, minutes, seconds = (parts[at].str.replace(",", ".").astype(float).to_numpy() for at in (2, 3, 4))
        letter = parts[0] + parts[5]
        sign = np.where(parts[1].isin(["-", "−"]) | letter.isin(["S", "W"]), -1, 1)
        sound = ~(minutes >= 60) & ~(seconds > 60) & letter.isin(["", *("NS" if column.name == "lat" else "EW")])
        sound &= (whole % 1 == 0) | np.isnan(minutes)
        size = whole + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
        found[left] = np.where(sound, (sign * size).round(7), np.nan)[codes]
    return found


def on_sphere(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    east, north = np.radians(lon), np.radians(lat)
    return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def unproject(x: np.ndarray, y: np.ndarray, crs: str, table: str) -> np.ndarray:
    try:
        lon, lat = Transformer.from_crs(CRS(crs), 4326, always_xy=True).transform(x, y)
    except CRSError:
        raise InputError(
            f"{crs!r} is not a known projection.",
            setting=f"{table}.crs",
            example="EPSG:3005",
            wording=f'{table}.crs = {crs!r} is not a known CRS. Write one like "EPSG:3005".',
        ) from None
    # Zeros stand for no position, and would land at the projection's false origin.
    return np.where((x == 0) & (y == 0), 0, np.round([lon, lat], 7))


def plain_id(written: pd.Series) -> pd.Series:
    """As it would read after a spreadsheet had saved it again."""
    return written.str.casefold().str.replace(r"^0+(\d+)$", r"\1", regex=True)


def look_up(codes: pd.Series, spec: Places, files: Files, table: str) -> np.ndarray:
    """The lon, lat and elevation of each code. They are NaN for one that the table of places lacks."""
    number, wanted = values.distinct(codes)
    wanted = plain_id(wanted)
    named = wanted[wanted != ""]
    path = files.folder / spec.path
    if table not in files.places or path.is_file():
        path = files.find(spec.path, f"{table}.places.path")[0]
        files.places[table] = _read_places(path, spec, named, f"{table}.places")
    places = files.places[table].set_index("place")
    places = places[places.index.isin(named)]
    if places.empty and len(named):
        raise InputError(
            f"no column has the {table} table's places, such as {listing(named, 3)}, with a position.",
            file=path,
            setting=f"{table}.places",
            action="Check",
            remedy=f"Correct {table}.places.",
        )
    positions = places[["lon", "lat"]].groupby(level=0)
    if (doubled := (positions.max() - positions.min() > SAME_PLACE_DEGREES).any(axis=1)).any():
        raise InputError(f"the place {doubled.idxmax()!r} is listed with different positions. Keep one.", file=path)
    return places.groupby(level=0).first().reindex(wanted)[["lon", "lat", "elevation"]].to_numpy()[number].T


def _read_places(path: Path, spec: Places, wanted: pd.Series, setting: str) -> pd.DataFrame:
    """`place, lon, lat, elevation`. By default the column of places is the one with most of `wanted`."""
    sheet = max(read_sheets(path), key=lambda sheet: len(sheet.frame))
    frame = sheet.frame.loc[:, ~sheet.frame.columns.duplicated()]
    given = {role: name or next(iter(usual(role, sheet.header)), None) for role, name in spec.columns}
    found = find_columns(path, list(frame.columns), given | {"place": spec.columns.place}, ["lat", "lon"], setting)
    keys = [plain_id(values.text(frame[name])) for name in ([found["place"]] if "place" in found else frame)]
    places = pd.DataFrame({"place": max(keys, key=lambda key: wanted.isin(key).sum())})
    for role in ("lon", "lat"):
        places[role] = degrees(frame[found[role]].rename(role), str(path))
    places["elevation"] = np.nan
    if "elevation" in found:
        places["elevation"] = units.in_metres(values.numbers(frame[found["elevation"]], str(path)), found["elevation"])
    return places[places["place"] != ""].dropna(subset=["lon", "lat"], ignore_index=True)
