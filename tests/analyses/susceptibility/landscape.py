"""A tiny study with three layers that its fires follow."""

from pathlib import Path

import numpy as np
import shapely

from tests.tiny import CELL, ROWS, SOUTH, WEST, Tiny, degrees, write_raster, write_shapes

FORMAT_1 = Path(__file__).with_name("format-1.zip")  # results of a tiny study, as the first release wrote them
NORTH = SOUTH + ROWS * CELL
ROCK = 3
LAYERS = {
    "height": 'path = "height.tif"',
    "cover": 'path = "cover.tif"\ncategorical = true\nlabels = { 1 = "pine", 2 = "grass", 3 = "rock" }',
    "road": 'path = "road.gpkg"',
}


def hills(x, y):
    return 900 + 300 * np.sin((x - WEST) / 4000) * np.cos((y - SOUTH) / 5500) + (x - WEST) / 100


def landscape(folder, layers=tuple(LAYERS), settings=""):
    """Fires favour the road, high ground, and one hot spot that no layer shows. Rock has none."""
    tiny = Tiny(folder)
    random = np.random.default_rng(3)
    x, y = np.meshgrid(WEST + 250 + 500 * np.arange(100), NORTH - 250 - 500 * np.arange(80))
    cover = random.integers(1, 4, (20, 25)).repeat(4, 0).repeat(4, 1).astype("uint8")
    write_raster(folder / "height.tif", hills(x, y), 500)
    write_raster(folder / "cover.tif", np.where(x > WEST + 45_000, 9, cover).astype("uint8"), 500, nodata=9)
    write_shapes(folder / "road.gpkg", [shapely.LineString([(1, -1), (1, 5)])])
    hot_spot = np.where(np.hypot(x - WEST - 35_000, y - SOUTH - 10_000) < 4000, 21, 1)
    liking = np.exp(-np.abs(x - WEST - CELL) / 12_000 + hills(x, y) / 300) * hot_spot
    liking = np.where(cover == ROCK, 0, liking).ravel()
    pixel = random.choice(len(liking), len(tiny.fires), p=liking / liking.sum())
    tiny.fires["lon"], tiny.fires["lat"] = degrees((x.flat[pixel] - WEST) / CELL, (y.flat[pixel] - SOUTH) / CELL)
    tiny.text = tiny.text.split("causes =")[0]
    for name in layers:
        tiny.text += f'[[layers]]\nname = "{name}"\n{LAYERS[name]}\n'
    tiny.text += f"[susceptibility]\npixel_m = 500\n{settings}\n"
    return tiny
