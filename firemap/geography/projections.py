"""Choosing a study's projection, and moving shapes between projections."""

import geopandas as gpd
import numpy as np
import shapely
from pyproj import CRS, Proj
from pyproj.exceptions import CRSError

from firemap.errors import InputError
from firemap.inputs.areas import split_far_islands
from firemap.inputs.maps import equal_area, project

LEAST_AREAL_SCALE = 0.8  # an area on the map over that on the ground
GREATEST_AREAL_SCALE = 1.25
LONGEST_STRAIGHT_EDGE_M = 1000  # a longer one would bend visibly in another projection


def choose_crs(boundary: gpd.GeoDataFrame, setting: str | None) -> CRS:
    """The study's CRS, by default an equal-area projection centred on the region."""
    mainland, _ = split_far_islands(boundary)
    lon, lat = _centre(mainland)
    if setting is None:
        return CRS(equal_area(lon, lat))
    try:
        crs = CRS(setting)
    except CRSError:
        raise _unusable_crs(setting, "is not a known CRS") from None
    if not is_in_metres(crs):
        raise _unusable_crs(setting, "is not in metres")
    if not keeps_areas(crs, lon, lat):
        raise _unusable_crs(setting, "distorts areas in this region by over a fifth")
    return crs


def _centre(boundary: gpd.GeoDataFrame) -> tuple[float, float]:
    """The lon and lat of the middle of the bounding box, to a tenth of a degree."""
    lon, lat = shapely.get_coordinates(boundary.to_crs(4326).geometry.array).T
    if np.ptp(lon) > 180:  # the region straddles the 180th meridian
        lon = lon % 360
    middle_lon = ((lon.min() + lon.max()) / 2 + 180) % 360 - 180
    middle_lat = (lat.min() + lat.max()) / 2
    return round(middle_lon, 1), round(middle_lat, 1)


def _unusable_crs(setting: str, fault: str) -> InputError:
    remedy = "Choose a local projection in metres, or remove region.crs for an equal-area one."
    return InputError(
        f"the projection {setting!r} {fault}.",
        setting="region.crs",
        remedy=remedy,
        wording=f"region.crs = {setting!r} {fault}. {remedy}",
    )


def is_in_metres(crs: CRS) -> bool:
    return crs.is_projected and crs.axis_info[0].unit_conversion_factor == 1


def keeps_areas(crs: CRS, lon: float, lat: float) -> bool:
    areal_scale = Proj(crs).get_factors(lon, lat).areal_scale
    return bool(LEAST_AREAL_SCALE < areal_scale < GREATEST_AREAL_SCALE)


def reprojected(shape: shapely.Geometry, from_crs: CRS, to_crs: CRS | str) -> shapely.Geometry:
    if from_crs == to_crs:
        return shape
    features = gpd.GeoDataFrame(geometry=[shape.segmentize(LONGEST_STRAIGHT_EDGE_M)], crs=from_crs)
    return project(features, CRS(to_crs)).geometry.iloc[0]
