"""Dates and times as people write them, in the study's own time. What cannot be read becomes missing."""

import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from firemap.dates import standard_offset
from firemap.errors import InputError
from firemap.inputs import values, zones

MINUTE, NO_DAY = np.timedelta64(1, "m"), np.datetime64("NaT", "D")
# A database's empty date, such as 0001-01-01, cannot be moved to another time zone. It is set aside later.
EARLIEST_ZONED, LATEST_ZONED = np.datetime64("1700-01-01"), np.datetime64("2200-01-01")
# How each month's name starts in English, French, Spanish, Portuguese, Italian and German.
MONTHS = (
    *("jan|ene|gen", "f[e]?[bv]", "mar|mrz", "a[pvb]r", "ma[yi]|mag", "jun|juin|giu"),
    *("jul|juil|lug", "aug|aou|ago", "se[pt]", "o[ck]t|ott|out", "nov", "de[cz]|dic"),
)
_WEEKDAY = (
    r"^(?:mon|tue|wed|thu|fri|sat|sun|"
    r"lun|mar(?=\.?,? \d+ (?:de )?[a-z]{3})|mardi|martes|"
    r"mer|mie|jeu|jue|ven|vie|sam|sab|dim|dom|die|mit|don|fre|son)[a-z]*\.?,? "
)
_CLOCK = r"(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?\s*(?:(?P<half>[ap])\.? ?m\.?)?"
_ZONE = r"(?P<zone>z|utc|gmt|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|[a-z]{1,4}t|mes?z|msk)"
_STAMP = rf"^(?P<day>.*?)(?:(?:t|,? (?:at )?|_){_CLOCK}\s*{_ZONE}?)?$"
EXCEL_DAYS, JULIAN_DAYS = 25_569, 2_440_587.5  # on 1 January 1970
FEWEST_DAYS_OF_MONTH = 20  # to tell days from two-digit years


@dataclass(frozen=True)
class Moments:
    date: np.ndarray  # the local date
    standard: np.ndarray  # to the minute, in local standard time; NaT where only a date is given


