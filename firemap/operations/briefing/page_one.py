"""What the sheet's first page holds, and how much of it the maps get. Lengths are in CSS pixels on paper."""

from collections.abc import Iterator
from typing import NamedTuple

from firemap.operations.briefing.content import Briefing

ZONE_COUNTS = (21, 17, 14, 11, 9, 7, 5, 3)  # rows, tried in turn where page one cannot hold them all
MOST_ROWS_SQUEEZED = 8  # up to which smaller type is better than a second page
SMALLER_SCALES = (0.97, 0.92, 0.87)
SMALL_MAP_CAPTION = 14
LEGEND_HEIGHT = 36
WIDEST_SHAPE = 1.4  # the map's width over its height
WIDE_SHAPE = 1.1  # from which the small maps may have a row of their own
TALL_SHAPE = 0.6  # under which they stand three abreast
LEAST_HEIGHT = 215
MOST_HEIGHT = 385
MOST_HEIGHT_ALONE = 500  # with no small maps beside it
WIDTH_BESIDE_SMALL_MAPS = 360
WIDTH_OVER_SMALL_MAPS = 500
ROW_OF_SMALL_MAPS = 104  # its height


class Plan(NamedTuple):
    """What is not on page one follows it."""

    row_count: int  # of zones, with the whole region
    has_days_ahead: bool
    scale: float = 1  # of the type, and of all else


class MapRoom(NamedTuple):
    width: float
    height: float
    small_height: float = 0
    small_maps: str = "beside"  # or "beside tall", or "below": their style classes


LEAST_ROOM = MapRoom(WIDTH_BESIDE_SMALL_MAPS, LEAST_HEIGHT)


def plans(row_count: int) -> Iterator[Plan]:
    """From the fullest first page down."""
    if row_count <= max(ZONE_COUNTS):
        yield Plan(row_count, has_days_ahead=True)
        if row_count <= MOST_ROWS_SQUEEZED:
            yield from (Plan(row_count, has_days_ahead=True, scale=scale) for scale in SMALLER_SCALES)
        yield Plan(row_count, has_days_ahead=False)
    for count in ZONE_COUNTS:
        if count < row_count:
            yield Plan(count, has_days_ahead=False)


def foremost_zones(briefing: Briefing, plan: Plan) -> list[str]:
    """The region, and then the zones of the highest levels. Among equals, the busiest."""
    table = briefing.zones
    rank_of_level = {level: rank for rank, level in enumerate(briefing.level_names)}
    rank = table["level"].map(rank_of_level).fillna(len(rank_of_level))  # no data must not pass for quiet
    highest = rank.iloc[1:].sort_values(ascending=False, kind="stable").index[: plan.row_count - 1]
    return [table["zone"].iloc[0], *table["zone"][highest]]


def map_rooms(spare: float, shape: float, has_small_maps: bool) -> Iterator[MapRoom]:
    """The largest first. A wider map leaves the lists beside it less width, so only the last is sure to fit.

    `spare` is what the page has left with the LEAST_ROOM, and `shape` is the region's width over its height.
    """
    available = LEAST_HEIGHT + max(spare, 0)
    map_shape = min(shape, WIDEST_SHAPE)
    over_small_maps = available - ROW_OF_SMALL_MAPS * has_small_maps
    height = min(over_small_maps, WIDTH_OVER_SMALL_MAPS / map_shape, MOST_HEIGHT_ALONE)
    if (shape > WIDE_SHAPE or not has_small_maps) and height * map_shape > WIDTH_BESIDE_SMALL_MAPS:
        yield MapRoom(height * map_shape, height, ROW_OF_SMALL_MAPS - SMALL_MAP_CAPTION, "below")

    height = min(available, WIDTH_BESIDE_SMALL_MAPS / map_shape, MOST_HEIGHT)
    is_tall = shape < TALL_SHAPE
    small_height = (height + LEGEND_HEIGHT) / (2 if is_tall else 3) - SMALL_MAP_CAPTION
    yield MapRoom(WIDTH_BESIDE_SMALL_MAPS, height, small_height, "beside tall" if is_tall else "beside")
