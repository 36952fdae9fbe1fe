"""Numbers as people and spreadsheets write them: 1.234,5 and 1 234.5 and (12)."""

import re

import pandas as pd

from firemap.errors import InputError

_LEADING_GROUP = r"[-+]?[1-9]\d{0,2}"  # what stands before the first mark between thousands


def with_decimal_points(written: pd.Series, column_name: str, source: str, file_has_commas: bool) -> pd.Series:
    """With a leading minus, a decimal point, and nothing between the thousands."""
    written = _without_spaces(_with_plain_signs(written))
    if not file_has_commas and not written.str.contains(",", regex=False).any():
        return written

    has_thousands_commas = _is_grouped(written, thousands=",", decimal=".")
    if column_name in ("lat", "lon"):  # degrees have no thousands
        has_decimal_comma = written.str.fullmatch(r"[-+]?\d*,\d+")
    else:
        has_decimal_comma = _has_decimal_comma(written, has_thousands_commas, column_name, source, file_has_commas)
    with_points = written[has_decimal_comma].str.replace(".", "").str.replace(",", ".")
    written = written.mask(has_decimal_comma, with_points)
    has_thousands_commas &= ~has_decimal_comma
    return written.mask(has_thousands_commas, written[has_thousands_commas].str.replace(",", ""))


def as_text(cell: object) -> str:
    """A cell that joins a column of text. A number is written so that its point cannot pass for a mark of thousands.

    >>> as_text(1.234), as_text(0.5), as_text("1.234")
    ('1.2340', '0.5', '1.234')
    """
    is_ambiguous = isinstance(cell, float) and re.fullmatch(_LEADING_GROUP + r"\.\d{3}", str(cell))
    return f"{cell}0" if is_ambiguous else str(cell)


def _with_plain_signs(written: pd.Series) -> pd.Series:
    """Accounts write -12 as (12) or 12-, and a spreadsheet marks text with a leading apostrophe."""
    if not written.str.isascii().all():
        written = written.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
    if written.str.contains("^['(]|-$").any():
        written = written.str.removeprefix("'").str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)
    return written


def _without_spaces(written: pd.Series) -> pd.Series:
    """A space or an apostrophe can only mark thousands."""
    is_spaced = written.str.fullmatch(_LEADING_GROUP + r"(?:[ '’]\d{3})+(?:[.,]\d+)?")
    return written.mask(is_spaced, written[is_spaced].str.replace("[ '’]", "", regex=True))


def _is_grouped(written: pd.Series, thousands: str, decimal: str) -> pd.Series:
    return written.str.fullmatch(rf"{_LEADING_GROUP}(?:[{thousands}]\d{{3}})+(?:[{decimal}]\d+)?")


def _is_ungrouped(written: pd.Series, decimal: str) -> pd.Series:
    return written.str.fullmatch(rf"[-+]?\d*[{decimal}]\d+(?:[eE][-+]?\d+)?")


def _has_decimal_comma(
    written: pd.Series, has_thousands_commas: pd.Series, column_name: str, source: str, file_has_commas: bool
) -> pd.Series:
    """Which values follow that convention. 1,234 and 1.234 could follow either, so the other values decide."""
    is_ambiguous = written.str.fullmatch(_LEADING_GROUP + r"[.,]\d{3}")
    has_thousands_points = _is_grouped(written, thousands=".", decimal=",")
    shows_comma = (_is_ungrouped(written, decimal=",") | has_thousands_points) & ~is_ambiguous
    shows_point = (_is_ungrouped(written, decimal=".") | has_thousands_commas) & ~is_ambiguous

    column_has_commas = file_has_commas or shows_comma.any()
    # Projected coordinates are in the thousands of metres.
    column_has_points = shows_point.any() or (column_name == "coordinates" and not shows_comma.any())
    if column_has_commas == column_has_points:
        doubtful = written[is_ambiguous & written.str.contains(",")]
        if len(doubtful):
            raise InputError(
                f"in the {column_name} column, the comma of {doubtful.iloc[0]!r} could mark decimals or thousands.",
                file=source,
                remedy="Save the numbers with a decimal point and no thousands separator.",
            )
    if column_has_commas and not column_has_points:
        return shows_comma | is_ambiguous
    return shows_comma
