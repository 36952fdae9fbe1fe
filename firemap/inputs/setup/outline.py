"""An outline of a study that has no boundary. It follows the fires, and stops at the coast and at borders."""

import geopandas as gpd
import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import KDTree

from firemap.inputs.maps import equal_area
from firemap.inputs.placing.evidence import COAST_ERROR_KM
from firemap.world import countries, land
from firemap.world.sphere import Bounds

# Fires are grouped in square bins, whose size sets how closely the outline follows them.
MOST_BINS_ACROSS = 25  # the middle 96% of the fires
MARGIN_BINS = 4 * MOST_BINS_ACROSS  # on each side of those; fires beyond are moved to the edge
FIRES_A_BIN = 10
SMALLEST_BIN_M = 4000
WIDEST_BAY_BINS = 2  # the outline bridges a narrower gap between fires
MARGIN_SHARE = 1 / 4  # of a bin, around the outermost fires

# What a patch of fires needs, so as not to be taken for slips
FEWEST_FIRES_A_PATCH = 3
NEARBY_M = 250_000  # from the main patches
LEAST_NEARBY_SHARE = 0.001
FAR_M = 500_000
LEAST_SHARE = 0.01
LEAST_FAR_SHARE = 0.05

SHORE_M = 1000  # of sea is kept, for the coastline's error
BORDER_M = 1000  # the same, on each side of a border
SMALLEST_SEA_M2 = 5e9  # a smaller lake is part of the region
LEAST_DENSITY_SHARE = 0.1  # of that of all the fires, for land beyond a border to be part of the region
SPILL_M = 25_000  # an agency may attend fires this far over its border
FEWEST_FIRES_BEYOND = 20  # with so many further in, the land is the region's however thinly they lie


def draw(lon: np.ndarray, lat: np.ndarray, centre: tuple[float, float], is_real: bool) -> gpd.GeoDataFrame:
    """In WGS84, with longitudes that run on past 180. A region that is not real has no coast."""
    crs = equal_area(*centre)
    xy = shapely.get_coordinates(gpd.GeoSeries.from_xy(lon, lat, crs=4326).to_crs(crs).array)
    xy = xy[np.isfinite(xy).all(axis=1)]
    south_west, north_east = np.quantile(xy, [0.02, 0.98], axis=0, method="nearest")
    bins_across = min(MOST_BINS_ACROSS, np.sqrt(len(xy) / FIRES_A_BIN) + 1)
    usual_span_m = 4 * np.subtract(*np.quantile(xy, [0.9, 0.1], axis=0, method="nearest")).max()  # strays or none
    bin_m = max(min((north_east - south_west).max(), usual_span_m) / bins_across, SMALLEST_BIN_M)

    patches = _without_strays(_patches(xy, bin_m))
    outline = shapely.union_all([_hull(patch, bin_m) for patch in patches])
    if is_real:
        outline = _on_land(outline, np.vstack(patches), bin_m, crs, centre[0])
    return gpd.GeoDataFrame(geometry=[_in_degrees(outline.segmentize(bin_m), crs, centre[0])], crs=4326)


