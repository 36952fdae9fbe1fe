"""One coastline from two: the built-in one, and the study's boundary where that follows the sea."""

from typing import NamedTuple

import numpy as np
import shapely

from firemap.geography.layers import POLYGON
from firemap.sources.background.frame import Frame, parts_of

COAST_ERROR_KM = 1  # of the built-in coast
WIDEST_SLIVER_KM = 4  # between two drawings of one coast
LEAST_SHARE_ASHORE = 0.05  # a region with less is on land that the built-in coast lacks


class Shore(NamedTuple):
    land: shapely.Geometry  # with its lakes
    region: shapely.Geometry  # the study's part of it, to which the cells are cut


def shore(frame: Frame, built_in_land: shapely.Geometry) -> Shore:
    """The more detailed of the two is the coast. Open sea within the boundary is sea in either case."""
    boundary = frame.boundary.simplify(frame.tolerance)
    ashore = _polygons(boundary.intersection(built_in_land))
    if ashore.area < LEAST_SHARE_ASHORE * boundary.area:
        return Shore(built_in_land.union(boundary), boundary)

    slivers = _coastal_slivers(frame, boundary, built_in_land)
    if _usual_edge(frame.boundary) > COAST_ERROR_KM * frame.km:
        # The hair's breadth joins a sliver to the land that it was cut from.
        region = ashore.union(slivers.buffer(frame.step / 10, join_style="bevel"))
        return Shore(built_in_land, region)

    waters = parts_of(boundary.difference(built_in_land), POLYGON)
    is_wide = ~shapely.is_empty(shapely.buffer(waters, -COAST_ERROR_KM * frame.km, quad_segs=2))
    region = boundary.difference(shapely.MultiPolygon(list(waters[is_wide])))
    neighbours = built_in_land.difference(slivers.buffer(frame.step / 10, join_style="bevel"))
    return Shore(neighbours.union(region), region)


def _coastal_slivers(frame: Frame, boundary: shapely.Geometry, land: shapely.Geometry) -> shapely.MultiPolygon:
    """The scraps of built-in land between the boundary and the sea."""
    width = WIDEST_SLIVER_KM * frame.km
    reach = boundary.simplify(width / 4).buffer(width, quad_segs=2)
    coast = land.boundary
    shapely.prepare([reach, coast, boundary])
    scraps = parts_of(land.difference(boundary), POLYGON)
    scraps = scraps[shapely.contains(reach, scraps)]
    is_between = shapely.dwithin(coast, scraps, frame.step) & shapely.dwithin(boundary, scraps, frame.step)
    return shapely.MultiPolygon(list(scraps[is_between]))


def _usual_edge(area: shapely.Geometry) -> float:
    """The median length of its outline's straight pieces."""
    return float(np.median(np.hypot(*np.diff(shapely.get_coordinates(area), axis=0).T)))


def _polygons(shapes: shapely.Geometry) -> shapely.MultiPolygon:
    return shapely.MultiPolygon(list(parts_of(shapes, POLYGON)))
