"""Latitudes and longitudes: from decimal degrees, from minutes and seconds, projected, or by a table of places."""

import numpy as np
import pandas as pd
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError

from firemap.errors import InputError, listing
from firemap.inputs import values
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
        raise InputError(f'{table}.crs = {crs!r} is not a known CRS. Write one like "EPSG:3005".') from None
    # Zeros stand for no position, and would land at the projection's false origin.
    return np.where((x == 0) & (y == 0), 0, np.round([lon, lat], 7))


def plain_id(written: pd.Series) -> pd.Series:
    """As it would read after a spreadsheet had saved it again."""
    return written.str.casefold().str.replace(r"^0+(\d+)$", r"\1", regex=True)


def look_up(codes: pd.Series, spec: Places, files: Files, table: str) -> np.ndarray:
    """The lon and lat of each code. They are NaN for one that the table of places lacks."""
    path, setting = files.find(spec.path, f"{table}.places.path")[0], f"{table}.places"
    sheet = max(read_sheets(path), key=lambda own: len(own.frame))
    frame = sheet.frame.loc[:, ~sheet.frame.columns.duplicated()]
    given = {role: name or next(iter(usual(role, sheet.header)), None) for role, name in spec.columns}
    found = find_columns(path, list(frame.columns), given | {"place": spec.columns.place}, ["lat", "lon"], setting)
    number, wanted = values.distinct(codes)
    wanted = plain_id(wanted)
    keys = {name: plain_id(values.text(frame[name])) for name in ([found["place"]] if "place" in found else frame)}
    own = max(keys.values(), key=lambda own: wanted[wanted != ""].isin(own).sum())
    places = pd.DataFrame({role: degrees(frame[found[role]].rename(role), str(path)) for role in ("lon", "lat")}, own)
    places = places[(places.index != "") & places.index.isin(wanted)].dropna()
    if places.empty and (wanted != "").any():
        raise InputError(
            f"{path}: no column has the {table} table's places, such as {listing(wanted[wanted != ''], 3)}, with a "
            f"position. Correct {setting}."
        )
    spread = places.groupby(level=0).max() - places.groupby(level=0).min()
    if (doubled := (spread > SAME_PLACE_DEGREES).any(axis=1)).any():
        raise InputError(f"{path}: the place {doubled.idxmax()!r} is listed with different positions. Keep one.")
    return places.groupby(level=0).first().reindex(wanted).to_numpy()[number].T
