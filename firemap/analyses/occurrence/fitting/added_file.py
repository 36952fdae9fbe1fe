"""Another model's probabilities, in the shape that `firemap export predictions` writes."""

import re
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.naming import PREDICTION_COLUMNS
from firemap.errors import InputError, listing, suggest
from firemap.inputs import times, values
from firemap.inputs.headers import find_columns
from firemap.inputs.sheets import read_sheets

EXAMPLES = 3
MOST_COLUMNS_LISTED = 40
NOT_SCORED = -1
# R and pandas write row numbers first, under no name, and read them back under one of these.
ROW_NUMBERS_TITLE = re.compile(r"(X(\.\d+)?|\.\.\.\d+|Unnamed: [\d.]+)?")


@dataclass(frozen=True)
class ScoredRows:
    """The rows that every model must predict."""

    causes: list[str]
    dates: np.ndarray
    is_scored: np.ndarray  # causes x dates x cells

    def examples(self, marked: np.ndarray) -> str:
        """The first of those that are marked, in a table of the same shape."""
        examples = []
        for place in np.flatnonzero(marked)[:EXAMPLES]:
            cause, day, cell = np.unravel_index(place, marked.shape)
            words = f"{self.dates[day]}, cell {cell}"
            if len(self.causes) > 1:
                words += f", {self.causes[cause]}"
            examples.append(words)
        return "; ".join(examples)


def read_predictions(
    path: Path, name: str, column: str | None, scored: ScoredRows, models: list[str]
) -> tuple[np.ndarray, str]:
    """Probabilities as causes x dates x cells, and their column. Rows that are not scored are ignored.

    `models` are those that the results already have.
    """
    titles = _column_titles(path, name, column, len(scored.causes) > 1, models)
    sheet = read_sheets(path, only=list(titles.values()))[0]
    flawed_rows = [number for numbers in sheet.flaws.values() for number in numbers]
    table = sheet.frame.drop(flawed_rows)
    rows = pd.DataFrame({role: table[title] for role, title in titles.items()})

    place = _places(path, rows, scored)
    is_used = place != NOT_SCORED
    probability = values.numbers(rows["probability"], str(path))[is_used]
    problems = _problems(scored, place[is_used], probability, rows["probability"][is_used])
    if problems:
        raise InputError(
            f"{', and '.join(problems)}.",
            file=path,
            remedy="Every model is scored on the same rows: give one probability for each row that "
            "`firemap export RESULTS predictions` writes, with its date and cell unchanged.",
        )
    maps = np.full(scored.is_scored.size, np.nan, np.float32)
    maps[place[is_used]] = probability
    return maps.reshape(scored.is_scored.shape), titles["probability"]


def _column_titles(path: Path, name: str, column: str | None, needs_cause: bool, models: list[str]) -> dict[str, str]:
    """By role: date, cell, probability and perhaps cause."""
    header = read_sheets(path, only=[])[0].header
    present = {title.strip().casefold() for title in header}
    keys = ["date", "cell"]
    if needs_cause or "cause" in present:
        keys.append("cause")
    for key in keys:
        if key not in present:
            raise InputError(
                f"there is no column {key!r}.",
                file=path,
                remedy="Start from the file that `firemap export RESULTS predictions` writes, and keep "
                f"{', '.join(keys)}. The columns are {listing(header, MOST_COLUMNS_LISTED)}.",
            )
    if column and column not in header:
        raise InputError(
            f"there is no column {column!r}.",
            file=path,
            setting="--column",
            action="Check",
            remedy=suggest(column, header),
        )
    wanted = dict.fromkeys(keys) | {"probability": column or _probability_column(path, header, name, models)}
    return find_columns(path, header, wanted, keys, "")


def _probability_column(path: Path, header: list[str], name: str, models: list[str]) -> str:
    """The column that firemap did not write: the one named after the model, or else the only one."""
    titles = list(dropwhile(ROW_NUMBERS_TITLE.fullmatch, header))
    titles = [title for title in titles if _as_in_r(title) not in PREDICTION_COLUMNS]
    new = [title for title in titles if _as_in_r(title) not in map(_as_in_r, models)]
    named = [title for title in titles if _as_in_r(title) == _as_in_r(name)]
    choices = named or new or titles
    if named and name in models:  # it is being replaced, and that column may be the old one, exported with the rest
        choices = named + new
    if len(choices) != 1:
        raise InputError(
            "it is not clear which column holds the probabilities.",
            file=path,
            setting="--column",
            remedy=f"Name it with --column: the columns are {listing(header, MOST_COLUMNS_LISTED)}.",
        )
    return choices[0]


def _as_in_r(title: str) -> str:
    """R turns a name's spaces and signs into dots."""
    return re.sub(r"\W", ".", title.strip().casefold())


def _places(path: Path, rows: pd.DataFrame, scored: ScoredRows) -> np.ndarray:
    """Each row's place in the flattened table of causes x dates x cells, or NOT_SCORED."""
    _, days, cells = scored.is_scored.shape
    date = times.Reader(str(path), "").dates(rows[["date"]])
    day = np.searchsorted(scored.dates, date).clip(max=days - 1)
    cell = values.numbers(rows["cell"], str(path))
    cause = _cause_numbers(rows["cause"], scored.causes) if "cause" in rows else np.zeros(len(rows), int)
    is_a_cell = (cell >= 0) & (cell < cells) & (cell == np.floor(cell))
    is_placed = (scored.dates[day] == date) & (cause != NOT_SCORED) & is_a_cell
    place = np.where(is_placed, (cause * days + day) * cells + np.nan_to_num(cell), 0).astype(np.int64)
    return np.where(is_placed & scored.is_scored.ravel()[place], place, NOT_SCORED)


def _cause_numbers(written: pd.Series, causes: list[str]) -> np.ndarray:
    number_of = {}
    for number, cause in enumerate(causes):
        number_of[cause.casefold()] = number
        number_of[f"'{cause.casefold()}"] = number  # as an export guards text that a spreadsheet would run
    codes, distinct = values.distinct(written)
    return distinct.str.casefold().map(number_of).fillna(NOT_SCORED).to_numpy(int)[codes]


def _problems(scored: ScoredRows, place: np.ndarray, probability: np.ndarray, written: pd.Series) -> list[str]:
    """Each with its count and examples. `written` has the probabilities as the file has them, by row number."""
    times_given = np.bincount(place, minlength=scored.is_scored.size).reshape(scored.is_scored.shape)
    of_places = {
        f"of the {scored.is_scored.sum():,} scored rows are missing": scored.is_scored & (times_given == 0),
        "are given more than once": times_given > 1,
    }
    of_rows = {
        "probabilities are blank or not numbers": np.isnan(probability),
        "probabilities are outside 0 to 1": (probability < 0) | (probability > 1),
    }
    problems = []
    for words, marked in of_places.items():
        if marked.any():
            problems.append(f"{marked.sum():,} {words} ({scored.examples(marked)})")
    for words, marked in of_rows.items():
        if marked.any():
            problems.append(f"{marked.sum():,} {words} ({_row_examples(written[marked])})")
    return problems


def _row_examples(written: pd.Series) -> str:
    examples = []
    for number, value in written.head(EXAMPLES).items():
        is_blank = pd.isna(value) or value == ""
        examples.append(f"row {number}: {'blank' if is_blank else value}")
    return "; ".join(examples)
