"""From layers and fires to stored bands, counts and a sample of pixels."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from rasterio.errors import NotGeoreferencedWarning

from firemap.analyses.susceptibility.fitting.boosting import write_boosted
from firemap.analyses.susceptibility.fitting.coding import PixelIndex, code_layer
from firemap.analyses.susceptibility.fitting.factors import choose_pixels
from firemap.analyses.susceptibility.fitting.inventory import Inventory, StudyMask, mark_fires
from firemap.analyses.susceptibility.models.classes import Coding
from firemap.analyses.susceptibility.results.collinearity import inflation_table
from firemap.analyses.susceptibility.results.resamples import DOCUMENT
from firemap.analyses.susceptibility.results.resampling import RESAMPLES, resample
from firemap.analyses.susceptibility.results.stored import SPLITS, Stored
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.errors import InputError
from firemap.geography.pixels import LEARNED_FROM, NO_DATA, UNRECORDED, Pixels, Window
from firemap.names import ALL
from firemap.sources.drawing import raster_drawing
from firemap.sources.reading import Sources
from firemap.store.bands import LAND, BandWriter, boosted_band, level_counts
from firemap.store.folder import Draft
from firemap.store.tables import write_document, write_table
from firemap.threads import in_parallel

PIXELS_ALONG_A_CELL = 5
FEW_FIRES = 30
RANDOM_PIXELS, MOST_FIRE_PIXELS = 100_000, 30_000  # in the sample; the second for each cause and split


def plan_pixels(sources: Sources, spec: Susceptibility) -> Pixels:
    land, layers = sources.land, [sources.layers[name] for name in sources.study.layers_among(spec.layers)]
    if spec.dem and (sources.layers[spec.dem].kind, sources.layers[spec.dem].measure) != ("raster", "mean"):
        raise InputError(f"susceptibility.dem names {spec.dem!r}, which is not a raster of heights.")
    return choose_pixels(land.boundary, land.grid.crs, spec.pixel_m or land.grid.size / PIXELS_ALONG_A_CELL, layers)


@contextmanager
def _quiet_rasterio() -> Iterator[None]:
    """rasterio silences this about its own scratch rasters, but in a way that threads undo for each other."""
    with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        yield


@_quiet_rasterio()
def build_susceptibility(
    sources: Sources,
    spec: Susceptibility,
    pixels: Pixels,
    draft: Draft,
    manifest: dict[str, Any],
    report: Callable[[str], None],
) -> dict[str, Any]:
    """Write the analysis into the draft, and return its part of the manifest."""
    report("Laying out the pixels")
    causes, layers = list(dict.fromkeys([ALL, *sources.causes])), sources.study.layers_among(spec.layers)
    names = [own for name in layers for own in (name, *spec.from_dem * (name == spec.dem))]
    streams, folder = np.random.default_rng(sources.study.seed).spawn(3), draft.contents
    ground = StudyMask(sources, spec, pixels, streams[0])
    bands = BandWriter(folder, pixels, [LAND, *names, *map(boosted_band, causes)])
    windows, scattered = _lay_out(ground, bands, sources.study.seed)
    marks = mark_fires(sources, spec, ground, streams[1])
    kind = _levels_at(bands, [LAND], PixelIndex(marks["pixel"].to_numpy(), pixels), windows)[0]
    inventory = Inventory(marks[(kind != NO_DATA) & (kind != UNRECORDED)])
    _check_fires(sources, inventory, ground)

    report("Measuring the factors")
    coder = partial(
        code_layer, spec=spec, bands=bands, windows=windows, sample=PixelIndex(scattered, pixels), scratch=folder.parent
    )
    # The heights take longest, so they start first.
    order = sorted(layers, key=lambda name: name != spec.dem)
    coded = {
        factor.name: (factor, coding)
        for own in in_parallel(coder, [sources.layers[n] for n in order])
        for factor, coding in own
    }
    bands.reduce([LAND, *names])

    report("Counting fires by class")
    write_table(
        _counts(bands, {name: coded[name][1] for name in names}, inventory, causes, windows), folder, "evidence_counts"
    )
    sample = _sample(inventory, causes, scattered, ground)
    spots = PixelIndex(sample["pixel"].to_numpy(), pixels)
    summary: dict[str, Any] = {
        "layers": names,
        "pixel_m": pixels.size,
        "pixels": asdict(pixels),
        "bands": bands.names,
        "resamples": RESAMPLES,
        "fires": {split: inventory.of(ALL, split == "train")["fire"].nunique() for split in SPLITS},
    } | spec.model_dump(include={"discount", "weighting", "combination", "split"})
    write_document({name: _described(*coded[name]) for name in names}, folder, "factors")

    def store_sample(which: list[str]) -> Stored:
        levels = _levels_at(bands, which, spots, windows)
        sample[[f"band {bands.names.index(name)}" for name in which]] = levels.T
        write_table(sample, folder, "pixel_sample", rising="pixel")
        return Stored(draft.results(manifest | {"susceptibility": summary}))

    stored = store_sample([LAND, *names])
    write_document({cause: _resampled(stored, cause, inventory, bands, windows) for cause in causes}, folder, DOCUMENT)
    write_table(inflation := inflation_table(stored), folder, "collinearity")
    summary["kept"] = kept = [name for name in names if name in set(inflation["factor"][inflation["kept"]])] or names[
        :1
    ]
    for row in inflation[~inflation["kept"]].itertuples():
        sources.audit.notes.append(f"The susceptibility factor {row.factor!r} is left out: {row.reason}.")
    for cause in causes:
        report(f"Boosting the map of {cause} fires")
        write_boosted(stored, kept, inventory, cause, bands, windows, sources.study.seed)
    bands.reduce(list(map(boosted_band, causes)))
    store_sample(list(map(boosted_band, causes)))
    bands.close()
    write_document(raster_drawing(pixels, sources), folder, "pixel_grid")
    return summary


def _lay_out(ground: StudyMask, bands: BandWriter, seed: int) -> tuple[list[Window], np.ndarray]:
    """Store the land. Returns the tiles that have any, and a random sample of the recorded pixels."""

    def lay(window: Window) -> np.ndarray | None:
        if ((kind := ground.read(window)) == NO_DATA).all():
            return None
        bands.write(LAND, window, kind)
        drawn = np.random.default_rng([seed, *window]).random(window.shape, np.float32) * ground.count < RANDOM_PIXELS
        row, column = np.nonzero(drawn & (kind != NO_DATA) & (kind != UNRECORDED))
        return (window.row + row) * bands.pixels.columns + window.column + column

    drawn = {
        window: own
        for window, own in zip(bands.pixels.tiles, in_parallel(lay, bands.pixels.tiles), strict=True)
        if own is not None
    }
    if sum(map(len, drawn.values())) < 2:
        raise InputError("The region covers too few pixels for a susceptibility map. Lower susceptibility.pixel_m.")
    return list(drawn), np.sort(np.concatenate(list(drawn.values())))


def _levels_at(bands: BandWriter, names: list[str], spots: PixelIndex, windows: list[Window]) -> np.ndarray:
    levels = np.full((len(names), len(spots.pixel)), NO_DATA, np.uint8)

    def look(window: Window) -> None:
        found, at = spots.within(window)
        for own, name in zip(levels, names, strict=True) if len(found) else ():
            own[found] = bands.read(name, window)[at]

    in_parallel(look, windows)
    return levels


def _check_fires(sources: Sources, inventory: Inventory, ground: StudyMask) -> None:
    if outside := len(sources.fires) - inventory.marks["fire"].nunique():
        sources.audit.notes.append(
            f"{outside:,} of {len(sources.fires):,} fires lie in no pixel of the susceptibility maps, which stop at "
            "the boundary and at region.coverage, and do not count there."
        )
    for split in SPLITS:
        if (count := inventory.of(ALL, split == "train")["fire"].nunique()) < FEW_FIRES:
            sources.audit.notes.append(f"The susceptibility maps have too few {split} fires to be trusted: {count}.")
    if len(inventory.pixels(ALL, train=True)) > ground.count / 2:
        sources.audit.notes.append(
            "Most pixels of the susceptibility maps have had a fire, and a pixel counts once however many it had, so "
            "the busiest land is understated. Lower susceptibility.pixel_m if the fires' positions allow it."
        )


def _counts(
    bands: BandWriter, codings: dict[str, Coding], inventory: Inventory, causes: list[str], windows: list[Window]
) -> pd.DataFrame:
    """Each class's pixels and those with a training fire, exactly."""
    burnt = {cause: PixelIndex(inventory.pixels(cause, train=True), bands.pixels) for cause in causes}

    def count(window: Window) -> np.ndarray:
        levels = np.array([bands.read(name, window) for name in codings])
        groups = [levels[:, *own.within(window)[1]] for own in burnt.values()]
        learned = bands.land(window) == LEARNED_FROM
        return np.array([level_counts(own) for own in (levels if learned.all() else levels[:, learned], *groups)])

    everywhere, *with_fire = np.sum(in_parallel(count, windows), axis=0)
    tables = []
    for cause, own in zip(causes, with_fire, strict=True):
        for number, (name, coding) in enumerate(codings.items()):
            table = {"cause": cause, "layer": name, "class": coding.names}
            for column, by_level in (("pixels", everywhere[number]), ("with_fire", own[number])):
                table[column] = (
                    np.bincount(coding.classes, by_level[: len(coding.classes)], len(coding.names)).astype(int).tolist()
                )
            tables.append(pd.DataFrame(table))
    return pd.concat(tables)


