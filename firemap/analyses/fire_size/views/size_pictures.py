"""The maps of the chance that a fire grows large."""

from functools import lru_cache

import numpy as np

from firemap.analyses.fire_size.results import large
from firemap.analyses.occurrence.views import pictures
from firemap.store.results import Results
from firemap.ui.map import scales, view

LARGE_STOPS = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)


def large_layers(results: Results) -> dict[str, str]:
    return {f"over_{size!r}": f"Chance of a fire over {size:g} ha" for size in map(float, large.mapped_sizes(results))}


@lru_cache(maxsize=12)
def of_large_fires(results: Results, model: str, cause: str, start: int, stop: int, layer: str) -> view.Picture:
    """`layer` is one of `large_layers`."""
    span = slice(start, stop)
    size_ha = float(layer.removeprefix("over_"))
    chance = large.chance_of_large(results, size_ha, model, cause, span)
    title = pictures.chance_title(results.study, model, cause, f" that grows past {size_ha:g} ha,")
    return pictures.with_fires(results, chance, scales.logarithmic(LARGE_STOPS), title, span, cause)


def of_size_chance(results: Results, chance: np.ndarray, size: float) -> view.Picture:
    title = f"Chance that such a fire grows past {size:g} ha"
    return view.picture(results, view.CELLS, chance, scales.fitted_chances(chance), title)
