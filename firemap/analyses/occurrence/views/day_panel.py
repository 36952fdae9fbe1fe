"""What stands beside a map while no cell is chosen: the day's zones, and its downloads."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days, outlook, why
from firemap.exports import gis
from firemap.language import tr
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

GIS_FILES = (("GeoTIFF", ".tif", "image/tiff"), ("GeoPackage", ".gpkg", "application/geopackage+sqlite3"))


def zones(results: Results, day: int, model: str, cause: str) -> None:
    date = results.dates[day]
    table = outlook.zone_table(results, day, model, cause)
    ranges = list(map(text.between, table["low"], table["high"]))
    columns = [
        Column("zone", text.day(date), text.zone_name, words=True),
        Column("expected", tr("Expected fires"), text.fires, bar=True),
        Column("range", tr("90% range")),
        Column("observed", tr("Reported"), text.count),
    ]
    layout.table(table.assign(range=ranges), columns, total=True, height=540)

    fires = days.fires_of(results, slice(day, day + 1), cause).drop(columns="day")
    with layout.controls():
        day_downloads(results, day, model, cause, table)
        downloads.table(tr("All models"), "map", lambda: days.cell_table(results, day, cause), date)
        downloads.table(tr("Fires"), "fires", lambda: fires, date)


def day_downloads(results: Results, day: int, model: str, cause: str, zone_table: pd.DataFrame) -> None:
    map_downloads(results, results.dates[day], lambda: why.day_table(results, day, model, cause), zone_table)


def map_downloads(
    results: Results, date: np.datetime64, cells: Callable[[], pd.DataFrame], zone_table: pd.DataFrame
) -> None:
    downloads.table(tr("Zones"), "zones", lambda: zone_table, date)
    downloads.table(tr("Cells"), "day", cells, date)
    for label, suffix, media_type in GIS_FILES:
        downloads.file(label, f"day{suffix}", media_type, _gis_maker(results, cells, suffix), date)


def _gis_maker(results: Results, cells: Callable[[], pd.DataFrame], suffix: str) -> Callable[[], bytes]:
    return downloads.for_programs(lambda: gis.gis_bytes(results, cells(), suffix))
