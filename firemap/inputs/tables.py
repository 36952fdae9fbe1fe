"""One table, with standard column names, from all the files and sheets that a study names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing, suggest
from firemap.inputs import values
from firemap.inputs.files import short_name
from firemap.inputs.headers import Columns, find_columns, fold, key, matches
from firemap.inputs.layout import Sheet
from firemap.inputs.number_spellings import as_text
from firemap.inputs.sheet_series import are_parts
from firemap.inputs.sheets import read_sheets

# A file whose share of bad rows is under this part of the worst file's merely has a few slips.
SLIPS = 0.25
# A sheet that has over this share of a table's columns is meant as a part of it, and not as a note on it.
ALIKE_SHARE = 0.6


@dataclass(frozen=True)
class Culprit:
    name: str
    rows: np.ndarray  # which of the table's rows it holds


@dataclass(frozen=True)
class Table:
    source: str  # its name in messages: its one sheet's, or else the pattern that found its files
    rows: pd.DataFrame  # the columns with a role, indexed by file and row number
    others: list[pd.DataFrame]  # each sheet's other columns
    sheets: list[Sheet]
    found: list[dict[str, str]]  # each sheet's column for each role

    @property
    def spans(self) -> list[slice]:
        """Where each sheet's rows lie in `rows`."""
        ends = np.cumsum([0, *(len(sheet.frame) for sheet in self.sheets)]).tolist()
        return [slice(start, stop) for start, stop in pairwise(ends)]

    def by_sheet(self) -> Iterator[tuple[Sheet, dict[str, str], slice]]:
        """Each sheet, with its column for each role and its span."""
        return zip(self.sheets, self.found, self.spans, strict=True)

    def at_fault(self, bad: np.ndarray, among: np.ndarray) -> Culprit:
        """The one sheet in which bad rows are common, or the whole table if there are several such."""
        bad_shares = np.array([bad[span].sum() / max(among[span].sum(), 1) for span in self.spans])
        suspects = np.flatnonzero(bad_shares >= SLIPS * bad_shares.max())
        if len(suspects) > 1:
            return Culprit(self.source, np.ones(len(bad), bool))
        rows = np.zeros(len(bad), bool)
        rows[self.spans[suspects[0]]] = True
        return Culprit(self.sheets[suspects[0]].name, rows)

    def as_one(self, read: Callable[[slice, str], np.ndarray]) -> np.ndarray:
        """`read(rows, name)` of all the rows at once. If it refuses them, the sheet that it refuses alone is named."""
        try:
            return read(slice(None), self.source)
        except InputError:
            for sheet, _, span in self.by_sheet():
                read(span, sheet.name)
            raise

    def numbers(self, column: pd.Series) -> np.ndarray:
        return self.as_one(lambda span, name: values.numbers(column.iloc[span], name))

    def flawed(self, flaw: str) -> np.ndarray:
        return np.concatenate([sheet.frame.index.isin(sheet.flaws.get(flaw, [])) for sheet in self.sheets])

    def identical(self, suspects: np.ndarray) -> np.ndarray:
        """The rows that repeat an earlier one in every column. Only the `suspects` are compared."""
        is_repeat = suspects.copy()
        if not suspects.any():
            return is_repeat
        frames = []
        for sheet, _, span in self.by_sheet():
            frame = sheet.frame[suspects[span]].rename(columns=fold)
            frames.append(frame.loc[:, ~frame.columns.duplicated()])
        is_repeat[suspects] = _stacked(frames).apply(values.text).duplicated().to_numpy()
        return is_repeat


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """A column that holds dates or numbers in one sheet and something else in another becomes text."""
    has_dates = {name for frame in frames for name in frame.select_dtypes("datetime")}
    mixed = {name for frame in frames for name in frame.select_dtypes(exclude="datetime") if name in has_dates}
    if mixed:
        frames = [frame.astype(dict.fromkeys(mixed.intersection(frame), "str")) for frame in frames]
    has_text = {name for frame in frames for name in frame.select_dtypes("str")}
    frames = [_with_numbers_as_text(frame, has_text) for frame in frames]
    return pd.concat(frames, ignore_index=True)


def _with_numbers_as_text(frame: pd.DataFrame, names: set[str]) -> pd.DataFrame:
    of_numbers = names.intersection(frame.select_dtypes("float"))
    return frame.assign(**{name: frame[name].map(as_text, na_action="ignore").astype("str") for name in of_numbers})


