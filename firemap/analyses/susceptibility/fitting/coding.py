"""Turning each layer into stored bands of levels."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.fitting.factors import FactorDefinition, open_layer
from firemap.analyses.susceptibility.fitting.pixel_grid import PixelIndex
from firemap.analyses.susceptibility.models.classes import Coding, choose_breaks
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.analyses.susceptibility.summary import StoredFactor
from firemap.geography.pixels import NO_DATA, Window
from firemap.inputs.layer_checks import limit_classes, nothing_in_region
from firemap.inputs.maps import MapLayer
from firemap.store.bands import BandWriter

FLOAT32_DIGITS = 7


class CodedFactor(NamedTuple):
    definition: FactorDefinition
    coding: Coding

    def as_stored(self) -> StoredFactor:
        values = None
        if self.coding.values is not None:
            values = [float(f"{value:.{FLOAT32_DIGITS}g}") for value in self.coding.values]
        return StoredFactor(
            unit=self.definition.unit,
            names=self.coding.class_names,
            classes=self.coding.classes.tolist(),
            values=values,
        )


def code_layer(
    layer: MapLayer, settings: Susceptibility, bands: BandWriter, tiles: list[Window], sample: PixelIndex, scratch: Path
) -> list[CodedFactor]:
    """Write the bands of a layer's factors. Values wait on disk until the sample has settled their levels."""
    with open_layer(layer, bands.pixels, settings) as reader, tempfile.TemporaryFile(dir=scratch) as waiting:
        surveys = [_Survey(layer, factor, sample) for factor in reader.factors]
        for tile in tiles:
            images = np.array(reader.read(tile), np.float32)
            images[np.isinf(images) | (bands.land(tile) == NO_DATA)] = np.nan
            np.save(waiting, images)
            for survey, image in zip(surveys, images, strict=True):
                survey.add(tile, image)

        factors = [CodedFactor(survey.factor, survey.coding(settings)) for survey in surveys]
        waiting.seek(0)
        for tile in tiles:
            for factor, image in zip(factors, np.load(waiting), strict=True):
                bands.write(factor.definition.name, tile, factor.coding.encode(image))
    return factors


class _Survey:
    """What the tiles show of one factor: its values at the sample, or for a factor of classes, every code."""

    def __init__(self, layer: MapLayer, factor: FactorDefinition, sample: PixelIndex) -> None:
        self.layer = layer
        self.factor = factor
        self.sample = sample
        self.sample_values = np.full(len(sample), np.nan, np.float32)
        self.codes = np.empty(0, np.float32)

    def add(self, tile: Window, image: np.ndarray) -> None:
        if self.factor.label:
            self.codes = np.union1d(self.codes, _distinct_codes(image))
            limit_classes(self.layer, len(self.codes))
        else:
            here = self.sample.within(tile)
            self.sample_values[here.position] = image[here.row, here.column]

    def coding(self, settings: Susceptibility) -> Coding:
        if np.isnan(self.sample_values).all() and not len(self.codes):
            raise nothing_in_region(self.layer)
        if self.factor.label:
            # By way of text, so that a float32 code of 0.1 is labelled 0.1 and not 0.1000000015.
            labels = [self.factor.label(code) for code in self.codes.astype(str).astype(float).tolist()]
            return Coding.of_classes(self.codes, labels)
        breaks = self.factor.breaks or choose_breaks(self.sample_values, settings.classes, settings.method)
        return Coding.of_numbers(self.sample_values, breaks, self.factor.unit)


def _distinct_codes(image: np.ndarray) -> np.ndarray:
    """Classes come in long runs, so only the first pixel of each run is looked at."""
    values = image.ravel()
    run_starts = values[np.diff(values, prepend=np.nan) != 0]
    return pd.unique(run_starts[~np.isnan(run_starts)])
