"""Wording and number formats. Names from users' files pass through `escape` or `plain` to stay text."""

import datetime as dt
import math
import re
from collections.abc import Callable
from html import escape

import numpy as np

from firemap.names import ALL
from firemap.weather.variables import LOGGED, is_weather, weather_variable

__all__ = ["escape"]


def plain(text: str) -> str:
    """Text that Markdown shows as it is. The word joiners stop Streamlit's own codes and bare links."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", re.sub(r"(:|@|www)(?=\S)", "\\1\u2060", text))


def term_name(term: str, logged: bool = True) -> str:
    if not is_weather(term):
        return term[:1].upper() + term[1:]
    label, unit = weather_variable(term)
    return f"{label}, as ln(1 + mm)" if logged and term in LOGGED else f"{label} ({unit})" if unit else label


def cause_name(cause: str) -> str:
    return "All causes" if cause == ALL else cause[:1].upper() + cause[1:]


def day(date: np.datetime64, weekday: bool = False) -> str:
    when: dt.date = date.astype("datetime64[D]").item()
    return f"{when:%A} {when.day} {when:%B %Y}" if weekday else f"{when.day} {when:%b %Y}"


def short_day(date: np.datetime64) -> str:
    return day(date).rsplit(" ", 1)[0]


def credit(study: dict) -> str:
    fetched = (study.get("weather") or {}).get("source") == "open-meteo"
    return (study["credit"] + " Weather data by Open-Meteo.com (CC BY 4.0)." * fetched).strip()


def month_day(setting: str) -> str:
    when = dt.datetime.strptime(f"2000-{setting}", "%Y-%m-%d")
    return f"{when.day} {when:%b}"


def position(lat: float, lon: float, places: int = 2) -> str:
    return f"{abs(lat):.{places}f}° {'S' if lat < 0 else 'N'}, {abs(lon):.{places}f}° {'W' if lon < 0 else 'E'}"


def significant(value: float, digits: int = 2) -> str:
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def chance(probability: float, digits: int = 2) -> str:
    return "No data" if math.isnan(probability) else f"{significant(100 * float(probability), digits)}%"


def whole_percent(share: float) -> str:
    return "–" if math.isnan(share) else "<1%" if 0 < share < 0.005 else ">99%" if 0.995 < share < 1 else f"{share:.0%}"


def times_normal(ratio: float) -> str:
    return "No data" if math.isnan(ratio) else f"{significant(ratio)} × normal"


def signed_percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{share:+.1%}"


def fixed(places: int) -> Callable[[float], str]:
    return lambda value: "–" if math.isnan(value) else f"{value:.{places}f}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else fixed(3)(p)


def fires(expected: float) -> str:
    if math.isnan(expected):
        return "No data"
    return "under 0.1" if 0 < expected < 0.05 else f"{expected:,.1f}"


def count(value: float) -> str:
    return "Unknown" if math.isnan(value) else f"{value:,.0f}"


def between(low: float, high: float) -> str:
    return "–" if math.isnan(low) else f"{low:,.0f}" if low == high else f"{low:,.0f} to {high:,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
