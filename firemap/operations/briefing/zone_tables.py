"""The briefing's tables by zone: of the day shown, and of the days ahead. The whole region is the first row."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from markupsafe import Markup

from firemap.analyses.occurrence.results import outlook
from firemap.names import ALL
from firemap.operations.briefing.content import Briefing
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.markup import Column
from firemap.ui.templating import render

SHADES = 5  # of the levels' colour, in pages.css
NO_SHADE = 0


def of_day(briefing: Briefing, most_rows: int | None = None, height: int | None = None) -> Markup:
    table = briefing.zones[:most_rows]
    ranges = list(map(text.between, table["low"], table["high"]))
    table = table.assign(range=ranges, look=level_looks(briefing.results, table["level"]))
    columns = [
        Column("zone", "Zone", words=True),
        Column("level", "Level" if briefing.cause == ALL else "Level, all causes", look="look"),
        Column("expected", "Expected fires", text.fires, bar=True),
        Column("range", "90% range"),
        Column("chance_of_more", f"Over {text.counted(briefing.more_than, 'fire')}", text.whole_percent),
    ]

    if briefing.large_fire_ha is not None:
        title = f"Fire of {briefing.large_fire_ha:,g}+ ha"
        if briefing.cause != ALL:
            title += ", any cause"
        table["usually"] = list(map(_usually, table["large_fire_usual"]))
        beside = None if briefing.printed else "usually"
        columns.append(Column("large_fire_chance", title, text.whole_percent, beside=beside))

    if not briefing.yesterday.empty:
        yesterday = briefing.yesterday.set_index("zone").reindex(table["zone"])
        title = f"Reported {briefing.yesterday_in_words}"
        form = "predicted {}"
        if briefing.printed:  # the sheet has no room to say it in every row
            title += " (predicted)"
            form = "({})"
        table["reported_yesterday"] = yesterday["observed"].to_numpy()
        table["predicted_yesterday"] = [form.format(_tenths(expected)) for expected in yesterday["expected"]]
        columns.append(Column("reported_yesterday", title, text.count, beside="predicted_yesterday"))

    html = markup.table(table, columns, total=True, height=height, tight=True)
    left_out = len(briefing.zones) - len(table)
    if left_out:
        html += markup.note(f"And {text.counted(left_out, 'quieter zone')}.")
    return html


def days_ahead(briefing: Briefing, most_rows: int | None = None, height: int | None = None) -> Markup:
    """Zones by days of expected fires, shaded by level, with the region's ranges."""
    results = briefing.results
    zones = briefing.zones["zone"][:most_rows]
    table = pd.DataFrame({"zone": zones})
    columns = [Column("zone", "Expected fires", words=True)]
    for date, rows in briefing.ahead.groupby("date"):
        by_zone = rows.set_index("zone").reindex(zones)
        region = by_zone.iloc[0]
        region_range = text.between(region["low"], region["high"]).replace(" to ", "–")
        name = str(date)
        table[name] = by_zone["expected"].to_numpy()
        table[f"{name} look"] = level_looks(results, by_zone["level"])
        table[f"{name} range"] = [region_range] + [""] * (len(zones) - 1)
        columns.append(Column(name, f"{date:%a} {date.day}", _tenths, beside=f"{name} range", look=f"{name} look"))

    levels = outlook.level_names(results)
    return render(
        "operations/briefing/templates/days_ahead.html",
        table=markup.table(table, columns, total=True, height=height, tight=True),
        look_of_level=dict(zip(levels, level_looks(results, levels), strict=True)),
    )


def level_looks(results: Results, levels: Iterable[str]) -> list[str]:
    """Style classes. However many levels a study has, they run from the lightest shade to the darkest."""
    names = outlook.level_names(results)
    shades = np.linspace(1, SHADES, len(names)).round().astype(int)
    shade_of_level = dict(zip(names, shades, strict=True))
    return [f"level level-{shade_of_level.get(level, NO_SHADE)}" for level in levels]


def _usually(chance: float) -> str:
    return "" if np.isnan(chance) else f"usually {text.whole_percent(chance)}"


def _tenths(expected: float) -> str:
    return "<0.1" if expected < 0.05 else text.fixed(1)(expected)
