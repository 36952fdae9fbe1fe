"""The rows that are no wildfires: those that a study says to skip, and prescribed burns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.inputs import headers, values
from firemap.inputs.delimited import Sheet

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
    texts = pd.Series(wanted, dtype="str").str.strip().str.casefold()
    numbers = [pd.to_numeric(text.str.replace(",", "."), errors="coerce") for text in (written, texts)]
    return (written.str.casefold().isin(texts) | numbers[0].isin(numbers[1].dropna())).to_numpy()[codes]


def skipped(sheet: Sheet, skip: dict[str, list[str]]) -> list[Mark]:
    marks = []
    for name, unwanted in skip.items():
        column = sheet.frame[headers.matches(name, sheet.header)[0]]
        codes, written = values.distinct(column)
        is_unwanted = listed(column, unwanted)
        is_duplicate = is_unwanted & written.str.contains(DUPLICATE).to_numpy()[codes]
        marks.append(Mark(f"its {name} is one to skip", is_unwanted, ~values.is_blank(written)[codes], is_duplicate))
    return marks


def prescribed_burns(sheet: Sheet, causes: dict[str, list[str]]) -> list[Mark]:
    """A study that lists them under a cause wants them counted."""
    if listed(pd.Series([value for written in causes.values() for value in written], dtype="str"), PRESCRIBED).any():
        return []
    marks = []
    for name, words in PRESCRIBED_COLUMNS.items():
        for column in headers.matches(name, sheet.header)[:1]:
            is_burn = listed(sheet.frame[column], words)
            marks.append(Mark("a prescribed burn, and no wildfire", is_burn, is_burn, np.zeros(len(is_burn), bool)))
    return marks
