"""Writing the district as the ordinary files that an agency would have, flaws included."""

from pathlib import Path
from string import Template

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely

from firemap.errors import InputError
from firemap.simulate.history import History
from firemap.simulate.land import PIXELS, PROJECTION, TOWNS, TRANSFORM, ZONES, Land, make_land
from firemap.simulate.mornings import write_mornings
from firemap.weather.variables import READINGS

BASES = [0, 1, 3, 5, 6]  # among the towns
LAST_SEASON = 2026
LAST_DAY = "2026-07-16"  # the last season is still going on


def write_district(folder: Path, seed: int, seasons: int, troubles: bool) -> Path:
    """Without `troubles` there is no trend, no clustering of human fires, and nothing amiss in the files."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: it exists and is not an empty folder. Name a new one.")
    if not 2 <= seasons <= 100:
        raise InputError(f"seasons must be from 2 to 100, but is {seasons}.")
    random = np.random.default_rng(seed)
    land = make_land(random)
    history = History(random, land, troubles)
    years = np.arange(LAST_SEASON - seasons + 1, LAST_SEASON + 1)
    happened = [history.season(year, year - years.mean()) for year in years.tolist()]
    fires, readings, strikes = (
        pd.concat([getattr(season, name) for season in happened], ignore_index=True)
        for name in ("fires", "readings", "strikes")
    )
    year = fires["date"].dt.year
    fires.insert(0, "id", year.astype(str) + "-" + (fires.groupby(year).cumcount() + 1).astype(str).str.zfill(3))
    if troubles:
        fires, readings = _flawed_fires(random, fires), _flawed_readings(random, readings)

    folder.mkdir(parents=True, exist_ok=True)
    for name, table in (("fires", fires), ("weather", readings), ("lightning", strikes)):
        table = table[table["date"].dt.normalize() <= LAST_DAY] if troubles else table
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
    if troubles:
        write_mornings(
            random, fires, readings, strikes, happened[-1].readings, pd.Timestamp(LAST_DAY), folder / "mornings"
        )
    _write_land(land, folder)
    truth = {name: np.concatenate([season.truth[name] for season in happened]) for name in happened[0].truth}
    truth = {name: values.astype("datetime64[D]" if name == "date" else "float32") for name, values in truth.items()}
    np.savez(folder / "truth.npz", allow_pickle=False, **truth)

    first_test = LAST_SEASON + 1 - max(1, seasons // 7)
    study = Template(Path(__file__).with_name("study.toml").read_text(encoding="utf-8"))
    split = {"first": years[0], "last_training": first_test - 1, "first_test": first_test, "last": LAST_SEASON}
    text = study.substitute(split, first_joint=years[-6:][0])
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def _flawed_fires(random: np.random.Generator, fires: pd.DataFrame) -> pd.DataFrame:
    fires = fires.copy()
    fires.loc[random.random(len(fires)) < 0.03, "cause"] = "Undetermined"
    fires.loc[random.random(len(fires)) < 0.004, ["lat", "lon"]] = np.nan
    return pd.concat([fires, fires[random.random(len(fires)) < 0.002]]).sort_index(kind="stable")


def _flawed_readings(random: np.random.Generator, readings: pd.DataFrame) -> pd.DataFrame:
    readings, date = readings.copy(), readings["date"]
    for name in READINGS:
        readings.loc[random.random(len(readings)) < 0.02, name] = np.nan
    readings.loc[random.integers(len(readings), size=2), "rain"] = 888.8
    month = readings.groupby(["station", date.dt.to_period("M")]).ngroup()
    station_down = (random.random(month.max() + 1) < 0.04)[month]
    network_down = date.between("2025-04-09", "2025-04-10") | date.between("2025-09-08", "2025-09-13")
    return readings[~station_down & ~network_down]


def _write_land(land: Land, folder: Path) -> None:
    towns = shapely.points(land.towns)
    for name, shapes, columns in (
        ("boundary", [land.boundary], {}),
        ("zones", land.zones, {"name": list(ZONES)}),
        ("towns", towns, {"name": list(TOWNS)}),
        ("bases", towns[BASES], {"name": [list(TOWNS)[number] for number in BASES]}),
        ("roads", land.roads, {}),
        ("lakes", land.lakes, {}),
    ):
        features = gpd.GeoDataFrame(columns, geometry=shapely.segmentize(shapes, 5000), crs=PROJECTION)
        features.to_crs(4326).to_file(folder / f"{name}.geojson", COORDINATE_PRECISION=6)
    for name, image in (("elevation", land.elevation), ("vegetation", land.cover)):
        layout = {"width": PIXELS, "height": PIXELS, "count": 1, "dtype": image.dtype, "compress": "deflate"}
        with rasterio.open(folder / f"{name}.tif", "w", crs=PROJECTION.to_wkt(), transform=TRANSFORM, **layout) as file:
            file.write(image, 1)
