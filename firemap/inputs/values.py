"""Text and numbers from a table's columns. What cannot be read becomes missing."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from firemap.inputs.number_spellings import with_decimal_points

BLANKS = [
    *("", "na", "n/a", "n.a.", "#n/a", "nan", "nat", "null", "<null>", "none", "\\n"),
    *("-", "--", "---", "–", "—", "."),
]
ROWS_AT_ONCE = 2**16
ROWS_TRIED_FIRST = 20
ROWS_TO_JUDGE_BY = 1000
_PLAIN_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CERTAIN_DECIMAL_COMMA = r"\d+,(?:\d\d?|\d{4,})"  # three digits after it could be thousands


def text(column: pd.Series) -> pd.Series:
    """Trimmed text, with "" for a blank. A whole number reads the same from CSV and from Parquet."""
    trimmed = column.astype("str").fillna("").str.strip()
    if not trimmed.str.endswith(('"', ".0")).any():
        return trimmed
    unquoted = trimmed.str.replace(r'^=?"\s*(.*?)\s*"$', r"\1", regex=True)
    return unquoted.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def distinct(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each row's position among the column's distinct values, and those as text."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    with_plain_spaces = text(pd.Series(values)).str.replace("[\u00a0\u202f]", " ", regex=True)
    return codes, with_plain_spaces.str.normalize("NFC")


def is_blank(column: pd.Series, among: np.ndarray | None = None) -> np.ndarray:
    """`among` has the only rows that can be, such as those that are not numbers."""
    if among is not None:
        blank = among.copy()
        blank[among] = is_blank(column.iloc[np.flatnonzero(among)])
        return blank
    if pd.api.types.is_numeric_dtype(column):
        return column.isna().to_numpy()
    return text(column).str.lower().isin(BLANKS).to_numpy()


class Cast(NamedTuple):
    values: np.ndarray
    is_unread: np.ndarray


def cast(column: pd.Series, kind: pa.DataType) -> Cast:
    """The quick way to read: run by run of rows, leaving unread any run with a value that is not plainly written."""
    written = pa.chunked_array(column.astype("str").array.__arrow_array__())
    runs = [pa.nulls(0, kind).to_numpy(zero_copy_only=False)]  # so that an empty column has its type too
    is_unread = np.zeros(len(column), bool)
    for start in range(0, len(column), ROWS_AT_ONCE):
        span = slice(start, start + ROWS_AT_ONCE)
        run = written[span]
        try:
            runs.append(_cast_run(run, kind))
        except pa.ArrowInvalid:
            runs.append(pa.nulls(len(run), kind).to_numpy(zero_copy_only=False))
            is_unread[span] = True
    return Cast(np.concatenate(runs), is_unread)


def _cast_run(run: pa.ChunkedArray, kind: pa.DataType) -> np.ndarray:
    is_empty = pc.equal(run, "")
    if pc.any(is_empty).as_py():
        run = pc.if_else(is_empty, None, run)
    run[:ROWS_TRIED_FIRST].cast(kind)  # failing takes long, so a few are tried first
    return run.cast(kind).to_numpy()


def numbers(column: pd.Series, source: str, comma: bool = False) -> np.ndarray:
    """Floats, with a decimal point or comma. `comma` says that other columns of the file have decimal commas.

    >>> numbers(pd.Series(["1.234,5", "0,5", "n/a"]), "fires.csv").tolist()
    [1234.5, 0.5, nan]
    """
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan, copy=True)
    floats, is_unread = cast(column, pa.float64())

    is_degrees = column.name in ("lat", "lon")
    if is_unread.any() and (comma or is_degrees or has_decimal_commas(column, _CERTAIN_DECIMAL_COMMA)):
        written = column.astype("str")
        if not written.str.contains(".", regex=False).any():
            floats, is_unread = cast(written.str.replace(",", ".", regex=False), pa.float64())
            comma = comma and bool(is_unread.any())

    # Beside decimal commas, a plain 1.234 may mean 1234, so the whole column is judged together.
    if comma or (is_unread.any() and column.astype("str").str.contains(",", regex=False).any()):
        is_unread[:] = True
    if is_unread.any():
        codes, written = distinct(column.iloc[np.flatnonzero(is_unread)])
        plain = with_decimal_points(written, str(column.name), source, comma)
        readable = plain.where(plain.str.fullmatch(_PLAIN_NUMBER), "")
        floats[is_unread] = cast(readable, pa.float64()).values[codes]
    floats[np.isinf(floats)] = np.nan
    return floats


def loosely_as_numbers(written: pd.Series) -> pd.Series:
    """For telling whether two texts are the same number, such as 0,5 and 0.50. It refuses nothing."""
    return pd.to_numeric(written.str.replace(",", "."), errors="coerce")


def has_decimal_commas(column: pd.Series, form: str = r"\d+,\d+") -> bool:
    """Whether most of its first values have this form."""
    has_form = text(column.iloc[:ROWS_TO_JUDGE_BY]).str.fullmatch(f"[-+−]?{form}")
    return bool(has_form.mean() > 0.5)
