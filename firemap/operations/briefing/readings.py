"""A zone's fire weather in the few words that a table has room for."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from firemap.language import tr
from firemap.operations.briefing.weather_words import short_label, value_in_words
from firemap.ui import text
from firemap.ui.templating import render
from firemap.weather.variables import READINGS

DRIVER_MARK = "▲"  # a shape, since a colour would be lost in black and white

Row = dict[str, Any]  # of a briefing's table by day and zone


def short_name(name: str) -> str:
    return tr("Temp.") if name == "temp" else short_label(name)


def leading_name(weather_names: list[str]) -> str | None:
    """The one variable to show where there is room for no more: the danger index, or else the first reading."""
    indices = [name for name in weather_names if name not in READINGS]
    return next(iter([*reversed(indices), *weather_names]), None)


def reading(row: Row, name: str, is_named: bool = False) -> Markup:
    """With its percentile, and a mark if it drives a bad day. Unless it `is_named`, a heading gives name and unit."""
    value = value_in_words(name, row[name], with_unit=is_named)
    percentile = row[f"{name}_percentile"]
    return render(
        "operations/briefing/templates/reading.html",
        mark=DRIVER_MARK if row["driver"] == name else "",
        words=f"{short_name(name)} {value}" if is_named else value,
        percentile="" if pd.isna(percentile) else text.ordinal(percentile),
    )


def key() -> str:
    return tr("Beside each reading is its percentile. The sign {mark} marks what drives a bad day.", mark=DRIVER_MARK)
