"""Made-up studies of any size, and the way results are printed."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

import firemap
from firemap.store.results import Results

STUDY = """name = "Benchmark"
region = {{ boundary = "zones.gpkg", zones = {{ path = "zones.gpkg" }}, crs = "EPSG:3005", cell_km = {cell_km} }}
period = {{ season = ["04-01", "10-31"], train = [{first}, 2019], test = [2020, {last}] }}
fires = {{ path = "fires.csv", causes = {{ human = ["H"], lightning = ["L"] }} }}
weather = {{ path = "weather.csv" }}
occurrence = {{ models = {models} }}
"""
MODELS = ("constant", "climatology", "logistic", "gam")
SIDE_M = 1_000_000


def square_study(folder: Path, cells: int, test_seasons: int, models: tuple[str, ...] = MODELS) -> Results:
    return firemap.build_study(write_square(folder, cells, 4, test_seasons, models), folder / "results")


def write_square(
    folder: Path, cells: int, train: int, test_seasons: int, models: tuple[str, ...], fwi: bool = False
) -> Path:
    """A region of 1,000 km square with about `cells` cells, six zones, and 1,500 fires of two causes a season."""
    folder.mkdir(exist_ok=True)
    random, side = np.random.default_rng(1), round(cells**0.5)
    size = SIDE_M // side
    edges = (np.linspace(0, side, 7) + side // 2) * size
    zones = shapely.box(edges[:-1], edges[0], edges[1:], edges[-1])
    gpd.GeoDataFrame({"name": list("ABCDEF")}, geometry=zones, crs=3005).to_file(folder / "zones.gpkg")

    def places(shares: np.ndarray) -> dict[str, np.ndarray]:
        lon, lat = Transformer.from_crs(3005, 4326, always_xy=True).transform(*(edges[0] + shares * side * size))
        return {"lat": lat, "lon": lon}

    days = pd.date_range(f"{2020 - train}-01-01", f"{2019 + test_seasons}-12-31")
    heat = 12 - 12 * np.cos(days.day_of_year.to_numpy() / 58) + random.normal(0, 4, len(days))
    count, weights = 1500 * (train + test_seasons), np.exp(heat / 5)
    fires = {"date": random.choice(days, count, p=weights / weights.sum()), "cause": random.choice(["H", "L"], count)}
    pd.DataFrame(fires | places(random.beta(2, 4, (2, count)))).to_csv(folder / "fires.csv", index=False)
    stations = pd.DataFrame(places(random.random((2, 10)))).merge(pd.DataFrame({"date": days, "temp": heat}), "cross")
    stations["temp"] += random.normal(0, 3, len(stations))
    if fwi:
        stations["rh"] = (70 - stations["temp"] + random.normal(0, 12, len(stations))).clip(5, 100)
        stations["wind"], stations["rain"] = random.gamma([[4], [0.2]], [[3], [9]], (2, len(stations)))
    stations.to_csv(folder / "weather.csv", index=False)
    text = STUDY.format(cell_km=size / 1000, first=2020 - train, last=2019 + test_seasons, models=list(models))
    (folder / "study.toml").write_text(text)
    return folder / "study.toml"


def seconds(action: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(what: str, ours: float, baseline: float, goal: str) -> None:
    print(f"{what}: {1000 * ours:,.0f} ms against {1000 * baseline:,.0f} ms, {baseline / ours:.2f}x as fast ({goal})")
