"""Quantities in their standard units: °C, %, km/h, mm and hectares."""

import re

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.headers import UNIT_ENDING

# For each unit, the standard first: what to add, then multiply by, and how else it is written.
UNITS: dict[str, dict[str, tuple[float, float, str]]] = {
    "temp": {
        "degC": (0, 1, "c|degc|celsius|degreesc|degreescelsius|degreecelsius"),
        "degF": (-32, 5 / 9, "f|degf|fahrenheit|degreesf"),
        "K": (-273.15, 1, "k|kelvin"),
    },
    "rh": {"%": (0, 1, "%|pct|percent"), "fraction": (0, 100, "fraction|1")},
    "wind": {
        "km/h": (0, 1, "km/h|kmh|kph|km/hr|kmh-1"),
        "m/s": (0, 3.6, "m/s|ms|mps|ms-1|m/sec"),
        "mph": (0, 1.609344, "mph|mp/h"),
        "knots": (0, 1.852, "knots|kn|kt|kts"),
    },
    "rain": {
        "mm": (0, 1, "mm|kgm-2|kg/m2|millimeters|millimetres"),
        "cm": (0, 10, "cm"),
        "m": (0, 1000, "m"),
        "in": (0, 25.4, "in|inch|inches"),
    },
    "size": {
        "ha": (0, 1, "ha|hectare|hectares"),
        "acres": (0, 0.40468564224, "ac|acre|acres"),
        "m2": (0, 1e-4, "m2|m²|sqm|squaremetres|squaremeters"),
        "km2": (0, 100, "km2|km²|sqkm|squarekilometres|squarekilometers"),
    },
}
UNKNOWN = re.compile(
    r"(?i)[(\[][^)\]]*(\bsq|square|\bmi(les?)?\b|\bft|0[.,]0?1|tenth|1/10|bft|beaufort|[/²])|wind\W*[(\[](deg|°)"
)
UNITS["upper_air"] = UNITS["temp"]
# The hours that a rate of rain is for, by how it ends: mm/day, kg m-2 s-1 and the like.
RATES = {r"/(day|d)|(day|d)-1": 24, r"/(hour|hr|h)|(hour|hr|h)-1": 1, r"/(sec|s)|s-1": 1 / 3600}
METRES_A_FOOT = 0.3048
POSSIBLE_HEIGHTS_M = (-430, 6000)


def standard(kind: str) -> str:
    return next(iter(UNITS.get(kind, [""])))


def _plain(written: str) -> str:
    return re.sub(r"[\s°º*^_.]", "", written).casefold()


def hours_of_rate(written: str) -> float | None:
    """For a unit of rain, or a column's name that ends with one. None if it is an amount.

    >>> hours_of_rate("Rain (mm/day)"), hours_of_rate("mm h-1"), hours_of_rate("kg m-2")
    (24, 1, None)
    """
    return next((hours for ending, hours in RATES.items() if re.search(rf"({ending})[)\]]?$", _plain(written))), None)


def in_metres(heights: np.ndarray, column: str) -> np.ndarray:
    """NaN for a height that no station has."""
    heights = heights * METRES_A_FOOT if re.search(r"(?i)(?<![a-z])(ft|feet)\b", column) else heights
    return np.where((heights >= POSSIBLE_HEIGHTS_M[0]) & (heights <= POSSIBLE_HEIGHTS_M[1]), heights, np.nan)


def named(kind: str, written: str) -> str | None:
    plain = _plain(written)
    if kind == "rain":
        plain = re.sub(rf"({'|'.join(RATES)})$", "", plain)
    return next((unit for unit, own in UNITS.get(kind, {}).items() if plain in own[2].split("|")), None)


def in_header(kind: str, column: str) -> str | None:
    """As in "Temp (°F)", "wind_mph" or "Acres"."""
    candidates = [
        *re.findall(r"[(\[](.*?)[)\]]", column),
        *UNIT_ENDING.findall(column.strip()),
        *re.findall("(?i)acres", column),
    ]
    return next(filter(None, (named(kind, own) for own in candidates)), None)


def converted(numbers: np.ndarray, kind: str, unit: str) -> np.ndarray:
    if unit == standard(kind):
        return numbers
    shift, scale, _ = UNITS[kind][unit]
    return ((numbers + shift) * scale).round(9)


def with_own_units(column: pd.Series, kind: str, source: str, comma: bool) -> np.ndarray:
    """Values such as "12 acres" or "45%"."""
    parts = values.text(column).str.extract(r"^([-+−]?[\d.,]+)\s*([^\d\s.,].*)$")
    numbers = values.numbers(parts[0].fillna("").rename(column.name), source, comma)
    units, found = parts[1].fillna("").map(lambda own: named(kind, own)).to_numpy(), np.full(len(column), np.nan)
    for unit in UNITS.get(kind, ()):
        found[units == unit] = converted(numbers[units == unit], kind, unit)
    return found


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
