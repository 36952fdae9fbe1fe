"""The rows that are no wildfires: those that a study says to skip, and prescribed burns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers, values
from firemap.inputs.layout import Sheet

PRESCRIBED = ["PB", "H-PB", "prescribed", "prescribed fire", "prescribed burn"]
# Where Canada's national database and Alberta's mark them
PRESCRIBED_COLUMNS = {
    "prescribed": [*PRESCRIBED, "y", "yes", "true", "1"],
    **dict.fromkeys(("cause", "cause2", "fire_type", "general_cause", "general_cause_desc"), PRESCRIBED),
}
DUPLICATE = r"(?i)dup|doubl"


@dataclass(frozen=True)
class Mark:
    """What one column says of a sheet's rows."""

    reason: str
    is_unwanted: np.ndarray
    is_stated: np.ndarray  # a blank leaves a fire as it was
    is_duplicate: np.ndarray  # such a row is unwanted, but its fire is not


def listed(column: pd.Series, wanted: list[str]) -> np.ndarray:
    """The rows that hold one of the values, as text in any letter case or as a number."""
    codes, written = values.distinct(column)
    wanted_texts = pd.Series(wanted, dtype="str").str.strip().str.casefold()
    wanted_numbers = values.loosely_as_numbers(wanted_texts).dropna()
    is_listed = written.str.casefold().isin(wanted_texts) | values.loosely_as_numbers(written).isin(wanted_numbers)
    return is_listed.to_numpy()[codes]


def skipped(sheet: Sheet, skip: dict[str, list[str]], table: str) -> list[Mark]:
    marks = []
    for name, unwanted in skip.items():
        matching = headers.matches(name, sheet.header)
        if not matching:
            raise InputError(
                f"there is no column {name!r}.",
                file=sheet.name,
                setting=f"{table}.skip",
                wording=f"there is no column {name!r}, which {table}.skip names.",
            )
        column = sheet.frame[matching[0]]
        codes, written = values.distinct(column)
        is_unwanted = listed(column, unwanted)
        is_stated = ~values.is_blank(written)[codes]
        is_duplicate = is_unwanted & written.str.contains(DUPLICATE).to_numpy()[codes]
        marks.append(Mark(f"its {name} is one to skip", is_unwanted, is_stated, is_duplicate))
    return marks


def prescribed_burns(sheet: Sheet, causes: dict[str, list[str]]) -> list[Mark]:
    """A study that lists them under a cause wants them counted."""
    counted = pd.Series([spelling for spellings in causes.values() for spelling in spellings], dtype="str")
    if listed(counted, PRESCRIBED).any():
        return []
    marks = []
    for name, spellings in PRESCRIBED_COLUMNS.items():
        if column := headers.first_of(name, sheet.header):
            is_burn = listed(sheet.frame[column], spellings)
            reason = "a prescribed burn, and no wildfire"
            marks.append(Mark(reason, is_unwanted=is_burn, is_stated=is_burn, is_duplicate=np.zeros_like(is_burn)))
    return marks
