"""Sheets that are parts of one table although their columns differ, as when a column was added in some year."""

import re
from dataclasses import replace

from firemap.inputs import headers
from firemap.inputs.layout import Sheet

YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
# Any two tables share a date and a position, so agreement counts only beyond a few columns.
FEWEST_SHARED_COLUMNS = 5
LEAST_SHARED_PART = 0.8
ESSENTIAL_ROLES = ("date", "year", "month", "day", "day_of_year", "lat", "lon")


def _column_keys(sheet: Sheet) -> set[str]:
    return set(map(headers.key, sheet.header))


def are_parts(one: Sheet, other: Sheet) -> bool:
    """Whether their titles differ only by a year, or nearly all their columns are the same."""
    if YEAR.search(one.title) and YEAR.sub("year", one.title) == YEAR.sub("year", other.title):
        return True
    shared = len(_column_keys(one) & _column_keys(other))
    widest = max(len(_column_keys(one)), len(_column_keys(other)))
    return shared == widest or shared >= max(FEWEST_SHARED_COLUMNS, LEAST_SHARED_PART * widest)


def with_added_columns(sheets: list[Sheet]) -> list[Sheet]:
    """Each of one file's sheets, with a blank column for any that a fuller part of its table has."""
    by_columns = {frozenset(_column_keys(sheet)): sheet for sheet in sheets}
    if len(by_columns) == 1:
        return sheets
    return [_filled(sheet, by_columns) for sheet in sheets]


def _filled(sheet: Sheet, by_columns: dict[frozenset[str], Sheet]) -> Sheet:
    # A sheet with a column that the others lack may have renamed one. To take that as blank would lose its values.
    present = _column_keys(sheet)
    fuller = [other for columns, other in by_columns.items() if present < columns and are_parts(sheet, other)]
    if not fuller:
        return sheet
    fullest = max(fuller, key=lambda other: len(other.header))
    lacking = [name for name in headers.unrepeated(fullest.header) if headers.key(name) not in present]
    if any(headers.usual(role, lacking) and not headers.usual(role, sheet.header) for role in ESSENTIAL_ROLES):
        return sheet
    blanks = fullest.frame[lacking].iloc[:0].reindex(sheet.frame.index)
    return replace(sheet, frame=sheet.frame.join(blanks), lacking=lacking)
