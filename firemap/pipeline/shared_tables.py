"""What every study with a region stores: its cells, its fires, and what the map draws."""

from collections.abc import Iterable
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from firemap.analyses.protocol import Planned
from firemap.sources.background.document import background_drawing
from firemap.sources.background.frame import Frame
from firemap.sources.background.gazetteer import town_table
from firemap.sources.drawing import grid_drawing, outline_drawing
from firemap.sources.reading import Sources
from firemap.store import places
from firemap.store.tables import write_document, write_table

DEGREE_DECIMALS = 5  # about a metre


def cell_table(sources: Sources, analyses: Iterable[Planned]) -> pd.DataFrame:
    land = sources.land
    lon, lat = land.grid.lon_lat
    cells = {
        "cell": np.arange(len(land.grid)),
        "lat": lat.round(DEGREE_DECIMALS),
        "lon": lon.round(DEGREE_DECIMALS),
        "zone": land.zones["name"].to_numpy()[land.zone],
        "inside": land.inside,
        "covered": land.covered,
    }
    if sources.weather:
        cells["station_km"] = sources.weather.sites.nearest_km(land.grid)
    for planned in analyses:
        for name, values in planned.cell_columns().items():
            is_taken = name in (*cells, "geometry")
            cells[f"{name} (layer)" if is_taken else name] = values
    return pd.DataFrame(cells)


def write(sources: Sources, cells: pd.DataFrame, folder: Path) -> None:
    grid = sources.land.grid
    write_table(gpd.GeoDataFrame(cells, geometry=grid.squares, crs=grid.crs), folder, "cells")

    fires = sources.fires.assign(zone=cells["zone"].to_numpy()[sources.fires["cell"]])
    points = shapely.points(fires["lon"], fires["lat"])
    write_table(gpd.GeoDataFrame(fires, geometry=points, crs=4326), folder, "fires")
    write_document(grid_drawing(grid), folder, "cell_grid")
    write_document(outline_drawing(sources), folder, "outlines")
    frame = Frame.around(sources.land)
    write_document(background_drawing(sources, frame), folder, places.BACKGROUND)
    write_table(town_table(sources, frame), folder, places.TOWNS)
