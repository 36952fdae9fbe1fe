"""A sheet of any file, and where its header is among the titles and notes above it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers

MOST_COLUMNS = 2000
MOST_ROWS = 10**8
MOST_VALUES = 10**9
HEAD_ROWS = 200  # the header is looked for among these
BLOCK_TITLE = "title above the header"

MOST_NUMBERS_IN_HEADER = 0.1  # as a share of its names
ESSENTIAL_NAME_WEIGHT = 5  # a usual name for the date or the position counts as this many other names
_NUMBER_OR_DATE = re.compile(r"[-+]?[\d.][\d\s.,:/TZ+-]*")


@dataclass
class Sheet:
    name: str
    frame: pd.DataFrame  # indexed by row number
    above: str = ""  # the lines above the header
    flaws: dict[str, list[int]] = field(default_factory=dict)  # the rows whose values may be in the wrong columns
    passed_over: list[str] = field(default_factory=list)  # other sheets of its file
    title: str = ""  # its name within a workbook or a zip that holds several
    lacking: list[str] = field(default_factory=list)  # columns that only other parts of its table have: blank here

    @property
    def header(self) -> list[str]:
        return list(map(str, self.frame.columns))


class NoTable(InputError):
    """A file or sheet that has no columns."""


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_VALUES:
        raise InputError(
            f"it has {rows:,} rows of {columns:,} columns. The limits are {MOST_ROWS:,} rows, {MOST_COLUMNS:,} "
            f"columns and {MOST_VALUES:,} values.",
            file=name,
            remedy="Keep only the rows and columns that are needed.",
        )


def columns_to_read(name: str, row_count: int, header: list[str], only: list[str] | None) -> list[int]:
    """The positions of the columns in `only`, or else of all, unless they would make too large a table."""
    counts_all = only is None or len(header) > MOST_COLUMNS
    check_size(name, row_count, len(header) if counts_all else len(only or ()))
    return [position for position, column in enumerate(header) if only is None or column in only]


class HeaderScore(NamedTuple):
    is_known_export: bool
    names: int


def header_position(rows: list[list[str]]) -> int:
    """A known export's header, or else the first of the rows with most names and hardly any numbers."""
    scores = [_header_score(row) for row in rows]
    return scores.index(max(scores))


def _header_score(row: list[str]) -> HeaderScore:
    names = [cell.strip() for cell in row if cell.strip()]
    numbers = [name for name in names if _NUMBER_OR_DATE.fullmatch(name)]
    if len(numbers) > MOST_NUMBERS_IN_HEADER * len(names):
        return HeaderScore(is_known_export=False, names=0)
    score = len(names)
    if len(names) > 2:  # a note such as "Date: today" is no header
        essential = [role for role in ("date", "year", "lat", "lon") if headers.usual(role, names[:100])]
        score += ESSENTIAL_NAME_WEIGHT * len(essential)
    return HeaderScore(any(headers.recognise(table, names) for table in ("fires", "weather")), score)


def with_block_titles(frame: pd.DataFrame, above: str) -> pd.DataFrame:
    """Where the header is repeated under several titles, each block's title becomes a column."""
    if not above.strip() or frame.shape[1] < 2:
        return frame
    first_cells = frame.iloc[:, 0].astype("str").str.strip()
    second_cells = frame.iloc[:, 1].astype("str").str.strip()
    is_above_header = (first_cells == frame.columns[0]).shift(-1, fill_value=False)
    titles = first_cells.where(is_above_header & (second_cells == ""))
    if titles.isna().all():
        return frame
    first_title = above.strip().splitlines()[-1].strip('\t;|, "')
    return frame.assign(**{BLOCK_TITLE: titles.ffill().fillna(first_title)})
