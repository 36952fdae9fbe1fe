"""The paper's size, from aligned rasters to every map: `python -m benchmarks.susceptibility [MILLION_PIXELS] [dem]`.

With `dem`, four of the 12 factors come from the heights and three from vectors.
"""

import resource
import subprocess
import sys
import tempfile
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
from firemap.analyses.susceptibility.results import models
from firemap.analyses.susceptibility.results.belief import Combiner, class_masses
from firemap.store.bands import level_counts
from firemap.threads import in_parallel

CRS, PIXEL, WEST, NORTH, FIRES, CLASSES = 32639, 30, 400_000, 3_600_000, 1500, 5
STUDY = """name = "Benchmark"
region = {{ boundary = "boundary.gpkg", crs = "EPSG:32639" }}
period = {{ train = [2007, 2012], test = [2013, 2014] }}
fires = {{ path = "fires.csv" }}
layers = [{layers}]
susceptibility = {{ pixel_m = 30{more} }}
"""


def relief(random: np.random.Generator, side: int) -> np.ndarray:
    """Smooth at many scales, with a little roughness."""
    image = random.standard_normal((side, side), np.float32) * 0.004
    for waves in (2, 5, 13, 37, 101):
        down, across = (
            np.sin(np.outer(np.arange(side) / 4243, random.normal(0, 6 * waves, 12)) + random.uniform(0, 7, 12))
            for _ in range(2)
        )
        image += (down / waves).astype(np.float32) @ across.T.astype(np.float32)
    return image


def write_study(folder: Path, side: int, dem: bool) -> Path:
    random, length, layers = np.random.default_rng(1), side * PIXEL, []
    row, column = random.integers(side, size=(2, 40 * FIRES))
    liking = np.zeros(len(row))
    for number in range(5 if dem else 12):
        image, classes = relief(random, side), number == 1
        liking += image[row, column] * (number < 3)
        image = np.digitize(image, np.linspace(-1, 1, 7)).astype(np.uint8) if classes else 1500 + 400 * image
        layout = {
            "crs": CRS,
            "transform": Affine(PIXEL, 0, WEST, 0, -PIXEL, NORTH),
            "tiled": True,
            "dtype": image.dtype,
        }
        with rasterio.open(folder / f"{number}.tif", "w", "GTiff", side, side, 1, **layout) as file:
            file.write(image, 1)
        layers.append(f'{{ name = "factor {number}", path = "{number}.tif", categorical = {str(classes).lower()} }}')
    shapes = {"boundary": [shapely.box(WEST, NORTH - length, WEST + length, NORTH)]}
    for name in ("roads", "rivers", "settlements") * dem:
        starts = random.uniform(0, length, (round(length**2 / 1.5e8), 1, 2)) + np.array([WEST, NORTH - length])
        paths = starts + random.normal(random.normal(0, 150, (len(starts), 1, 2)), 100, (len(starts), 100, 2)).cumsum(1)
        shapes[name] = shapely.points(starts[:, 0]) if name == "settlements" else shapely.linestrings(paths)
        layers.append(f'{{ name = "{name}", path = "{name}.gpkg" }}')
    for name, own in shapes.items():
        gpd.GeoDataFrame(geometry=own, crs=CRS).to_file(folder / f"{name}.gpkg")
    burnt = np.argsort(liking + random.gumbel(size=len(row)))[-FIRES:]
    to_degrees = Transformer.from_crs(CRS, 4326, always_xy=True).transform
    lon, lat = to_degrees(WEST + (column[burnt] + 0.5) * PIXEL, NORTH - (row[burnt] + 0.5) * PIXEL)
    dates = random.choice(pd.date_range("2007-01-01", "2014-12-31"), FIRES)
    pd.DataFrame({"date": dates, "lat": lat, "lon": lon}).to_csv(folder / "fires.csv", index=False)
    (folder / "study.toml").write_text(
        STUDY.format(layers=", ".join(layers), more=', dem = "factor 0", wind_from = 270' * dem)
    )
    return folder / "study.toml"


