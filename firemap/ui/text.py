"""Wording, and numbers, dates and quantities in the reader's forms and units.

Names from users' files must stay text. Templates see to that in HTML. In Markdown use `plain`, and in charts `escape`.
"""

import datetime as dt
import math
import re
from collections.abc import Callable, Iterable
from html import escape

import numpy as np

from firemap.language import forms, mark, reader, tr, trn, units
from firemap.language.catalogue import ENGLISH, base_of
from firemap.language.causes import cause_name, cause_word
from firemap.language.units import shown_unit
from firemap.names import REGION
from firemap.weather.variables import LOGGED, is_weather, weather_variable
from firemap.world import CREDITS

__all__ = ["cause_name", "cause_word", "escape"]

UNKNOWN = "–"
NO_DATA = mark("No data")
CODE_NAMES = (mark("FFMC"), mark("DMC"), mark("DC"), mark("ISI"), mark("BUI"), mark("FWI"))
LEAP_YEAR = 2000
ASCII_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
START_OF_CODE_OR_LINK = re.compile(r"(:|@|www)(?=\S)")
MARKDOWN_SIGNS = re.compile(r"[\\`*_~\[\]<>$#|&@]|:\S|www\.|^\s*(?:[-+]|\d+[.)])\s")
WORD_JOINER = "\u2060"


def plain(text: str) -> str:
    """Text that Markdown shows as it is. The word joiners stop Streamlit's own codes and bare links."""
    unlinked = START_OF_CODE_OR_LINK.sub(rf"\1{WORD_JOINER}", text)
    return ASCII_PUNCTUATION.sub(r"\\\1", unlinked)


def label(words: str) -> str:
    """`plain` for a widget's label. A screen reader is given the label's source, so harmless words are left alone."""
    return plain(words) if MARKDOWN_SIGNS.search(words) else words


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def weather_label(name: str) -> str:
    return tr(weather_variable(name).label)


def code_name(name: str) -> str:
    """The letters of a code of the FWI System, which French has its own for."""
    return tr(name.upper())


def named(name: str, value: str) -> str:
    """French sets its colon apart."""
    return tr("{name}: {value}", name=name, value=value)


def titled(title: str, metric_unit: str) -> str:
    """A heading with the reader's unit.

    >>> titled("Wind speed", "km/h"), titled("FWI", "")
    ('Wind speed (km/h)', 'FWI')
    """
    return f"{title} ({shown_unit(metric_unit).symbol})" if metric_unit else title


def term_name(term: str, logged: bool = True) -> str:
    """A predictor's label. With `logged`, one that the models take the logarithm of says so."""
    if not is_weather(term):
        return capitalised(term)
    if logged and term in LOGGED:
        return tr("{variable}, as ln(1 + mm)", variable=weather_label(term))
    return titled(weather_label(term), weather_variable(term).unit)


def zone_name(zone: str) -> str:
    return tr(REGION) if zone == REGION else zone


def _as_date(date: np.datetime64 | dt.date | str) -> dt.date:
    if isinstance(date, dt.date):
        return dt.date(date.year, date.month, date.day)
    return np.datetime64(date).astype("datetime64[D]").item()


def day(date: np.datetime64 | dt.date | str, weekday: bool = False) -> str:
    """
    >>> day(np.datetime64("2026-08-02")), day(np.datetime64("2026-08-02"), weekday=True)
    ('2 Aug 2026', 'Sunday 2 August 2026')
    """
    return forms.date(_as_date(date), "full" if weekday else "yMMMd")


def short_day(date: np.datetime64 | dt.date | str, weekday: bool = False) -> str:
    """
    >>> short_day("2026-08-02"), short_day("2026-08-02", weekday=True)
    ('2 Aug', 'Sun 2 Aug')
    """
    return forms.date(_as_date(date), "MMMEd" if weekday else "MMMd")


def weekday_and_day(date: np.datetime64 | dt.date | str) -> str:
    """
    >>> weekday_and_day("2026-08-02")
    'Sun 2'
    """
    return forms.date(_as_date(date), "Ed")


def weekday(date: np.datetime64 | dt.date | str, short: bool = False) -> str:
    return forms.date(_as_date(date), "EEE" if short else "EEEE")


def month(number: int, short: bool = True) -> str:
    """January is 1."""
    return forms.date(dt.date(LEAP_YEAR, number, 1), "LLL" if short else "LLLL")


def month_day(setting: str) -> str:
    """From the study file's MM-DD."""
    return short_day(dt.datetime.strptime(f"{LEAP_YEAR}-{setting}", "%Y-%m-%d"))


def time(when: dt.datetime | dt.time) -> str:
    """On its own clock: no time zone is changed."""
    return forms.time(when)


def day_and_time(when: dt.datetime) -> str:
    """
    >>> day_and_time(dt.datetime(2026, 8, 2, 6, 30))
    '2 Aug 2026, 06:30'
    """
    return f"{day(when)}, {time(when)}"


def listed(items: Iterable[str]) -> str:
    """
    >>> listed(["North", "East", "Coast"])
    'North, East and Coast'
    """
    return forms.joined(list(items), "and")


def alternatives(items: Iterable[str]) -> str:
    return forms.joined(list(items), "or")


