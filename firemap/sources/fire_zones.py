"""A study's zones from a column of its fires."""

from dataclasses import replace

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from firemap.errors import InputError, listing
from firemap.geography.fire_zones import zones_of_cells
from firemap.inputs.audit import Audit
from firemap.inputs.place_names import one_spelling_each
from firemap.names import REGION
from firemap.sources.region import MOST_ZONES, Land

SETTING = "region.zones.column"


def with_zones_of_fires(land: Land, cell_of_fire: np.ndarray, written: pd.Series, audit: Audit) -> Land:
    """`written` is what each training fire's record calls its zone."""
    named = one_spelling_each(written).replace(REGION, f"{REGION} (zone)").to_numpy(str)  # that is the whole region's
    is_named = named != ""
    names, zone_of_fire = np.unique(named[is_named], return_inverse=True)
    if not 0 < len(names) <= MOST_ZONES:
        raise InputError(
            f"The training fires name {len(names):,} zones in {written.name!r}; a study takes 1 to {MOST_ZONES}.",
            setting=SETTING,
            remedy=f"Set {SETTING} to a column such as the district or the province.",
        )
    used, zone_of_cell = np.unique(zones_of_cells(land.grid, cell_of_fire[is_named], zone_of_fire), return_inverse=True)
    if len(used) < len(names):
        left_out = listing(np.delete(names, used))
        audit.notes.append(f"These in {written.name!r} get no zone, since their fires lie among others': {left_out}.")

    outlines = [_outline(land, zone_of_cell == number) for number in range(len(used))]
    zone_names = names[used].tolist()
    zones = gpd.GeoDataFrame({"name": zone_names}, geometry=outlines, crs=land.grid.crs)
    return replace(land, zone=zone_of_cell, zone_names=zone_names, zones=zones)


def _outline(land: Land, in_zone: np.ndarray) -> shapely.Geometry:
    """Its cells, cut to the boundary. Where the two merely touch, they leave lines, which are no land."""
    pieces = shapely.get_parts(shapely.union_all(land.grid.squares[in_zone]).intersection(land.boundary))
    return shapely.union_all(pieces[shapely.area(pieces) > 0])
