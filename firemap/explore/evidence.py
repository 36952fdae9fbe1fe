"""A study's evidential belief, by class and by pixel, for any choice of layers and discount."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose
from firemap.explore.belief import Masses, class_masses, combine
from firemap.names import ALL
from firemap.store.results import Results

MASSES = ("belief", "disbelief", "uncertainty", "plausibility")


def class_table(results: Results, cause: str = ALL, discount: float | None = None) -> pd.DataFrame:
    """A row per layer and class, with its counts and masses."""
    stored = results.analysis("susceptibility")["discount"]
    discount = stored if discount is None else discount
    if not 0 <= discount < np.inf:
        raise InputError(f"discount must be 0 or more, but is {discount}.")
    counts = results.table("evidence_counts")
    counts = counts[counts["cause"] == choose("cause", cause, results.cause_choices)]
    tables = []
    for _, classes in counts.groupby("layer", sort=False):
        masses, rescaled = class_masses(classes["pixels"].to_numpy(), classes["with_fire"].to_numpy(), discount)
        tables.append(classes.assign(**{name: getattr(masses, name) for name in MASSES}, rescaled=rescaled))
    return pd.concat(tables, ignore_index=True)


def pixel_masses(
    results: Results, cause: str = ALL, discount: float | None = None, layers: Sequence[str] | None = None
) -> dict[str, np.ndarray]:
    """The layers' combined masses for each pixel; NaN outside the records' coverage."""
    names, table = results.analysis("susceptibility")["layers"], class_table(results, cause, discount)
    by_layer = []
    for layer in layers or names:
        classes = results.array("evidence/class")[names.index(choose("layer", layer, names))]
        rows = table[table["layer"] == layer]
        lookup = np.zeros((2, 256))  # a pixel with no data has neither belief nor disbelief
        lookup[:, : len(rows)] = rows[["belief", "disbelief"]].to_numpy().T
        by_layer.append(Masses(*lookup[:, classes]))
    combined, covered = combine(by_layer), results.array("evidence/covered")
    return {name: np.where(covered, getattr(combined, name), np.nan) for name in MASSES}


def pixel_table(
    results: Results, cause: str = ALL, discount: float | None = None, layers: Sequence[str] | None = None
) -> pd.DataFrame:
    masses = pixel_masses(results, cause, discount, layers)
    place = {name: results.array(f"evidence/{name}") for name in ("pixel", "lat", "lon")}
    return pd.DataFrame({**place, "cause": cause, **masses})
