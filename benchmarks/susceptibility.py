"""From aligned rasters to every map: `python -m benchmarks.susceptibility [MILLION_PIXELS] [dem]`.

By default it has the size of the study of Jaafari et al. (2019). With `dem`, four of the 12 factors come from the
heights and three from vectors.
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely
from affine import Affine
from pyproj import Transformer

import firemap
from benchmarks.common import report, seconds
from firemap.analyses.susceptibility.results.belief import Combiner, class_masses
from firemap.analyses.susceptibility.results.maps import MAPS
from firemap.geography.pixels import TILE
from firemap.store.bands import level_counts
from firemap.threads import in_parallel

TINY = bool(os.environ.get("FIREMAP_BENCHMARK_TINY"))  # only to check that it runs: no second process, no browser
MILLION_PIXELS = 0.01 if TINY else 18
FIRES = 100 if TINY else 1500
FACTORS = 12
RASTERS_WITH_DEM = 5
FACTORS_THAT_MATTER = 3
CLASSES = 5
DISCOUNT = 5
CRS = 32639
PIXEL_M = 30
WEST, NORTH = 400_000, 3_600_000
SQUARE_M_A_SHAPE = 1.5e8
STUDY = """name = "Benchmark"
region = {{ boundary = "boundary.gpkg", crs = "EPSG:32639" }}
period = {{ train = [2007, 2012], test = [2013, 2014] }}
fires = {{ path = "fires.csv" }}
layers = [{layers}]
susceptibility = {{ pixel_m = 30{terrain} }}
"""


def relief(random: np.random.Generator, side: int) -> np.ndarray:
    """Smooth at many scales, with a little roughness."""
    image = random.standard_normal((side, side), np.float32) * 0.004
    position = np.arange(side) / 4243  # 1 across the default size

    def sines(waves: int) -> np.ndarray:
        return np.sin(np.outer(position, random.normal(0, 6 * waves, 12)) + random.uniform(0, 7, 12))

    for waves in (2, 5, 13, 37, 101):
        down = sines(waves)
        across = sines(waves)
        image += (down / waves).astype(np.float32) @ across.T.astype(np.float32)
    return image


def write_raster(path: Path, image: np.ndarray) -> None:
    transform = Affine(PIXEL_M, 0, WEST, 0, -PIXEL_M, NORTH)
    with rasterio.open(path, "w", "GTiff", *image.shape, 1, CRS, transform, image.dtype, tiled=True) as file:
        file.write(image, 1)


def write_shapes(path: Path, shapes: np.ndarray | list) -> None:
    gpd.GeoDataFrame(geometry=shapes, crs=CRS).to_file(path)


def wandering_paths(random: np.random.Generator, side_m: float) -> np.ndarray:
    """Paths x 100 vertices x (x, y)."""
    count = max(round(side_m**2 / SQUARE_M_A_SHAPE), 1)
    starts = random.uniform(0, side_m, (count, 1, 2)) + np.array([WEST, NORTH - side_m])
    headings = random.normal(0, 150, (count, 1, 2))
    return starts + random.normal(headings, 100, (count, 100, 2)).cumsum(axis=1)


def write_study(folder: Path, side: int, with_dem: bool) -> Path:
    random = np.random.default_rng(1)
    side_m = side * PIXEL_M
    write_shapes(folder / "boundary.gpkg", [shapely.box(WEST, NORTH - side_m, WEST + side_m, NORTH)])

    row, column = random.integers(side, size=(2, 40 * FIRES))  # where fires may start
    liking = np.zeros(len(row))
    layers = []
    for number in range(RASTERS_WITH_DEM if with_dem else FACTORS):
        image = relief(random, side)
        if number < FACTORS_THAT_MATTER:
            liking += image[row, column]
        has_classes = number == 1
        image = np.digitize(image, np.linspace(-1, 1, 7)).astype(np.uint8) if has_classes else 1500 + 400 * image
        write_raster(folder / f"{number}.tif", image)
        categorical = str(has_classes).lower()
        layers.append(f'{{ name = "factor {number}", path = "{number}.tif", categorical = {categorical} }}')
    if with_dem:
        for name in ("roads", "rivers", "settlements"):
            paths = wandering_paths(random, side_m)
            shapes = shapely.points(paths[:, 0]) if name == "settlements" else shapely.linestrings(paths)
            write_shapes(folder / f"{name}.gpkg", shapes)
            layers.append(f'{{ name = "{name}", path = "{name}.gpkg" }}')

    burnt = np.argsort(liking + random.gumbel(size=len(row)))[-FIRES:]
    to_degrees = Transformer.from_crs(CRS, 4326, always_xy=True).transform
    lon, lat = to_degrees(WEST + (column[burnt] + 0.5) * PIXEL_M, NORTH - (row[burnt] + 0.5) * PIXEL_M)
    dates = random.choice(pd.date_range("2007-01-01", "2014-12-31"), FIRES)
    pd.DataFrame({"date": dates, "lat": lat, "lon": lon}).to_csv(folder / "fires.csv", index=False)
    terrain = ', dem = "factor 0", wind_from = 270' if with_dem else ""
    (folder / "study.toml").write_text(STUDY.format(layers=", ".join(layers), terrain=terrain))
    return folder / "study.toml"


def plain_belief(classes: np.ndarray, fire: np.ndarray) -> np.ndarray:
    """Whole arrays, layer by layer."""
    belief = 0.0
    disbelief = 0.0
    uncertainty = 1.0
    for layer in classes:
        pixels = np.bincount(layer, minlength=CLASSES)
        masses = class_masses(pixels, np.bincount(layer[fire], minlength=CLASSES), DISCOUNT).masses
        layer_belief = masses.belief[layer]
        layer_disbelief = masses.disbelief[layer]
        layer_uncertainty = masses.uncertainty[layer]
        agreement = 1 - belief * layer_disbelief - disbelief * layer_belief
        belief = (belief * (layer_belief + layer_uncertainty) + uncertainty * layer_belief) / agreement
        disbelief = (disbelief * (layer_disbelief + layer_uncertainty) + uncertainty * layer_disbelief) / agreement
        uncertainty = uncertainty * layer_uncertainty / agreement
    return belief


def tiled_belief(classes: np.ndarray, fire: np.ndarray) -> np.ndarray:
    tiles = np.array_split(classes, classes.shape[1] // TILE**2 + 1, axis=1)
    pixels = np.sum(in_parallel(level_counts, tiles), axis=0)
    with_fire = level_counts(classes[:, fire])
    combiner = Combiner([class_masses(*counts, DISCOUNT).masses for counts in zip(pixels, with_fire, strict=True)])
    return np.concatenate(in_parallel(lambda tile: combiner(tile).belief, tiles))


def time_combining(side: int) -> None:
    random = np.random.default_rng(1)
    breaks = [-1, -0.3, 0.3, 1]
    classes = np.array([np.digitize(relief(random, side), breaks).astype(np.uint8).ravel() for _ in range(FACTORS)])
    fire = random.integers(side**2, size=FIRES)
    beliefs = []
    ours = seconds(lambda: beliefs.append(tiled_belief(classes, fire)), 1)
    plain = seconds(lambda: beliefs.append(plain_belief(classes, fire)), 1)
    difference = np.abs(np.subtract(*beliefs)).max()
    report("Counting and combining the evidence", ours, plain, f"aim: 5x; they differ by {difference:.0e}")


def peak_gigabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # the other figure starts from the parent's peak
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def time_all_maps(study: str) -> None:
    out = Path(study).with_name("results")
    building = seconds(partial(firemap.build_study, study, out), 1)
    export = partial(firemap.export, out, "susceptibility_map", out.with_name("map.tif"))
    writing = sum(seconds(partial(export, model=name), 1) for name in MAPS)
    print(
        f"Build {building:.0f} s and {len(MAPS)} GeoTIFFs {writing:.0f} s, "
        f"{peak_gigabytes():.2f} GB at the peak (aim: 90 s, 3 GB)"
    )


def time_the_page(results: Path) -> None:
    from playwright.sync_api import expect

    from tests.browser.driver import Map, chromium, server, settle

    with server(sys.executable, "-m", "firemap", "serve", results) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 1000})
        page.goto(f"{address}/evidence")
        shown = Map(page)
        page.wait_for_timeout(3000)

        def repaint(action: Callable[[], object]) -> None:
            shown.element.evaluate("() => { window.before = pane.values }")
            action()
            shown.element.evaluate(
                "async () => { while (pane.values === before) await new Promise(requestAnimationFrame) }"
            )

        times = []
        for number in range(4):
            settle(page)
            switch = page.get_by_role("button", name=f"factor {number}", exact=True)
            times.append(seconds(partial(repaint, switch.click), 1))
        print(f"A factor switched, to the repainted map: {min(times):.2f} to {max(times):.2f} s")
        zoom = partial(shown.element.evaluate, "() => { map.setZoom(14) }")
        print(f"A zoom, to the sharp map: {seconds(partial(repaint, zoom), 1):.2f} s")
        expect(shown.element).to_have_attribute("data-step", "1")


def main() -> None:
    with_dem = "dem" in sys.argv
    sizes = [float(argument) for argument in sys.argv[1:] if argument != "dem"]
    million_pixels = sizes[0] if sizes else MILLION_PIXELS
    side = round((million_pixels * 1e6) ** 0.5)
    with tempfile.TemporaryDirectory() as scratch:
        study = write_study(Path(scratch), side, with_dem)
        if TINY:
            time_all_maps(str(study))
        else:
            # In a process of its own, so that the peak of memory is its alone.
            program = f"from {__spec__.name} import time_all_maps; time_all_maps({str(study)!r})"
            subprocess.run([sys.executable, "-c", program], check=True)
            time_the_page(study.with_name("results"))
    if not with_dem:
        time_combining(side)


if __name__ == "__main__":
    main()
