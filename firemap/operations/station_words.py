"""A station's reading in words."""

import pandas as pd

from firemap.language import forms, mark, tr
from firemap.ui import text
from firemap.weather.variables import weather_variable

SHORT_NAMES = {
    "temp": mark("temperature"),
    "rh": mark("humidity"),
    "wind": mark("wind"),
    "rain": mark("rain"),
    "ffmc": "FFMC",
    "dmc": "DMC",
    "dc": "DC",
}


def with_unit(reading: str, value: float) -> str:
    """
    >>> with_unit("rain", 240), with_unit("rh", 31.26)
    ('240 mm', '31.3%')
    """
    unit = weather_variable(reading).unit
    return forms.percent(f"{round(value, 1):g}") if unit == "%" else text.reading(value, unit)


def in_words(suspect: pd.Series) -> str:
    """Such as "Nice: rain of 240 mm on 2 Jun"."""
    if suspect["is_forecast"]:
        message = mark("{station}: {reading} of {value} forecast for {date}")
    else:
        message = mark("{station}: {reading} of {value} on {date}")
    return tr(
        message,
        station=suspect["station"],
        reading=tr(SHORT_NAMES[suspect["reading"]]),
        value=with_unit(suspect["reading"], suspect["value"]),
        date=text.short_day(suspect["date"]),
    )
