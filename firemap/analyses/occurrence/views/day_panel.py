"""What stands beside a map while no cell is chosen: the day's zones, and its downloads."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days, outlook, why
from firemap.exports import gis
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

GEOPACKAGE = "application/geopackage+sqlite3"


def zones(results: Results, day: int, model: str, cause: str) -> None:
    date = results.dates[day]
    table = outlook.zone_table(results, day, model, cause)
    ranges = list(map(text.between, table["low"], table["high"]))
    columns = [
        Column("zone", text.day(date), words=True),
        Column("expected", "Expected fires", text.fires, bar=True),
        Column("range", "90% range"),
        Column("observed", "Reported", text.count),
    ]
    layout.table(table.assign(range=ranges), columns, total=True, height=540)

    fires = days.fires_of(results, slice(day, day + 1), cause).drop(columns="day")
    with layout.controls():
        day_downloads(results, day, model, cause, table)
        downloads.table("All models", "map", lambda: days.cell_table(results, day, cause), date)
        downloads.table("Fires", "fires", lambda: fires, date)


def day_downloads(results: Results, day: int, model: str, cause: str, zone_table: pd.DataFrame) -> None:
    map_downloads(results, results.dates[day], lambda: why.day_table(results, day, model, cause), zone_table)


def map_downloads(
    results: Results, date: np.datetime64, cells: Callable[[], pd.DataFrame], zone_table: pd.DataFrame
) -> None:
    downloads.table("Zones", "zones", lambda: zone_table, date)
    downloads.table("Cells", "day", cells, date)
    downloads.file("GeoTIFF", "day.tif", "image/tiff", lambda: gis.gis_bytes(results, cells(), ".tif"), date)
    downloads.file("GeoPackage", "day.gpkg", GEOPACKAGE, lambda: gis.gis_bytes(results, cells(), ".gpkg"), date)
