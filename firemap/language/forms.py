"""How a language writes numbers, dates and lists, from the Unicode CLDR through Babel.

Plain English has forms of its own, with the day before the month, and needs no Babel.
"""

import datetime as dt
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from firemap.language.catalogue import ENGLISH, base_of
from firemap.language.reader import reader

if TYPE_CHECKING:
    from babel import Locale

# By CLDR's skeletons, which name a date's fields and leave their order to the language.
ENGLISH_DATES = {
    "yMMMd": "{day} %b %Y",
    "full": "%A {day} %B %Y",
    "MMMd": "{day} %b",
    "MMMMd": "{day} %B",
    "MMMEd": "%a {day} %b",
    "Ed": "%a {day}",
    "EEE": "%a",
    "EEEE": "%A",
    "LLL": "%b",
    "LLLL": "%B",
}


class Symbols(NamedTuple):
    decimal: str = "."
    thousands: str = ","
    percent: str = "{}%"


@lru_cache(maxsize=64)
def _locale(language: str) -> "Locale":
    """A country that CLDR lacks gets its language's forms, and a language that it lacks gets British ones."""
    from babel import Locale, localedata

    candidates = (language.replace("-", "_"), base_of(language), "en_GB")
    return Locale.parse(next(filter(localedata.exists, candidates)))


def symbols() -> Symbols:
    return _symbols(reader().language)


@lru_cache(maxsize=64)
def _symbols(language: str) -> Symbols:
    if language == ENGLISH:
        return Symbols()
    locale = _locale(language)
    signs = locale.number_symbols["latn"]
    percent = locale.percent_formats[None]
    return Symbols(signs["decimal"], signs["group"], f"{percent.prefix[0]}{{}}{percent.suffix[0]}")


def digits(english: str) -> str:
    """A number that Python has formatted, with the reader's separators."""
    local = symbols()
    return english.translate({ord("."): local.decimal, ord(","): local.thousands})


def percent(english: str) -> str:
    """The same with the per cent sign, which some languages set apart or put first."""
    return symbols().percent.format(digits(english))


def date(when: dt.date, skeleton: str) -> str:
    language = reader().language
    if language == ENGLISH:
        return when.strftime(ENGLISH_DATES[skeleton]).format(day=when.day)
    from babel.dates import format_date

    locale = _locale(language)
    return format_date(when, locale.datetime_skeletons.get(skeleton, skeleton), locale)


def date_box() -> str:
    """The form of a typed date, as Streamlit names it."""
    language = reader().language
    if language == ENGLISH:
        return "YYYY-MM-DD"
    first_field = _locale(language).date_formats["short"].pattern[0]
    return {"d": "DD/MM/YYYY", "M": "MM/DD/YYYY"}.get(first_field, "YYYY-MM-DD")


def time(when: dt.datetime | dt.time) -> str:
    language = reader().language
    if language == ENGLISH:
        return f"{when:%H:%M}"
    from babel.dates import format_time

    return format_time(dt.time(when.hour, when.minute), "short", locale=_locale(language))


def joined(items: list[str], word: str) -> str:
    """`word` is "and" or "or"."""
    language = reader().language
    if len(items) < 2:
        return "".join(items)
    if language == ENGLISH:
        return f"{', '.join(items[:-1])} {word} {items[-1]}"
    from babel.lists import format_list

    return format_list(items, "or" if word == "or" else "standard", _locale(language))


def language_name(language: str) -> str:
    """In that language. Those that come with firemap are known without Babel."""
    known = {"en": "English", "es": "Español", "fr": "Français", "pt": "Português"}
    if language in known:
        return known[language]
    locale = _locale(language)
    if str(locale) != language.replace("-", "_"):
        return language
    name = locale.get_display_name() or language
    return name[:1].upper() + name[1:]
