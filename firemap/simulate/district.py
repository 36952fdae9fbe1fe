"""Writing the district as the ordinary files that an agency would have, flaws included."""

from collections.abc import Sequence
from pathlib import Path
from string import Template

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely

from firemap.errors import InputError
from firemap.simulate.history import History, Season
from firemap.simulate.land import PIXELS, PROJECTION, TOWNS, TRANSFORM, ZONES, Land, make_land
from firemap.simulate.mornings import write_mornings
from firemap.simulate.records import perfect_records, with_flaws

BASES = ["Alder Crossing", "Port Merganser", "Flint Ridge", "Kettle Falls Mill", "North Landing"]  # among the towns
LAST_SEASON = 2026
LAST_DAY = pd.Timestamp("2026-07-16")  # the last season is still going on
FEWEST_SEASONS = 2
MOST_SEASONS = 100
SEASONS_PER_TEST_SEASON = 7
JOINT_SEASONS = 6  # that the model of count and size takes
LONGEST_SEGMENT_M = 5000  # so that lines keep their shape in degrees


def write_district(folder: Path, seed: int, seasons: int, troubles: bool) -> Path:
    """Returns the study file.

    Without `troubles` there is no trend, no clustering of human fires, and nothing amiss in the files.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("it exists and is not an empty folder.", file=folder, remedy="Name a new one.")
    if not FEWEST_SEASONS <= seasons <= MOST_SEASONS:
        raise InputError(f"seasons must be from {FEWEST_SEASONS} to {MOST_SEASONS}, but is {seasons}.")

    random = np.random.default_rng(seed)
    land = make_land(random)
    history = History(random, land, troubles)
    years = list(range(LAST_SEASON - seasons + 1, LAST_SEASON + 1))
    middle_year = (years[0] + years[-1]) / 2
    true_seasons = [history.season(year, year - middle_year) for year in years]

    records = perfect_records(true_seasons)
    if troubles:
        records = with_flaws(random, records)
        write_mornings(random, records, true_seasons[-1].readings, LAST_DAY, folder / "mornings")
        records = records.through(LAST_DAY)
    records.write(folder)
    _write_land(land, folder)
    _write_truth(true_seasons, folder / "truth.npz")
    study = folder / "study.toml"
    study.write_text(_study_text(years), encoding="utf-8")
    return study


def _study_text(years: list[int]) -> str:
    test_seasons = max(1, len(years) // SEASONS_PER_TEST_SEASON)
    first_test = years[-test_seasons]
    template = Template(Path(__file__).with_name("study.toml").read_text(encoding="utf-8"))
    return template.substitute(
        first=years[0],
        last_training=first_test - 1,
        first_test=first_test,
        last=years[-1],
        first_joint=min(years[-JOINT_SEASONS:]),
    )


def _write_truth(seasons: list[Season], path: Path) -> None:
    np.savez(
        path,
        allow_pickle=False,
        human=np.concatenate([season.human_probability for season in seasons]).astype("float32"),
        lightning=np.concatenate([season.lightning_probability for season in seasons]).astype("float32"),
        ffmc=np.concatenate([season.ffmc for season in seasons]).astype("float32"),
        date=np.concatenate([season.dates for season in seasons]).astype("datetime64[D]"),
    )


def _write_land(land: Land, folder: Path) -> None:
    towns = dict(zip(TOWNS, shapely.points(land.towns), strict=True))
    _write_shapes(folder / "boundary.geojson", [land.boundary])
    _write_shapes(folder / "zones.geojson", land.zones, name=list(ZONES))
    _write_shapes(folder / "towns.geojson", list(towns.values()), name=list(towns))
    _write_shapes(folder / "bases.geojson", [towns[name] for name in BASES], name=BASES)
    _write_shapes(folder / "roads.geojson", land.roads)
    _write_shapes(folder / "lakes.geojson", land.lakes)
    _write_raster(folder / "elevation.tif", land.elevation)
    _write_raster(folder / "vegetation.tif", land.cover)


def _write_shapes(path: Path, shapes: Sequence[shapely.Geometry], **columns: list[str]) -> None:
    features = gpd.GeoDataFrame(columns, geometry=shapely.segmentize(shapes, LONGEST_SEGMENT_M), crs=PROJECTION)
    features.to_crs(4326).to_file(path, COORDINATE_PRECISION=6)


def _write_raster(path: Path, image: np.ndarray) -> None:
    layout = {"width": PIXELS, "height": PIXELS, "count": 1, "dtype": image.dtype, "compress": "deflate"}
    with rasterio.open(path, "w", crs=PROJECTION.to_wkt(), transform=TRANSFORM, **layout) as file:
        file.write(image, 1)
