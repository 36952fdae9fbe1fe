"""The maps of the chance that a fire grows large."""

import numpy as np

from firemap.analyses.fire_size.results import large
from firemap.store.results import Results
from firemap.ui.map import scales, view

LARGE_STOPS = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)


def large_layers(results: Results) -> dict[str, str]:
    return {f"over_{size!r}": f"Chance of a fire over {size:g} ha" for size in map(float, large.mapped_sizes(results))}


def of_size_chance(results: Results, chance: np.ndarray, size: float) -> view.Picture:
    title = f"Chance that such a fire grows past {size:g} ha"
    return view.picture(results, view.CELLS, chance, scales.fitted_chances(chance), title)