def _resampled(
    stored: Stored, cause: str, inventory: Inventory, bands: BandWriter, windows: list[Window]
) -> dict[str, Any]:
    """The counts by class in each resample of the training fires."""
    marks = inventory.of(cause, train=True)[["fire", "season", "pixel"]]
    levels = _levels_at(bands, stored.names, PixelIndex(marks["pixel"].to_numpy(), bands.pixels), windows)
    resamples = resample(stored, cause, marks, dict(zip(stored.names, levels, strict=True)))
    with_fire = {name: counts.tolist() for name, counts in resamples.with_fire.items()}
    return {"unit": resamples.unit, "with_fire": with_fire}


def _sample(inventory: Inventory, causes: list[str], scattered: np.ndarray, ground: StudyMask) -> pd.DataFrame:
    """The random pixels and the fire pixels, on which the logistic model is fitted and every map is judged.

    For each cause and split a pixel is 0 with no fire, 1 with fire, and 2 if it was also drawn for that.
    """
    burnt = {
        f"{split} {number}": inventory.pixels(cause, split == "train")
        for number, cause in enumerate(causes)
        for split in SPLITS
    }
    drawn = {name: np.random.default_rng(0).permutation(own)[:MOST_FIRE_PIXELS] for name, own in burnt.items()}
    pixel = np.unique(np.concatenate([scattered, *drawn.values()]))
    flags = {name: np.isin(pixel, own).astype(np.uint8) + np.isin(pixel, drawn[name]) for name, own in burnt.items()}
    return pd.DataFrame({"pixel": pixel, "block": ground.block(pixel), "random": np.isin(pixel, scattered), **flags})


def _described(factor: Any, coding: Coding) -> dict[str, Any]:
    values = None if factor.label else [float(f"{value:.7g}") for value in coding.values]
    return {"unit": factor.unit, "names": coding.names, "classes": coding.classes.tolist(), "values": values}
