"""The stored background of a study's maps, which background.js and the printed sheet draw."""

import shapely

from firemap import world
from firemap.geography.layers import LINE, POLYGON
from firemap.sources.background import coast, names
from firemap.sources.background.frame import Frame, from_metres, only, parts_of
from firemap.sources.drawing import Drawing, layers_drawn_as
from firemap.sources.reading import Sources
from firemap.world import land

EDGE_TOLERANCES = 3  # a zone's edge that is so near the boundary is the boundary


def background_drawing(sources: Sources, frame: Frame) -> Drawing:
    """Positions are Mercator degrees, in whole numbers of `step`. A fictional study has only its zones' names."""
    zones = _zones(sources, frame)
    drawing: Drawing = {"step": frame.step, "frame": [round(edge / frame.step) for edge in frame.whole.bounds]}
    if sources.study.simulated:
        return drawing | {"names": names.zone_names(frame, zones), "shapes": None, "credits": []}

    shore = coast.shore(frame, frame.visible(land.land_and_lakes(frame.degrees)))
    borders = frame.visible(land.borders(frame.degrees))
    state_borders = frame.visible(land.state_borders(frame.degrees))
    lakes, rivers = _water(sources, frame)
    # Along the region's edge its own outline is the truer line.
    region_and_edge = shore.region.simplify(frame.km).buffer(2 * frame.km, quad_segs=2)
    edge = region_and_edge.difference(region_and_edge.buffer(-4 * frame.km, quad_segs=2))
    shapes = {
        "land": frame.paths(shore.land, POLYGON),
        "region": frame.paths(shore.region, POLYGON),
        "lakes": frame.paths(lakes, POLYGON),
        "rivers": frame.paths(rivers, LINE),
        "borders": frame.paths(only(borders.intersection(shore.land), LINE).difference(edge), LINE),
        "stateBorders": frame.paths(
            only(state_borders.intersection(shore.land), LINE).difference(region_and_edge), LINE
        ),
        "zones": frame.paths(_lines_between(frame, zones).intersection(shore.region), LINE),
    }
    zones_ashore = {name: area.intersection(shore.region) for name, area in zones.items()}
    neighbours = names.neighbour_names(frame, shore, borders, state_borders)
    return drawing | {
        "names": names.zone_names(frame, zones_ashore) + neighbours,
        "shapes": shapes,
        "credits": [world.CREDITS["land"], world.CREDITS["towns"]],
    }


def _zones(sources: Sources, frame: Frame) -> dict[str, shapely.Geometry]:
    """By name, within the boundary. A region that is one zone has none to draw."""
    zones = sources.land.zones
    if len(zones) < 2:
        return {}
    areas = zones.intersection(sources.land.boundary)
    return {
        name: from_metres(frame.grid, area).simplify(frame.tolerance).buffer(0)
        for name, area in zip(zones["name"], areas, strict=True)
    }


def _lines_between(frame: Frame, zones: dict[str, shapely.Geometry]) -> shapely.Geometry:
    edges = shapely.MultiLineString([line for area in zones.values() for line in parts_of(area.boundary, LINE)])
    inland = frame.simple_boundary.buffer(-EDGE_TOLERANCES * frame.tolerance, quad_segs=1)
    return only(shapely.line_merge(only(edges.intersection(inland), LINE)), LINE)


def _water(sources: Sources, frame: Frame) -> tuple[shapely.Geometry, shapely.Geometry]:
    """The built-in lakes and rivers. Within the region, a layer of the study's replaces those of its kind."""
    lakes = frame.visible(land.lakes(frame.degrees))
    rivers = frame.visible(land.rivers(frame.degrees))
    boundary = frame.simple_boundary
    kinds = {layer.kind for layer in layers_drawn_as(sources, "water")}
    if "polygons" in kinds:
        each_lake = parts_of(lakes, POLYGON)
        shapely.prepare(boundary)
        is_inside = shapely.contains(boundary, shapely.point_on_surface(each_lake))
        lakes = shapely.MultiPolygon(list(each_lake[~is_inside]))
    if "lines" in kinds:
        rivers = rivers.difference(boundary)
    return lakes, rivers
