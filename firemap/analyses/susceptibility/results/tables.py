"""The susceptibility models' own tables."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results import hardly_seen, regression
from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.analyses.susceptibility.results.models import SUPPORT, TWO_WAY, Maps
from firemap.geography.pixels import NO_DATA, TILE, Window
from firemap.store.bands import LAND

PIXELS_A_PART = 2_000_000


def classes(maps: Maps, names: Sequence[str] | None = None) -> pd.DataFrame:
    """A row per factor and class, with its counts and masses."""
    tables = []
    for name in (name for name in maps.stored.names if name in (names or maps.stored.names)):
        (pixels, with_fire), (masses, rescaled) = maps.stored.counts(maps.cause, name), maps.masses(name)
        counts = {
            "cause": maps.cause,
            "layer": name,
            "class": maps.stored.factors[name].names,
            "pixels": pixels,
            "with_fire": with_fire,
        }
        tables.append(pd.DataFrame(counts | {own: getattr(masses, own) for own in MASSES} | {"rescaled": rescaled}))
    return pd.concat(tables, ignore_index=True)


def collinearity(maps: Maps) -> pd.DataFrame:
    maps.require_validation()
    return maps.stored.results.table("collinearity")


def _terms(maps: Maps, names: Sequence[str]) -> list[tuple[str, str, str]]:
    return [(name, own, maps.logistic.tables[name][2]) for name in names for own in maps.logistic.tables[name][1]]


def coefficients(maps: Maps) -> pd.DataFrame:
    """Of the last step. A term that parts the sample's fires from the rest is `separated`: its β has no bound."""
    terms = pd.DataFrame(
        [("constant", "", ""), *_terms(maps, maps.logistic.chosen)], columns=["factor", "class", "against"]
    )
    table = pd.concat([terms, regression.coefficient_table(maps.logistic.fit)], axis=1)
    own = maps.logistic
    spread = [own.tables[name][0][maps.stored.sample[name][own.rows]].std(axis=0) for name in own.chosen]
    return table.assign(separated=table["standard_error"] * np.concatenate([[0], *spread]) > regression.SEPARATED_ERROR)


def logistic_sample(maps: Maps) -> pd.DataFrame:
    """The rows and columns that the logistic model could choose from, to fit again elsewhere."""
    own, stored = maps.logistic, maps.stored
    columns = [entry[0][stored.sample[name][own.rows]] for name, entry in own.tables.items()]
    names = ["fire", *(name + f": {label}" * bool(label) for name, label, _ in _terms(maps, list(own.tables)))]
    table = pd.DataFrame(np.column_stack([own.fire, *columns]), columns=names)
    return pd.concat([_places(maps, stored.pixel[own.rows]), table], axis=1)


def _places(maps: Maps, pixel: np.ndarray) -> pd.DataFrame:
    from pyproj import Transformer

    pixels = maps.stored.pixels
    to_degrees = Transformer.from_crs(pixels.crs, 4326, always_xy=True).transform
    lon, lat = to_degrees(*pixels.centres(*np.divmod(pixel, pixels.columns)))
    return pd.DataFrame({"lat": np.atleast_1d(lat).round(6), "lon": np.atleast_1d(lon).round(6)})


def pixel_parts(maps: Maps, wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    """A row per pixel in the region, numbered row by row from the north-west."""
    pixels, done = maps.stored.pixels, 0
    rows = int(np.clip(PIXELS_A_PART // pixels.columns, 1, TILE))
    for row in range(0, pixels.rows, rows):
        strip = Window(row, 0, min(rows, pixels.rows - row), pixels.columns)
        inside = np.flatnonzero(maps.stored.read(LAND, strip) != NO_DATA)
        images = maps.values(wanted, partial(maps.stored.read, window=strip))
        values = {name: image.ravel()[inside] for name, image in images.items()}
        table = _places(maps, row * pixels.columns + inside).assign(cause=maps.cause, **values)
        table.insert(0, "pixel", done + np.arange(len(inside)))
        done += len(inside)
        yield table


def at_pixel(maps: Maps, pixel: int) -> tuple[pd.DataFrame, pd.Series] | None:
    """Each chosen factor's value, class and masses there; and the place and every map's value. None if outside."""
    stored = maps.stored
    row, column = divmod(pixel, stored.pixels.columns)
    levels = lru_cache(lambda name: stored.read(name, Window(row, column, 1, 1)).ravel())
    if row >= stored.pixels.rows or levels(LAND)[0] == NO_DATA:
        return None
    entries = []
    for name in (name for name in stored.names if name in maps.names):
        factor, level = stored.factors[name], levels(name)[0]
        belief, disbelief = (factor.by_level(own, 0)[level] for own in maps.masses(name)[0])
        label = [*factor.names, "No data"][factor.classes[level]]
        entries.append(
            (name, factor.values[level], factor.unit, label, belief, disbelief, max(1 - belief - disbelief, 0))
        )
    table = pd.DataFrame(entries, columns=["factor", "value", "unit", "class", *MASSES[:3]])
    values = maps.values([*maps.on_offer, *SUPPORT, TWO_WAY], levels)
    return table, _places(maps, np.array([pixel])).assign(**values).iloc[0]


def hardly_seen_at(maps: Maps, pixel: int) -> list[str]:
    """In words, the classes and pairs of classes at a pixel that training hardly saw."""
    stored = maps.stored
    row, column = divmod(pixel, stored.pixels.columns)
    classes = maps.classes(lambda name: stored.read(name, Window(row, column, 1, 1)).ravel())
    labels = {
        name: f"{name} ({[*stored.factors[name].names, 'no data'][number[0]]})"
        for name, number in zip(maps.names, classes, strict=True)
    }
    found = [names for names, where in hardly_seen.findings(stored, maps.cause, maps.names, classes) if where[0]]
    alone = {names[0] for names in found if len(names) == 1}
    # A rare class makes all of its pairs rare, which says nothing more.
    telling = [names for names in found if len(names) == 1 or alone.isdisjoint(names)]
    return [" with ".join(labels[name] for name in names) for names in telling]
