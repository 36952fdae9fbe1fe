"""From layers and fires to stored bands, counts and a sample of pixels."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from rasterio.errors import NotGeoreferencedWarning

from firemap.analyses.contexts import BuildContext
from firemap.analyses.susceptibility.fitting.boosting import write_boosted
from firemap.analyses.susceptibility.fitting.coding import CodedFactor, code_layer
from firemap.analyses.susceptibility.fitting.counting import count_table, levels_at, sample_table
from firemap.analyses.susceptibility.fitting.inventory import Inventory, mark_fires
from firemap.analyses.susceptibility.fitting.pixel_grid import PixelIndex
from firemap.analyses.susceptibility.fitting.study_mask import StudyMask, is_recorded
from firemap.analyses.susceptibility.results.collinearity import collinearity_table
from firemap.analyses.susceptibility.results.resampling import RESAMPLES, resample
from firemap.analyses.susceptibility.results.stored import (
    COLLINEARITY_TABLE,
    COUNTS_TABLE,
    FACTORS_DOCUMENT,
    RESAMPLES_DOCUMENT,
    SAMPLE_TABLE,
    SPLITS,
    StoredSusceptibility,
    band_column,
)
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.analyses.susceptibility.summary import FireCounts, StoredResamples, SusceptibilitySummary
from firemap.errors import InputError
from firemap.geography.pixels import NO_DATA, Pixels, Window
from firemap.names import ALL
from firemap.sources.drawing import raster_drawing
from firemap.store.bands import LAND, BandWriter, boosted_band
from firemap.store.tables import write_document, write_table
from firemap.threads import in_parallel

FEW_FIRES = 30
RANDOM_PIXELS = 100_000  # about so many are in the sample


def build_susceptibility(context: BuildContext, settings: Susceptibility, pixels: Pixels) -> SusceptibilitySummary:
    # rasterio silences this about its own scratch rasters, but in a way that threads undo for each other.
    with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        return _Build(context, settings, pixels).run()


class _Build:
    def __init__(self, context: BuildContext, settings: Susceptibility, pixels: Pixels) -> None:
        self.context = context
        self.settings = settings
        self.pixels = pixels
        self.sources = context.sources
        self.folder = context.contents
        self.notes = self.sources.audit.notes
        self.causes = list(dict.fromkeys([ALL, *self.sources.causes]))
        self.layer_names = self.sources.study.layers_among(settings.layers)
        self.factor_names = []
        for name in self.layer_names:
            self.factor_names.append(name)
            if name == settings.dem:
                self.factor_names += settings.from_dem
        self.boosted_bands = [boosted_band(cause) for cause in self.causes]
        self.bands = BandWriter(self.folder, pixels, [LAND, *self.factor_names, *self.boosted_bands])
        self.tiles: list[Window] = []  # those with any land, once that is written

    def run(self) -> SusceptibilitySummary:
        report = self.context.report
        report("Laying out the pixels")
        random_for_blocks, random_for_fires = np.random.default_rng(self.sources.study.seed).spawn(2)
        mask = StudyMask(self.sources, self.settings, self.pixels, random_for_blocks)
        random_pixels = self._write_land(mask)
        inventory = self._take_inventory(mask, random_for_fires)

        report("Measuring the factors")
        factors = self._write_factors(random_pixels)

        report("Counting fires by class")
        write_table(count_table(factors, inventory, self.causes, self.bands, self.tiles), self.folder, COUNTS_TABLE)
        sample = sample_table(inventory, self.causes, random_pixels, mask)
        self._write_sample(sample, new_bands=[LAND, *self.factor_names])
        stored = StoredSusceptibility(self.context.results(self._summary(inventory, kept=self.factor_names)))
        resamples = {cause: self._resample(stored, inventory, cause).as_json() for cause in self.causes}
        write_document(resamples, self.folder, RESAMPLES_DOCUMENT)
        kept = self._screen_factors(stored)

        for cause in self.causes:
            report(f"Boosting the map of {cause} fires")
            write_boosted(stored, kept, inventory, cause, self.bands, self.tiles)
        self.bands.reduce(self.boosted_bands)
        self._write_sample(sample, new_bands=self.boosted_bands)
        self.bands.close()
        write_document(raster_drawing(self.pixels, self.sources), self.folder, "pixel_grid")
        return self._summary(inventory, kept)

    def _write_land(self, mask: StudyMask) -> np.ndarray:
        """Returns a random sample of the recorded pixels, in rising order."""
        every_tile = self.pixels.tiles
        samples = []
        for tile, sample in zip(every_tile, in_parallel(partial(self._write_tile, mask), every_tile), strict=True):
            if sample is not None:
                self.tiles.append(tile)
                samples.append(sample)
        if sum(map(len, samples)) < 2:
            raise InputError(
                "The region covers too few pixels for a susceptibility map.",
                setting="susceptibility.pixel_m",
                action="Lower",
                remedy="Lower susceptibility.pixel_m.",
            )
        return np.sort(np.concatenate(samples))

    def _write_tile(self, mask: StudyMask, tile: Window) -> np.ndarray | None:
        """Returns its part of the random sample, or None if it has no land."""
        land = mask.read(tile)
        if (land == NO_DATA).all():
            return None
        self.bands.write(LAND, tile, land)
        random = np.random.default_rng([self.sources.study.seed, *tile])
        is_drawn = random.random(tile.shape, np.float32) * mask.recorded_pixels < RANDOM_PIXELS
        row, column = np.nonzero(is_drawn & is_recorded(land))
        return (tile.row + row) * self.pixels.columns + tile.column + column

    def _take_inventory(self, mask: StudyMask, random: np.random.Generator) -> Inventory:
        marks = mark_fires(self.sources, self.settings, mask, random)
        land = levels_at(marks["pixel"].to_numpy(), [LAND], self.bands, self.tiles)[LAND]
        inventory = Inventory(marks[is_recorded(land)])
        self._note_doubts(inventory, mask)
        return inventory

    def _note_doubts(self, inventory: Inventory, mask: StudyMask) -> None:
        all_fires = len(self.sources.fires)
        outside = all_fires - inventory.marks["fire"].nunique()
        if outside:
            self.notes.append(
                f"{outside:,} of {all_fires:,} fires lie in no pixel of the susceptibility maps, which stop at "
                "the boundary and at region.coverage, and do not count there."
            )
        for split in SPLITS:
            count = inventory.fire_count(split)
            if count < FEW_FIRES:
                self.notes.append(f"The susceptibility maps have too few {split} fires to be trusted: {count}.")
        if len(inventory.burnt_pixels(ALL, "train")) > mask.recorded_pixels / 2:
            self.notes.append(
                "Most pixels of the susceptibility maps have had a fire, and a pixel counts once however many it had, "
                "so the busiest land is understated. Lower susceptibility.pixel_m if the fires' positions allow it."
            )

    def _write_factors(self, random_pixels: np.ndarray) -> dict[str, CodedFactor]:
        code = partial(
            code_layer,
            settings=self.settings,
            bands=self.bands,
            tiles=self.tiles,
            sample=PixelIndex(random_pixels, self.pixels),
            scratch=self.folder.parent,
        )
        # The heights take longest, so they start first.
        heights_first = sorted(self.layer_names, key=lambda name: name != self.settings.dem)
        by_name: dict[str, CodedFactor] = {}
        for layer_factors in in_parallel(code, [self.sources.layers[name] for name in heights_first]):
            by_name |= {factor.definition.name: factor for factor in layer_factors}
        self.bands.reduce([LAND, *self.factor_names])

        factors = {name: by_name[name] for name in self.factor_names}
        entries = {name: factor.as_stored().as_json() for name, factor in factors.items()}
        write_document(entries, self.folder, FACTORS_DOCUMENT)
        return factors

    def _write_sample(self, sample: pd.DataFrame, new_bands: list[str]) -> None:
        """Add the levels of some bands to the sample, and store it."""
        for band, levels in levels_at(sample["pixel"].to_numpy(), new_bands, self.bands, self.tiles).items():
            sample[band_column(self.bands.names.index(band))] = levels
        write_table(sample, self.folder, SAMPLE_TABLE, rising="pixel")

    def _resample(self, stored: StoredSusceptibility, inventory: Inventory, cause: str) -> StoredResamples:
        marks = inventory.marks_of(cause, "train")[["fire", "season", "pixel"]]
        levels = levels_at(marks["pixel"].to_numpy(), self.factor_names, self.bands, self.tiles)
        resamples = resample(stored, cause, marks, levels)
        with_fire = {name: counts.tolist() for name, counts in resamples.with_fire.items()}
        return StoredResamples(unit=resamples.unit, with_fire=with_fire)

    def _screen_factors(self, stored: StoredSusceptibility) -> list[str]:
        """Returns those that the others do not explain, and at least one."""
        table = collinearity_table(stored)
        write_table(table, self.folder, COLLINEARITY_TABLE)
        for row in table[~table["kept"]].itertuples():
            self.notes.append(f"The susceptibility factor {row.factor!r} is left out: {row.reason}.")
        return table["factor"][table["kept"]].tolist() or self.factor_names[:1]

    def _summary(self, inventory: Inventory, kept: list[str]) -> SusceptibilitySummary:
        return SusceptibilitySummary(
            layers=self.factor_names,
            pixel_m=self.pixels.size,
            pixels=self.pixels,
            bands=self.bands.names,
            resamples=RESAMPLES,
            fires=FireCounts(train=inventory.fire_count("train"), validation=inventory.fire_count("validation")),
            discount=self.settings.discount,
            weighting=self.settings.weighting,
            combination=self.settings.combination,
            split=self.settings.split,
            kept=kept,
        )
