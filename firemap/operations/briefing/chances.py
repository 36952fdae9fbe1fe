"""A forecast's chances of fire by cell, with those of the causes that the study does not list."""

import numpy as np

from firemap.names import OTHER
from firemap.store.arrays import keep_bits
from firemap.store.issues import PROBABILITY_BITS, Arrays, IssuedForecast
from firemap.store.results import Results

UNLISTED = "unlisted"  # the part of an issued forecast


def _stored_unlisted(results: Results, span: slice) -> np.ndarray:
    return np.nan_to_num(results.part("daily/probability_of_other", span))


def unlisted_part(results: Results, span: slice) -> dict[str, Arrays]:
    """Their chance is a rate for the cell times a factor for the date, so one map and the factors usually hold it all.

    The rounded maps of compact results are no such product, and are kept whole.
    """
    if OTHER not in results.parts:
        return {}
    maps = _stored_unlisted(results, span)
    sums = maps.sum(axis=1)
    first = int(np.argmax(sums > 0))
    by_day = sums / sums[first] if sums[first] else sums
    if not np.allclose(np.outer(by_day, maps[first]), maps, rtol=2.0**-PROBABILITY_BITS, atol=0):
        return {UNLISTED: {"maps": keep_bits(maps, PROBABILITY_BITS)}}
    return {UNLISTED: {"by_cell": keep_bits(maps[first], PROBABILITY_BITS), "by_day": by_day}}


def by_part(results: Results, forecast: IssuedForecast, span: slice, cause: str) -> np.ndarray:
    """As the parts of the cause x days x cells. `span` has the forecast's days in `results.dates`."""
    maps = []
    for part in results.parts_of(cause):
        if part != OTHER:
            maps.append(forecast.probability[results.causes.index(part)])
        elif kept := forecast.parts.get(UNLISTED):
            maps.append(kept["maps"] if "maps" in kept else np.outer(kept["by_day"], kept["by_cell"]))
        else:
            maps.append(_stored_unlisted(results, span))
    return np.array(maps)


def of_any(chances: np.ndarray) -> np.ndarray:
    """Over the first axis. Causes are taken to be independent, so P(A or B) = P(A) + P(B) (1 - P(A))."""
    combined = chances[0]
    for chance in chances[1:]:
        combined = combined + chance * (1 - combined)
    return combined
