"""What a column holds, judged from rows all through its table; and choosing among columns."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers, positions, times, values
from firemap.inputs.layout import Sheet
from firemap.inputs.questions import Candidate, Question, samples_of
from firemap.inputs.setup.names import Name, read_name
from firemap.names import OUTLINE

ROWS_TO_JUDGE_BY = 3000
MOST = 0.8  # of a column's values, for it to hold that kind of thing
NEARLY_ALL = 0.99
# A spreadsheet counts days from 1900, so small numbers and bare times of day would pass for dates soon after.
PLAUSIBLE_DATES = (np.datetime64("1910-01-01"), np.datetime64("2100-12-31"))
_NUMBER = r"[<>]?\s*[-+−]?[.,]?\d[\d.,'\s]*(?:[eE][-+]?\d+)?\s*[a-zA-Z%°/²]{0,8}"  # perhaps with its unit
_DATE_IN_TEXT = r"\d[-/. ]+\w+[-/., ]+\d"


@dataclass(frozen=True, eq=False)
class Column:
    title: str  # as the header has it
    sample: pd.Series
    date_format: str | None = None

    @cached_property
    def name(self) -> Name:
        return read_name(self.title)

    @cached_property
    def text(self) -> pd.Series:
        """Without the blanks."""
        return values.text(self.sample)[~values.is_blank(self.sample)]

    @property
    def share_filled(self) -> float:
        return len(self.text) / max(len(self.sample), 1)

    @cached_property
    def share_of_numbers(self) -> float:
        return float(self.text.str.fullmatch(_NUMBER).sum() / max(len(self.text), 1))

    @cached_property
    def numbers(self) -> np.ndarray:
        """Good enough to compare columns by. NaN where there is none."""
        return values.loosely_as_numbers(values.text(self.sample)).to_numpy(float, na_value=np.nan)

    @cached_property
    def degrees(self) -> np.ndarray:
        """Without their sign, and NaN where there are none."""
        try:
            as_either = [positions.degrees(self.sample.rename(role), self.title) for role in ("lat", "lon")]
        except InputError:
            return np.full(len(self.sample), np.nan)
        return np.abs(np.fmax(*as_either))

    @cached_property
    def dates(self) -> np.ndarray:
        """NaT where there is none. Only a column's name can tell that plain numbers are dates."""
        no_dates = np.full(len(self.sample), "NaT", "M8[D]")
        looks_like_dates = self.text.str.contains(_DATE_IN_TEXT).sum() > len(self.text) / 2
        if not (looks_like_dates or self.name.says("date", "time")):
            return no_dates
        reader = times.Reader(self.title, "fires", self.date_format, timezone="Etc/GMT", usually_day_first=True)
        try:
            dates = reader.dates(self.sample.to_frame()).astype("M8[D]")
        except InputError:
            return no_dates
        earliest, latest = PLAUSIBLE_DATES
        return np.where((dates >= earliest) & (dates <= latest), dates, no_dates)

    @property
    def holds_dates(self) -> bool:
        """One date throughout is that of the export, or pads times of day."""
        is_dated = ~np.isnat(self.dates)
        return self.mostly(is_dated) and len(np.unique(self.dates[is_dated])) > 1

    def mostly(self, is_so: np.ndarray) -> bool:
        """Whether something, which is given for each row, is so of most values."""
        return len(self.text) > 0 and bool(is_so.sum() >= MOST * len(self.text))

    def as_candidate(self) -> Candidate:
        return Candidate(self.title, self.title, samples_of(self.text))


def columns_of(sheet: Sheet, date_format: str | None = None) -> list[Column]:
    """Those that a study could name."""
    rows = sheet.frame.iloc[:: max(math.ceil(len(sheet.frame) / ROWS_TO_JUDGE_BY), 1)].reset_index(drop=True)
    titles = [title for title in headers.unrepeated(sheet.header) if title and title != OUTLINE]
    return [Column(title, rows[title], date_format) for title in titles]


def best(columns: Sequence[Column], rank: Callable[[Column], Any]) -> list[Column]:
    """All that share the lowest rank."""
    ranks = [rank(column) for column in columns]
    return [column for column, its_rank in zip(columns, ranks, strict=True) if its_rank == min(ranks)]


def agree(readings: Sequence[np.ndarray]) -> bool:
    """Whether the columns say the same, so that it does not matter which is taken."""
    first, *others = readings
    return all(((other == first) | (pd.isna(other) & pd.isna(first))).mean() >= NEARLY_ALL for other in others)


@dataclass
class Roles:
    """The columns of a table, as they are given their roles one after another."""

    table: str
    columns: list[Column]
    stated: dict[str, Any]  # by role. It stands, and "" says that no column has the role
    found: dict[str, Any] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)

    @property
    def free(self) -> list[Column]:
        """Those that have no role yet."""
        taken: list[str] = []
        for titles in (self.found | self.stated).values():
            taken += titles if isinstance(titles, list) else [titles]
        return [column for column in self.columns if column.title not in taken]

    def column(self, role: str) -> Column | None:
        title = (self.found | self.stated).get(role)
        return next((column for column in self.columns if column.title == title), None)

    def settle(self, role: str, equals: list[Column], wording: str, readings: Callable[[Column], np.ndarray]) -> None:
        """Take the first of equally good columns if their readings agree, and otherwise ask."""
        if role in self.stated or not equals:
            return
        if len(equals) == 1 or agree([readings(column) for column in equals]):
            self.found[role] = equals[0].title
        else:
            self.ask(role, equals, wording)

    def ask(self, role: str, columns: list[Column], wording: str) -> None:
        if role in self.stated:
            return
        candidates = [column.as_candidate() for column in columns]
        if role not in ("date", "lat", "lon"):
            candidates.append(Candidate("", "None of these"))
        self.questions.append(Question(f"{self.table}.columns.{role}", wording, tuple(candidates)))
