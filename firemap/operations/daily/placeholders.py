"""Dates in a feed's address: {date} is the morning, and {since} the first day that is still wanted."""

import re

import numpy as np

from firemap.errors import suggest
from firemap.seasons import DAY

NAMES = ("date", "since")
PLACEHOLDER = re.compile(r"(?<!\$)\{(?P<name>[A-Za-z]+)(?P<days>[+-]\d{1,3})?(?::(?P<format>[^{}]+))?\}")


def checked(template: str) -> str:
    for name in names_in(template):
        if name not in NAMES:
            raise ValueError(f"there is no placeholder {{{name}}}. {suggest(name, NAMES)}")
    return template


def names_in(template: str) -> set[str]:
    return {match["name"] for match in PLACEHOLDER.finditer(template)}


def filled(template: str, date: np.datetime64, since: np.datetime64) -> str:
    """
    >>> filled("{date-1:%Y%m%d}.csv?from={since}&key=${KEY}", np.datetime64("2022-07-01"), np.datetime64("2022-06-20"))
    '20220630.csv?from=2022-06-20&key=${KEY}'
    """

    def in_words(match: re.Match[str]) -> str:
        day = {"date": date, "since": since}[match["name"]] + int(match["days"] or 0) * DAY
        return format(day.item(), match["format"] or "")

    return PLACEHOLDER.sub(in_words, template)
