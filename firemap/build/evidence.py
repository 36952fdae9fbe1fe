"""The susceptibility analysis: class each pixel on each layer, and count the training fires by class."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from firemap.build.drawing import grid_drawing
from firemap.build.sources import Sources
from firemap.cube.grid import Grid, pixel_grid
from firemap.cube.layers import measure_pixels
from firemap.models.susceptibility.classes import NO_CLASS, as_classes, classify, quantile_breaks
from firemap.names import ALL
from firemap.store.arrays import writing_arrays
from firemap.store.tables import write_document, write_table
from firemap.study import Susceptibility

PIXELS_ALONG_A_CELL = 5


@dataclass(frozen=True)
class Evidence:
    grid: Grid
    covered: np.ndarray
    classes: dict[str, np.ndarray]
    counts: pd.DataFrame


def weigh_layers(sources: Sources, spec: Susceptibility) -> Evidence:
    land = sources.land
    grid = pixel_grid(land.boundary, land.grid.crs, spec.pixel_m or land.grid.size / PIXELS_ALONG_A_CELL)
    covered = np.ones(len(grid), bool)
    if sources.study.region.coverage:
        covered = shapely.intersects_xy(land.coverage, grid.x, grid.y) & land.covered[land.grid.locate(*grid.lon_lat)]

    fires = sources.fires[sources.calendar.is_train[sources.fires["day"]]]
    pixel = grid.locate(fires["lon"].to_numpy(), fires["lat"].to_numpy())
    if outside := int((pixel < 0).sum()):
        sources.audit.notes.append(
            f"{outside:,} of {len(fires):,} training fires lie in no pixel of the evidence map, which stops at "
            "the boundary, and do not count as evidence."
        )
    burnt = {
        cause: np.unique(pixel[(pixel >= 0) & ((fires["cause"] == cause) | (cause == ALL))])
        for cause in dict.fromkeys([ALL, *sources.causes])
    }

    if len(burnt[ALL]) > covered.sum() / 2:
        sources.audit.notes.append(
            "Most pixels of the evidence map have had a fire, and a pixel counts once however many it had, so "
            "the busiest land is understated. Lower susceptibility.pixel_m if the fires' positions allow it."
        )

    classes, counts = {}, []
    for name in sources.study.layers_of(spec):
        layer = sources.layers[name]
        values, labels = measure_pixels(layer, grid)
        if labels is None:
            unit = "" if layer.measure == "mean" else "km away"
            number, labels = classify(values, layer.spec.breaks or quantile_breaks(values, spec.classes), unit)
        else:
            number = as_classes(values)
        number[~covered] = NO_CLASS
        classes[name] = number
        for cause, pixels in burnt.items():
            table = {"cause": cause, "layer": name, "class": labels}
            for column, chosen in (("pixels", number), ("with_fire", number[pixels])):
                table[column] = np.bincount(chosen, minlength=len(labels))[: len(labels)].tolist()
            counts.append(pd.DataFrame(table))
    return Evidence(grid, covered, classes, pd.concat(counts))


def write_evidence(evidence: Evidence, spec: Susceptibility, folder: Path) -> dict[str, Any]:
    """Write the analysis into `folder`, and return its part of the manifest."""
    grid = evidence.grid
    write_table(evidence.counts, folder, "evidence_counts")
    write_document(grid_drawing(grid), folder, "pixel_grid")
    coordinates = {"layer": np.array(list(evidence.classes)), "pixel": np.arange(len(grid), dtype=np.int32)}
    with writing_arrays(folder / "evidence.zarr", coordinates) as arrays:
        classes = np.array(list(evidence.classes.values()))
        arrays.put("class", ("layer", "pixel"), classes, long_name=f"class number; {NO_CLASS} for no data")
        arrays.put("covered", ("pixel",), evidence.covered)
        for name, degrees in zip(("lon", "lat"), grid.lon_lat, strict=True):
            arrays.put(name, ("pixel",), degrees.astype(np.float32))
    return {"layers": list(evidence.classes), "pixel_m": grid.size, "discount": spec.discount}
