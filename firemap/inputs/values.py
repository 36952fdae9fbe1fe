"""Text and numbers from a table's columns. What cannot be read becomes missing."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from firemap.errors import InputError

BLANKS = [
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "<null>",
    "none",
    "nat",
    "-",
    "--",
    "---",
    "–",
    "—",
    ".",
    "n.a.",
    "\\n",
]
ROWS_AT_ONCE = 1 << 16
_THOUSANDS = r"[-+]?[1-9]\d{0,2}"


def text(column: pd.Series) -> pd.Series:
    """Trimmed text, with "" for a blank. A whole number reads the same from CSV and from Parquet."""
    trimmed = column.astype("str").fillna("").str.strip()
    if trimmed.str.endswith(('"', ".0")).any():
        trimmed = trimmed.str.replace(r'^=?"\s*(.*?)\s*"$', r"\1", regex=True).str.replace(
            r"^(-?\d+)\.0$", r"\1", regex=True
        )
    return trimmed


def distinct(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each row's position among the column's distinct values, and those as text."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return codes, text(pd.Series(values)).str.replace("[\u00a0\u202f]", " ", regex=True).str.normalize("NFC")


def is_blank(column: pd.Series, among: np.ndarray | None = None) -> np.ndarray:
    """`among` has the only rows that can be, such as those that are not numbers."""
    if among is not None:
        blank = among.copy()
        blank[among] = is_blank(column.iloc[np.flatnonzero(among)])
        return blank
    if pd.api.types.is_numeric_dtype(column):
        return column.isna().to_numpy()
    return text(column).str.lower().isin(BLANKS).to_numpy()


def cast(column: pd.Series, kind: pa.DataType) -> tuple[np.ndarray, np.ndarray]:
    """The values of the runs of rows that are all plainly written or empty; and which rows are left to read."""
    written, parts = pa.chunked_array(column.astype("str").array.__arrow_array__()), []
    left = np.ones(len(column), bool)
    for start in range(0, len(column), ROWS_AT_ONCE):
        own = written[start : start + ROWS_AT_ONCE]
        parts.append(pa.nulls(len(own), kind).to_numpy(False))
        with suppress(pa.ArrowInvalid):
            if pc.any(empty := pc.equal(own, "")).as_py():
                own = pc.if_else(empty, None, own)
            own[:20].cast(kind)  # failing takes long, so a few are tried first
            parts[-1] = own.cast(kind).to_numpy()
            left[start : start + ROWS_AT_ONCE] = False
    return np.concatenate([*parts, pa.nulls(0, kind).to_numpy(False)]), left


def numbers(column: pd.Series, source: str, comma: bool = False) -> np.ndarray:
    """Floats, with a decimal point or comma. `comma` says that other columns of the file have decimal commas."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan, copy=True)
    found, left = cast(column, pa.float64())
    if left.any() and (comma or column.name in ("lat", "lon") or has_decimal_commas(column, r"\d+,(?:\d\d?|\d{4,})")):
        written = column.astype("str")
        if not written.str.contains(".", regex=False).any():
            found, left = cast(written.str.replace(",", ".", regex=False), pa.float64())
            comma = comma and bool(left.any())
    if comma or (left.any() and column.astype("str").str.contains(",", regex=False).any()):
        left[:] = True
    if left.any():
        codes, written = distinct(column.iloc[np.flatnonzero(left)])
        plain = _plain(written, str(column.name), source, comma)
        readable = plain.str.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
        found[left] = cast(plain.where(readable, ""), pa.float64())[0][codes]
    found[np.isinf(found)] = np.nan
    return found


def has_decimal_commas(column: pd.Series, form: str = r"\d+,\d+") -> bool:
    return bool(text(column.iloc[:1000]).str.fullmatch(f"[-+−]?{form}").mean() > 0.5)


def _plain(written: pd.Series, name: str, source: str, comma: bool) -> pd.Series:
    """With a decimal point, and nothing between the thousands."""
    written = (
        written if written.str.isascii().all() else written.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
    )
    if written.str.contains("^['(]|-$").any():
        written = written.str.removeprefix("'").str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)
    spaced = written.str.fullmatch(_THOUSANDS + r"(?:[ '’]\d{3})+(?:[.,]\d+)?")
    written = written.mask(spaced, written[spaced].str.replace("[ '’]", "", regex=True))
    if not (comma or written.str.contains(",", regex=False).any()):
        return written
    grouped = {
        mark: written.str.fullmatch(rf"{_THOUSANDS}(?:[{mark}]\d{{3}})+(?:[{other}]\d+)?")
        for mark, other in (",.", ".,")
    }
    either = written.str.fullmatch(_THOUSANDS + r"[.,]\d{3}") & (name not in ("lat", "lon"))
    decimal = {
        mark: (written.str.fullmatch(rf"[-+]?\d*[{mark}]\d+(?:[eE][-+]?\d+)?") | grouped[other]) & ~either
        for mark, other in (",.", ".,")
    }
    commas, points = (
        comma or decimal[","].any(),
        decimal["."].any() or (name == "coordinates" and not decimal[","].any()),
    )
    if commas == points and (doubtful := written[either & written.str.contains(",")]).size:
        raise InputError(
            f"in the {name} column, the comma of {doubtful.iloc[0]!r} could mark decimals or "
            "thousands. Save the numbers with a decimal point and no thousands separator.",
            file=source,
        )
    with_comma = (decimal[","] & ~(grouped[","] & written.str.contains(r"\.|,.*,"))) | (either & commas & (not points))
    if name in ("lat", "lon"):
        with_comma = written.str.fullmatch(r"[-+]?\d*,\d+")
    written = written.mask(with_comma, written[with_comma].str.replace(".", "").str.replace(",", "."))
    thousands = grouped[","] & ~with_comma
    return written.mask(thousands, written[thousands].str.replace(",", ""))
