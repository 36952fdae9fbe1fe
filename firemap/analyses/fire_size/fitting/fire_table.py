"""A bare table of fires and their sizes, which need have no dates or coordinates, and the file that splits it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.settings import PREDICTOR_MARK, FireSize
from firemap.errors import InputError, listing
from firemap.inputs import times, units, values
from firemap.inputs.audit import Audit, Ledger
from firemap.inputs.files import Files
from firemap.inputs.records import MOST_UNREADABLE
from firemap.inputs.tables import column_named, read_columns
from firemap.names import MONTHS, WEEKDAYS

TRAINING_SHARE = 0.8
SHORT_NAMES = {"month": MONTHS, "weekday": WEEKDAYS}
FULL_NAMES = {
    "month": "january february march april may june july august september october november december",
    "weekday": "monday tuesday wednesday thursday friday saturday sunday",
}
SHORTEST_NAME = 3  # letters
UNREADABLE = -1
SPLIT_FILE_FORM = "It needs the columns row (the fire's number, from 1) and split (train or test)."


@dataclass(frozen=True)
class FireTable:
    records: pd.DataFrame  # row, size in hectares, train, and any date, or else month and weekday
    written: pd.DataFrame  # by role: the columns that have one, as they were written


def read_fire_table(settings: FireSize, files: Files, audit: Audit, seed: int) -> FireTable:
    """Identical rows are all kept: with no date or position, two fires can look the same."""
    paths = files.find(str(settings.path), "burned_area.path")
    source = str(paths[0])
    read = read_columns(paths, settings.columns.model_dump(), [], "burned_area")
    rows = _with_montesinho_names(read.rows, pd.concat(read.others), source)
    ledger = Ledger(audit, "table", rows)
    written = rows.copy()
    for name in settings.predictors:
        written[PREDICTOR_MARK + name] = column_named(read.others, name, source, "burned_area.predictors").array
    ledger.drop(np.all([values.is_blank(column) for _, column in written.items()], axis=0), "blank row")
    drop_unreadable = partial(_drop_unreadable, ledger, source)

    records = pd.DataFrame({"row": np.cumsum(ledger.kept)})
    size_unit = units.in_header("size", read.found[0].get("size", "")) or "ha"
    hectares = units.converted(values.numbers(rows["size"], source), "size", size_unit)
    records["size"] = hectares
    ledger.drop(values.is_blank(rows["size"]), "no size")
    drop_unreadable(~(hectares >= 0), "a size that is unreadable or negative", "Give hectares, as plain numbers.")

    if "date" in rows:
        records["date"] = times.Reader(source, "burned_area", settings.date_format).dates(rows[["date"]])
        drop_unreadable(records["date"].isna().to_numpy(), "no date that can be read", "Write dates as 2020-07-31.")
    else:
        for role, names in SHORT_NAMES.items():
            if role in rows:
                codes = _calendar_codes(rows[role], role)
                records[role] = pd.Categorical.from_codes(codes, names)
                remedy = f"Write it in English, like {names[0]}."
                drop_unreadable(codes == UNREADABLE, f"a {role} that cannot be read", remedy)

    if settings.split:
        fire_count = int(records["row"].to_numpy().max(initial=0))
        split = _read_split(settings.split, files, fire_count).reindex(records["row"]).to_numpy()
        ledger.drop(pd.isna(split), "not in the split file")
        records["train"] = split == "train"
    else:
        records["train"] = _default_split(records, ledger.kept, seed)
    ledger.close()
    return FireTable(records[ledger.kept].reset_index(drop=True), written[ledger.kept].reset_index(drop=True))


def _with_montesinho_names(rows: pd.DataFrame, other_columns: pd.DataFrame, source: str) -> pd.DataFrame:
    """Montesinho's table calls the size `area`, and the weekday `day`."""
    other_names = list(other_columns.columns)
    if "size" not in rows:
        if other_names.count("area") != 1:
            raise InputError(
                "there is no column 'area' or 'size'.",
                file=source,
                setting="burned_area.columns.size",
                remedy='Name the one with hectares, as in columns = { size = "..." } under [burned_area]. '
                f"The others are {listing(other_names, 40)}.",
            )
        rows = rows.assign(size=other_columns["area"].set_axis(rows.index))
    if "weekday" not in rows and other_names.count("day") == 1:
        day = other_columns["day"].set_axis(rows.index)
        if day.astype(str).str.contains("[A-Za-z]").any():  # a day of the month is no weekday
            rows = rows.assign(weekday=day)
    return rows


def _drop_unreadable(ledger: Ledger, source: str, is_bad: np.ndarray, fault: str, remedy: str) -> None:
    """A few such rows are dropped. Many mean that the column is not what it was taken for."""
    is_bad = is_bad & ledger.kept
    if is_bad.sum() > MOST_UNREADABLE * ledger.kept.sum():
        raise InputError(f"{is_bad.sum():,} rows have {fault} ({ledger.examples(is_bad)}).", file=source, remedy=remedy)
    ledger.drop(is_bad, fault)


def _calendar_codes(column: pd.Series, role: str) -> np.ndarray:
    """Months or weekdays counted from 0: from their names, whole or cut short, or from the months' numbers."""
    code_by_spelling: dict[str, int] = {}
    for code, name in enumerate(FULL_NAMES[role].split()):
        spellings = [name[:length] for length in range(SHORTEST_NAME, len(name) + 1)]
        if role == "month":
            spellings += [str(code + 1), f"{code + 1:02}"]
        code_by_spelling |= dict.fromkeys(spellings, code)
    written = values.text(column).str.casefold().str.rstrip(".")
    return written.map(code_by_spelling).fillna(UNREADABLE).to_numpy(int)


def _default_split(records: pd.DataFrame, is_kept: np.ndarray, seed: int) -> pd.Series:
    """Whether each fire is for training: the earliest are, or without dates a random share."""
    if "date" in records:
        order = records["date"]
    else:
        lot_by_row = np.random.default_rng(seed).random(len(records) + 1)
        order = pd.Series(lot_by_row[records["row"]])
    share_up_to_it = order[is_kept].rank(method="min", pct=True).reindex(records.index)
    return share_up_to_it <= TRAINING_SHARE


def _read_split(pattern: str, files: Files, fire_count: int) -> pd.Series:
    """`train` or `test`, by the fire's number."""
    path = files.find(pattern, "burned_area.split")[0]
    rows = read_columns([path], {"row": None, "split": None}, [], "burned_area").rows
    if "row" not in rows or "split" not in rows:
        raise InputError("this is not a split file.", file=path, remedy=SPLIT_FILE_FORM)
    rows = rows[~(values.is_blank(rows["row"]) & values.is_blank(rows["split"]))]
    number = values.numbers(rows["row"], str(path))
    split = values.text(rows["split"]).str.casefold()
    faults = {
        f"names no fire of the table, which has {fire_count:,}": ~np.isin(number, np.arange(1, fire_count + 1)),
        "names a fire again": pd.Index(number).duplicated(),
        "is neither train nor test": ~split.isin(["train", "test"]).to_numpy(),
    }
    for fault, is_bad in faults.items():
        if is_bad.any():
            _, line = rows.index[is_bad][0]
            raise InputError(f"line {line} {fault}.", file=path, remedy=SPLIT_FILE_FORM)
    return pd.Series(split.to_numpy(object), number.astype(int))
