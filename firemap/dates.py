"""Dates that users type, and today's."""

import datetime as dt
import zoneinfo

import numpy as np

from firemap.errors import InputError


def read_date(date: str | dt.date, option: str = "") -> np.datetime64:
    try:
        return np.datetime64(dt.datetime.fromisoformat(str(date).strip()).date())
    except ValueError:
        raise InputError(
            f"{option + ': ' if option else ''}{date!r} is not a date. Write it like 2020-07-31."
        ) from None


def today(timezone: str | None) -> np.datetime64:
    """In the study's time zone, or else in this computer's."""
    return np.datetime64(dt.datetime.now(zoneinfo.ZoneInfo(timezone) if timezone else None).date())
