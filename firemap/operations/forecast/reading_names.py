"""The standard names of a day's extreme or mean. A reading under any other name is refused, and never guessed at."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from firemap.errors import InputError
from firemap.inputs import headers, units
from firemap.study import Weather
from firemap.weather.variables import READINGS, weather_variable

# Noon's reading has the reading's plain name.
DAILY_NAMES = {"temp": ("tmax", "tmean"), "rh": ("rh_min", "rh_mean"), "wind": ("wind_max", "wind_mean"), "rain": ()}

# These only tell when to refuse a file: what a column's name may hold if it is a reading's, and what it does not.
_SUGGESTS = {"temp": "temp", "rh": "hum|^rh", "wind": "wind", "rain": "rain|prec"}
_RULES_OUT = {"temp": "min|dew", "rh": "max", "wind": "min|dir|deg|gust", "rain": "max|min|prob"}
_RULES_OUT_ANY = "soil|fuel|flag|valid|qual"


def with_standard_readings(
    settings: Weather, path: Path, header: list[str], elsewhere: Sequence[str], needed: Collection[str]
) -> Weather:
    """The settings, with a column such as `tmax` for each reading that the file has under no other name.

    `elsewhere` has the columns of the run's other files.
    """
    for reading in READINGS:
        names = _expected_names(reading, settings)
        if _first_among(names, header):
            continue
        column = _first_among(DAILY_NAMES[reading], header)
        if column:
            settings = _with_column(settings, reading, column, path)
        elif reading in needed and not _first_among(names, elsewhere):
            _refuse_lookalike(reading, names[0], header, path)
    return settings


def _expected_names(reading: str, settings: Weather) -> list[str]:
    """The study's comes first."""
    names = [getattr(settings.columns, reading) or reading, reading]
    if reading == "rain":
        names.append(settings.columns.rain_24h or "rain_24h")
    return names


def _first_among(names: Sequence[str], header: Sequence[str]) -> str | None:
    return next((column for name in names for column in headers.matches(name, header)), None)


def _with_column(settings: Weather, reading: str, column: str, path: Path) -> Weather:
    """What the study says of its column does not hold for this one."""
    studys_column = getattr(settings.columns, reading) or ""
    studys_unit = getattr(settings.units, reading) or units.in_header(reading, studys_column)
    if studys_unit not in (None, units.standard(reading)) and not units.in_header(reading, column):
        raise InputError(
            f"nothing says whether {column!r} is in {studys_unit}, as the study's file was.",
            file=path,
            remedy=f'End its name with its unit, as in "{column} ({studys_unit})".',
        )
    changes: dict[str, object] = {
        "columns": settings.columns.model_copy(update={reading: column}),
        "units": settings.units.model_copy(update={reading: None}),
        "daily": settings.daily.model_copy(update={reading: None}),
    }
    if reading == "wind":
        changes["wind_height_m"] = None
    return settings.model_copy(update=changes)


def _refuse_lookalike(reading: str, studys_name: str, header: list[str], path: Path) -> None:
    """To pass it over would leave an older forecast standing in its place."""
    column = next((column for column in header if _looks_like(reading, column)), None)
    if column is None:
        return
    label = weather_variable(reading).label.lower()
    remedy = f"If {column!r} holds the {label} as the study's file did, give it that name."
    if DAILY_NAMES[reading]:
        extreme, mean = DAILY_NAMES[reading]
        remedy += f" Name the day's extreme {extreme!r}, and its mean {mean!r}."
    remedy += f" Put another unit in brackets after the name. If it is not the {label}, take it out."
    raise InputError(f"it has no column {studys_name!r}.", file=path, remedy=remedy)


def _looks_like(reading: str, column: str) -> bool:
    """
    >>> _looks_like("wind", "WS2M"), _looks_like("wind", "wind_direction"), _looks_like("rain", "prcp_24h")
    (True, False, True)
    """
    if headers.usual(reading, [column]):
        return True
    name = headers.key(column)
    if re.search(f"{_RULES_OUT[reading]}|{_RULES_OUT_ANY}", name):
        return False
    words = re.findall(r"[^\W\d_]+", column)
    return bool(re.search(_SUGGESTS[reading], name) or headers.usual(reading, words))
