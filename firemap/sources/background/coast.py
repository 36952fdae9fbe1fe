"""One coastline from two: the built-in one, and the study's boundary where that follows the sea."""

from typing import NamedTuple

import shapely

from firemap.geography.layers import POLYGON
from firemap.sources.background.frame import Frame, only, parts_of

COAST_ERROR_KM = 1  # of the built-in coast
WIDEST_SLIVER_KM = 4  # between two drawings of one coast
LEAST_SHARE_ASHORE = 0.05  # a region with less is on land that the built-in coast lacks


class Shore(NamedTuple):
    land: shapely.Geometry  # with its lakes
    region: shapely.Geometry  # the study's part of it, to which the cells are cut


def shore(frame: Frame, built_in_land: shapely.Geometry) -> Shore:
    """The more detailed of the two is the coast. Open sea within the boundary is sea in either case."""
    boundary = frame.simple_boundary
    ashore = only(boundary.intersection(built_in_land), POLYGON)
    if ashore.area < LEAST_SHARE_ASHORE * boundary.area:
        return Shore(only(built_in_land.union(boundary), POLYGON), boundary)

    slivers = _coastal_slivers(frame, boundary, built_in_land)
    if frame.usual_edge_km > COAST_ERROR_KM:
        return Shore(built_in_land, only(ashore.union(slivers), POLYGON))

    waters = parts_of(boundary.difference(built_in_land), POLYGON)
    is_wide = ~shapely.is_empty(shapely.buffer(waters, -COAST_ERROR_KM * frame.km, quad_segs=2))
    region = only(boundary.difference(shapely.MultiPolygon(list(waters[is_wide]))), POLYGON)
    neighbours = only(built_in_land.difference(slivers), POLYGON)
    return Shore(only(neighbours.union(region), POLYGON), region)


def _coastal_slivers(frame: Frame, boundary: shapely.Geometry, land: shapely.Geometry) -> shapely.MultiPolygon:
    """The scraps of built-in land between the boundary and the sea."""
    width = WIDEST_SLIVER_KM * frame.km
    reach = boundary.simplify(width / 4).buffer(width, quad_segs=2)
    coast = land.boundary
    shapely.prepare([reach, coast, boundary])
    scraps = parts_of(land.difference(boundary), POLYGON)
    scraps = scraps[shapely.contains(reach, scraps)]
    is_between = shapely.dwithin(coast, scraps, frame.step) & shapely.dwithin(boundary, scraps, frame.step)
    # A hair's breadth more covers the cut, where rounding would leave a thread of land or of sea.
    return only(shapely.MultiPolygon(list(scraps[is_between])).buffer(frame.step / 10, join_style="bevel"), POLYGON)