def plain_belief(classes: np.ndarray, fire: np.ndarray) -> np.ndarray:
    """Whole arrays, layer by layer."""
    belief, disbelief, uncertainty = 0.0, 0.0, 1.0
    for layer in classes:
        masses = class_masses(np.bincount(layer, minlength=CLASSES), np.bincount(layer[fire], minlength=CLASSES), 5)[0]
        b, d, u = masses.belief[layer], masses.disbelief[layer], masses.uncertainty[layer]
        k = 1 - belief * d - disbelief * b
        belief, disbelief = (belief * (b + u) + uncertainty * b) / k, (disbelief * (d + u) + uncertainty * d) / k
        uncertainty = uncertainty * u / k
    return belief


def tiled_belief(classes: np.ndarray, fire: np.ndarray) -> np.ndarray:
    parts = np.array_split(classes, classes.shape[1] // 512**2 + 1, axis=1)
    counts = np.sum(in_parallel(level_counts, parts), axis=0), level_counts(classes[:, fire])
    combiner = Combiner([class_masses(pixels, burnt, 5)[0] for pixels, burnt in zip(*counts, strict=True)])
    return np.concatenate(in_parallel(lambda part: combiner(part).belief, parts))


def all_maps(study: str) -> None:
    """In a process of its own, so that the peak of memory is its alone."""
    out = Path(study).with_name("results")
    building = seconds(partial(firemap.build_study, study, out), 1)
    exports = [
        partial(firemap.export, out, "susceptibility_map", out.with_name("map.tif"), model=m) for m in models.MAPS
    ]
    writing = sum(seconds(export, 1) for export in exports)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    if Path("/proc/self/status").exists():  # the other figure starts from the parent's peak
        peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1e6
    print(f"Build {building:.0f} s and seven GeoTIFFs {writing:.0f} s, {peak:.2f} GB at the peak (aim: 90 s, 3 GB)")


def in_a_browser(results: Path) -> None:
    from playwright.sync_api import expect

    from tests.browser.driver import Map, chromium, server, settle

    with server(sys.executable, "-m", "firemap", "serve", results) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 1000})
        page.goto(f"{address}/evidence")
        shown, times = Map(page), []
        page.wait_for_timeout(3000)

        def repaint(action: object) -> None:
            shown.element.evaluate("() => { window.before = pane.values }")
            action()
            shown.element.evaluate(
                "async () => { while (pane.values === before) await new Promise(requestAnimationFrame) }"
            )

        for number in range(4):
            settle(page)
            times.append(
                seconds(partial(repaint, page.get_by_role("button", name=f"factor {number}", exact=True).click), 1)
            )
        print(f"A factor switched, to the repainted map: {min(times):.2f} to {max(times):.2f} s")
        zoom = partial(shown.element.evaluate, "() => { map.setZoom(14) }")
        print(f"A zoom, to the sharp map: {seconds(partial(repaint, zoom), 1):.2f} s")
        expect(shown.element).to_have_attribute("data-step", "1")


def main() -> None:
    side, dem = round((float((*sys.argv[1:], 18)[0]) * 1e6) ** 0.5), "dem" in sys.argv
    with tempfile.TemporaryDirectory() as scratch:
        study = write_study(Path(scratch), side, dem)
        subprocess.run(
            [sys.executable, "-c", f"from {__spec__.name} import all_maps; all_maps({str(study)!r})"], check=True
        )
        in_a_browser(study.with_name("results"))
    if not dem:
        random = np.random.default_rng(1)
        classes = np.array(
            [np.digitize(relief(random, side), [-1, -0.3, 0.3, 1]).astype(np.uint8).ravel() for _ in range(12)]
        )
        fire, found = random.integers(side**2, size=FIRES), []
        ours, plain = (
            seconds(lambda way=way: found.append(way(classes, fire)), 1) for way in (tiled_belief, plain_belief)
        )
        report(
            "Counting and combining the evidence",
            ours,
            plain,
            f"aim: 5x; they differ by {np.abs(np.diff(found, axis=0)).max():.0e}",
        )


if __name__ == "__main__":
    main()
