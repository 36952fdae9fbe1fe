"""The pieces of a written date: its numbers, its month's name, its clock time and its time zone."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.inputs import values

NO_DAY = np.datetime64("NaT", "D")
SECONDS_A_DAY = 86_400
CENTURY_PIVOT = 50  # a two-digit year below this is of the 2000s
# The numbers of 1 January 1970
EXCEL_SERIAL_OF_EPOCH = 25_569
JULIAN_DAY_OF_EPOCH = 2_440_587.5

# How each month's name starts in English, French, Spanish, Portuguese, Italian and German.
MONTHS = (
    *("jan|ene|gen", "f[e]?[bv]", "mar|mrz", "a[pvb]r", "ma[yi]|mag", "jun|juin|giu"),
    *("jul|juil|lug", "aug|aou|ago", "se[pt]", "o[ck]t|ott|out", "nov", "de[cz]|dic"),
)
_WEEKDAY = (
    r"^(?:mon|tue|wed|thu|fri|sat|sun|"
    r"lun|mar(?=\.?,? \d+ (?:de )?[a-z]{3})|mardi|martes|"  # "mar" is Tuesday only if a month follows
    r"mer|mie|jeu|jue|ven|vie|sam|sab|dim|dom|die|mit|don|fre|son)[a-z]*\.?,? "
)
_CLOCK = r"(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?\s*(?:(?P<half>[ap])\.? ?m\.?)?"
_ZONE = r"(?P<zone>z|utc|gmt|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|[a-z]{1,4}t|mes?z|msk)"
_STAMP = rf"^(?P<day>.*?)(?:(?:t|,? (?:at )?|_){_CLOCK}\s*{_ZONE}?)?$"
_TWO_OR_THREE_NUMBERS = r"^[\s.,'/-]*(\d{1,4})[\s.,'/_-]+(\d{1,4})(?:[\s.,/_-]+(\d{1,4}))?[.-]?$"
_RUNS_OF_DIGITS = {
    r"^((?:1[89]|20)\d\d)(\d\d)(\d\d)[T ]?(\d\d)(\d\d)(?:\d\d)?(Z?)$": r"\1-\2-\3 \4:\5\6",  # 202007311405
    r"^((?:19|20)\d\d)([01]\d)([0-3]\d)([0-2]\d)$": r"\1-\2-\3 \4:00",  # 2020073114
    r"^(\d{4})(\d\d)(\d\d)($|[T ]\d)": r"\1-\2-\3\4",  # 20200731
}


def plain_letters(written: str) -> str:
    """In lower case, without accents."""
    return unicodedata.normalize("NFKD", written).encode("ascii", "ignore").decode().lower()


def split_stamps(written: pd.Series) -> pd.DataFrame:
    """As text: `day`, `hour`, `minute`, `half` (a or p) and `zone`."""
    if written.str.isascii().all():
        written = written.str.lower()
    else:
        written = written.str.replace("[年月日–]", "-", regex=True).map(plain_letters)
    written = written.str.replace(r"\s+", " ", regex=True)
    return written.str.replace(_WEEKDAY, "", regex=True).str.extract(_STAMP)


def minute_of_day(stamps: pd.DataFrame) -> np.ndarray:
    """Of `split_stamps`. NaN where there is no clock time, or an impossible one."""
    hour = stamps["hour"].astype(float).to_numpy()
    minute = stamps["minute"].astype(float).to_numpy()
    hour_of_24 = np.where(stamps["half"] == "p", hour % 12 + 12, hour % 12)
    hour = np.where(stamps["half"].isna(), hour, hour_of_24)
    return np.where((hour <= 24) & (minute < 60), 60 * hour + minute, np.nan)


class DateNumbers(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    third: np.ndarray  # NaN where the month is named


def date_numbers(days: pd.Series) -> DateNumbers:
    without_ordinals = days.str.replace(r"(\d)(?:st|nd|rd|th|er)\b", r"\1", regex=True)
    without_words = without_ordinals.str.replace("[a-z]{2,}", " ", regex=True)
    return DateNumbers(*without_words.str.extract(_TWO_OR_THREE_NUMBERS).astype(float).to_numpy().T)


def month_numbers(names: pd.Series) -> np.ndarray:
    """From 1 to 12, or NaN."""
    is_month = [names.str.match(f"(?:{start})").to_numpy(bool) for start in MONTHS]
    return np.select(is_month, range(1, 13), np.nan)


def with_century(year: np.ndarray) -> np.ndarray:
    century = np.where(year < CENTURY_PIVOT, 2000, 1900)
    return np.where(year < 100, year + century, year)


@dataclass(frozen=True)
class DayCount:
    """A way of numbering days. Its range of likely numbers tells it from the others."""

    lowest: float
    highest: float
    epoch: float = 0  # its number for 1 January 1970
    per_day: int = 1
    has_time: bool = True
    zone: str = ""


DAY_COUNTS = (
    DayCount(10_000, 73_050, epoch=EXCEL_SERIAL_OF_EPOCH),  # 1927 to 2099
    DayCount(2_378_497, 2_488_070, epoch=JULIAN_DAY_OF_EPOCH, has_time=False),  # 1800 to 2100
    DayCount(1e8, 4e9, per_day=SECONDS_A_DAY, zone="Z"),  # Unix time, 1973 to 2096
    DayCount(1e11, 4e12, per_day=1000 * SECONDS_A_DAY, zone="Z"),  # the same in milliseconds
)


def numbers_as_dates(written: pd.Series) -> pd.Series:
    """Runs of digits, Excel's serials, Julian day numbers and Unix times, rewritten with the year first.

    >>> numbers_as_dates(pd.Series(["20200801", "2020214", "44044.5"])).tolist()
    ['2020-08-01', '2020-08-01', '2020-08-01 12:00']
    """
    for digits, with_marks in _RUNS_OF_DIGITS.items():
        written = written.str.replace(digits, with_marks, regex=True)
    is_number = written.str.fullmatch(r"\d+(?:[.,]\d+)?")
    number = pd.to_numeric(written.str.replace(",", ".").where(is_number)).astype(float)
    is_year_and_day = number.between(1_900_001, 2_100_366)
    by_day_of_year = pd.to_datetime(written.where(is_year_and_day), format="%Y%j", errors="coerce")

    for count in DAY_COUNTS:
        is_counted = number.between(count.lowest, count.highest)
        if not is_counted.any():
            continue
        days = (number[is_counted] - count.epoch) / count.per_day
        if not count.has_time:
            days = days // 1
        moments = pd.to_datetime((days * SECONDS_A_DAY).round(), unit="s")
        written = written.mask(is_counted, moments.dt.strftime(f"%Y-%m-%d %H:%M{count.zone}"))
    return written.mask(by_day_of_year.notna(), by_day_of_year.dt.strftime("%Y-%m-%d"))


def day_comes_first(column: pd.Series) -> bool | None:
    """Whether the dates that end with their year show that they start with their day. None if they do not show."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return None
    written = column.drop_duplicates().astype("str")
    _, written = values.distinct(written[written.str.match(r"\s*\d\d?[-/. ]")])
    numbers = written.str.extract(r"^(?P<first>\d\d?)[-/. ]+(?P<second>\d\d?)[-/. ]+\d").astype(float)
    shows_day_first = bool((numbers["first"] > 12).any())
    shows_month_first = bool((numbers["second"] > 12).any())
    return None if shows_day_first == shows_month_first else shows_day_first


def assemble(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """NaT for a date that does not exist."""
    in_range = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    # Each distinct date is worked out once, from one number that gives 16 places to the month and 32 to the day.
    codes, packed = pd.factorize(np.where(in_range, (year * 16 + month) * 32 + day, 0))
    year_and_month, days = np.divmod(packed, 32)
    years, months = np.divmod(year_and_month, 16)
    month_starts = ((years - 1970) * 12 + months - 1).astype(int).astype("M8[M]")
    dates = month_starts.astype("M8[D]") + (days - 1).astype(int)
    exists = (packed > 0) & (packed % 1 == 0) & (dates.astype("M8[M]") == month_starts)
    return np.where(exists, dates, NO_DAY)[codes]
