"""What stands beside the daily map of large fires."""

import pandas as pd

from firemap.analyses.fire_size.results import large
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column


def large_fires(results: Results, day: int, number: int | None, model: str, cause: str) -> None:
    table = large.day_table(results, day, model, cause)
    chances = table.filter(like="over_")
    if number is None:
        shown, title = chances.sum(min_count=1).map(text.significant), "Expected cells, whole region"
    else:
        shown, title = chances.iloc[number].map(text.chance), "Chance in this cell"
    rows = pd.DataFrame({"size": [f"Over {size:g} ha" for size in large.mapped_sizes(results)], "value": shown})
    layout.table(rows, [Column("size", "A new fire that grows", words=True), Column("value", title)])
    downloads.table("Large fires", "large_fires", lambda: table, results.dates[day])
