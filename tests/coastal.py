"""The tiny study, moved to any real place."""

import geopandas as gpd
import shapely
from pyproj import Transformer

from firemap.world.land import km_offshore
from tests import tiny

LISBON = (-9.2, 38.75)  # the region's west is open sea


def tiny_at(folder, lon, lat):
    """Its 50 by 40 km are centred there."""
    study = tiny.Tiny(folder)
    east = tiny.WEST + tiny.COLUMNS * tiny.CELL / 2
    north = tiny.SOUTH + tiny.ROWS * tiny.CELL / 2
    crs = f"+proj=laea +lon_0={lon} +lat_0={lat} +x_0={east} +y_0={north} +datum=WGS84 +units=m"
    for name in ("boundary.gpkg", "zones.gpkg"):
        gpd.read_file(folder / name).set_crs(crs, allow_override=True).to_file(folder / name)
    to_metres = Transformer.from_crs(4326, tiny.CRS, always_xy=True).transform
    to_degrees = Transformer.from_crs(crs, 4326, always_xy=True).transform
    for table in (study.fires, study.weather):
        table["lon"], table["lat"] = to_degrees(*to_metres(table["lon"], table["lat"]))
    study.edit(f'crs = "{tiny.CRS}"', f'crs = "{crs}"')
    return study


def add_layer(study, layer, shapes, **columns):
    """`shapes` are in degrees."""
    gpd.GeoDataFrame(columns, geometry=shapes, crs=4326).to_file(study.folder / f"{layer}.gpkg")
    study.text += f'\n[[layers]]\nname = "{layer}"\npath = "{layer}.gpkg"\n'


def lisbon(folder):
    """With two towns of its own: one that is built in too, and one whose name would be markup."""
    study = tiny_at(folder, *LISBON)
    keep_fires_ashore(study)
    places = [shapely.Point(-9.39, 38.80), shapely.Point(-9.27, 38.88)]
    add_layer(study, "towns", places, name=["SINTRA", "<b>Moinho</b> & Água"])
    return study


def keep_fires_ashore(study):
    study.fires = study.fires[km_offshore(study.fires["lon"], study.fires["lat"]) == 0]
