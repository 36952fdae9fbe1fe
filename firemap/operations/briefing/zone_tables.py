"""The briefing's tables of the day shown, by zone. The whole region is the first row."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from firemap.analyses.occurrence.results import days, outlook
from firemap.language import tr
from firemap.names import ALL, REGION
from firemap.operations.briefing import parts, readings
from firemap.operations.briefing.content import Briefing
from firemap.store.results import Results
from firemap.ui import markup, text
from firemap.ui.markup import Column
from firemap.weather.variables import weather_variable

SHADES = 5  # of the levels' colour, in pages.css
NO_SHADE = 0


def of_day(briefing: Briefing, height: int) -> Markup:
    """For the room beside the dashboard's map. Of the weather, it has only what drives a bad day."""
    table = _rows(briefing)
    columns = [_zone_column(beside="drives"), *_fire_columns(briefing, table)]
    return markup.table(table, columns, total=True, height=height, tight=True)


def weather(briefing: Briefing, height: int) -> Markup:
    table = _rows(briefing)
    columns = [_zone_column(), *_weather_columns(briefing, table)]
    return markup.table(table, columns, total=True, height=height, tight=True)


def with_weather(briefing: Briefing, zones: Sequence[str]) -> Markup:
    """Both in one, for the width of a sheet."""
    table = _rows(briefing)
    table = table[table["zone"].isin(zones)].copy()
    columns = [_zone_column(beside="drives"), *_fire_columns(briefing, table), *_weather_columns(briefing, table)]
    return markup.table(table, columns, total=REGION in zones, tight=True)


def _rows(briefing: Briefing) -> pd.DataFrame:
    """The briefing's table, with the words that stand beside its numbers."""
    table = briefing.zones
    rows = table.to_dict("records")
    return table.assign(
        range=list(map(text.between, table["low"], table["high"])),
        inline="inline" if briefing.printed else "",  # the look of a cell whose small words stay on its line
        look=looks(briefing.level_names, table["level"]),
        level_by_model=_as_markup(table, [by_model(model_level(row)) for row in rows]),
        expected_by_model=_as_markup(table, [by_model(model_expected(row)) for row in rows]),
        drives=_as_markup(table, [_driver(row) for row in rows]),
    )


def _as_markup(table: pd.DataFrame, cells: Sequence[Markup | None]) -> pd.Series:
    """Left to itself, pandas would make plain text of them."""
    return pd.Series(cells, table.index, object)


def _driver(row: readings.Row) -> Markup | None:
    return readings.reading(row, row["driver"], is_named=True) if row["driver"] else None


def _zone_column(beside: str | None = None) -> Column:
    return Column("zone", tr("Zone"), text.zone_name, words=True, beside=beside)


def _fire_columns(briefing: Briefing, table: pd.DataFrame) -> list[Column]:
    """Adds to `table` what they need."""
    write_fires = _short_fires if briefing.printed else text.fires
    level_title = tr("Level") if briefing.cause == ALL else tr("Level, all causes")
    columns = [
        Column("level", level_title, level_name, look="look", beside="level_by_model"),
        Column("expected", tr("Expected fires"), write_fires, bar=not briefing.printed, beside="expected_by_model"),
        Column("range", tr("90% range")),
        _busy_column(briefing, table),
    ]
    if briefing.large_fire_ha is not None:
        table["usually"] = list(map(_usually, table["large_fire_usual"]))
        beside = None if briefing.printed else "usually"
        columns.append(Column("large_fire_chance", _large_fire_title(briefing), text.whole_percent, beside=beside))
    if not briefing.yesterday.empty:
        columns.append(_yesterday_column(briefing, table))
    return columns