def _patches(xy: np.ndarray, bin_m: float) -> list[np.ndarray]:
    """The groups of fires that have no more than two empty bins between them, the largest first."""
    width = MOST_BINS_ACROSS + 2 * MARGIN_BINS + 1
    x_bin, y_bin = ((xy - np.median(xy, axis=0)) // bin_m + width // 2).clip(0, width - 1).astype(int).T
    has_fire = np.zeros((width, width), bool)
    has_fire[x_bin, y_bin] = True
    patch_of_bin, _ = ndimage.label(ndimage.binary_dilation(has_fire, np.ones((3, 3))))
    patch = patch_of_bin[x_bin, y_bin]
    return sorted((xy[patch == number] for number in np.unique(patch)), key=len, reverse=True)


def _without_strays(patches: list[np.ndarray]) -> list[np.ndarray]:
    """The further a patch is from the larger ones, the more of the fires it needs."""
    fire_count = sum(map(len, patches))
    kept = patches[:1]
    for patch in patches[1:]:
        if len(patch) < FEWEST_FIRES_A_PATCH:
            break
        gap_m = KDTree(patch).query(np.vstack(kept))[0].min()
        least_share = LEAST_NEARBY_SHARE if gap_m <= NEARBY_M else LEAST_SHARE if gap_m <= FAR_M else LEAST_FAR_SHARE
        if len(patch) >= least_share * fire_count:
            kept.append(patch)
    return kept


def _hull(xy: np.ndarray, bin_m: float) -> shapely.Geometry:
    spacing_m = bin_m / 8
    points = shapely.multipoints(np.unique((xy / spacing_m).round(), axis=0) * spacing_m)
    edges_m = shapely.length(shapely.get_parts(shapely.delaunay_triangles(points, only_edges=True)))
    # GEOS takes the longest edge to keep as a share of the way from the shortest to the longest.
    ratio = np.interp(WIDEST_BAY_BINS * bin_m, [edges_m.min(), edges_m.max()], [0, 1]) if len(edges_m) else 1
    hull = shapely.concave_hull(points, ratio)
    return hull.buffer(bin_m).buffer((MARGIN_SHARE - 1) * bin_m).simplify(bin_m / 50)


def _on_land(hull: shapely.Geometry, xy: np.ndarray, bin_m: float, crs: str, centre_lon: float) -> shapely.Geometry:
    """The hull, cut off at the coast and at the borders that the fires keep to, and drawn out to those nearby."""
    frame = hull.buffer(4 * bin_m).simplify(bin_m / 4)
    bounds: Bounds = _in_degrees(frame.segmentize(bin_m), crs, centre_lon).bounds
    lakes = shapely.get_parts(_in_metres(land.lakes(bounds), crs))
    small_lakes = lakes[shapely.area(lakes) < SMALLEST_SEA_M2]
    ground = shapely.union_all([_in_metres(land.land(bounds), crs), *shapely.buffer(small_lakes, 1, quad_segs=1)])
    ground = ground.intersection(frame)
    shapely.prepare(ground)
    if shapely.dwithin(ground, shapely.points(xy[:: len(xy) // 1000 + 1]), 1000 * COAST_ERROR_KM).mean() < 0.5:
        return hull  # the study says that its fires lie in the sea

    borders = _in_metres(shapely.union(land.borders(bounds), land.state_borders(bounds)), crs)
    pieces = shapely.get_parts(ground.difference(borders.intersection(frame).buffer(BORDER_M, quad_segs=2)))
    home = shapely.multipolygons(_pieces_with_fires(pieces, hull, xy, crs))
    home = home.simplify(SHORE_M / 4).buffer(max(SHORE_M, 1.5 * BORDER_M), quad_segs=2)

    # Land between the fires and a coast or a border is taken in, unless a disc of a bin's radius fits there.
    open_land = home.difference(hull).simplify(bin_m / 50).buffer(-bin_m).buffer(1.5 * bin_m).difference(hull)
    parts = shapely.get_parts(home.intersection(hull.buffer(2 * bin_m)).difference(open_land))
    shapely.prepare(hull)
    outline = shapely.multipolygons(parts[shapely.intersects(hull, parts)])
    return _with_fires_just_outside(outline, xy).simplify(SHORE_M / 4)


def _pieces_with_fires(pieces: np.ndarray, hull: shapely.Geometry, xy: np.ndarray, crs: str) -> np.ndarray:
    """Of the pieces that the sea and the borders cut the land into: those that are the region's."""
    shapely.prepare(pieces)
    fire, piece = shapely.STRtree(pieces).query(shapely.points(xy))
    is_in_piece = shapely.intersects_xy(pieces[piece], *xy[fire].T)
    fire, piece = fire[is_in_piece], piece[is_in_piece]
    fire_counts = np.bincount(piece, minlength=len(pieces))
    area_in_hull = shapely.area(shapely.intersection(pieces, hull))
    expected_counts = fire_counts.sum() * area_in_hull / max(area_in_hull.sum(), 1)
    has_fires = (fire_counts > 0) & (fire_counts >= LEAST_DENSITY_SHARE * expected_counts)
    if not has_fires.any():
        return pieces
    burning = shapely.multipolygons(pieces[has_fires])
    shapely.prepare(burning)
    is_beyond = ~has_fires[piece]
    is_beyond[is_beyond] = ~shapely.dwithin(burning, shapely.points(xy[fire[is_beyond]]), SPILL_M)
    has_fires |= np.bincount(piece[is_beyond], minlength=len(pieces)) >= FEWEST_FIRES_BEYOND

    # An island may be too small to have had a fire. It belongs if its country does.
    is_large = shapely.area(pieces) > 0.01 * area_in_hull.sum()
    middles = gpd.GeoSeries(shapely.point_on_surface(pieces), crs=crs).to_crs(4326)
    country = np.array([countries.country_at(middle.x, middle.y) or "" for middle in middles])
    is_home_island = np.isin(country, country[has_fires]) & ~is_large
    return pieces[has_fires | is_home_island]


def _with_fires_just_outside(outline: shapely.Geometry, xy: np.ndarray) -> shapely.Geometry:
    """A fire on an islet or a spit that the coastline lacks, or on the border itself, is joined to the outline."""
    shapely.prepare(outline)
    outside = shapely.points(np.unique(xy[~shapely.intersects_xy(outline, *xy.T)], axis=0))
    nearby = outside[shapely.dwithin(outline, outside, 1000 * COAST_ERROR_KM)]
    bridges = shapely.buffer(shapely.shortest_line(outline, nearby), SHORE_M, quad_segs=2)
    return shapely.union_all([outline, *bridges])


def _in_metres(shape: shapely.Geometry, crs: str) -> shapely.Geometry:
    projected = gpd.GeoSeries([shape.segmentize(0.2)], crs=4326).to_crs(crs)
    return projected.make_valid(method="structure").iloc[0]


def _in_degrees(shape: shapely.Geometry, crs: str, centre_lon: float) -> shapely.Geometry:
    in_degrees = gpd.GeoSeries([shape], crs=crs).to_crs(4326).iloc[0]
    west, _, east, _ = in_degrees.bounds
    if east - west <= 180 or abs(centre_lon) < 90:
        return in_degrees
    return shapely.transform(in_degrees, lambda lon, lat: (lon % 360, lat), interleaved=False)
