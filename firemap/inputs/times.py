"""Dates and times as people write them, in the study's time zone. What cannot be read becomes missing."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from firemap.dates import standard_offset
from firemap.errors import InputError
from firemap.inputs import date_spellings, values, zones
from firemap.inputs.date_order import DateOrder, refuse_half_swapped
from firemap.inputs.date_spellings import NO_DAY, SECONDS_A_DAY, assemble, minute_of_day, split_stamps

MINUTE = np.timedelta64(1, "m")
MINUTES_A_DAY = 1440
# A database's empty date, such as 0001-01-01, cannot be moved to another time zone. It is set aside later.
EARLIEST_ZONED = np.datetime64("1700-01-01")
LATEST_ZONED = np.datetime64("2200-01-01")
# Where more of the times than this are midnight, software has padded plain dates with it.
MOST_TRUE_MIDNIGHTS = 0.6


@dataclass(frozen=True)
class Moments:
    date: np.ndarray  # the local date
    standard: np.ndarray  # to the minute, in local standard time; NaT where only a date is given


@dataclass(frozen=True)
class Clock:
    """Times of day as they are written."""

    minute: np.ndarray  # of the day; NaN where none is given
    offset: np.ndarray  # in minutes from UTC; NaN for a time that is unmarked, or marked as local

    @classmethod
    def blank(cls, rows: int) -> "Clock":
        return cls(np.full(rows, np.nan), np.full(rows, np.nan))

    def filled_from(self, other: "Clock") -> "Clock":
        minute = np.where(np.isnan(self.minute), other.minute, self.minute)
        offset = np.where(np.isnan(self.offset), other.offset, self.offset)
        return Clock(minute, offset)


@dataclass(frozen=True)
class Reader:
    source: str
    table: str
    form: str | None = None  # the table's `date_format`
    timezone: str | None = None
    usually_day_first: bool | None = None  # for files in which no date shows it
    times_in: str | float | None = None  # the time zone of unmarked times, or their minutes from UTC
    always_minutes: bool = False  # a time of 24 is 00:24, as in FIRMS, and never an hour

    def with_zone_in(self, header: str) -> "Reader":
        """For columns whose names give the time zone, as in "Time (EDT)"."""
        mark = zones.in_header(header)
        if mark is None:
            return self
        return replace(self, times_in=zones.minutes_from_utc(mark, self.timezone, self.source))

    def dates(self, columns: pd.DataFrame) -> np.ndarray:
        return self.moments(columns).date

    def moments(self, columns: pd.DataFrame, time: pd.Series | None = None) -> Moments:
        """From one column, from a year and its day, or from year, month and day; and perhaps a time of day."""
        if columns.shape[1] > 1:
            day = self._from_several_columns(columns)
            clock = Clock.blank(len(columns))
        else:
            day, clock = self._from_one_column(columns.iloc[:, 0])
        if time is not None:
            clock = self._time_of_day(time).filled_from(clock)
        return self._in_local_time(day, clock)

    def _in_local_time(self, day: np.ndarray, clock: Clock) -> Moments:
        is_timed = ~np.isnan(clock.minute)
        if not is_timed.any():
            return Moments(day, np.full(len(day), "NaT", "M8[m]"))
        moment = day + np.nan_to_num(clock.minute).astype("m8[m]")
        offset = clock.offset
        if self.times_in is not None:
            offset = np.where(np.isnan(offset), self._unmarked_offsets(moment), offset)

        is_zoned = is_timed & ~np.isnan(offset) & (day >= EARLIEST_ZONED) & (day < LATEST_ZONED)
        is_midnight = is_zoned & (clock.minute == 0)
        if is_midnight.sum() > max(2, MOST_TRUE_MIDNIGHTS * is_zoned.sum()):
            is_zoned &= ~is_midnight
        if clock.minute[is_zoned].any():
            if self.timezone:
                utc = pd.DatetimeIndex((moment[is_zoned] - offset[is_zoned].astype("m8[m]")).astype("M8[s]"))
                day[is_zoned] = utc.tz_localize("UTC").tz_convert(self.timezone).tz_localize(None).to_numpy()
                moment[is_zoned] = utc.to_numpy() + standard_offset(self.timezone) * MINUTE
            elif not offset[is_zoned].any():
                raise self._needs_time_zone(moment[is_zoned][0])
        moment[~is_timed] = "NaT"
        return Moments(day, moment)

    def _needs_time_zone(self, example: np.datetime64) -> InputError:
        return InputError(
            f"times such as {str(example)!r} are in UTC, and records count on their local date.",
            file=self.source,
            setting="timezone",
            example="America/Edmonton",
            remedy='Add the time zone at the top of the study file, as in timezone = "America/Edmonton".',
        )

    def _unmarked_offsets(self, moment: np.ndarray) -> np.ndarray | float:
        """In minutes from UTC, by `times_in`."""
        if not isinstance(self.times_in, str):
            return self.times_in or 0
        local = pd.DatetimeIndex(moment.clip(EARLIEST_ZONED, LATEST_ZONED).astype("M8[s]"))
        is_summer_time = np.zeros(len(local), bool)  # for the hour that comes twice
        zoned = local.tz_localize(self.times_in, ambiguous=is_summer_time, nonexistent="shift_forward")
        return (local - zoned.tz_convert(None)).to_numpy() / MINUTE

    def _from_several_columns(self, columns: pd.DataFrame) -> np.ndarray:
        year, *within_year = (values.numbers(column, self.source) for _, column in columns.items())
        if np.nanmax(year, initial=0) < 100:
            year = date_spellings.with_century(year)
        if len(within_year) == 1:
            return _from_day_of_year(year, *within_year)
        month, day = within_year
        is_named = np.isnan(month)
        if is_named.any():
            codes, names = values.distinct(columns.iloc[is_named, 1])
            month[is_named] = date_spellings.month_numbers(names.map(date_spellings.plain_letters))[codes]
        return assemble(year, month, day)

    def _from_one_column(self, column: pd.Series) -> tuple[np.ndarray, Clock]:
        """The day as it is written, and any time with it."""
        if pd.api.types.is_datetime64_dtype(column):
            return _day_and_clock(column.to_numpy("M8[s]"))
        stamps, is_unread = values.cast(column, pa.timestamp("s"))
        day, clock = _day_and_clock(stamps)
        if self.form:
            is_unread[:] = True
        if is_unread.any():
            codes, written = values.distinct(column.iloc[np.flatnonzero(is_unread)])
            distinct_day, distinct_clock = self._from_any_spelling(written)
            day[is_unread] = distinct_day[codes]
            clock.minute[is_unread] = distinct_clock.minute[codes]
            clock.offset[is_unread] = distinct_clock.offset[codes]
        return day, clock

    def _from_any_spelling(self, written: pd.Series) -> tuple[np.ndarray, Clock]:
        refuse_half_swapped(written, self.source)
        written = self._by_stated_form(written, self.form) if self.form else date_spellings.numbers_as_dates(written)
        stamps = split_stamps(written)
        codes, days = pd.factorize(stamps["day"].fillna(""))
        order = DateOrder(self.source, f"{self.table}.date_format", self.usually_day_first)
        day = order.dates(pd.Series(days))[codes]
        return day, Clock(minute_of_day(stamps), self._marked_offsets(stamps["zone"]))

    def _marked_offsets(self, marks: pd.Series) -> np.ndarray:
        offsets = {mark: zones.minutes_from_utc(mark, self.timezone, self.source) for mark in marks.dropna().unique()}
        return marks.map(offsets).to_numpy(float, na_value=np.nan)

    def _time_of_day(self, column: pd.Series) -> Clock:
        """From times like 14:05 or 1405, or from whole hours if none is over 24."""
        codes, written = values.distinct(column)
        without_date = written.str.replace(r"^\d{4}-\d\d-\d\d[T ]", "", regex=True)
        stamps = split_stamps("x " + without_date)  # a stamp needs something in the place of its day
        digits = pd.to_numeric(written.where(written.str.fullmatch(r"\d{1,4}"))).to_numpy(float)
        are_hours = not self.always_minutes and np.nanmax(digits, initial=0) <= 24 and written.str.len().max() <= 2
        minute = 60 * digits if are_hours else digits // 100 * 60 + digits % 100
        minute = np.where(np.isnan(digits), minute_of_day(stamps), minute)
        minute = np.where(minute <= MINUTES_A_DAY, minute, np.nan)
        return Clock(minute[codes], self._marked_offsets(stamps["zone"])[codes])

    def _by_stated_form(self, written: pd.Series, form: str) -> pd.Series:
        """Rewritten with the year first, or "" where a date does not have the form."""
        says_utc = bool(re.search("UTC|GMT|(?<!%)Z", form)) and "%z" not in form
        has_hour = "%H" in form or "%I" in form
        try:
            parsed = pd.to_datetime(written, format=form, errors="coerce", utc=says_utc)
            if parsed.isna().any() and not has_hour:  # some may have a time all the same
                timed = written.str.extract(r"^(?P<day>\S+)(?P<time> \d\d?:\d\d.*)$")
                day = pd.to_datetime(timed["day"], format=form, errors="coerce").dt.strftime("%Y-%m-%d")
                written = (day + timed["time"]).fillna(written)
        except (ValueError, re.error) as error:
            raise InputError(
                f"the form of the dates cannot be used: {error}.",
                file=self.source,
                setting=f"{self.table}.date_format",
                example="%d/%m/%Y",
                wording=f"{self.table}.date_format cannot be used: {error}.",
            ) from None
        # A date that starts with its year is plain whatever the form, as when a workbook has converted some.
        is_plain = written.str.match(r"\d{4}-\d\d-\d\d") & ("%Y-%d" not in form)
        return values.text(parsed).where(parsed.notna(), written.where(is_plain, ""))


def _from_day_of_year(year: np.ndarray, day_of_year: np.ndarray) -> np.ndarray:
    ones = np.ones_like(year)
    date = assemble(year, ones, ones) + np.nan_to_num(day_of_year - 1, nan=-1).astype(int)
    is_in_its_year = date.astype("M8[Y]").astype(int) + 1970 == year
    return np.where(is_in_its_year, date, NO_DAY)


def _day_and_clock(stamps: np.ndarray) -> tuple[np.ndarray, Clock]:
    """Stamps that are all at midnight are plain dates."""
    day_numbers, seconds = np.divmod(stamps.view(np.int64), SECONDS_A_DAY)
    day = day_numbers.view("M8[D]")
    is_missing = np.isnat(stamps)
    day[is_missing] = NO_DAY
    seconds[is_missing] = 0
    if not seconds.any():
        return day, Clock.blank(len(day))
    minute = np.where(is_missing, np.nan, seconds // 60)
    return day, Clock(minute, offset=np.full(len(day), np.nan))