def _busy_column(briefing: Briefing, table: pd.DataFrame) -> Column:
    """Each zone has its own number of fires for a busy day."""
    if briefing.printed:
        table["over"] = [f"({text.number(fires)})" for fires in table["busy_over"]]
        return Column("chance_of_busy", tr("Busy day (over)"), text.whole_percent, beside="over", look="inline")
    table["over"] = [tr("over {count}", count=text.number(fires)) for fires in table["busy_over"]]
    return Column("chance_of_busy", tr("Busy day"), text.whole_percent, beside="over")


def _yesterday_column(briefing: Briefing, table: pd.DataFrame) -> Column:
    yesterday = briefing.yesterday.set_index("zone").reindex(table["zone"])
    predicted = list(map(tenths, yesterday["expected"]))
    title = briefing.reported_yesterday
    if briefing.printed:  # the sheet has no room to say it in every row
        title = tr("{reported} (predicted)", reported=title)
        table["predicted_yesterday"] = ["" if fires == text.UNKNOWN else f"({fires})" for fires in predicted]
    else:
        table["predicted_yesterday"] = [tr("predicted {fires}", fires=fires) for fires in predicted]
    table["reported_yesterday"] = yesterday["observed"].to_numpy()
    return Column("reported_yesterday", title, text.count, beside="predicted_yesterday", look="inline")


def _weather_columns(briefing: Briefing, table: pd.DataFrame) -> list[Column]:
    """Adds to `table` what they need."""
    rows = table.to_dict("records")
    columns = []
    for name in briefing.weather_names:
        table[f"{name} shown"] = _as_markup(table, [readings.reading(row, name) for row in rows])
        title = text.titled(readings.short_name(name), weather_variable(name).unit)
        columns.append(Column(f"{name} shown", title, escape))
    return columns


def key(briefing: Briefing) -> str:
    """Of the table `with_weather`."""
    return " ".join([tr("A busy day has more fires than the number in brackets."), weather_key(briefing)]).strip()


def weather_key(briefing: Briefing) -> str:
    return f"{readings.key()} {parts.about_weather(briefing)}" if briefing.weather_names else ""


def _large_fire_title(briefing: Briefing) -> str:
    assert briefing.large_fire_ha is not None
    size = text.size(briefing.large_fire_ha)
    if briefing.cause == ALL:
        return tr("Fire of {size} or more", size=size)
    return tr("Fire of {size} or more, any cause", size=size)


def model_level(row: readings.Row) -> str:
    """Empty unless a forecaster's word has changed it."""
    return "" if row["model_level"] == row["level"] else level_name(row["model_level"])


def model_expected(row: readings.Row) -> str:
    """Empty unless a forecaster's word has changed it."""
    by_the_model = tenths(row["model_expected"])
    return "" if by_the_model == tenths(row["expected"]) else by_the_model


def by_model(*figures: str) -> Markup | None:
    """What stands beside a forecaster's figures. None if all of the model's are empty."""
    if not any(figures):
        return None
    return Markup('<span class="by-model">{}</span>').format(
        tr("model: {figures}", figures=" / ".join(filter(None, figures)))
    )


def level_name(level: str) -> str:
    return tr(text.NO_DATA) if level == days.NO_DATA else level


def level_looks(results: Results, levels: Iterable[str]) -> list[str]:
    """On the study's present scale."""
    return looks(outlook.level_names(results), levels)


def looks(level_names: Sequence[str], levels: Iterable[str]) -> list[str]:
    """Style classes. However many levels a study has, they run from the lightest shade to the darkest."""
    shades = np.linspace(1, SHADES, len(level_names)).round().astype(int)
    shade_of_level = dict(zip(level_names, shades, strict=True))
    return [f"level level-{shade_of_level.get(level, NO_SHADE)}" for level in levels]


def tenths(expected: float) -> str:
    return f"<{text.number(0.1, 1)}" if expected < 0.05 else text.number(expected, 1)


def _short_fires(expected: float) -> str:
    return text.fires(expected) if np.isnan(expected) else tenths(expected)


def _usually(chance: float) -> str:
    return "" if np.isnan(chance) else tr("usually {chance}", chance=text.whole_percent(chance))
