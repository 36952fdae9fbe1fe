"""The maps of aircraft targets."""

import pandas as pd

from firemap.analyses.aircraft.results.targets import chance_of_target, reported
from firemap.analyses.occurrence.views.pictures import fire_marks, of_cells
from firemap.language import cache_by_reader, tr
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import scales, view

CHANCE_STOPS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
RESIDUAL_STOPS = (0.5, 2, 6)  # in targets


@cache_by_reader(maxsize=12)
def of_targets(results: Results, aircraft: str, model: str, conditional: str, start: int, stop: int) -> view.Picture:
    """For the days from `start` up to `stop`, with a mark for each reported target."""
    chance = chance_of_target(results, aircraft, model, conditional, slice(start, stop))
    width = text.measure(results.study["region"]["cell_km"], "km")
    title = tr("Daily chance of a target for {aircraft} in a {width} cell", aircraft=aircraft, width=width)
    first_date = results.dates[start]
    last_date = results.dates[stop - 1]
    targets = reported(results, aircraft).targets
    marks = fire_marks(results, targets[targets["date"].between(first_date, last_date)])
    scale = scales.logarithmic(CHANCE_STOPS)
    return view.picture(results, view.CELLS, chance, scale, title, first_date, marks, tr("Target"))


def of_target_residuals(results: Results, by_cell: pd.DataFrame) -> view.Picture:
    residuals = by_cell["observed"] - by_cell["expected"]
    return of_cells(results, residuals, scales.diverging(RESIDUAL_STOPS), "Observed minus expected targets")
