"""Wording and number formats.

Names from users' files must stay text. Templates see to that in HTML. In Markdown use `plain`, and in charts `escape`.
"""

import datetime as dt
import math
import re
from collections.abc import Callable
from html import escape

import numpy as np

from firemap.language.units import shown_unit
from firemap.names import ALL
from firemap.weather.variables import LOGGED, is_weather, weather_variable

__all__ = ["escape"]

UNKNOWN = "–"
NO_DATA = "No data"
LEAP_YEAR = 2000
ASCII_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
START_OF_CODE_OR_LINK = re.compile(r"(:|@|www)(?=\S)")
WORD_JOINER = "\u2060"


def plain(text: str) -> str:
    """Text that Markdown shows as it is. The word joiners stop Streamlit's own codes and bare links."""
    unlinked = START_OF_CODE_OR_LINK.sub(rf"\1{WORD_JOINER}", text)
    return ASCII_PUNCTUATION.sub(r"\\\1", unlinked)


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def term_name(term: str, logged: bool = True) -> str:
    """A predictor's label. With `logged`, one that the models take the logarithm of says so."""
    if not is_weather(term):
        return capitalised(term)
    variable = weather_variable(term)
    if logged and term in LOGGED:
        return f"{variable.label}, as ln(1 + mm)"
    return f"{variable.label} ({variable.unit})" if variable.unit else variable.label


def cause_name(cause: str) -> str:
    return "All causes" if cause == ALL else capitalised(cause)


def day(date: np.datetime64, weekday: bool = False) -> str:
    """
    >>> day(np.datetime64("2026-08-02")), day(np.datetime64("2026-08-02"), weekday=True)
    ('2 Aug 2026', 'Sunday 2 August 2026')
    """
    when: dt.date = date.astype("datetime64[D]").item()
    return f"{when:%A} {when.day} {when:%B %Y}" if weekday else f"{when.day} {when:%b %Y}"


def short_day(date: np.datetime64) -> str:
    when: dt.date = date.astype("datetime64[D]").item()
    return f"{when.day} {when:%b}"


def month_day(setting: str) -> str:
    """From the study file's MM-DD."""
    when = dt.datetime.strptime(f"{LEAP_YEAR}-{setting}", "%Y-%m-%d")
    return f"{when.day} {when:%b}"


def credit(study: dict) -> str:
    words = study["credit"]
    weather = study.get("weather") or {}
    if weather.get("source") == "open-meteo":
        words += " Weather data by Open-Meteo.com (CC BY 4.0)."
    return words.strip()


def position(lat: float, lon: float, places: int = 2) -> str:
    north_or_south = "S" if lat < 0 else "N"
    east_or_west = "W" if lon < 0 else "E"
    return f"{abs(lat):.{places}f}° {north_or_south}, {abs(lon):.{places}f}° {east_or_west}"


def significant(value: float, digits: int = 2) -> str:
    if math.isnan(value):
        return UNKNOWN
    if math.isinf(value):
        return "∞"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def chance(probability: float, digits: int = 2) -> str:
    if math.isnan(probability):
        return NO_DATA
    return f"{significant(100 * float(probability), digits)}%"


def whole_percent(share: float) -> str:
    """What is merely near 0% or 100% is never rounded to it.

    >>> whole_percent(0), whole_percent(0.001), whole_percent(0.999)
    ('0%', '<1%', '>99%')
    """
    if math.isnan(share):
        return UNKNOWN
    if 0 < share < 0.005:
        return "<1%"
    if 0.995 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def times_normal(ratio: float) -> str:
    return NO_DATA if math.isnan(ratio) else f"{significant(ratio)} × normal"


def signed_percent(share: float) -> str:
    return UNKNOWN if math.isnan(share) else f"{share:+.1%}"


def fixed(places: int) -> Callable[[float], str]:
    """A format with so many decimal places."""
    return lambda value: UNKNOWN if math.isnan(value) else f"{value:.{places}f}"


def number(value: float, places: int = 0) -> str:
    """With its thousands set apart."""
    return UNKNOWN if math.isnan(value) else f"{value:,.{places}f}"


def amount(metric: float, metric_unit: str, places: int = 0, with_unit: bool = True) -> str:
    """In the reader's units.

    >>> amount(31.6, "°C")
    '32 °C'
    """
    unit = shown_unit(metric_unit)
    words = number(unit.of(metric), places + unit.more_decimals)
    return f"{words} {unit.symbol}".strip() if with_unit and not math.isnan(metric) else words


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else fixed(3)(p)


def fires(expected: float) -> str:
    if math.isnan(expected):
        return NO_DATA
    return "under 0.1" if 0 < expected < 0.05 else f"{expected:,.1f}"


def count(value: float) -> str:
    return "Unknown" if math.isnan(value) else f"{value:,.0f}"


def between(low: float, high: float) -> str:
    if math.isnan(low):
        return UNKNOWN
    if low == high:
        return f"{low:,.0f}"
    return f"{low:,.0f} to {high:,.0f}"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
