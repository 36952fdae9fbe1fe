"""A layer of points that comes as a table, with a column for each coordinate."""

import zipfile
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers
from firemap.inputs.files import Files
from firemap.inputs.layout import Sheet
from firemap.inputs.record_places import places_of_rows
from firemap.inputs.records import MOST_UNREADABLE
from firemap.inputs.sheets import MAPS, PARQUET, TEXT, WORKBOOKS, read_sheets
from firemap.inputs.tables import Table, joined, usable_sheets
from firemap.study.inputs import Layer, Source

SETTING = "layers"
TABLE_ENDINGS = (*TEXT, *WORKBOOKS, *PARQUET)
# With one of these beside it, a file that ends in .txt, .dat or .csv is a map in one of GDAL's forms.
MAP_COMPANIONS = (".prj", ".hdr")


def is_table(path: Path) -> bool:
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            endings = {Path(name).suffix.lower() for name in archive.namelist()}
        return endings.isdisjoint(MAPS) and not endings.isdisjoint(TABLE_ENDINGS)
    has_companion = any(path.with_suffix(ending).exists() for ending in MAP_COMPANIONS)
    return path.suffix.lower() in TABLE_ENDINGS and not has_companion


def read_points(settings: Layer, paths: list[Path], files: Files) -> gpd.GeoDataFrame:
    """In WGS84, with the table's other columns. A row with no usable position has no geometry."""
    table = _read_table(settings, paths)
    source = Source.model_validate({"path": settings.path, "crs": settings.crs})
    places = places_of_rows(source, {}, table, SETTING, files)
    is_unplaced = places.unplaced | ((places.lat == 0) & (places.lon == 0))
    is_placed = (np.abs(places.lat) <= 90) & (np.abs(places.lon) <= 360) & ~is_unplaced
    unreadable_count = (~is_placed & ~is_unplaced).sum()
    if not is_placed.any() or unreadable_count > MOST_UNREADABLE * (~is_unplaced).sum():
        raise InputError(
            f"{(~is_placed).sum():,} of {len(is_placed):,} rows have no latitude and longitude.",
            file=table.source,
            setting=f"{SETTING}.crs",
            example="EPSG:3005",
            remedy=f'If their positions are projected, say how in layer {settings.name!r}, as in crs = "EPSG:3005".',
            file_remedy="Give decimal degrees (WGS84).",
        )
    points = gpd.GeoSeries.from_xy(places.lon, places.lat, crs=4326).where(is_placed)
    return gpd.GeoDataFrame(_other_columns(table), geometry=points)


def _read_table(settings: Layer, paths: list[Path]) -> Table:
    def position_columns(sheet: Sheet) -> dict[str, str]:
        names = {role: name or next(iter(headers.usual(role, sheet.header)), None) for role, name in settings.columns}
        return headers.find_columns(sheet.name, sheet.header, names, list(names), SETTING)

    sheets = []
    for path in paths:
        sheets += usable_sheets(read_sheets(path, settings.sheet, settings.encoding), position_columns, SETTING)
    return joined(", ".join(map(str, paths)), sheets, list(map(position_columns, sheets)))


def _other_columns(table: Table) -> pd.DataFrame:
    frames = []
    for sheet, positions, _ in table.by_sheet():
        names = [name for name in headers.unrepeated(sheet.header) if name not in ("geometry", *positions.values())]
        frames.append(sheet.frame[names])
    return pd.concat(frames, ignore_index=True)
