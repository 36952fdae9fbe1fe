"""A zone's weather in words."""

import re

import pandas as pd

from firemap.language import mark, tr
from firemap.ui import text
from firemap.weather.variables import READINGS, weather_variable

SHORT_LABELS = {"temp": mark("Temperature"), "rh": mark("Humidity"), "wind": mark("Wind"), "rain": mark("Rain")}
AS_DRIVER = {
    "temp": mark("heat ({value}, {percentile})"),
    "rh": mark("dry air ({value} humidity, {percentile})"),
    "wind": mark("wind ({value}, {percentile})"),
}
AS_READING = {
    "temp": mark("a temperature of {value} ({percentile})"),
    "rh": mark("a humidity of {value} ({percentile})"),
    "wind": mark("a wind of {value} ({percentile})"),
    "rain": mark("{value} of rain in 24 hours"),
}
INDEX_AS_DRIVER = mark("fire danger ({index} {value}, {percentile})")
INDEX_AS_READING = mark("a fire danger index ({index}) of {value}, its {percentile}")
WHOLE_FROM = 10  # smaller amounts of rain, and smaller indices, keep a decimal


def short_label(name: str) -> str:
    """
    >>> short_label("rh"), short_label("fwi"), short_label("extra__erc")
    ('Humidity', 'FWI', 'ERC')
    """
    if name in SHORT_LABELS:
        return tr(SHORT_LABELS[name])
    label = text.weather_label(name)
    abbreviation = re.search(r"\((\w+)\)$", label)
    return abbreviation[1] if abbreviation else label


def value_in_words(name: str, value: float, with_unit: bool = True) -> str:
    """In the reader's units."""
    is_fine = name == "rain" or name not in READINGS
    places = 1 if is_fine and 0 < abs(value) < WHOLE_FROM else 0
    unit = weather_variable(name).unit
    if unit == "%" and with_unit:
        return text.percent(value / 100)
    return text.amount(value, unit, places, with_unit)


def _filled(message: str, name: str, row: pd.Series) -> str:
    percentile = text.percentile(row[f"{name}_percentile"])
    return tr(message, index=short_label(name), value=value_in_words(name, row[name]), percentile=percentile)


def as_driver(name: str, row: pd.Series) -> str:
    """Such as "wind (45 km/h, 97th percentile)". `row` is a zone's in the briefing's table."""
    return _filled(AS_DRIVER.get(name, INDEX_AS_DRIVER), name, row)


def as_reading(name: str, row: pd.Series) -> str:
    return _filled(AS_READING.get(name, INDEX_AS_READING), name, row)