def usable_sheets(
    sheets: list[Sheet], find: Callable[[Sheet], object], table: str, may_lack: Sequence[str] = ()
) -> list[Sheet]:
    """Of one file's sheets, those in which `find` finds the columns. They must be parts of one table."""
    usable = []
    refused = []
    errors = []
    for sheet in sheets:
        try:
            find(sheet)
            usable.append(sheet)
        except InputError as error:
            refused.append(sheet)
            errors.append(error)
    if not usable:
        largest = np.argmax([sheet.frame.size for sheet in refused])
        raise errors[largest]

    first = usable[0]
    for sheet, refusal in zip(refused, errors, strict=True):
        if _is_meant_as_part(sheet, first):
            differ = f"Its columns differ from those of {short_name(first.name)}"
            wording = f"{refusal.words} {differ}; make them agree."
            raise replace(refusal, problem=f"{refusal.problem} {differ}.", wording=wording)
        first.passed_over.append(sheet.name)

    distinct_headers = {frozenset(map(key, [*sheet.header, *may_lack])) for sheet in usable}
    if len(distinct_headers) > 1 and not all(are_parts(sheet, first) for sheet in usable):
        raise InputError(
            f"Several tables could be meant: {listing(short_name(sheet.name) for sheet in usable)}.",
            setting=f"{table}.sheet",
            remedy=f'Name the one in brackets under [{table}], as in sheet = "...".',
            file_remedy="If they are parts of one table, give them all the same columns.",
        )
    return usable


def _is_meant_as_part(sheet: Sheet, first: Sheet) -> bool:
    columns = set(map(key, first.header))
    shared = columns & set(map(key, sheet.header))
    return len(shared) > ALIKE_SHARE * len(columns) or are_parts(sheet, first)


def joined(source: str, sheets: list[Sheet], columns_by_sheet: list[dict[str, str]]) -> Table:
    """`columns_by_sheet` has each sheet's column for each role."""
    _require_same_roles(sheets, columns_by_sheet)
    with_roles = []
    others = []
    for sheet, columns in zip(sheets, columns_by_sheet, strict=True):
        by_role = {role: sheet.frame[name] for role, name in columns.items()}
        with_roles.append(pd.DataFrame(by_role, index=sheet.frame.index))
        others.append(sheet.frame.drop(columns=list(columns.values())).rename(columns=fold))
    rows = _stacked(with_roles)
    rows.index = _file_and_row_number(sheets)
    return Table(source, rows, others, sheets, columns_by_sheet)


def _require_same_roles(sheets: list[Sheet], columns_by_sheet: list[dict[str, str]]) -> None:
    for sheet, columns in zip(sheets, columns_by_sheet, strict=True):
        unshared = columns.keys() ^ columns_by_sheet[0].keys()
        if unshared:
            role = min(unshared)
            poorer, richer = (sheets[0], sheet) if role in columns else (sheet, sheets[0])
            raise InputError(
                f"only one of them has a column {role!r}.",
                file=f"{poorer.name} and {short_name(richer.name)}",
                remedy="Give all the files the same column names.",
            )


def _file_and_row_number(sheets: list[Sheet]) -> pd.MultiIndex:
    """Built from its codes, which is much quicker than from millions of pairs."""
    row_numbers = np.concatenate([sheet.frame.index for sheet in sheets]).astype(int)
    sheet_numbers = np.repeat(np.arange(len(sheets)), [len(sheet.frame) for sheet in sheets])
    levels = [[sheet.name for sheet in sheets], pd.RangeIndex(row_numbers.max(initial=0) + 1)]
    return pd.MultiIndex(levels, [sheet_numbers, row_numbers], verify_integrity=False)


def read_columns(paths: Sequence[Path], columns: Columns, required: Sequence[str], table: str) -> Table:
    """For the tables that have no settings but their columns."""

    def find(sheet: Sheet) -> dict[str, str]:
        return find_columns(sheet.name, sheet.header, columns, required, table)

    sheets = [sheet for path in paths for sheet in usable_sheets(read_sheets(path), find, table)]
    for sheet in sheets:
        for flaw, row_numbers in sheet.flaws.items():
            if row_numbers:
                raise InputError(f"row {row_numbers[0]} has {flaw}.", file=sheet.name, remedy="Correct it.")
    return joined(", ".join(map(str, paths)), sheets, list(map(find, sheets)))


def parts(rows: pd.DataFrame, role: str) -> pd.DataFrame:
    """The one or more columns of a role."""
    return rows[[name for name in rows.columns if name.split(".")[0] == role]]


def column_named(others: list[pd.DataFrame], name: str, source: str, setting: str) -> pd.Series:
    """One of the columns that have no role, through all the files."""
    pieces = []
    for frame in others:
        matching = matches(name, frame.columns)
        if len(matching) != 1:
            problem = f"two columns are named {name!r}" if matching else f"there is no further column {name!r}"
            raise InputError(
                f"{problem}.",
                file=source,
                setting=setting,
                wording=f"{problem}, which {setting} names. {suggest(name, frame.columns)}",
            )
        pieces.append(frame[matching[0]])
    return pd.concat(pieces, ignore_index=True)
