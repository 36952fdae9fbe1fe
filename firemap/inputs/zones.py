"""The marks that say which time zone a time is in, such as `Z`, `-07:00` and `EDT`."""

import datetime as dt
import re
import zoneinfo
from functools import cache

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers

LOCAL = ("lt", "lst")  # local time, and local standard time
# The usual marks that the time zone database lacks, in hours from UTC
UNLISTED = {"z": 0, "ut": 0, "mez": 1, "mesz": 2, "clt": -4, "clst": -3, "brt": -3, "art": -3, "sgt": 8, "trt": 3}
_OFFSET = re.compile(r"(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?")
_IN_HEADER = re.compile(
    r"(?i:(?P<utc>utc|gmt)(?![a-z])(?:\s*(?P<offset>[+-]\d\d?(?::?\d\d)?))?)"
    r"|(?<![A-Za-z])(?P<capitals>[A-Z]{2,3}T)(?![A-Za-z])"
)
ZONE_COLUMNS = "timezone|tz|time zone code|tz cd"


@cache
def _marks_of(timezone: str) -> dict[str, float]:
    """A zone's marks in winter and in summer, with their minutes from UTC."""
    offsets = {}
    for month in (1, 7):
        moment = dt.datetime(2020, month, 1, tzinfo=zoneinfo.ZoneInfo(timezone))
        offsets[str(moment.tzname()).lower()] = (moment.utcoffset() or dt.timedelta()) / dt.timedelta(minutes=1)
    return offsets


@cache
def _meanings() -> dict[str, set[float]]:
    """For each mark, the offsets that it stands for somewhere."""
    meanings = {mark: {60.0 * hours} for mark, hours in UNLISTED.items()}
    for timezone in zoneinfo.available_timezones() - {"localtime"}:
        for mark, offset in _marks_of(timezone).items():
            meanings.setdefault(mark, set()).add(offset)
    return meanings


def in_header(name: str) -> str | None:
    """The mark in a column's name.

    >>> in_header("DateTimeUTC"), in_header("Time (EDT)"), in_header("Time (UTC-8)"), in_header("START_DATE")
    ('utc', 'edt', 'utc-8', None)
    """
    for match in _IN_HEADER.finditer(name):
        if match["utc"]:
            return (match["utc"] + (match["offset"] or "")).lower()
        if match["capitals"].lower() in _meanings():
            return match["capitals"].lower()
    return None


def by_row(frame: pd.DataFrame, timezone: str | None, source: str) -> list[tuple[np.ndarray, str | float]]:
    """From a column such as `timezone`: for each zone in it, its rows, and its name or its minutes from UTC."""
    column = headers.first_of(ZONE_COLUMNS, list(frame.columns))
    if not column:
        return []
    marks = frame[column].astype("str").str.strip()
    rows_and_zones = []
    for mark in filter(None, marks.dropna().unique()):
        zone = _zone_of_row(mark, timezone, source)
        if zone is not None:
            rows_and_zones.append(((marks == mark).to_numpy(), zone))
    return rows_and_zones


def _zone_of_row(mark: str, timezone: str | None, source: str) -> str | float | None:
    if "/" in mark and mark in zoneinfo.available_timezones():
        return mark
    if re.fullmatch(r"[+-]?\d\d?(\.\d+)?", mark):  # hours from UTC
        return 60 * float(mark)
    return minutes_from_utc(mark.casefold(), timezone, source)


def minutes_from_utc(mark: str, timezone: str | None, source: str) -> float | None:
    """None for local time. A mark that has several meanings gets the one of the study's `timezone`, or nearest to it.

    >>> minutes_from_utc("edt", None, "f"), minutes_from_utc("cst", "America/Edmonton", "f")
    (-240.0, -360.0)
    """
    if mark in LOCAL:
        return None
    if mark in ("z", "utc", "gmt"):
        return 0
    if written := _OFFSET.fullmatch(mark):
        minutes = 60 * int(written["hours"]) + int(written["minutes"] or 0)
        return -minutes if written["sign"] == "-" else minutes
    if timezone and mark in _marks_of(timezone):
        return _marks_of(timezone)[mark]
    offsets = sorted(_meanings().get(mark, ()))
    if len(offsets) == 1:
        return offsets[0]
    if offsets and not timezone:
        return None  # as any offset is, in a study with no time zone
    if offsets and timezone:
        study_offset = min(_marks_of(timezone).values())
        return min(offsets, key=lambda offset: abs(offset - study_offset))
    raise InputError(
        f"its times are marked {mark.upper()!r}, which is no time zone that firemap knows.",
        file=source,
        remedy="Write the offset from UTC instead, as in 2020-07-31 14:00-04:00.",
    )
