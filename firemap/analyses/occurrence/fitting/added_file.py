"""Another model's probabilities, in the shape that `firemap export predictions` writes."""

import re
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


def read_predictions(
    path: Path,
    name: str,
    column: str | None,
    causes: list[str],
    dates: np.ndarray,
    needed: np.ndarray,
    models: list[str],
) -> tuple[np.ndarray, str]:
    """Probabilities in the shape of `needed`, which is causes x dates x cells, and their column.

    Other rows are ignored. `models` are those that the results already have.
    """
    header = read_sheets(path, only=[])[0].header
    present = {title.strip().casefold() for title in header}
    keys = ["date", "cell", "cause"] if len(causes) > 1 or "cause" in present else ["date", "cell"]
    if lacking := [key for key in keys if key not in present]:
        raise InputError(
            f"there is no column {lacking[0]!r}. Start from the file that `firemap export RESULTS "
            f"predictions` writes, and keep {', '.join(keys)}. The columns are {listing(header, 40)}.",
            file=path,
        )
    if column and column not in header:
        raise InputError(f"there is no column {column!r}. {suggest(column, header)}", file=path)
    wanted = dict.fromkeys(keys) | {"probability": column or _own_column(path, header, name, models)}
    found = find_columns(path, header, wanted, keys, "")
    sheet = read_sheets(path, only=list(found.values()))[0]
    table = sheet.frame.drop([number for numbers in sheet.flaws.values() for number in numbers])
    rows = pd.DataFrame({role: table[title] for role, title in found.items()})

    date = times.Reader(str(path), "").dates(rows[["date"]])
    day = np.searchsorted(dates, date).clip(max=len(dates) - 1)
    cell = values.numbers(rows["cell"], str(path))
    cause = np.zeros(len(rows), int)
    if "cause" in keys:
        codes, written = values.distinct(rows["cause"])
        number = {text.casefold(): at for at, own in enumerate(causes) for text in (own, f"'{own}")}
        cause = written.str.casefold().map(number).fillna(-1).to_numpy(int)[codes]
    placed = (dates[day] == date) & (cause >= 0) & (cell >= 0) & (cell < needed.shape[2]) & (cell == np.floor(cell))
    index = np.where(placed, (cause * len(dates) + day) * needed.shape[2] + np.nan_to_num(cell), 0).astype(np.int64)
    used = placed & needed.ravel()[index]
    probability = values.numbers(rows["probability"], str(path))
    given = np.bincount(index[used], minlength=needed.size).reshape(needed.shape)

    def places(mask: np.ndarray) -> str:
        where = zip(*np.unravel_index(np.flatnonzero(mask)[:EXAMPLES], mask.shape), strict=True)
        return "; ".join(f"{dates[d]}, cell {c}" + f", {causes[k]}" * (len(causes) > 1) for k, d, c in where)

    def lines(mask: np.ndarray) -> str:
        first = rows["probability"].iloc[np.flatnonzero(mask)[:EXAMPLES]]
        return "; ".join(
            f"row {number}: {'blank' if pd.isna(value) or value == '' else value}" for number, value in first.items()
        )

    problems = [
        f"{count:,} {problem} ({examples(mask)})"
        for mask, problem, examples in (
            (needed & (given == 0), f"of the {needed.sum():,} scored rows are missing", places),
            (given > 1, "are given more than once", places),
            (used & np.isnan(probability), "probabilities are blank or not numbers", lines),
            (used & ((probability < 0) | (probability > 1)), "probabilities are outside 0 to 1", lines),
        )
        if (count := np.count_nonzero(mask))
    ]
    if problems:
        raise InputError(
            f"{', and '.join(problems)}. Every model is scored on the same rows: give one probability "
            "for each row that `firemap export RESULTS predictions` writes, with its date and cell unchanged.",
            file=path,
        )
    result = np.full(needed.size, np.nan, np.float32)
    result[index[used]] = probability[used]
    return result.reshape(needed.shape), found["probability"]


def _own_column(path: Path, header: list[str], name: str, models: list[str]) -> str:
    """The column that firemap did not write: the one named after the model, or else the only one."""

    def plain(title: str) -> str:
        return re.sub(r"\W", ".", title.strip().casefold())  # as R rewrites names

    # R and pandas write row numbers first, under no name, and read them back under one of these.
    titles = list(dropwhile(re.compile(r"(X(\.\d+)?|\.\.\.\d+|Unnamed: [\d.]+)?").fullmatch, header))
    titles = [title for title in titles if plain(title) not in PREDICTION_COLUMNS]
    new = [title for title in titles if plain(title) not in map(plain, models)]
    named = [title for title in titles if plain(title) == plain(name)]
    # When a model is replaced, a column of its name may be the old one, exported with the rest.
    choices = (named + new if name in models else named or new) or titles
    if len(choices) != 1:
        raise InputError(
            "it is not clear which column holds the probabilities.",
            file=path,
            setting="--column",
            remedy=f"Name it with --column: the columns are {listing(header, 40)}.",
        )
    return choices[0]
