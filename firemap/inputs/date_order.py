"""Which of a date's numbers is the day, the month and the year. A column that does not show it is refused."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs.date_spellings import NO_DAY, assemble, date_numbers, day_comes_first, month_numbers, with_century

# To tell days from two-digit years: days take at least 20 values, and years fewer than 15.
FEWEST_DISTINCT_DAYS = 20
MOST_DISTINCT_YEARS = 14
MOST_SLIPS = 0.1  # as a share of the dates
FEWEST_TO_SHOW_SWAP = 5


@dataclass(frozen=True)
class DateOrder:
    source: str
    setting: str  # the one that states the form of the dates
    usually_day_first: bool | None  # as other files or a preset have it

    def dates(self, days: pd.Series) -> np.ndarray:
        """Of one column's distinct days, in lower case and without their times."""
        first, second, third = date_numbers(days)
        first = np.where(days.str.match(r"0\d{3}\D"), np.nan, first)  # the year 0001 of a database's empty date
        starts_with_year = first >= 1000
        dates = np.where(starts_with_year, assemble(first, second, third), NO_DAY)

        month = month_numbers(days.str.extract(r"([a-z]{3,})", expand=False).fillna(""))
        is_named = ~np.isnan(month)
        year = np.where(starts_with_year, first, with_century(second))
        day = np.where(starts_with_year, second, first)
        dates[is_named] = assemble(year, month, day)[is_named]

        is_open = ~is_named & (first < 100) & ~np.isnan(third)
        has_short_year = is_open & (third < 100)
        if has_short_year.any() and self._year_leads(days[has_short_year]):
            dates[has_short_year] = assemble(with_century(first), second, third)[has_short_year]
        elif is_open.any():
            day_leads = self._day_leads(days[is_open], first[is_open], second[is_open], has_short_year.any())
            day, month = (first, second) if day_leads else (second, first)
            dates[is_open] = assemble(with_century(third), month, day)[is_open]
        return dates

    def _day_leads(self, days: pd.Series, first: np.ndarray, second: np.ndarray, has_short_years: bool) -> bool:
        """Among dates that end with their year."""
        day_first = days[first > 12]
        month_first = days[second > 12]
        if len(day_first) and len(month_first):
            raise InputError(
                f"in the date column, {day_first.iloc[0]!r} puts the day first and {month_first.iloc[0]!r} the month.",
                file=self.source,
                setting=self.setting,
                remedy=f"Correct one kind, or give the right form in {self.setting}.",
                file_remedy="Correct one kind.",
            )
        day_leads = day_comes_first(days) if len(day_first) or len(month_first) else self.usually_day_first
        order_matters = first != second
        if day_leads is None and order_matters.any():
            raise self._ambiguous(days[order_matters], "the day or the month first", has_short_years)
        return bool(day_leads)

    def _year_leads(self, days: pd.Series) -> bool:
        """Among dates of two digits each."""
        first, second, third = date_numbers(days)
        if (second > 12).mean() > MOST_SLIPS or _cannot_be_days(third):
            return False
        if _cannot_be_days(first) or _vary_like(days=third, years=first):
            return True
        order_is_known = self.usually_day_first is not None and "-" not in days.iloc[0]
        if order_is_known or _vary_like(days=first, years=third):
            return False
        raise self._ambiguous(days, "the day, the month or the year first", has_short_years=True)

    def _ambiguous(self, days: pd.Series, doubt: str, has_short_years: bool) -> InputError:
        separator = re.sub(r"\d", "", days.iloc[0])[0]
        form = separator.join(["%d", "%m", "%y" if has_short_years else "%Y"])
        table = self.setting.rpartition(".")[0]
        return InputError(
            f"in the date column, dates such as {days.iloc[0]!r} could put {doubt}.",
            file=self.source,
            setting=self.setting,
            example=form,
            remedy=f'Say which under [{table}], as in date_format = "{form}".',
        )


def _cannot_be_days(numbers: np.ndarray) -> bool:
    return bool(((numbers > 31) | (numbers < 1)).any())


def _vary_like(days: np.ndarray, years: np.ndarray) -> bool:
    return len(set(days)) >= FEWEST_DISTINCT_DAYS and len(set(years)) <= MOST_DISTINCT_YEARS


def refuse_half_swapped(written: pd.Series, source: str) -> None:
    """A spreadsheet in another language turns 01/05 into 5 January, and leaves 13/05 as text."""
    converted_days = written.str.extract(r"^\d{4}-\d\d-(\d\d)", expand=False).dropna().astype(int)
    if len(converted_days) < FEWEST_TO_SHOW_SWAP or converted_days.max() > 12:
        return
    unconverted = written.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]\d{2}").dropna().astype(int)
    if len(unconverted) >= FEWEST_TO_SHOW_SWAP and (unconverted.max(axis=1) > 12).all():
        raise InputError(
            f"a spreadsheet has turned just the dates with a day up to 12 into dates, such as "
            f"{written[converted_days.index[0]]!r}, and so has likely swapped day and month.",
            file=source,
            remedy="Import the original again.",
        )
