"""One column of a weather table as numbers in the standard unit, without the values that cannot be right."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers, units, values
from firemap.inputs.records import Records
from firemap.inputs.unwanted import listed
from firemap.weather.variables import weather_variable

CODES_FOR_MISSING = (-99, -99.9, -999, -999.9, -9999, 999, 999.9, 9999, 9999.9)
HIGHEST_HUMIDITY_FRACTION = 1.05


def flagged(records: Records, flags: Mapping[str, list[str]]) -> np.ndarray:
    """The rows in which one of the columns of `flags`, if the table has it, holds one of its values."""
    is_flagged = np.zeros(len(records.date), bool)
    sheets = records.read.sheets
    for names, marks in flags.items():
        if headers.first_of(names, sheets[0].header):
            column = pd.concat([sheet.frame[headers.first_of(names, sheet.header)] for sheet in sheets])
            is_flagged |= listed(column, marks)
    return is_flagged


def read_column(records: Records, name: str, invalid_flags: Mapping[str, list[str]]) -> np.ndarray:
    """Each value that is set aside is noted in the audit. If many are, the column is refused."""
    column = records.rows[name]
    variable = weather_variable(name)
    label = variable.label.lower()
    unit_kind = variable.unit_kind or name
    reading, written, unit = records.quantity(name, unit_kind)
    if unit_kind == "rain":
        reading[listed(column, records.settings.trace)] = 0

    is_invalid = flagged(records, invalid_flags)
    records.ledger.note(is_invalid & ~np.isnan(reading), f"{label} is flagged as invalid")
    reading[is_invalid] = np.nan

    is_blank = is_invalid | values.is_blank(column, np.isnan(reading))
    is_unreadable = np.isnan(reading) & ~is_blank
    is_code = np.isin(written, CODES_FOR_MISSING)
    low, high = variable.possible or (-np.inf, np.inf)
    is_impossible = (reading < low) | (reading > high) | (is_code & (written < 0))

    misread = units.misread(f"an impossible {label}", "weather", unit_kind, unit)
    records.refuse_if_common(is_impossible & ~is_code, ~np.isnan(reading), misread)
    not_a_number = InputError(
        f"a {label} that is not a number",
        setting="weather.missing",
        remedy="List the codes for no reading in weather.missing.",
    )
    records.refuse_if_common(is_unreadable, ~is_blank, not_a_number)

    records.ledger.note(is_unreadable, f"{label} is not a number")
    if variable.possible:
        records.ledger.note(is_impossible, f"{label} outside {low} to {high} {variable.unit}".strip())
    else:
        records.ledger.note(is_impossible, f"{label} is a code for missing")
    reading[is_impossible] = np.nan
    return _as_humidity(reading, records, misread) if name == "rh" else reading


def _as_humidity(percent: np.ndarray, records: Records, misread: InputError) -> np.ndarray:
    known = percent[records.ledger.kept & ~np.isnan(percent)]
    if known.size and known.max() <= HIGHEST_HUMIDITY_FRACTION:
        raise replace(misread, problem="no humidity is above 1, so these look like fractions.", file=records.source)
    return np.minimum(percent, 100)
