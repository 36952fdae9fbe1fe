"""A zone's fire weather in the few words that a table has room for."""

import re
from typing import Any

import pandas as pd
from markupsafe import Markup

from firemap.language import mark, tr
from firemap.ui import text
from firemap.ui.templating import render
from firemap.weather.variables import READINGS, weather_variable

DRIVER_MARK = "▲"  # a shape, since a colour would be lost in black and white
SHORT_NAMES = {"temp": mark("Temp."), "rh": mark("Humidity"), "wind": mark("Wind"), "rain": mark("Rain")}
INITIALS = re.compile(r"\(([A-Z]{2,5})\)$")
RAIN_UNITS = ("mm", "mm a day")

Row = dict[str, Any]  # of a briefing's table by day and zone


def short_name(name: str) -> str:
    """
    >>> short_name("wind"), short_name("fwi"), short_name("k_index")
    ('Wind', 'FWI', 'K index')
    """
    if name in SHORT_NAMES:
        return tr(SHORT_NAMES[name])
    label = text.weather_label(name)
    initials = INITIALS.search(label)
    return initials[1] if initials else label


def leading_name(weather_names: list[str]) -> str | None:
    """The one variable to show where there is room for no more: the danger index, or else the first reading."""
    indices = [name for name in weather_names if name not in READINGS]
    return next(iter([*reversed(indices), *weather_names]), None)


def reading(row: Row, name: str, is_named: bool = False) -> Markup:
    """With its percentile, and a mark if it drives a bad day. Unless it `is_named`, a heading gives name and unit."""
    unit = weather_variable(name).unit
    value = text.amount(row[name], unit, places=1 if unit in RAIN_UNITS else 0, with_unit=is_named)
    percentile = row[f"{name}_percentile"]
    return render(
        "operations/briefing/templates/reading.html",
        mark=DRIVER_MARK if row["driver"] == name else "",
        words=f"{short_name(name)} {value}" if is_named else value,
        percentile="" if pd.isna(percentile) else text.ordinal(percentile),
    )


def key() -> str:
    return tr(
        "Beside each reading is its percentile for the place. {mark} marks what drives a bad day.", mark=DRIVER_MARK
    )
