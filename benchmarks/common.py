"""The size to run at, made-up studies of any size, and the way results are printed."""

import os
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

import firemap
from firemap.simulate.weather import season_weather
from firemap.store.results import Results
from firemap.weather.variables import READINGS

Size = TypeVar("Size")

TINY = bool(os.environ.get("FIREMAP_BENCHMARK_TINY"))


def sized(full: Size, tiny: Size) -> Size:
    return tiny if TINY else full


DEMO = Path(__file__).parents[1] / "data"
STUDY = """name = "Benchmark"
region = {{ boundary = "zones.gpkg", zones = {{ path = "zones.gpkg" }}, crs = "EPSG:3005", cell_km = {cell_km} }}
period = {{ season = ["04-01", "10-31"], train = [{first}, 2019], test = [2020, {last}] }}
fires = {{ path = "fires.csv", causes = {{ human = ["H"], lightning = ["L"] }} }}
weather = {{ path = "weather.csv" }}
occurrence = {{ models = {models} }}
"""
FIRST_TEST_SEASON = 2020
TRAINING_SEASONS = 4
FEWEST_MODELS = ("climatology", "logistic")
MODELS = sized(("constant", "climatology", "logistic", "gam"), FEWEST_MODELS)
FEWEST_CELLS = 144
CELLS = sized(2600, FEWEST_CELLS)  # about as many as British Columbia has of 20 km
SIDE_M = 1_000_000
ZONES = list("ABCDEF")
FIRES_A_SEASON = 1500
STATIONS = 10


def square_study(folder: Path, cells: int, test_seasons: int, models: tuple[str, ...] = MODELS) -> Results:
    return firemap.build_study(write_square(folder, cells, TRAINING_SEASONS, test_seasons, models), folder / "results")


def write_square(
    folder: Path, cells: int, train: int, test_seasons: int, models: tuple[str, ...], fwi: bool = False
) -> Path:
    """A region of 1,000 km square with about `cells` cells, six zones, and fires of two causes. Returns its study.

    Its stations report temperature, and with `fwi` all that the FWI System needs.
    """
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(1)
    cells_a_side = round(cells**0.5)
    cell_m = SIDE_M // cells_a_side
    # A side's length from the projection's origin it is all land. Fires at sea would be dropped.
    edges = (np.linspace(0, cells_a_side, len(ZONES) + 1) + cells_a_side) * cell_m
    zones = shapely.box(edges[:-1], edges[0], edges[1:], edges[-1])
    gpd.GeoDataFrame({"name": ZONES}, geometry=zones, crs=3005).to_file(folder / "zones.gpkg")

    def places(shares_of_a_side: np.ndarray) -> dict[str, np.ndarray]:
        return _in_degrees(*(edges[0] + shares_of_a_side * cells_a_side * cell_m))

    first_season = FIRST_TEST_SEASON - train
    last_season = FIRST_TEST_SEASON + test_seasons - 1
    days = pd.date_range(f"{first_season}-01-01", f"{last_season}-12-31")
    temp = 12 - 12 * np.cos(days.day_of_year.to_numpy() / 58) + random.normal(0, 4, len(days))

    fire_count = FIRES_A_SEASON * (train + test_seasons)
    danger = np.exp(temp / 5)
    fires = {
        "date": random.choice(days, fire_count, p=danger / danger.sum()),
        "cause": random.choice(["H", "L"], fire_count),
        **places(random.beta(2, 4, (2, fire_count))),
    }
    pd.DataFrame(fires).to_csv(folder / "fires.csv", index=False)

    stations = pd.DataFrame(places(random.random((2, STATIONS))))
    readings = stations.merge(pd.DataFrame({"date": days, "temp": temp}), "cross")
    readings["temp"] += random.normal(0, 3, len(readings))
    if fwi:
        readings["rh"] = (70 - readings["temp"] + random.normal(0, 12, len(readings))).clip(5, 100)
        readings["wind"] = random.gamma(4, 3, len(readings))
        readings["rain"] = random.gamma(0.2, 9, len(readings))
    readings.to_csv(folder / "weather.csv", index=False)

    study = folder / "study.toml"
    study.write_text(STUDY.format(cell_km=cell_m / 1000, first=first_season, last=last_season, models=list(models)))
    return study


def made_up_network(years: Iterable[int]) -> pd.DataFrame:
    """Noon readings from April to October at stations in central British Columbia, with the simulator's weather."""
    random = np.random.default_rng(1)
    offsets_m = random.uniform(-1, 1, (STATIONS, 2)) * [130_000, 70_000]
    elevation = random.uniform(600, 1200, STATIONS).round()
    names = [f"S{number}" for number in range(STATIONS)]
    x, y = (offsets_m + np.array([1_030_000, 990_000])).T
    stations = pd.DataFrame({"station": names, "elevation": elevation, **_in_degrees(x, y)}).round(4)
    seasons = []
    for year in years:
        dates = pd.date_range(f"{year}-04-01", f"{year}-10-31")
        weather = season_weather(random, dates.day_of_year.to_numpy(), offsets_m, elevation).readings
        rows = pd.DataFrame({"date": dates}).merge(stations, "cross")
        for name in READINGS:
            rows[name] = (weather[name].ravel() * random.lognormal(0, 0.04, len(rows))).round(1)
        seasons.append(rows.assign(rh=rows["rh"].clip(upper=100)))
    return pd.concat(seasons, ignore_index=True)


def _in_degrees(x: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    lon, lat = Transformer.from_crs(3005, 4326, always_xy=True).transform(x, y)
    return {"lat": lat, "lon": lon}


def has_r(package: str) -> bool:
    if not shutil.which("Rscript"):
        return False
    return subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True, check=False).returncode == 0


def seconds(action: Callable[[], object], repeats: int = 5) -> float:
    """The median time that `action` takes."""
    times = []
    for _ in range(sized(repeats, 1)):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_gigabytes() -> float:
    """Of this process's memory so far, as Linux counts it."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def report(what: str, ours: float, baseline: float, goal: str) -> None:
    print(f"{what}: {1000 * ours:,.0f} ms against {1000 * baseline:,.0f} ms, {baseline / ours:.2f}x as fast ({goal})")
