"""Dates that users type, and today's."""

import datetime as dt
import zoneinfo

import numpy as np

from firemap.errors import InputError
from firemap.seasons import DAY

DEGREES_AN_HOUR = 15


def read_date(date: str | dt.date, option: str = "") -> np.datetime64:
    try:
        return np.datetime64(dt.datetime.fromisoformat(str(date).strip()).date())
    except ValueError:
        prefix = f"{option}: " if option else ""
        raise InputError(f"{prefix}{date!r} is not a date. Write it like 2020-07-31.") from None


def standard_offset(timezone: str | None, lon: float = 0) -> int:
    """Minutes ahead of UTC, without summer time. With no time zone, the longitude's hour stands in."""
    if timezone is None:
        degrees_east = (lon + 180) % 360 - 180
        return 60 * round(degrees_east / DEGREES_AN_HOUR)
    zone = zoneinfo.ZoneInfo(timezone)
    in_january = zone.utcoffset(dt.datetime(2020, 1, 1)) or dt.timedelta()
    in_july = zone.utcoffset(dt.datetime(2020, 7, 1)) or dt.timedelta()
    return round(min(in_january, in_july) / dt.timedelta(minutes=1))


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)


def today(timezone: str | None, lon: float) -> np.datetime64:
    """In the study's time zone, or else at its longitude; never by this computer's."""
    zone = zoneinfo.ZoneInfo(timezone) if timezone else dt.timezone(dt.timedelta(minutes=standard_offset(None, lon)))
    return np.datetime64(now().astimezone(zone).date())


def days_between(earlier: np.datetime64, later: np.datetime64) -> int:
    return int((later - earlier) // DAY)
