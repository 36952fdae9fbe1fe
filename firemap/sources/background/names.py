"""Where the names of zones, and of the countries and states around them, may be written.

A name has many places, so that the map can choose one that is in view and clear of the towns.
"""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from firemap.geography import mercator
from firemap.geography.layers import LINE, POLYGON
from firemap.sources.background.coast import Shore
from firemap.sources.background.frame import Frame, parts_of
from firemap.world import countries, towns

PLACES_A_ZONE = 120
PLACES_IN_ALL_ZONES = 3000
PLACES_AROUND = 6000  # over the whole frame, sea included
LEAST_ROOM = 0.01  # of the region's length
LONG_NAME = 16  # letters
SHORTEST_NAME = 3
FEWEST_NAMES_SHORTENED = 3
LINKING_WORDS = {"of", "de", "del", "du", "des", "do", "da", "dos", "das", "di"}

Name = dict[str, Any]


def zone_names(frame: Frame, zones: dict[str, shapely.Geometry]) -> list[Name]:
    """The largest zone first."""
    count = min(PLACES_A_ZONE, PLACES_IN_ALL_ZONES // max(len(zones), 1))
    short_name = dict(zip(zones, without_shared_words(list(zones)), strict=True))
    names = []
    for name, area in sorted(zones.items(), key=lambda zone: -zone[1].area):
        parts = parts_of(area, POLYGON)
        if not len(parts):
            continue
        mainland = parts[shapely.area(parts).argmax()]
        lattice = _lattice(mainland.bounds, np.sqrt(max(mainland.area, mainland.envelope.area / 20) / count))
        shapely.prepare(mainland)
        points = np.append(lattice[shapely.contains(mainland, lattice)], mainland.representative_point())
        names.append(_name(frame, short_name[name], "zone", points, shapely.distance(points, mainland.boundary)))
    return names


def without_shared_words(names: list[str]) -> list[str]:
    """Long names lose the words that all of them start or end with, which would only hide the data.

    >>> without_shared_words(["Región del Maule", "Región de La Araucanía", "Región Metropolitana"])
    ['Maule', 'La Araucanía', 'Metropolitana']
    >>> without_shared_words(["Coastal Fire Centre", "Cariboo Fire Centre", "Prince George Fire Centre"])
    ['Coastal', 'Cariboo', 'Prince George']
    >>> without_shared_words(["Protection District 1", "Protection District 2", "Protection District 3"])[0]
    'Protection District 1'
    """
    if len(names) < FEWEST_NAMES_SHORTENED or max(map(len, names)) <= LONG_NAME:
        return names
    words = [name.split() for name in names]
    while min(map(len, words)) > 1 and len({of_name[-1] for of_name in words}) == 1:
        words = [of_name[:-1] for of_name in words]
    while min(map(len, words)) > 1 and len({of_name[0] for of_name in words}) == 1:
        words = [of_name[2:] if of_name[1] in LINKING_WORDS else of_name[1:] for of_name in words]
    shortened = [" ".join(of_name) for of_name in words]
    are_telling = len(set(shortened)) == len(names) and min(map(len, shortened)) >= SHORTEST_NAME
    return shortened if are_telling else names


def neighbour_names(
    frame: Frame, shore: Shore, borders: shapely.Geometry, state_borders: shapely.Geometry
) -> list[Name]:
    """Borders are only lines, so a place is in the country and state of its nearest town, if none runs between them."""
    points = _lattice(frame.whole.bounds, np.sqrt(frame.whole.area / PLACES_AROUND))
    shapely.prepare([shore.land, shore.region])
    points = points[shapely.contains(shore.land, points)]
    places = _nearest_towns(points)
    places["point"] = points
    places["is_in_region"] = shapely.contains(shore.region, points)
    to_town = shapely.shortest_line(points, frame.points(places["lon"].to_numpy(), places["lat"].to_numpy()))

    def with_room(*lines: shapely.Geometry) -> pd.DataFrame:
        """The places that are on their town's side of the lines and of the sea, with the distance to the nearest."""
        barriers = _edges(shore.land.boundary, *lines)
        is_cut_off = np.isin(np.arange(len(points)), barriers.query(to_town, "intersects")[0])
        room = np.minimum(_distance(points, barriers), _distance(points, _edges(shore.region.boundary)))
        return places.assign(room=room)[~is_cut_off]

    in_countries = with_room(borders)
    in_countries["area"] = in_countries["country"].map(countries.country_name)
    in_states = with_room(borders, state_borders).rename(columns={"state": "area"})
    is_divided = in_states["country"].isin(_nearest_towns(shapely.centroid(parts_of(state_borders, LINE)))["country"])
    is_the_region = in_states.groupby("area")["is_in_region"].transform("mean") > 0.5
    in_states = in_states[is_divided & ~is_the_region & (in_states["area"] != "")]
    return _names_outside(frame, in_countries, "country") + _names_outside(frame, in_states, "state")


def _names_outside(frame: Frame, places: pd.DataFrame, kind: str) -> list[Name]:
    places = places[~places["is_in_region"] & (places["room"] > LEAST_ROOM * frame.length)]
    return [
        _name(frame, area, kind, of_area["point"].to_numpy(), of_area["room"].to_numpy())
        for (_, area), of_area in places.groupby(["country", "area"])
    ]


def _name(frame: Frame, name: str, kind: str, points: np.ndarray, room: np.ndarray) -> Name:
    """Each place is its x, its y and its distance from the area's edge, in steps."""
    places = np.column_stack([shapely.get_coordinates(points), room]) / frame.step
    return {"name": name, "kind": kind, "places": places.round().astype(int).tolist()}


def _lattice(bounds: tuple[float, ...], spacing: float) -> np.ndarray:
    west, south, east, north = bounds
    x, y = np.meshgrid(np.arange(west + spacing / 2, east, spacing), np.arange(south + spacing / 2, north, spacing))
    return shapely.points(x.ravel(), y.ravel())


def _nearest_towns(points: np.ndarray) -> pd.DataFrame:
    x, y = shapely.get_coordinates(points).T
    return towns.nearest_towns(x, mercator.latitude_of(y))


def _edges(*lines: shapely.Geometry) -> shapely.STRtree:
    """Their straight pieces, among which the nearest is found far sooner than along a whole coast."""
    parts = np.concatenate([parts_of(line, LINE) for line in lines])
    vertices, line_of_vertex = shapely.get_coordinates(parts, return_index=True)
    ends = np.stack([vertices[:-1], vertices[1:]], axis=1)
    return shapely.STRtree(shapely.linestrings(ends[line_of_vertex[:-1] == line_of_vertex[1:]]))


def _distance(points: np.ndarray, edges: shapely.STRtree) -> np.ndarray:
    distance = np.full(len(points), np.inf)
    (measured, _), found = edges.query_nearest(points, return_distance=True, all_matches=False)
    distance[measured] = found
    return distance
