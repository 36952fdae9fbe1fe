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
from firemap.inputs.place_names import as_listed
from firemap.inputs.sheets import read_sheets
from firemap.study.inputs import Places

EARTH_KM = 6371  # the mean radius
SAME_PLACE_DEGREES = 0.05
DECIMALS_KEPT = 7  # about a centimetre

_NUMBER = r"\d+(?:[.,]\d+)?"
_GAP = r"[^\d.,NSEW]+"
_SEXAGESIMAL = (
    rf"^(?P<letter_before>[NSEW]?)\s*(?P<sign>[-+−]?)(?P<degrees>{_NUMBER})"
    rf"(?:{_GAP}(?P<minutes>{_NUMBER})(?:{_GAP}(?P<seconds>{_NUMBER}))?)?"
    r"[^\dA-Z]*(?P<letter_after>[NSEW]?)$"
)
_RUN_TOGETHER = r"^(\d{2,3})(\d\d)(\d\d)([NSEW])$"  # 394657N
_LETTERED = r"(\d)D(\s*\d+)M(\s*[\d.]+)S(\s*[NSEW])"  # 39D46M57S N, whose S is not south
_DOTTED = r"^-?\d{1,3}(?:\.\d{3}){2,}$"  # -35.123.456: a spreadsheet took the decimal point for a mark of thousands
# In English, French, Spanish and Portuguese. O is oeste or ouest, and L is leste.
_SIDES = {"NORTH|NORTE|NORD": "N", "SOUTH|SUR|SUL|SUD": "S", "EAST|ESTE?|LESTE|L": "E", "WEST|OESTE|OUEST|O": "W"}


def degrees(column: pd.Series, source: str) -> np.ndarray:
    """Decimal degrees, of a column named "lat" or "lon". It may also have minutes and seconds.

    >>> degrees(pd.Series(["49°15'N", "S 12 30.0", "-12:30:00", "391500N"], name="lat"), "fires.csv").tolist()
    [49.25, -12.5, -12.5, 39.25]
    """
    decimal = values.numbers(column, source)
    is_unread = np.isnan(decimal)
    if is_unread.any():
        codes, written = values.distinct(column.iloc[np.flatnonzero(is_unread)])
        letters = ["N", "S"] if column.name == "lat" else ["E", "W"]
        decimal[is_unread] = _from_sexagesimal(written, letters)[codes]
    return decimal


def _from_sexagesimal(written: pd.Series, letters: list[str]) -> np.ndarray:
    written = written.str.upper().str.replace(_DOTTED, lambda match: match[0].replace(".", ""), regex=True)
    for word, letter in _SIDES.items():
        written = written.str.replace(rf"(?<![A-Z])(?:{word})(?![A-Z])", letter, regex=True)
    for form in (_RUN_TOGETHER, _LETTERED):
        written = written.str.replace(form, r"\1 \2 \3\4", regex=True)
    parts = written.str.extract(_SEXAGESIMAL)
    whole, minutes, seconds = (
        parts[name].str.replace(",", ".").astype(float).to_numpy() for name in ("degrees", "minutes", "seconds")
    )
    letter = parts["letter_before"] + parts["letter_after"]
    sign = np.where(parts["sign"].isin(["-", "−"]) | letter.isin(["S", "W"]), -1, 1)
    has_two_fractions = (whole % 1 != 0) & ~np.isnan(minutes)
    is_impossible = (minutes >= 60) | (seconds > 60) | has_two_fractions | ~letter.isin(["", *letters])
    magnitude = whole + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
    return np.where(is_impossible, np.nan, (sign * magnitude).round(DECIMALS_KEPT))


def on_sphere(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """x, y and z on a sphere of radius 1, a row for each position."""
    east, north = np.radians(lon), np.radians(lat)
    return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def unproject(x: np.ndarray, y: np.ndarray, crs: str, table: str) -> np.ndarray:
    """The lon and the lat."""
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
    return np.where((x == 0) & (y == 0), 0, np.round([lon, lat], DECIMALS_KEPT))


def plain_id(written: pd.Series) -> pd.Series:
    """As it would read after a spreadsheet had saved it again."""
    return written.str.casefold().str.replace(r"^0+(\d+)$", r"\1", regex=True)


def look_up(codes: pd.Series, settings: Places, files: Files, table: str) -> pd.DataFrame:
    """The `lon`, `lat` and `elevation` of each code. They are NaN for one that the table of places lacks."""
    position_among_distinct, distinct_codes = values.distinct(codes)
    distinct_codes = plain_id(distinct_codes)
    wanted = distinct_codes[distinct_codes != ""]
    path = files.folder / settings.path
    if table not in files.places or path.is_file():
        path = files.find(settings.path, f"{table}.places.path")[0]
        files.places[table] = _read_places(path, settings, wanted, f"{table}.places")
    places = files.places[table].set_index("place")
    distinct_codes = as_listed(distinct_codes, files.places[table]["place"])
    places = places[places.index.isin(distinct_codes)]
    if places.empty and len(wanted):
        raise InputError(
            f"no column has the {table} table's places, such as {listing(wanted, 3)}, with a position.",
            file=path,
            setting=f"{table}.places",
            action="Check",
            remedy=f"Correct {table}.places.",
        )
    by_place = places[["lon", "lat"]].groupby(level="place")
    is_in_two_places = (by_place.max() - by_place.min() > SAME_PLACE_DEGREES).any(axis=1)
    if is_in_two_places.any():
        problem = f"the place {is_in_two_places.idxmax()!r} is listed with different positions."
        raise InputError(problem, file=path, remedy="Keep one.")
    distinct_places = places.groupby(level="place").first().reindex(distinct_codes).reset_index(drop=True)
    return distinct_places.take(position_among_distinct)


def _read_places(path: Path, settings: Places, wanted: pd.Series, setting: str) -> pd.DataFrame:
    """`place, lon, lat, elevation`. By default the column of places is the one with most of `wanted`."""
    sheet = max(read_sheets(path), key=lambda sheet: len(sheet.frame))
    frame = sheet.frame.loc[:, ~sheet.frame.columns.duplicated()]
    names = {role: name or next(iter(usual(role, sheet.header)), None) for role, name in settings.columns}
    names["place"] = settings.columns.place
    columns = find_columns(path, list(frame.columns), names, ["lat", "lon"], setting)

    candidates = [columns["place"]] if "place" in columns else list(frame.columns)
    candidate_codes = [plain_id(values.text(frame[name])) for name in candidates]
    places = pd.DataFrame({"place": max(candidate_codes, key=lambda codes: _count_listed(wanted, codes))})
    for role in ("lon", "lat"):
        places[role] = degrees(frame[columns[role]].rename(role), str(path))
    places["elevation"] = np.nan
    if "elevation" in columns:
        heights = values.numbers(frame[columns["elevation"]], str(path))
        places["elevation"] = units.in_metres(heights, columns["elevation"])
    return places[places["place"] != ""].dropna(subset=["lon", "lat"], ignore_index=True)


def _count_listed(wanted: pd.Series, codes: pd.Series) -> tuple[int, int]:
    """In any spelling, and exactly."""
    exact_count = int(wanted.isin(codes).sum())
    is_numeric = codes.str.fullmatch(r"[-+\d.,]*").all()
    return exact_count if is_numeric else int(as_listed(wanted, codes).isin(codes).sum()), exact_count