def credit(study: dict) -> str:
    words = study["credit"]
    for of_built_in_layer in CREDITS.values():
        words = words.replace(of_built_in_layer, tr(of_built_in_layer))
    weather = study.get("weather") or {}
    if weather.get("source") == "open-meteo":
        words += " " + tr("Weather data by Open-Meteo.com (CC BY 4.0).")
    return words.strip()


def position(lat: float, lon: float, places: int = 2) -> str:
    north_or_south = tr("S") if lat < 0 else tr("N")
    east_or_west = tr("W") if lon < 0 else tr("E")
    return f"{number(abs(lat), places)}° {north_or_south}, {number(abs(lon), places)}° {east_or_west}"


def _significant_in_english(value: float, digits: int) -> str:
    return "∞" if math.isinf(value) else np.format_float_positional(value, digits, fractional=False, trim="-")


def significant(value: float, digits: int = 2) -> str:
    return UNKNOWN if math.isnan(value) else forms.digits(_significant_in_english(value, digits))


def chance(probability: float, digits: int = 2) -> str:
    if math.isnan(probability):
        return tr(NO_DATA)
    return forms.percent(_significant_in_english(100 * float(probability), digits))


def percent(share: float, places: int = 0) -> str:
    return UNKNOWN if math.isnan(share) else forms.percent(f"{100 * share:.{places}f}")


def whole_percent(share: float) -> str:
    """What is merely near 0% or 100% is never rounded to it.

    >>> whole_percent(0), whole_percent(0.001), whole_percent(0.999)
    ('0%', '<1%', '>99%')
    """
    if 0 < share < 0.005:
        return f"<{percent(0.01)}"
    if 0.995 < share < 1:
        return f">{percent(0.99)}"
    return percent(share)


def times_normal(ratio: float) -> str:
    return tr(NO_DATA) if math.isnan(ratio) else tr("{ratio} × normal", ratio=significant(ratio))


def signed_percent(share: float) -> str:
    return UNKNOWN if math.isnan(share) else forms.percent(f"{100 * share:+.1f}")


def fixed(places: int) -> Callable[[float], str]:
    """A format with so many decimal places."""
    return lambda value: UNKNOWN if math.isnan(value) else forms.digits(f"{value:.{places}f}")


def number(value: float, places: int = 0) -> str:
    """With its thousands set apart."""
    return formatted(value, f",.{places}f")


def formatted(value: float, form: str) -> str:
    """By one of Python's formats, such as "+.2f" or ",g"."""
    return UNKNOWN if math.isnan(value) else forms.digits(format(value, form))


def ordinal(rank: float) -> str:
    """
    >>> ordinal(1), ordinal(12), ordinal(92.6)
    ('1st', '12th', '93rd')
    """
    if math.isnan(rank):
        return UNKNOWN
    whole = round(rank)
    if base_of(reader().language) != ENGLISH:
        return tr("{number}th", number=whole)
    endings = {} if whole % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{whole}{endings.get(whole % 10, 'th')}"


def percentile(rank: float) -> str:
    """`rank` runs from 0 to 100.

    >>> percentile(97)
    '97th percentile'
    """
    if math.isnan(rank):
        return UNKNOWN
    return tr("{ordinal} percentile", ordinal=ordinal(rank))


def amount(metric: float, metric_unit: str, places: int = 0, with_unit: bool = True) -> str:
    """In the reader's units.

    >>> amount(31.6, "°C")
    '32 °C'
    """
    unit = shown_unit(metric_unit)
    words = number(unit.of(metric), unit.decimals(places))
    return f"{words} {unit.symbol}".strip() if with_unit and not math.isnan(metric) else words


def measure(metric: float, metric_unit: str, with_unit: bool = True) -> str:
    """A stated quantity, such as a limit, with no needless zeros.

    >>> measure(0.5, "km"), measure(1200, "m")
    ('0.5 km', '1,200 m')
    """
    if math.isnan(metric):
        return UNKNOWN
    return units.in_words(metric, metric_unit) if with_unit else formatted(units.rounded(metric, metric_unit), ",.10g")


def reading(metric: float, metric_unit: str) -> str:
    """Of the weather, to a tenth of the metric unit, with no needless zeros.

    >>> reading(31.26, "°C"), reading(240, "mm")
    ('31.3 °C', '240 mm')
    """
    unit = shown_unit(metric_unit)
    shown = round(unit.of(float(metric)), unit.decimals(1))
    return f"{formatted(shown, 'g')} {unit.symbol}".strip()


def size(hectares: float) -> str:
    """Of a fire, in hectares or acres."""
    return measure(hectares, "ha")


def p_value(p: float) -> str:
    return f"<{number(0.001, 3)}" if p < 0.001 else fixed(3)(p)


def fires(expected: float) -> str:
    if math.isnan(expected):
        return tr(NO_DATA)
    return tr("under {number}", number=number(0.1, 1)) if 0 < expected < 0.05 else number(expected, 1)


def count(value: float) -> str:
    return tr("Unknown") if math.isnan(value) else number(value)


def between(low: float, high: float) -> str:
    if math.isnan(low):
        return UNKNOWN
    if low == high:
        return number(low)
    return tr("{low} to {high}", low=number(low), high=number(high))


def fire_count(fires: int) -> str:
    return trn("{count} fire", "{count} fires", fires)


def day_count(days: int) -> str:
    return trn("{count} day", "{count} days", days)


def counted(number: int, noun: str) -> str:
    """In English, for the analyst's pages. Elsewhere use `trn`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
