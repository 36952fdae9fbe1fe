"""The maps of aircraft targets."""

from functools import lru_cache

import pandas as pd

from firemap.analyses.aircraft.results import stored
from firemap.analyses.occurrence.views.pictures import fire_marks, of_cells
from firemap.store.results import Results
from firemap.ui.map import scales, view

TARGET_STOPS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1)


@lru_cache(maxsize=12)
def of_targets(results: Results, aircraft: str, model: str, conditional: str, start: int, stop: int) -> view.Picture:
    chance = stored.chance_of_target(results, aircraft, model, conditional, slice(start, stop))
    title = f"Daily chance of a target for {aircraft} in a {results.study['region']['cell_km']:g} km cell"
    targets, _ = stored.reported(results, aircraft)
    first = results.dates[start]
    marks = fire_marks(results, targets[targets["date"].between(first, results.dates[stop - 1])])
    return view.picture(results, view.CELLS, chance, scales.logarithmic(TARGET_STOPS), title, first, marks, "Target")


def of_target_residuals(results: Results, sums: pd.DataFrame) -> view.Picture:
    residuals = sums["observed"] - sums["expected"]
    return of_cells(results, residuals, scales.diverging((0.5, 2, 6)), "Observed minus expected targets")
