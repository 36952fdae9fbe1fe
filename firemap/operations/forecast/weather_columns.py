"""Finding a reading in a run's file that calls it otherwise than the study's did."""

import re
from collections.abc import Sequence
from pathlib import Path

from firemap.errors import InputError
from firemap.inputs import headers, units
from firemap.study import Weather
from firemap.weather.variables import READINGS, weather_variable

# What a name may add to that of its reading: the day's statistic, the height, or the hours
_QUALIFIER = re.compile(
    r"(?i)(?<![a-z])(max(imum)?|min(imum)?|mean|avg|average|sum|noon|daily)(?![a-z])|\d+ ?(m|ft|h)\b"
)
_OTHER_EXTREME = {"temp": "min", "rh": "max", "wind": "min", "rain": "max|min"}
_HINTS = {"temp": "temp", "rh": "hum|^rh", "wind": "wind", "rain": "rain|prec"}
_OTHER_QUANTITY = "dir|deg|gust|dew|soil|fuel|flag|valid|qual|prob|24"


def with_other_names(spec: Weather, path: Path, header: list[str], elsewhere: Sequence[str]) -> Weather:
    """The settings, with a column such as `tmax` or `wind_2m` for each reading that the file seemed to lack.

    `elsewhere` has the columns of the run's other files.
    """
    for reading in READINGS:
        names = [getattr(spec.columns, reading) or reading, reading]
        if reading == "rain":
            names.append(spec.columns.rain_24h or "rain_24h")
        if any(headers.matches(name, header) for name in names):
            continue
        if column := _column_of(reading, header):
            spec = _with_column(spec, reading, column, path)
        elif not any(headers.matches(name, elsewhere) for name in names):
            _refuse_lookalike(reading, names[0], header, path)
    return spec


def _column_of(reading: str, header: list[str]) -> str | None:
    if usual := headers.usual(reading, header):
        return usual[0]
    for column in header:
        bare = _QUALIFIER.sub("", column.replace("_", " ")).strip()
        if headers.usual(reading, [bare]) and not re.search(_OTHER_EXTREME[reading], column, re.IGNORECASE):
            return column
    return None


def _with_column(spec: Weather, reading: str, column: str, path: Path) -> Weather:
    """What the study says of its own column does not hold for this one."""
    studys_unit = getattr(spec.units, reading) or units.in_header(reading, getattr(spec.columns, reading) or "")
    if studys_unit not in (None, units.standard(reading)) and not units.in_header(reading, column):
        raise InputError(
            f"{path}: nothing says whether {column!r} is in {studys_unit}, as the study's file was. End its name with "
            f'its unit, as in "{column} ({studys_unit})".'
        )
    changes: dict[str, object] = {
        "columns": spec.columns.model_copy(update={reading: column}),
        "units": spec.units.model_copy(update={reading: None}),
    }
    if reading == "rain":
        changes |= {"rain_hours": None, "running_total": None}
    else:
        changes["daily"] = spec.daily.model_copy(update={reading: None})
    if reading == "wind":
        changes["wind_height_m"] = None
    return spec.model_copy(update=changes)


def _refuse_lookalike(reading: str, studys_name: str, header: list[str], path: Path) -> None:
    """To pass it over would leave an older forecast standing in its place."""
    for column in header:
        name = headers.key(column)
        if re.search(_HINTS[reading], name) and not re.search(f"{_OTHER_QUANTITY}|{_OTHER_EXTREME[reading]}", name):
            raise InputError(
                f"{path}: it has no column {studys_name!r}. If {column!r} holds the "
                f"{weather_variable(reading).label.lower()}, give it that name. If not, take it out."
            )
