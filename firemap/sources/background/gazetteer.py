"""The towns that a study's maps name and search, and that its places are described by."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from firemap.geography import mercator
from firemap.inputs.headers import key
from firemap.sources.background.frame import Frame
from firemap.sources.drawing import DECIMALS, layers_drawn_as, population_columns
from firemap.sources.reading import Sources
from firemap.world import sphere, towns

COLUMNS = {"name": str, "lat": float, "lon": float, "population": float, "state": str, "built_in": bool}
MOST_DISTANT_TOWNS = 1500  # beyond the part of the frame that is drawn in detail
CELLS_TRIED = 20_000  # for their nearest towns; of a larger grid, a regular sample
BESIDE_REGION_KM = 1.5  # a port may lie so far beyond a simplified coast
SAME_PLACE_KM = 1.5  # whatever the two are called
NAMESAKE_KM = 15  # a town's position may be that of its hall, or the middle of its land


def town_table(sources: Sources, frame: Frame) -> pd.DataFrame:
    """In the order in which they get room on a map: the study's own and then the built-in, each the largest first."""
    table = _from_layers(sources, frame)
    if not sources.study.simulated:
        table = _merged(table, _built_in(frame))
    table = table.assign(lon=mercator.x_of(table["lon"], 0), is_unnamed=table["name"] == "")
    table = table.sort_values(["is_unnamed", "built_in", "population"], ascending=[True, True, False], kind="stable")
    region = frame.simple_boundary.buffer(BESIDE_REGION_KM * frame.km, quad_segs=1)
    shapely.prepare(region)
    table["in_region"] = shapely.contains(region, frame.points(table["lon"].to_numpy(), table["lat"].to_numpy()))
    return table[[*COLUMNS, "in_region"]].round(DECIMALS).reset_index(drop=True)


def _from_layers(sources: Sources, frame: Frame) -> pd.DataFrame:
    tables = [pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)]
    for layer in layers_drawn_as(sources, "town"):
        features = layer.features
        lon, lat = frame.grid.to_degrees(*shapely.get_coordinates(features.representative_point().array).T)
        populations = population_columns(features)
        columns = {
            "name": features["value"].fillna("").to_numpy() if layer.kind == "points" else "",
            "lat": lat,
            "lon": lon,
            "population": features[populations[0]].fillna(0).to_numpy() if populations else 0,
            "state": "",
            "built_in": False,
        }
        table = pd.DataFrame(columns).astype(COLUMNS)
        tables.append(table[shapely.intersects(frame.whole, frame.points(lon, lat))])
    return pd.concat(tables, ignore_index=True)


def _built_in(frame: Frame) -> pd.DataFrame:
    """Every town near the region or nearest to one of its cells, and the largest of the others."""
    found = towns.towns(frame.degrees)
    is_near = shapely.intersects(frame.near, frame.points(found["lon"].to_numpy(), found["lat"].to_numpy()))
    lon, lat = frame.grid.lon_lat
    every = max(1, len(lon) // CELLS_TRIED)
    nearest = towns.nearest_towns(lon[::every], lat[::every])
    kept = pd.concat([found[is_near], found[~is_near].head(MOST_DISTANT_TOWNS), nearest], ignore_index=True)
    kept = kept.drop_duplicates(["name", "lat", "state"])
    return kept.assign(built_in=True)[list(COLUMNS)].astype(COLUMNS).reset_index(drop=True)


def _merged(from_layers: pd.DataFrame, built_in: pd.DataFrame) -> pd.DataFrame:
    """A built-in town gives way to the same one in the study's layers, and lends it any population that it lacks."""
    tree = KDTree(sphere.in_space(built_in["lon"], built_in["lat"]))
    built_in_names = [key(name) for name in built_in["name"]]
    built_in_people = built_in["population"].to_numpy()
    population = from_layers["population"].to_numpy(copy=True)
    is_replaced = np.zeros(len(built_in), bool)
    for row, place in enumerate(sphere.in_space(from_layers["lon"], from_layers["lat"])):
        name = from_layers["name"].iloc[row]
        if not name:
            continue
        namesakes = [town for town in tree.query_ball_point(place, NAMESAKE_KM) if built_in_names[town] == key(name)]
        same = namesakes or tree.query_ball_point(place, SAME_PLACE_KM)
        is_replaced[same] = True
        population[row] = population[row] or built_in_people[same].max(initial=0)
    return pd.concat([from_layers.assign(population=population), built_in[~is_replaced]], ignore_index=True)