@dataclass(frozen=True)
class Reader:
    source: str
    table: str
    form: str | None = None
    timezone: str | None = None
    habit: bool | None = None  # whether the day comes first, where no date shows it
    times_in: str | float | None = None  # the time zone of unmarked times, or their minutes from UTC
    always_minutes: bool = False  # a time of 24 is 00:24, as in FIRMS, and never an hour

    def with_zone_in(self, header: str) -> "Reader":
        """For columns whose names give the time zone, as in "Time (EDT)"."""
        zone = zones.in_header(header)
        if zone is None:
            return self
        return replace(self, times_in=zones.minutes_from_utc(zone, self.timezone, self.source))

    def dates(self, columns: pd.DataFrame) -> np.ndarray:
        return self.moments(columns).date

    def moments(self, columns: pd.DataFrame, time: pd.Series | None = None) -> Moments:
        """From one column, from a year and its day, or from year, month and day; and perhaps a time of day."""
        if columns.shape[1] > 1:
            day, (clock, offset) = self._split(columns), np.full((2, len(columns)), np.nan)
        else:
            day, clock, offset = self._single(columns.iloc[:, 0])
        if time is not None:
            minutes, marked_offset = self._time_of_day(time)
            clock = np.where(np.isnan(minutes), clock, minutes)
            offset = np.where(np.isnan(marked_offset), offset, marked_offset)
        timed = ~np.isnan(clock)
        if not timed.any():
            return Moments(day, np.full(len(day), "NaT", "M8[m]"))
        written = day + np.nan_to_num(clock).astype("m8[m]")
        if self.times_in is not None:
            offset = np.where(np.isnan(offset), self._offsets(written), offset)
        # Dates that software has padded to midnight UTC hold no time of day to convert.
        zoned = timed & ~np.isnan(offset) & (day >= EARLIEST_ZONED) & (day < LATEST_ZONED)
        zoned &= ~((midnight := zoned & (clock == 0)) & (midnight.sum() > max(2, 0.6 * zoned.sum())))
        if zoned.any() and clock[zoned].any():
            if self.timezone:
                utc = pd.DatetimeIndex((written[zoned] - offset[zoned].astype("m8[m]")).astype("M8[s]"))
                day[zoned] = utc.tz_localize("UTC").tz_convert(self.timezone).tz_localize(None).to_numpy()
                written[zoned] = utc.to_numpy() + standard_offset(self.timezone) * MINUTE
            elif not offset[zoned].any():
                raise InputError(
                    f"times such as {str(written[zoned][0])!r} are in UTC, and records count on their local date.",
                    file=self.source,
                    setting="timezone",
                    example="America/Edmonton",
                    remedy='Add the time zone at the top of the study file, as in timezone = "America/Edmonton".',
                )
        written[~timed] = "NaT"
        return Moments(day, written)

    def _offsets(self, written: np.ndarray) -> np.ndarray | float:
        if not isinstance(self.times_in, str):
            return self.times_in or 0
        local = pd.DatetimeIndex(written.clip(EARLIEST_ZONED, LATEST_ZONED).astype("M8[s]"))
        zoned = local.tz_localize(self.times_in, np.zeros(len(local), bool), "shift_forward")
        return (local - zoned.tz_convert(None)).to_numpy() / MINUTE

    def _split(self, columns: pd.DataFrame) -> np.ndarray:
        year, *others = (values.numbers(own, self.source) for _, own in columns.items())
        year = np.where(year < 100, _century(year), year) if np.nanmax(year, initial=0) < 100 else year
        if len(others) == 1:
            day = assemble(year, 1 + 0 * year, 1 + 0 * year) + np.nan_to_num(others[0] - 1, nan=-1).astype(int)
            return np.where(day.astype("M8[Y]").astype(int) + 1970 == year, day, NO_DAY)
        if (named := np.isnan(others[0])).any():
            codes, written = values.distinct(columns.iloc[named, 1])
            others[0][named] = _months(written.map(_folded))[codes]
        return assemble(year, *others)

    def _single(self, column: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The day as written, the minute of the day, and the minutes from UTC."""
        offset = np.full(len(column), np.nan)
        if pd.api.types.is_datetime64_dtype(column):
            stamps, left = column.to_numpy("M8[s]"), np.zeros(len(column), bool)
        else:
            stamps, left = values.cast(column, pa.timestamp("s"))
        days, seconds = np.divmod(stamps.view(np.int64), 86_400)
        day, missing = days.view("M8[D]"), np.isnat(stamps)
        day[missing], seconds[missing] = NO_DAY, 0
        clock = np.where(missing, np.nan, seconds // 60) if seconds.any() else offset.copy()
        left |= bool(self.form) and not pd.api.types.is_datetime64_dtype(column)
        if left.any():
            codes, written = values.distinct(column.iloc[np.flatnonzero(left)])
            day[left], clock[left], offset[left] = (own[codes] for own in self._spelt(written))
        return day, clock, offset

    def _spelt(self, written: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self._refuse_half_swapped(written)
        parts = _parts(self._formed(written) if self.form else _from_numbers(written))
        codes, days = pd.factorize(parts["day"].fillna(""))
        return self._days(pd.Series(days))[codes], _clock(parts), self._marked_offsets(parts["zone"])

    def _marked_offsets(self, marks: pd.Series) -> np.ndarray:
        """In minutes from UTC. NaN for a time that is unmarked, or marked as local."""
        offsets = {mark: zones.minutes_from_utc(mark, self.timezone, self.source) for mark in marks.dropna().unique()}
        return marks.map(offsets).to_numpy(float, na_value=np.nan)

    def _time_of_day(self, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """In minutes, from times like 14:05 or 1405, or from whole hours if none is over 24; and minutes from UTC."""
        codes, written = values.distinct(column)
        parts = _parts("x " + written.str.replace(r"^\d{4}-\d\d-\d\d[T ]", "", regex=True))
        digits = pd.to_numeric(written.where(written.str.fullmatch(r"\d{1,4}"))).to_numpy(float)
        are_hours = not self.always_minutes and np.nanmax(digits, initial=0) <= 24 and written.str.len().max() <= 2
        minutes = 60 * digits if are_hours else digits // 100 * 60 + digits % 100
        minutes = np.where(np.isnan(digits), _clock(parts), minutes)
        return np.where(minutes <= 1440, minutes, np.nan)[codes], self._marked_offsets(parts["zone"])[codes]

    def _refuse_half_swapped(self, written: pd.Series) -> None:
        """A spreadsheet in another language turns 01/05 into 5 January, and leaves 13/05 as text."""
        converted = written.str.extract(r"^\d{4}-\d\d-(\d\d)")[0].dropna().astype(int)
        if len(converted) < 5 or converted.max() > 12:
            return
        left = written.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]\d{2}").dropna().astype(int)
        if len(left) >= 5 and left.max(axis=1).min() > 12:
            raise InputError(
                f"a spreadsheet has turned just the dates with a day up to 12 into dates, such as "
                f"{written[converted.index[0]]!r}, and so has likely swapped day and month. Import the original again.",
                file=self.source,
            )

    def _formed(self, written: pd.Series) -> pd.Series:
        """A date that starts with its year is plain whatever the stated form, as when a workbook has converted some."""
        assert self.form
        try:
            utc = bool(re.search("UTC|GMT|%z|(?<!%)Z", self.form))
            parsed = pd.to_datetime(written, format=self.form, errors="coerce", utc=utc and "%z" not in self.form)
            if parsed.isna().any() and "%H" not in self.form and "%I" not in self.form:
                stamps = written.str.extract(r"^(\S+)( \d\d?:\d\d.*)$")
                timed = pd.to_datetime(stamps[0], format=self.form, errors="coerce").dt.strftime("%Y-%m-%d") + stamps[1]
                written = timed.fillna(written)
        except (ValueError, re.error) as error:
            raise InputError(
                f"the form of the dates cannot be used: {error}.",
                file=self.source,
                setting=f"{self.table}.date_format",
                example="%d/%m/%Y",
                wording=f"{self.table}.date_format cannot be used: {error}.",
            ) from None
        plain = written.where(written.str.match(r"\d{4}-\d\d-\d\d") & ("%Y-%d" not in self.form), "")
        return values.text(parsed).where(parsed.notna(), plain)

    def _days(self, days: pd.Series) -> np.ndarray:
        first, second, third = _fields(days)
        month = _months(days.str.extract(r"([a-z]{3,})")[0].fillna(""))
        first = np.where(days.str.match(r"0\d{3}\D"), np.nan, first)  # the year 0001 of a database's empty date
        named, leads = ~np.isnan(month), first >= 1000
        found = np.where(leads, assemble(first, second, third), NO_DAY)
        spelt = assemble(np.where(leads, first, _century(second)), month, np.where(leads, second, first))
        found[named] = spelt[named]
        if (short := ~named & (first < 100) & (third < 100)).any() and self._year_leads(days[short]):
            found[short] = assemble(_century(first), second, third)[short]
        elif (rest := ~named & (first < 100) & ~np.isnan(third)).any():
            shown = day_comes_first(days[rest])
            day_first = self.habit if (np.array([first, second])[:, rest] <= 12).all() else shown
            if len(one := days[rest & (first > 12)]) and len(other := days[rest & (second > 12)]):
                raise InputError(
                    f"in the date column, {one.iloc[0]!r} puts the day first and {other.iloc[0]!r} the month.",
                    file=self.source,
                    setting=f"{self.table}.date_format",
                    remedy=f"Correct one kind, or give the right form in {self.table}.date_format.",
                    file_remedy="Correct one kind.",
                )
            if day_first is None and (first != second)[rest].any():
                raise self._ambiguous(days[rest & (first != second)], "the day or the month first", short.any())
            found[rest] = assemble(_century(third), *((second, first) if day_first else (first, second)))[rest]
        return found

    def _year_leads(self, days: pd.Series) -> bool:
        """Among dates of two digits each."""
        first, second, third = _fields(days)
        if (second > 12).mean() > 0.1 or (impossible := [((own > 31) | (own < 1)).any() for own in (first, third)])[1]:
            return False
        counts = [len(set(own)) for own in (first, third)]
        if impossible[0] or counts[1] >= FEWEST_DAYS_OF_MONTH > counts[0] + 5:
            return True
        if (self.habit is None or "-" in days.iloc[0]) and not counts[0] >= FEWEST_DAYS_OF_MONTH > counts[1] + 5:
            raise self._ambiguous(days, "the day, the month or the year first", True)
        return False

    def _ambiguous(self, days: pd.Series, doubt: str, short: bool) -> InputError:
        mark = re.sub(r"\d", "", days.iloc[0])[0]
        form = mark.join(["%d", "%m", "%y" if short else "%Y"])
        return InputError(
            f"in the date column, dates such as {days.iloc[0]!r} could put {doubt}.",
            file=self.source,
            setting=f"{self.table}.date_format",
            example=form,
            remedy=f'Say which under [{self.table}], as in date_format = "{form}".',
        )


def _folded(written: str) -> str:
    return unicodedata.normalize("NFKD", written).encode("ascii", "ignore").decode().lower()


def _parts(written: pd.Series) -> pd.DataFrame:
    written = (
        written.str.lower()
        if written.str.isascii().all()
        else written.str.replace("[年月日–]", "-", regex=True).map(_folded)
    )
    return written.str.replace(r"\s+", " ", regex=True).str.replace(_WEEKDAY, "", regex=True).str.extract(_STAMP)


def _clock(parts: pd.DataFrame) -> np.ndarray:
    """The minute of the day."""
    hour, minute = (parts[name].astype(float).to_numpy() for name in ("hour", "minute"))
    hour = np.where(parts["half"].isna(), hour, hour % 12 + 12 * (parts["half"] == "p"))
    return np.where((hour <= 24) & (minute < 60), 60 * hour + minute, np.nan)


def _fields(days: pd.Series) -> list[np.ndarray]:
    """The two or three numbers in each."""
    words = days.str.replace(r"(\d)(?:st|nd|rd|th|er)\b", r"\1", regex=True).str.replace("[a-z]{2,}", " ", regex=True)
    found = words.str.extract(r"^[\s.,'/-]*(\d{1,4})[\s.,'/_-]+(\d{1,4})(?:[\s.,/_-]+(\d{1,4}))?[.-]?$")
    return list(found.astype(float).to_numpy().T)


def _months(names: pd.Series) -> np.ndarray:
    return np.select([names.str.match(f"(?:{own})").to_numpy(bool) for own in MONTHS], range(1, 13), np.nan)


def _century(year: np.ndarray) -> np.ndarray:
    return np.where(year < 100, year + np.where(year < 50, 2000, 1900), year)


def _from_numbers(written: pd.Series) -> pd.Series:
    """Runs of digits, Excel's serials, Julian day numbers and Unix times, rewritten with the year first."""
    written = written.str.replace(
        r"^((?:1[89]|20)\d\d)(\d\d)(\d\d)[T ]?(\d\d)(\d\d)(?:\d\d)?(Z?)$", r"\1-\2-\3 \4:\5\6", regex=True
    )
    written = written.str.replace(r"^((?:19|20)\d\d)([01]\d)([0-3]\d)([0-2]\d)$", r"\1-\2-\3 \4:00", regex=True)
    written = written.str.replace(r"^(\d{4})(\d\d)(\d\d)($|[T ]\d)", r"\1-\2-\3\4", regex=True)
    number = pd.to_numeric(written.str.replace(",", ".").where(written.str.fullmatch(r"\d+(?:[.,]\d+)?"))).astype(float)
    of_year = pd.to_datetime(written.where(number.between(1_900_001, 2_100_366)), format="%Y%j", errors="coerce")
    for days, low, high, zone in (
        (number - EXCEL_DAYS, 10_000, 73_050, ""),
        ((number - JULIAN_DAYS) // 1, 2_378_497, 2_488_070, ""),
        (number / 86_400, 1e8, 4e9, "Z"),
        (number / 86_400_000, 1e11, 4e12, "Z"),
    ):
        if (own := number.between(low, high)).any():
            written = written.mask(
                own, pd.to_datetime((days[own] * 86_400).round(), unit="s").dt.strftime(f"%Y-%m-%d %H:%M{zone}")
            )
    return written.mask(of_year.notna(), of_year.dt.strftime("%Y-%m-%d"))


def day_comes_first(column: pd.Series) -> bool | None:
    """Whether the dates that end with their year show that they start with their day."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return None
    written = column.drop_duplicates().astype("str")
    written = values.distinct(written[written.str.match(r"\s*\d\d?[-/. ]")])[1]
    fields = written.str.extract(r"^(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d").astype(float)
    day_first, month_first = bool((fields[0] > 12).any()), bool((fields[1] > 12).any())
    return None if day_first == month_first else day_first


def assemble(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    valid = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    codes, packed = pd.factorize(np.where(valid, (year * 16 + month) * 32 + day, 0))
    months = (packed // 512 * 12 + packed // 32 % 16 - 1 - 1970 * 12).astype(int).astype("M8[M]")
    days = months.astype("M8[D]") + (packed % 32 - 1).astype(int)
    return np.where((packed > 0) & (packed % 1 == 0) & (days.astype("M8[M]") == months), days, NO_DAY)[codes]
