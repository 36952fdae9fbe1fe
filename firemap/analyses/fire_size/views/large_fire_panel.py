"""What stands beside the daily map of large fires."""

import pandas as pd

from firemap.analyses.fire_size.results.large_fires import day_table, mapped_sizes
from firemap.language import tr
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column


def large_fires(results: Results, day: int, cell: int | None, model: str, cause: str) -> None:
    table = day_table(results, day, model, cause)
    chances = table.filter(like="over_")
    if cell is None:
        title = tr("Cells expected to have one")
        by_size = chances.sum(min_count=1).map(text.significant)
    else:
        title = tr("Chance in this cell")
        by_size = chances.iloc[cell].map(text.chance)
    sizes = [tr("Over {size}", size=text.size(size_ha)) for size_ha in mapped_sizes(results)]
    rows = pd.DataFrame({"size": sizes, "value": by_size})
    layout.table(rows, [Column("size", tr("A fire starts, and grows"), words=True), Column("value", title)])
    layout.note(tr("Each cell’s chance of a fire, times the chance that such a fire grows so large."))
    downloads.table(tr("Sizes by cell"), "large_fires", table.copy, results.dates[day])
