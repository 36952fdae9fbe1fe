"""Quantities in their standard units: °C, %, km/h, mm and hectares."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.headers import UNIT_ENDING, words


class Unit(NamedTuple):
    """In the standard unit, a value is (value + shift) × scale."""

    shift: float
    scale: float
    spellings: str  # as "a|b", in lower case and without spaces or signs for degrees and powers


# By kind of quantity, the standard unit first. The factors are exact, by the units' definitions.
UNITS: dict[str, dict[str, Unit]] = {
    "temp": {
        "degC": Unit(0, 1, "c|degc|celsius|degreesc|degreescelsius|degreecelsius"),
        "degF": Unit(-32, 5 / 9, "f|degf|fahrenheit|degreesf"),
        "K": Unit(-273.15, 1, "k|kelvin"),
    },
    "rh": {"%": Unit(0, 1, "%|pct|percent"), "fraction": Unit(0, 100, "fraction|1")},
    "wind": {
        "km/h": Unit(0, 1, "km/h|kmh|kph|km/hr|kmh-1"),
        "m/s": Unit(0, 3.6, "m/s|ms|mps|ms-1|m/sec"),
        "mph": Unit(0, 1.609344, "mph|mp/h"),
        "knots": Unit(0, 1.852, "knots|kn|kt|kts"),
    },
    "rain": {
        "mm": Unit(0, 1, "mm|kgm-2|kg/m2|millimeters|millimetres"),
        "cm": Unit(0, 10, "cm"),
        "m": Unit(0, 1000, "m"),
        "in": Unit(0, 25.4, "in|inch|inches"),
    },
    "size": {
        "ha": Unit(0, 1, "ha|has|hectare|hectares|hectárea|hectáreas|hectarea|hectareas"),
        "acres": Unit(0, 0.40468564224, "ac|acre|acres"),
        "m2": Unit(0, 1e-4, "m2|m²|sqm|squaremetres|squaremeters"),
        "km2": Unit(0, 100, "km2|km²|sqkm|squarekilometres|squarekilometers"),
    },
}
# A column's name that gives a unit, such as "(sq mi)" or "(tenths)", which may be none of those above
UNKNOWN = re.compile(
    r"(?i)[(\[][^)\]]*(\bsq|square|\bmi(les?)?\b|\bft|0[.,]0?1|tenth|1/10|bft|beaufort|[/²])|wind\W*[(\[](deg|°)"
)
_SIZE_UNIT = re.compile(r"acres|hectare|\b(?:ha|has|k?m 2)$|^ha\b")  # among a name's words
UNITS["upper_air"] = UNITS["temp"]
# The hours that a rate of rain is for, by how it ends: mm/day, kg m-2 s-1 and the like.
RATES = {r"/(day|d)|(day|d)-1": 24, r"/(hour|hr|h)|(hour|hr|h)-1": 1, r"/(sec|s)|s-1": 1 / 3600}
METRES_A_FOOT = 0.3048
LOWEST_STATION_M = -430
HIGHEST_STATION_M = 6000
DECIMALS_KEPT = 9  # so that 50 °F is exactly 10 °C


def standard(kind: str) -> str:
    return next(iter(UNITS.get(kind, [""])))


def _plain(written: str) -> str:
    return re.sub(r"[\s°º*^_.]", "", written).casefold()


def hours_of_rate(written: str) -> float | None:
    """For a unit of rain, or a column's name that ends with one. None if it is an amount.

    >>> hours_of_rate("Rain (mm/day)"), hours_of_rate("mm h-1"), hours_of_rate("kg m-2")
    (24, 1, None)
    """
    for ending, hours in RATES.items():
        if re.search(rf"({ending})[)\]]?$", _plain(written)):
            return hours
    return None


def in_metres(heights: np.ndarray, column: str) -> np.ndarray:
    """NaN for a height that no station has."""
    if re.search(r"(?i)(?<![a-z])(ft|feet)\b", column):
        heights = heights * METRES_A_FOOT
    return np.where((heights >= LOWEST_STATION_M) & (heights <= HIGHEST_STATION_M), heights, np.nan)


def named(kind: str, written: str) -> str | None:
    """The unit that is spelt so."""
    plain = _plain(written)
    if kind == "rain":
        plain = re.sub(rf"({'|'.join(RATES)})$", "", plain)
    for name, unit in UNITS.get(kind, {}).items():
        if plain in unit.spellings.split("|"):
            return name
    return None


def in_header(kind: str, column: str) -> str | None:
    """As in "Temp (°F)", "wind_mph" or "Acres"."""
    candidates = [
        *re.findall(r"[(\[](.*?)[)\]]", column),
        *UNIT_ENDING.findall(column.strip()),
        *_SIZE_UNIT.findall(" ".join(words(column))),
    ]
    for candidate in candidates:
        if unit := named(kind, candidate):
            return unit
    return None


def converted(numbers: np.ndarray, kind: str, unit: str) -> np.ndarray:
    """From `unit` to the standard one.

    >>> converted(np.array([50.0, 212.0]), "temp", "degF").tolist()
    [10.0, 100.0]
    """
    if unit == standard(kind):
        return numbers
    conversion = UNITS[kind][unit]
    return ((numbers + conversion.shift) * conversion.scale).round(DECIMALS_KEPT)


def with_written_units(column: pd.Series, kind: str, source: str, comma: bool) -> np.ndarray:
    """Values such as "12 acres" or "45%", in the standard unit."""
    parts = values.text(column).str.extract(r"^(?P<number>[-+−]?[\d.,]+)\s*(?P<unit>[^\d\s.,].*)$").fillna("")
    numbers = values.numbers(parts["number"].rename(column.name), source, comma)
    unit_of_row = parts["unit"].map(lambda written: named(kind, written)).to_numpy()
    in_standard_unit = np.full(len(column), np.nan)
    for unit in UNITS.get(kind, ()):
        has_unit = unit_of_row == unit
        in_standard_unit[has_unit] = converted(numbers[has_unit], kind, unit)
    return in_standard_unit


def unknown(column: str, table: str, role: str, kind: str) -> InputError:
    choices = ", ".join(UNITS[kind])
    setting = f"{table}.columns.{role}"
    return InputError(
        f"the column {column!r} is not in a unit of {role} that firemap knows.",
        setting=setting,
        action="Check",
        remedy=f"Convert it to one of {choices}, or name another column in {setting}.",
        file_remedy=f"Convert it to one of {choices}.",
    )


def contradicted(column: str, table: str, kind: str, stated: str, in_name: str) -> InputError:
    setting = f"{table}.units.{kind}"
    return InputError(
        f"the column {column!r} is in {in_name} by its own name, but the study gives its unit as {stated}.",
        setting=setting,
        example=in_name,
        remedy=f'Set {setting} to "{in_name}". If the name is wrong, rename the column.',
    )


def misread(problem: str, table: str, kind: str, unit: str) -> InputError:
    """For values that cannot be right in the `unit` that they were read in."""
    if kind not in UNITS:
        return InputError(problem, remedy="Check the column.")
    choices = " or ".join(f"({choice})" for choice in UNITS[kind])
    return InputError(
        problem,
        setting=f"{table}.units.{kind}",
        remedy=f"Set {table}.units.{kind} to the file's unit; it is read as {unit}.",
        file_remedy=f"End the column's name with its unit, {choices}; it is read as {unit}.",
    )
