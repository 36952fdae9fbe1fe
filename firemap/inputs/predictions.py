"""Another model's probabilities, in the shape that `firemap export predictions` writes."""

from pathlib import Path

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing, suggest
from firemap.inputs import values
from firemap.inputs.tables import find_columns, read_header, read_table

EXAMPLES = 3


def read_predictions(
    path: Path, name: str, column: str | None, causes: list[str], dates: np.ndarray, needed: np.ndarray, ours: list[str]
) -> np.ndarray:
    """Probabilities in the shape of `needed`, which is causes x dates x cells. Other rows are ignored.

    `ours` are the columns of firemap's own export, which cannot be the new model's.
    """
    header = read_header(path)
    keys = ["date", "cell", "cause"] if len(causes) > 1 else ["date", "cell"]
    if lacking := [key for key in keys if key not in {str(title).strip().casefold() for title in header}]:
        raise InputError(
            f"{path}: there is no column {lacking[0]!r}. Start from the file that `firemap export RESULTS "
            f"predictions` writes, and keep {', '.join(keys)}. The columns are {listing(header, 40)}."
        )
    if column and column not in header:
        raise InputError(f"{path}: there is no column {column!r}. {suggest(column, header)}")
    wanted = dict.fromkeys(keys) | {"probability": column or _own_column(path, header, name, ours)}
    found = find_columns(path, header, wanted, keys, "")
    table = read_table(path, list(dict.fromkeys(found.values())))
    rows = pd.DataFrame({role: table[title] for role, title in found.items()})

    date = values.dates(rows[["date"]], str(path), "", None, None)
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
    times = np.bincount(index[used], minlength=needed.size).reshape(needed.shape)

    def places(mask: np.ndarray) -> str:
        where = zip(*np.unravel_index(np.flatnonzero(mask)[:EXAMPLES], mask.shape), strict=True)
        return "; ".join(f"{dates[d]}, cell {c}" + f", {causes[k]}" * (len(causes) > 1) for k, d, c in where)

    def lines(mask: np.ndarray) -> str:
        first = rows["probability"].iloc[np.flatnonzero(mask)[:EXAMPLES]]
        return "; ".join(f"row {number}: {'blank' if pd.isna(value) else value}" for number, value in first.items())

    problems = [
        f"{count:,} {problem} ({examples(mask)})"
        for mask, problem, examples in (
            (needed & (times == 0), f"of the {needed.sum():,} scored rows are missing", places),
            (times > 1, "are given more than once", places),
            (used & np.isnan(probability), "probabilities are blank or not numbers", lines),
            (used & ((probability < 0) | (probability > 1)), "probabilities are outside 0 to 1", lines),
        )
        if (count := np.count_nonzero(mask))
    ]
    if problems:
        raise InputError(
            f"{path}: {', and '.join(problems)}. Every model is scored on the same rows: give one probability "
            "for each row that `firemap export RESULTS predictions` writes, with its date and cell unchanged."
        )
    result = np.full(needed.size, np.nan, np.float32)
    result[index[used]] = probability[used]
    return result.reshape(needed.shape)


def _own_column(path: Path, header: list[str], name: str, ours: list[str]) -> str:
    """The column named after the model, or else the only one that firemap did not write."""
    folded = {str(title).strip().casefold(): title for title in header}
    # R and pandas write row numbers in a column with no name, and read it back under these.
    spare = [
        title for key, title in folded.items() if key not in (*map(str.casefold, ours), "", "x", "...1", "unnamed: 0")
    ]
    if name.casefold() in folded:
        return folded[name.casefold()]
    if not spare:  # a copy of the export, cut down to one model's column
        spare = [title for title in header if title in ours[ours.index("fire") + 1 :]]
    if len(spare) != 1:
        raise InputError(
            f"{path}: it is not clear which column holds the probabilities. Name it with --column: "
            f"the columns are {listing(header, 40)}."
        )
    return spare[0]
