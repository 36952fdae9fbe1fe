"""The heights of cells and of weather stations, in metres."""

import numpy as np
import pandas as pd
from pyproj import Transformer

from firemap.geography.grid import Grid
from firemap.geography.rasters import open_raster
from firemap.inputs.maps import MapLayer
from firemap.inputs.weather.rows import distinct_positions
from firemap.study import Study
from firemap.study.builtin import HEIGHT_NAME
from firemap.weather.sites import Sites, centres, nearest


def layer_of_heights(study: Study, layers: dict[str, MapLayer]) -> str | None:
    """The one that the study names, or else a raster whose name says so, or else the built-in one if it has that."""
    assert study.weather
    if study.weather.heights is False or study.weather.interpolation == "plain":
        return None
    if study.weather.heights:
        return study.weather.heights
    stated = [settings.heights_layer for settings in study.analyses.values() if settings.heights_layer]
    by_name = [name for name, layer in layers.items() if HEIGHT_NAME.fullmatch(name) and layer.measure == "mean"]
    from_files = [name for name in (*stated, *by_name) if not layers[name].settings.builtin]
    built_in = [layer.name for layer in study.layers if layer.builtin == "elevation"]
    return next(iter(from_files + built_in), None)


def with_elevations(rows: pd.DataFrame, layer: MapLayer) -> pd.DataFrame:
    """A station that gives no height of its own gets the raster's at its position."""
    lacking = (rows["elevation"].isna() & ~rows["modelled"]).to_numpy()
    if layer.kind != "raster" or not lacking.any():
        return rows
    place, lon, lat = distinct_positions(rows.loc[lacking, ["lon", "lat"]])
    with open_raster(layer) as raster:
        x, y = Transformer.from_crs(4326, raster.crs, always_xy=True).transform(lon, lat)
        samples = np.ma.concatenate(list(raster.sample(zip(x, y, strict=True), indexes=1, masked=True)))
        heights = samples.astype(float).filled(np.nan) * raster.scales[0] + raster.offsets[0]
    elevation = rows["elevation"].to_numpy(copy=True)
    elevation[lacking] = np.maximum(heights, 0)[place]  # a coarse raster has a harbour's station under the sea
    return rows.assign(elevation=elevation)


def site_heights(sites: Sites, grid: Grid, cell_heights: np.ndarray, training_days: np.ndarray) -> np.ndarray:
    """Its stations' own; for a model's point, the mean of the land that is nearest to it; or else its cell's."""
    rows = sites.rows
    # As a later station moves no site, so it raises none.
    fixing = rows["date"].isin(training_days) | ~sites.trained[rows["site"]]
    stations = rows[fixing].drop_duplicates(["site", "lon", "lat", "elevation"]).groupby("site")
    every_site = range(len(sites.xy))
    stated = stations["elevation"].mean().reindex(every_site).to_numpy()
    modelled = stations["modelled"].all().reindex(every_site, fill_value=False).to_numpy(bool)

    heights = cell_heights[nearest(centres(grid), sites.xy)]
    for points in (np.flatnonzero(modelled & sites.trained), np.flatnonzero(modelled & ~sites.trained)):
        if len(points):
            point_of_cell = points[nearest(sites.xy[points], centres(grid))]
            means = pd.Series(cell_heights).groupby(point_of_cell).mean()
            heights[means.index] = means
    return np.where(np.isnan(stated), heights, stated)
