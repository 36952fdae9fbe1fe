"""Turning each layer into stored bands of levels."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.fitting.factors import Factor, reading
from firemap.analyses.susceptibility.models.classes import Coding, choose_breaks
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.errors import InputError
from firemap.geography.layers import limit_classes
from firemap.geography.pixels import NO_DATA, Pixels, Window
from firemap.inputs.maps import MapLayer
from firemap.store.bands import BandWriter


class PixelIndex:
    """Some pixels, found tile by tile."""

    def __init__(self, pixel: np.ndarray, pixels: Pixels) -> None:
        self.pixel, (self.row, self.column) = pixel, np.divmod(pixel, pixels.columns)
        self._columns = pixels.columns

    def within(self, window: Window) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """Their positions among these, which must rise, and their places in the window."""
        first, last = np.searchsorted(self.row, [window.row, window.row + window.rows])
        column = self.column[first:last] - window.column
        found = np.flatnonzero((column >= 0) & (column < window.columns))
        return first + found, (self.row[first + found] - window.row, column[found])


def code_layer(
    layer: MapLayer, spec: Susceptibility, bands: BandWriter, windows: list[Window], sample: PixelIndex, scratch: Path
) -> list[tuple[Factor, Coding]]:
    """Values wait on disk until the sample has settled their levels."""
    with reading(layer, bands.pixels, spec) as reader, tempfile.TemporaryFile(dir=scratch) as waiting:
        sampled = np.full((len(reader.factors), len(sample.pixel)), np.nan, np.float32)
        codes = [np.empty(0, np.float32) for _ in reader.factors]
        for window in windows:
            images, (found, at) = np.array(reader.read(window), np.float32), sample.within(window)
            images[np.isinf(images) | (bands.land(window) == NO_DATA)] = np.nan
            sampled[:, found] = images[:, *at]
            np.save(waiting, images)
            for number, factor in enumerate(reader.factors):
                if factor.label:
                    changes = images[number].ravel()[np.diff(images[number].ravel(), prepend=np.nan) != 0]
                    codes[number] = np.union1d(codes[number], pd.unique(changes[~np.isnan(changes)]))
                    limit_classes(layer, len(codes[number]))
        codings = list(_codings(layer, reader.factors, spec, sampled, codes))
        waiting.seek(0)
        for window in windows:
            for (factor, coding), image in zip(codings, np.load(waiting), strict=True):
                bands.write(factor.name, window, coding.encode(image))
    return codings


def _codings(
    layer: MapLayer, factors: list[Factor], spec: Susceptibility, sampled: np.ndarray, codes: list[np.ndarray]
) -> Iterator[tuple[Factor, Coding]]:
    for factor, values, own in zip(factors, sampled, codes, strict=True):
        if np.isnan(values).all() and not len(own):
            raise InputError(
                f"{layer.paths[0]}: layer {layer.spec.name!r} has nothing in the region. Check its CRS, or remove it."
            )
        if factor.label:
            yield (
                factor,
                Coding.of_classes(own, [factor.label(code) for code in own.astype(str).astype(float).tolist()]),
            )
        else:
            breaks = factor.breaks or choose_breaks(values, spec.classes, spec.method)
            yield factor, Coding.of_numbers(values, breaks, factor.unit)
