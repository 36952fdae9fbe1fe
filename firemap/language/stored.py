"""Showing stored English in the reader's language and units.

Results keep their notes in English, for programs and for every reader alike. A note is recognised by its message, which
gives its values back. So notes that an earlier version stored are translated too. One that is not known stays English.

A value's name says what it is: see `KINDS`. Any other is a name, and is left as it is.
"""

import datetime as dt
import re
from collections.abc import Callable
from functools import cache

from firemap.language import forms, units
from firemap.language.catalogue import PLACEHOLDER, catalogue
from firemap.language.reader import Reader, reader
from firemap.language.stored_messages import MESSAGES
from firemap.language.translating import mark, tr

DATE = r"\d{4}-\d\d-\d\d"
NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?"
UNIT = r"(?: ?[^\s\d;,]{1,5})?"
ANY_WORDS = r".+?"
EVERY_VARIABLE = mark("Weather")
LONGEST_NOTE = 2000  # characters


def retold(english: str) -> str:
    """
    >>> from firemap.language import reading_as
    >>> with reading_as(Reader("en", "us")):
    ...     retold("wind speed at Nice on 2022-06-02, from 16 km/h to 40 km/h")
    'wind speed at Nice on 2 Jun 2022, from 9.94 mph to 24.9 mph'
    """
    translations = catalogue(reader().language).translations
    if english in translations or len(english) > LONGEST_NOTE or (reader() == Reader() and not translations):
        return tr(english)
    for message in MESSAGES:
        if found := _pattern(message).fullmatch(english):
            values = {name: _kind(name)[1](value) for name, value in found.groupdict().items()}
            return tr(message, **values)
    return english


def _date(written: str) -> str:
    return forms.date(dt.date.fromisoformat(written), "yMMMd")


def _quantity(written: str) -> str:
    found = re.fullmatch(rf"({NUMBER}) ?(.*)", written)
    if not found:
        return retold(written)
    number, unit = found.groups()
    if units.shown_unit(unit).scale == 1:
        return forms.digits(number) + written.removeprefix(number)
    return units.in_words(float(number.replace(",", "")), unit)


def _list(written: str) -> str:
    return "; ".join(map(retold, written.split("; ")))


def _variables(written: str) -> str:
    """Weather variables, whose labels were put in lower case."""
    labels = [tr(label.capitalize()) for label in written.split(" or ")]
    return forms.joined([label[:1].lower() + label[1:] for label in labels], "or")


Kind = tuple[str, Callable[[str], str]]  # how a value is recognised, and how it is shown
KINDS: dict[str, Kind] = {
    "date": (DATE, _date),
    "number": (NUMBER, forms.digits),
    "quantity": (rf"{NUMBER}{UNIT}|none in use", _quantity),
    "when": (rf"on {DATE}|from {DATE} to {DATE}", retold),
    "words": (ANY_WORDS, retold),
    "list": (ANY_WORDS, _list),
    "variable": (ANY_WORDS, _variables),
}


def _kind(name: str) -> Kind:
    """By the name's last word, as in `first_date`."""
    return KINDS.get(name.rpartition("_")[2], (ANY_WORDS, str))


@cache
def _pattern(message: str) -> re.Pattern[str]:
    parts = PLACEHOLDER.split(message)  # words and names, in turn
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = [f"(?P<{name}>{_kind(name)[0]})" for name in parts[1::2]]
    return re.compile("".join(parts))
