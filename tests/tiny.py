"""A study of 20 square cells that builds in a second or two, for tests to vary."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely
from affine import Affine
from pyproj import Transformer
from scipy import signal

import firemap

CRS = "EPSG:3005"
WEST, SOUTH, CELL = 1_000_000, 800_000, 10_000
COLUMNS, ROWS = 5, 4
FIRE_STATIONS = {
    "Alder": (0.5, 0.5),
    "Birch": (4.5, 0.5),
    "Cedar": (0.5, 3.5),
    "Dune": (4.5, 3.5),
    "Elm": (2.5, 1.5),
    "Fir": (2.5, 3.5),
}
STUDY = """name = "Tiny"

[region]
boundary = "boundary.gpkg"
zones = { path = "zones.gpkg", name = "name" }
crs = "EPSG:3005"
cell_km = 10

[period]
season = ["05-01", "06-30"]
train = [2015, 2018]
test = [2019, 2020]

[fires]
path = "fires.csv"
causes = { human = ["H"], lightning = ["L"] }

[weather]
path = "weather.csv"

[occurrence]
models = ["constant", "climatology", "logistic"]
"""


def degrees(column, row):
    """(lon, lat) of a place given in cells east and north of the region's corner."""
    return Transformer.from_crs(CRS, 4326, always_xy=True).transform(WEST + column * CELL, SOUTH + row * CELL)


def in_cells(shape):
    return shapely.transform(shape, lambda points: points * CELL + [WEST, SOUTH])


def write_shapes(path, shapes, crs=CRS, **columns):
    path.unlink(missing_ok=True)
    gpd.GeoDataFrame(columns, geometry=[in_cells(shape) for shape in shapes], crs=crs).to_file(path)


def write_raster(path, image, pixel, crs=CRS, nodata=None, west=WEST):
    transform = Affine(pixel, 0, west, 0, -pixel, SOUTH + ROWS * CELL)
    with rasterio.open(path, "w", "GTiff", *image.shape[::-1], 1, crs, transform, image.dtype, nodata) as file:
        file.write(image, 1)


class Tiny:
    def __init__(self, folder: Path):
        self.folder, self.out, self.text = folder, folder / "results", STUDY
        random = np.random.default_rng(4)
        write_shapes(folder / "boundary.gpkg", [shapely.box(0, 0, COLUMNS, ROWS)])
        zones = [shapely.box(0, 0, 2.4, ROWS), shapely.box(2.4, 0, COLUMNS, ROWS)]
        write_shapes(folder / "zones.gpkg", zones, name=["West", "East"])
        days = pd.date_range("2015-01-01", "2020-12-31")
        summers = days[days.month.isin([5, 6])]
        lon, lat = degrees(random.uniform(0, COLUMNS, 900), random.uniform(0, ROWS, 900))
        self.fires = pd.DataFrame(
            {
                "date": np.sort(random.choice(summers.strftime("%Y-%m-%d"), 900)),
                "lat": lat.round(5),
                "lon": lon.round(5),
                "cause": random.choice(["H", "L", "U"], 900, p=[0.6, 0.35, 0.05]),
                "size": random.lognormal(size=900).round(2),
            }
        )
        stations = []
        for name, place in (("A", (0.5, 0.5)), ("B", (4, 1)), ("C", (2, 3.5))):
            lon, lat = np.round(degrees(*place), 4)
            temp, rain = random.normal(18, 5, len(days)), random.exponential(4, len(days)) - 4
            readings = {"temp": temp.round(1), "rain": rain.clip(0, 20).round(1)}
            stations.append(
                pd.DataFrame({"station": name, "date": days.astype(str), "lat": lat, "lon": lon} | readings)
            )
        self.weather = pd.concat(stations, ignore_index=True)

    def edit(self, old, new):
        assert old in self.text
        self.text = self.text.replace(old, new)

    def use_every_model(self):
        """With small ensembles."""
        small = "settings.bagged_trees.trees = 20\nsettings.random_forest.trees = 20\n"
        small += "settings.neural_nets = { networks = 3, epochs = 10, calibration = 'gam' }"
        self.edit('models = ["constant", "climatology", "logistic"]', small)

    def use_fire_weather(self, months=range(1, 13)):
        """Six stations with all four readings, which rise and fall together, to the end of 2021. Fires follow them."""
        random = np.random.default_rng(5)
        days = pd.date_range("2015-01-01", "2021-12-31")
        heat = signal.lfilter([0.6], [1, -0.8], random.normal(size=len(days)))
        showers = np.maximum(random.normal(-0.6 - heat), 0) ** 2 * 3
        stations = []
        for name, place in FIRE_STATIONS.items():
            lon, lat = np.round(degrees(*place), 4)
            readings = {
                "temp": 19 + 4 * heat + random.normal(size=len(days)),
                "rh": (47 - 10 * heat + random.normal(0, 5, len(days))).clip(8, 100),
                "wind": random.gamma(6, 2.2, len(days)),
                "rain": showers * random.uniform(0.5, 1.5, len(days)),
            }
            table = pd.DataFrame(readings).round(1)
            stations.append(
                table.assign(station=name, date=days.astype(str), lat=lat, lon=lon)[days.month.isin(months)]
            )
        self.every_day = pd.concat(stations).sort_values(["date", "station"], ignore_index=True)
        self.weather = self.every_day[self.every_day["date"] < "2021"].copy()
        in_summer = days.month.isin([5, 6]) & (days.year < 2021)
        weights = np.exp(heat - showers / 3)[in_summer]
        self.fires["date"] = np.sort(
            random.choice(days[in_summer].astype(str), len(self.fires), p=weights / weights.sum())
        )

    def season_after(self, year=2021):
        """The weather and fires of a season after the study's."""
        tables = (table[table["date"].between("2016-05-01", "2016-06-30")] for table in (self.weather, self.fires))
        return [table.assign(date=table["date"].str.replace("2016", str(year))) for table in tables]

    def write(self):
        self.fires.to_csv(self.folder / "fires.csv", index=False)
        self.weather.to_csv(self.folder / "weather.csv", index=False)
        (self.folder / "study.toml").write_text(self.text, encoding="utf-8")
        return self.folder / "study.toml"

    def build(self):
        return firemap.build_study(self.write(), self.out)
