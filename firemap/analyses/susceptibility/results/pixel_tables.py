"""The maps as a table of pixels, and all that is known of one pixel."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results import hardly_seen
from firemap.analyses.susceptibility.results.maps import MAPS, SUPPORT, TWO_WAY, LevelsOf, Maps
from firemap.analyses.susceptibility.results.stored import NO_CLASS
from firemap.geography.pixels import NO_DATA, TILE, Pixels, Window
from firemap.store.bands import LAND

PIXELS_A_PART = 2_000_000
DECIMALS = 6  # of a degree


class PixelReport(NamedTuple):
    factors: pd.DataFrame  # each chosen factor's value, class and masses
    values: pd.Series  # `lat`, `lon`, and every map's value


def places(pixels: Pixels, pixel: np.ndarray) -> pd.DataFrame:
    """The `lat` and `lon` of some pixels' centres."""
    from pyproj import Transformer

    x, y = pixels.centres(*pixels.row_and_column(pixel))
    lon, lat = Transformer.from_crs(pixels.crs, 4326, always_xy=True).transform(x, y)
    return pd.DataFrame({"lat": np.atleast_1d(lat).round(DECIMALS), "lon": np.atleast_1d(lon).round(DECIMALS)})


def pixel_parts(maps: Maps, wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    """A row per pixel in the region, numbered row by row from the north-west."""
    pixels = maps.stored.pixels
    rows_a_part = int(np.clip(PIXELS_A_PART // pixels.columns, 1, TILE))
    numbered = 0
    for row in range(0, pixels.rows, rows_a_part):
        strip = Window(row, 0, min(rows_a_part, pixels.rows - row), pixels.columns)
        inside = np.flatnonzero(maps.stored.read(LAND, strip) != NO_DATA)
        images = maps.values(wanted, partial(maps.stored.read, window=strip))
        values = {name: image.ravel()[inside] for name, image in images.items()}
        table = places(pixels, row * pixels.columns + inside).assign(cause=maps.cause, **values)
        table.insert(0, "pixel", numbered + np.arange(len(inside)))
        numbered += len(inside)
        yield table


def _levels_at(maps: Maps, pixel: int) -> LevelsOf:
    row, column = divmod(pixel, maps.stored.pixels.columns)
    return cache(lambda band: maps.stored.read(band, Window(row, column, 1, 1)).ravel())


def at_pixel(maps: Maps, pixel: int) -> PixelReport | None:
    """None if it is outside the region."""
    pixels = maps.stored.pixels
    levels_of = _levels_at(maps, pixel)
    if pixel >= pixels.rows * pixels.columns or levels_of(LAND).item() == NO_DATA:
        return None
    chosen = [name for name in maps.stored.factor_names if name in maps.factor_names]
    factors = pd.DataFrame([_factor_row(maps, name, levels_of(name).item()) for name in chosen])
    values = maps.values([*MAPS, *SUPPORT, TWO_WAY], levels_of)
    return PixelReport(factors, places(pixels, np.array([pixel])).assign(**values).iloc[0])


def _factor_row(maps: Maps, name: str, level: int) -> dict[str, object]:
    factor = maps.stored.factors[name]
    masses = maps.masses_by_level(name)
    class_number = factor.classes[level]
    return {
        "factor": name,
        "value": factor.values[level],
        "unit": factor.unit,
        "class": "No data" if class_number == NO_CLASS else factor.class_names[class_number],
        "belief": masses.belief[level],
        "disbelief": masses.disbelief[level],
        "uncertainty": masses.uncertainty[level],
    }


def hardly_seen_at(maps: Maps, pixel: int) -> list[list[tuple[str, str]]]:
    """The classes and pairs of classes at a pixel that training hardly saw, each as its factor's name and its own."""
    classes = maps.classes(_levels_at(maps, pixel))
    labels = {}
    for name, class_number in zip(maps.factor_names, classes, strict=True):
        class_names = [*maps.stored.factors[name].class_names, "no data"]
        labels[name] = (name, class_names[class_number.item()])

    findings = hardly_seen.findings(maps.stored, maps.cause, maps.factor_names, classes)
    rare = [finding.factors for finding in findings if finding.is_rare.item()]
    rare_alone = {factors[0] for factors in rare if len(factors) == 1}
    # A rare class makes all of its pairs rare, which says nothing more.
    telling = [factors for factors in rare if len(factors) == 1 or rare_alone.isdisjoint(factors)]
    return [[labels[name] for name in factors] for factors in telling]
