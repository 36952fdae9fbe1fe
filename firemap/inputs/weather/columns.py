"""One column of a weather table as numbers in the standard unit, without the values that cannot be right."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers, units, values
from firemap.inputs.records import Records
from firemap.inputs.unwanted import listed
from firemap.inputs.weather.rows import POSSIBLE
from firemap.weather.variables import UPPER_AIR, Variable, weather_variable

CODES_FOR_MISSING = (-99, -99.9, -999, -999.9, -9999, 999, 999.9, 9999, 9999.9)
# These are in the unit of another reading.
KINDS = {"temp_min": "temp", "rain_24h": "rain", **dict.fromkeys(UPPER_AIR, "upper_air")}


def flagged(records: Records, flags: Mapping[str, list[str]]) -> np.ndarray:
    """The rows in which one of the columns of `flags`, if the table has it, holds one of its values."""
    found = np.zeros(len(records.date), bool)
    sheets = records.read.sheets
    for names, marks in flags.items():
        if headers.first_of(names, sheets[0].header):
            column = pd.concat([sheet.frame[headers.first_of(names, sheet.header)] for sheet in sheets])
            found |= listed(column, marks)
    return found


def read_column(records: Records, name: str, invalid_flags: Mapping[str, list[str]]) -> np.ndarray:
    column = records.rows[name]
    kind = KINDS.get(name, name)
    variable = Variable(name, "°C") if kind == "upper_air" else weather_variable(kind)
    label = variable.label.lower()
    reading, written, unit = records.quantity(name, kind)
    if kind == "rain":
        reading[listed(column, records.spec.trace)] = 0
    invalid = flagged(records, invalid_flags)
    records.ledger.note(invalid & ~np.isnan(reading), f"{label} is flagged as invalid")
    reading[invalid] = np.nan

    blank = invalid | values.is_blank(column, np.isnan(reading))
    unreadable = np.isnan(reading) & ~blank
    is_code = np.isin(written, CODES_FOR_MISSING)
    low, high = POSSIBLE.get(name, (-np.inf, np.inf))
    impossible = (reading < low) | (reading > high) | (is_code & (written < 0))
    misread = units.misread(f"an impossible {label}", "weather", kind, unit)
    records.refuse_if_common(impossible & ~is_code, ~np.isnan(reading), misread)
    not_a_number = InputError(
        f"a {label} that is not a number",
        setting="weather.missing",
        remedy="List the codes for no reading in weather.missing.",
    )
    records.refuse_if_common(unreadable, ~blank, not_a_number)
    records.ledger.note(unreadable, f"{label} is not a number")
    if name in POSSIBLE:
        records.ledger.note(impossible, f"{label} outside {low} to {high} {variable.unit}".strip())
    else:
        records.ledger.note(impossible, f"{label} is a code for missing")
    reading[impossible] = np.nan
    if name != "rh":
        return reading
    known = reading[records.ledger.kept & ~np.isnan(reading)]
    if known.size and known.max() <= 1.05:
        raise replace(misread, problem="no humidity is above 1, so these look like fractions.", file=records.source)
    return np.minimum(reading, 100)
