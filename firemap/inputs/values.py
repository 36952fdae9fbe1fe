"""Text, numbers and dates from a table's columns. What cannot be read becomes missing."""

import re

import numpy as np
import pandas as pd

from firemap.errors import InputError

BLANKS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-"]
_CLOCK = r"(?:[T ]\s*\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?:\s*[AaPp][Mm])?)?"
_YEAR_FIRST = r"^(?P<year>\d{4})(?:[-/.]|(?=\d{4}))(?P<month>\d\d?)[-/.]?(?P<day>\d\d?)" + _CLOCK + "$"
_YEAR_LAST = r"^(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<year>\d{4})" + _CLOCK + "$"
_ZONE = r"(?P<local>.*\d:\d\d(?:\.\d+)?)\s*(?P<zone>Z|UTC|[+-]\d\d(?::?\d\d)?)$"


def text(column: pd.Series) -> pd.Series:
    """Trimmed text, with "" for a blank. A whole number reads the same from CSV and from Parquet."""
    trimmed = column.astype("str").fillna("").str.strip()
    return trimmed.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def is_blank(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column):
        return column.isna().to_numpy()
    codes, written = distinct(column)
    return written.str.lower().isin(BLANKS).to_numpy()[codes]


def numbers(column: pd.Series, source: str) -> np.ndarray:
    """Floats, with a decimal point or comma."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan, copy=True)
    codes, written = distinct(column)
    decimal_comma = written.str.fullmatch(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
    commas = written[decimal_comma]
    could_be_thousands = commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all()
    if len(commas) and could_be_thousands and column.name not in ("lat", "lon"):
        raise InputError(
            f"{source}: in the {column.name} column, the comma of {commas.iloc[0]!r} could mark decimals or "
            "thousands. Save the numbers with a decimal point and no thousands separator."
        )
    written = written.where(~decimal_comma, written.str.replace(",", ".")).str.replace("−", "-")
    grouped = written.str.fullmatch(r"-?\d{1,3}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})")
    written = written.where(~grouped, written.str.replace(",", ""))
    values = pd.to_numeric(written, errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)[codes]


def dates(
    columns: pd.DataFrame, source: str, table: str, form: str | None, timezone: str | None, habit: bool | None = None
) -> np.ndarray:
    """Local dates from one column, or from three that hold year, month and day.

    `habit` says whether the day comes first where no date shows it.
    """
    if columns.shape[1] == 3:
        return _assemble(*(numbers(columns[name], source) for name in columns))
    codes, written = distinct(columns.iloc[:, 0])
    if form:
        try:
            parsed = pd.to_datetime(written, format=form, errors="coerce", utc=bool(re.search("UTC|GMT|(?<!%)Z", form)))
        except ValueError as error:
            raise InputError(f"{source}: {table}.date_format cannot be used: {error}.") from None
        written = text(parsed)
    written = _to_local(written, source, timezone)
    iso = written.str.extract(_YEAR_FIRST).astype(float)
    days = _assemble(iso["year"], iso["month"], iso["day"])
    if (unread := np.isnat(days)).any():
        days[unread] = _year_last(written[unread], source, table, habit)
    return days[codes]


def day_comes_first(column: pd.Series) -> bool | None:
    """Whether the dates that end with their year show that they start with their day."""
    fields = distinct(column)[1].str.extract(_YEAR_LAST).astype(float)
    day_first, month_first = bool((fields["first"] > 12).any()), bool((fields["second"] > 12).any())
    return None if day_first == month_first else day_first


def distinct(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each row's position among the column's distinct values, and those as text."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return codes, text(pd.Series(values))


def _assemble(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    year, month, day = (np.asarray(part, float) for part in (year, month, day))
    valid = (year >= 1000) & (year <= 9999) & np.isin(month, range(1, 13)) & np.isin(day, range(1, 32))
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("int64").astype("datetime64[M]")
    days = months.astype("datetime64[D]") + np.where(valid, day - 1, 0).astype("int64")
    return np.where(valid & (days.astype("datetime64[M]") == months), days, np.datetime64("NaT", "D"))


def _to_local(stamps: pd.Series, source: str, timezone: str | None) -> pd.Series:
    """Remove time zones. Without the study's own, a stamp with an offset is taken to be local."""
    zoned = stamps.str.extract(_ZONE).dropna()
    if zoned.empty:
        return stamps
    stamps = stamps.copy()
    # Dates that software has padded to midnight UTC hold no time of day to convert.
    if zoned["local"].str.contains(r"[T ]00:00(?::00(?:\.0+)?)?$").all():
        stamps[zoned.index] = zoned["local"]
    elif timezone:
        moments = pd.to_datetime(stamps[zoned.index], format="mixed", utc=True, errors="coerce")
        stamps[zoned.index] = moments.dt.tz_convert(timezone).dt.strftime("%Y-%m-%d").fillna("")
    elif zoned["zone"].str.fullmatch(r"Z|UTC|[+-]00(:?00)?").all():
        raise InputError(
            f"{source}: times such as {stamps[zoned.index[0]]!r} are in UTC, and records count on their "
            'local date. Add the time zone at the top of the study file, as in timezone = "America/Edmonton".'
        )
    else:
        stamps[zoned.index] = zoned["local"]
    return stamps


def _year_last(stamps: pd.Series, source: str, table: str, habit: bool | None) -> np.ndarray:
    fields = stamps.str.extract(_YEAR_LAST).astype(float)
    day_first = day_comes_first(stamps) if (fields[["first", "second"]] > 12).any(axis=None) else habit
    if day_first is None and fields["year"].notna().any():
        raise InputError(
            f"{source}: dates such as {stamps[fields['year'].notna()].iloc[0]!r} could put the day or the "
            f'month first. Say which under [{table}], as in date_format = "%d/%m/%Y".'
        )
    day, month = ("first", "second") if day_first else ("second", "first")
    return _assemble(fields["year"], fields[month], fields[day])
