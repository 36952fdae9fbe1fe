"""The maps of the chance that a fire grows large."""

from dataclasses import replace

import numpy as np

from firemap.analyses.fire_size.results.large_fires import chance_of_large_fire, mapped_sizes
from firemap.analyses.fire_size.results.what_if import ImaginedFire
from firemap.analyses.fire_size.summary import FireSizeSummary
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.views import pictures
from firemap.language import cache_by_reader, mark, tr
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map import scales, view

LEGEND_CHANCES = (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
LAYER_PREFIX = "over_"


def large_layers(results: Results) -> dict[str, str]:
    """The daily map's layers, by their names in the address."""
    return {
        f"{LAYER_PREFIX}{float(size)}": tr("A fire here grows past {size}", size=text.size(size))
        for size in mapped_sizes(results)
    }


@cache_by_reader(maxsize=12)
def of_large_fires(results: Results, model: str, cause: str, start: int, stop: int, layer: str) -> view.Picture:
    """`layer` is one of `large_layers`."""
    days = slice(start, stop)
    size_ha = float(layer.removeprefix(LAYER_PREFIX))
    chance = chance_of_large_fire(results, size_ha, model, cause, days)
    title = _title(results, model, cause, size_ha)
    return pictures.with_fires(results, chance, scales.logarithmic(LEGEND_CHANCES), title, days, cause)


def _title(results: Results, model: str, cause: str, size_ha: float) -> str:
    if cause == ALL:
        message = mark("{model}: daily chance of fire that grows past {size}, in a {width} cell")
    else:
        message = mark("{model}: daily chance of {cause} fire that grows past {size}, in a {width} cell")
    width = text.measure(results.study["region"]["cell_km"], "km")
    return tr(message, model=model_name(model), cause=text.cause_word(cause), size=text.size(size_ha), width=width)


def of_imagined_fire(fire: ImaginedFire) -> view.Picture:
    """The same fire in every cell: its chance of passing the middle one of the study's thresholds."""
    results = fire.results
    thresholds = results.summary(FireSizeSummary).thresholds
    size_ha = thresholds[len(thresholds) // 2]
    everywhere = replace(fire, cells=np.arange(len(results.table("cells"))))
    chance = everywhere.exceedance(size_ha)[-1]
    title = tr("Chance that such a fire grows past {size}", size=text.size(size_ha))
    return view.picture(results, view.CELLS, chance, scales.fitted_chances(chance), title)
