"""The position of each row of a table."""

import re
from dataclasses import dataclass

import numpy as np

from firemap.inputs import positions, values
from firemap.inputs.files import Files
from firemap.inputs.headers import Preset
from firemap.inputs.presets import Site, site_above
from firemap.inputs.tables import Table
from firemap.names import OUTLINE
from firemap.study.inputs import Source

# How the name of a column ends if it counts degrees west or south, as in "Longitude (°W)"
NEGATIVE_SIDE = {"lon": re.compile(r"(?i)[\W_]w(est)?\W*$"), "lat": re.compile(r"(?i)[\W_]s(outh)?\W*$")}


@dataclass(frozen=True)
class RowPlaces:
    lon: np.ndarray
    lat: np.ndarray
    elevation: np.ndarray  # in m
    unplaced: np.ndarray  # the rows that give no position. One that cannot be read is NaN, but not unplaced


def places_of_rows(settings: Source, preset: Preset, read: Table, table: str, files: Files) -> RowPlaces:
    """From a row's columns, or else the table of places, or else the lines above the header, or else `position`."""
    rows = read.rows
    if "lat" in rows and "lon" in rows:
        places = _from_columns(settings, read, table)
    else:
        lon, lat, elevation = np.full((3, len(rows)), np.nan)
        places = RowPlaces(lon, lat, elevation, unplaced=np.ones(len(rows), bool))

    unplaced = places.unplaced
    if settings.places and unplaced.any():
        codes = rows["place" if "place" in rows else "station"][unplaced]
        listed = positions.look_up(codes, settings.places, files, table)
        places.lon[unplaced] = listed["lon"]
        places.lat[unplaced] = listed["lat"]
        places.elevation[unplaced] = listed["elevation"]
        unplaced &= np.isnan(places.lon)

    stated_site = Site(*settings.position) if settings.position else None
    for sheet, _, span in read.by_sheet():
        site = site_above(preset, sheet) or stated_site
        if site is None:
            continue
        places.lat[span][unplaced[span]] = site.lat
        places.lon[span][unplaced[span]] = site.lon
        unplaced[span] = False
        if site.elevation is not None:
            places.elevation[span] = site.elevation
    return places


def _from_columns(settings: Source, read: Table, table: str) -> RowPlaces:
    is_map = OUTLINE in read.sheets[0].header  # its shapes are in degrees already
    crs = None if is_map else settings.crs
    lon = _coordinate(read, "lon", is_projected=bool(crs))
    lat = _coordinate(read, "lat", is_projected=bool(crs))
    unplaced = values.is_blank(read.rows["lon"], np.isnan(lon)) | values.is_blank(read.rows["lat"], np.isnan(lat))
    if crs:
        lon, lat = positions.unproject(lon, lat, crs, table)
    elif (is_unread := np.isnan(lon) & np.isnan(lat) & ~unplaced).any():
        # Letters such as N and W may be those of the other column. They are read here, and swapped when checked.
        lon[is_unread] = positions.degrees(read.rows["lon"][is_unread].rename("lat"), read.source)
        lat[is_unread] = positions.degrees(read.rows["lat"][is_unread].rename("lon"), read.source)
    return RowPlaces(lon, lat, np.full(len(lon), np.nan), unplaced)


def _coordinate(read: Table, role: str, is_projected: bool) -> np.ndarray:
    column = read.rows[role]
    coordinate = read.numbers(column.rename("coordinates")) if is_projected else positions.degrees(column, read.source)
    for _, columns, span in read.by_sheet():
        if NEGATIVE_SIDE[role].search(columns[role]) and not (coordinate[span] < 0).any():
            coordinate[span] *= -1
    return coordinate
