"""Checking what a forecaster typed."""

import datetime as dt
import math
import re
import unicodedata

import numpy as np

from firemap.analyses.occurrence.results import days, outlook
from firemap.dates import read_date
from firemap.errors import InputError, choose
from firemap.language import tr
from firemap.names import REGION
from firemap.store.issues import IssuedForecast
from firemap.store.results import Results
from firemap.ui import text

LONGEST_NOTE = 1000  # characters
LONGEST_REASON = 300
LONGEST_NAME = 254  # as of an e-mail address
MOST_FIRES = 10_000  # in a zone on a day
# Control characters, halves of surrogate pairs, and the marks that turn round the text that follows them
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def note(words: str) -> str:
    """It keeps its line breaks, but no blank line."""
    lines = filter(None, map(_one_line, words.splitlines()))
    return _within("\n".join(lines), LONGEST_NOTE, if_empty=tr("The note is empty."))


def reason(words: str) -> str:
    return _within(_one_line(words), LONGEST_REASON, if_empty=tr("An override needs a reason."))


def name(words: str) -> str:
    return _within(_one_line(words), LONGEST_NAME, if_empty=tr("A change needs the name of whoever makes it."))


def _one_line(words: str) -> str:
    return " ".join(UNPRINTABLE.sub(" ", words).split())


def _within(words: str, longest: int, if_empty: str) -> str:
    if not words:
        raise InputError(if_empty)
    if len(words) > longest:
        counts = {"length": text.number(len(words)), "longest": text.number(longest)}
        raise InputError(tr("That text has {length} characters, and may have at most {longest}.", **counts))
    return words


def zone(results: Results, words: str) -> str:
    return _one_of("zone", words, days.region_and_zones(results))


def level(results: Results, words: str | int | None) -> str | None:
    return None if words is None else _one_of("level", str(words), outlook.level_names(results))


def _one_of(what: str, words: str, names: list[str]) -> str:
    """In any case of letters, unless that leaves a doubt."""

    def folded(spelling: str) -> str:
        return unicodedata.normalize("NFC", spelling).strip().casefold()

    alike = [candidate for candidate in names if folded(candidate) == folded(words)]
    return choose(what, alike[0] if len(alike) == 1 else words, names)


def expected(results: Results, fires: float | None, zone: str) -> float | None:
    if fires is None:
        return None
    if not (math.isfinite(fires) and 0 <= fires <= MOST_FIRES):
        raise InputError(tr("Expected fires must be a number from 0 to {most}.", most=text.number(MOST_FIRES)))
    if zone == REGION and len(days.region_and_zones(results)) > 1:
        raise InputError(tr("The whole region’s fires are the sum of its zones’. Override a zone’s, or the level."))
    return float(fires)


def dates(forecast: IssuedForecast, first: str | dt.date | None, last: str | dt.date | None) -> list[str]:
    """By default the forecast's first day alone."""
    first_day = forecast.date[0] if first is None else read_date(first, "--date")
    last_day = first_day if last is None else read_date(last, "--through")
    if last_day < first_day:
        raise InputError(tr("The last day is before the first."))
    if first_day not in forecast.date or last_day not in forecast.date:
        covered = {"first": text.day(forecast.date[0]), "last": text.day(forecast.date[-1])}
        raise InputError(tr("The latest forecast covers {first} to {last}.", **covered))
    return np.datetime_as_string(forecast.date[(forecast.date >= first_day) & (forecast.date <= last_day)]).tolist()
