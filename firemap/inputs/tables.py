"""One table, with standard column names, from all the files and sheets that a study names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing, suggest
from firemap.inputs import values
from firemap.inputs.delimited import Sheet
from firemap.inputs.files import short_name
from firemap.inputs.headers import Columns, find_columns, fold, key, matches
from firemap.inputs.sheet_series import are_parts
from firemap.inputs.sheets import read_sheets

# A file whose share of bad rows is under this part of the worst file's merely has a few slips.
SLIPS = 0.25


@dataclass(frozen=True)
class Culprit:
    name: str
    rows: np.ndarray  # which of the table's rows are its own


@dataclass(frozen=True)
class Table:
    source: str  # its name in messages: its one sheet's, or else the pattern that found its files
    rows: pd.DataFrame  # the columns with a role, indexed by file and row number
    others: list[pd.DataFrame]  # each sheet's other columns
    sheets: list[Sheet]
    found: list[dict[str, str]]  # each sheet's column for each role

    @property
    def spans(self) -> list[slice]:
        ends = np.cumsum([0, *(len(sheet.frame) for sheet in self.sheets)]).tolist()
        return list(map(slice, ends, ends[1:]))

    def at_fault(self, bad: np.ndarray, among: np.ndarray) -> Culprit:
        """The one sheet in which bad rows are common, or the whole table if there are several such."""
        shares = np.array([bad[span].sum() / max(among[span].sum(), 1) for span in self.spans])
        suspects = np.flatnonzero(shares >= SLIPS * shares.max())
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
            for sheet, span in zip(self.sheets, self.spans, strict=True):
                read(span, sheet.name)
            raise

    def numbers(self, column: pd.Series) -> np.ndarray:
        return self.as_one(lambda span, name: values.numbers(column.iloc[span], name))

    def flawed(self, flaw: str) -> np.ndarray:
        return np.concatenate([sheet.frame.index.isin(sheet.flaws.get(flaw, [])) for sheet in self.sheets])

    def identical(self, suspects: np.ndarray) -> np.ndarray:
        """The rows that repeat an earlier one in every column. Only the `suspects` are compared."""
        repeated = suspects.copy()
        if suspects.any():
            frames = [
                sheet.frame[suspects[span]].rename(columns=fold)
                for sheet, span in zip(self.sheets, self.spans, strict=True)
            ]
            whole = pd.concat([frame.loc[:, ~frame.columns.duplicated()] for frame in frames])
            repeated[suspects] = whole.apply(values.text).duplicated().to_numpy()
        return repeated


def usable_sheets(
    sheets: list[Sheet], find: Callable[[Sheet], object], table: str, may_lack: Sequence[str] = ()
) -> list[Sheet]:
    """Of one file's sheets, those that have the columns. They must be parts of one table."""
    usable, errors = [], []
    for sheet in sheets:
        try:
            find(sheet)
            usable.append(sheet)
        except InputError as problem:
            errors.append((sheet, problem))
    if not usable:
        raise max(errors, key=lambda own: own[0].frame.size)[1]
    names = set(map(key, usable[0].header))
    for sheet, error in errors:
        is_alike = len(names & set(map(key, sheet.header))) > 0.6 * len(names)
        if is_alike or are_parts(sheet, usable[0]):  # a part of the table, and not a note on it
            differ = f"Its columns differ from those of {short_name(usable[0].name)}"
            wording = f"{error.words} {differ}; make them agree."
            raise replace(error, problem=f"{error.problem} {differ}.", wording=wording)
        usable[0].passed_over.append(sheet.name)
    is_uniform = len({frozenset(map(key, [*sheet.header, *may_lack])) for sheet in usable}) == 1
    if not is_uniform and not all(are_parts(sheet, usable[0]) for sheet in usable):
        raise InputError(
            f"Several tables could be meant: {listing(short_name(sheet.name) for sheet in usable)}.",
            setting=f"{table}.sheet",
            remedy=f'Name the one in brackets under [{table}], as in sheet = "...".',
            file_remedy="If they are parts of one table, give them all the same columns.",
        )
    return usable


def joined(source: str, sheets: list[Sheet], found: list[dict[str, str]]) -> Table:
    for sheet, own in zip(sheets, found, strict=True):
        if lacking := sorted(own.keys() ^ found[0].keys()):
            poorer, richer = (sheets[0], sheet) if lacking[0] in own else (sheet, sheets[0])
            raise InputError(
                f"only one of them has a column {lacking[0]!r}.",
                file=f"{poorer.name} and {short_name(richer.name)}",
                remedy="Give all the files the same column names.",
            )
    pairs = list(zip(sheets, found, strict=True))
    chosen = [pd.DataFrame({role: sheet.frame[name] for role, name in own.items()}) for sheet, own in pairs]
    chosen = [
        own.reindex(sheet.frame.index) if own.columns.empty else own for own, sheet in zip(chosen, sheets, strict=True)
    ]
    rows = pd.concat(chosen, ignore_index=True)
    numbers = np.concatenate([sheet.frame.index for sheet in sheets]).astype(int)
    codes = np.repeat(np.arange(len(sheets)), list(map(len, chosen))), numbers
    levels = [sheet.name for sheet in sheets], pd.RangeIndex(numbers.max(initial=0) + 1)
    rows.index = pd.MultiIndex(levels, codes, verify_integrity=False)
    return Table(
        source,
        rows,
        [sheet.frame.drop(columns=list(own.values())).rename(columns=fold) for sheet, own in pairs],
        sheets,
        found,
    )


def read_columns(paths: Sequence[Path], columns: Columns, required: Sequence[str], table: str) -> Table:
    """For the tables that have no settings but their columns."""

    def find(sheet: Sheet) -> dict[str, str]:
        return find_columns(sheet.name, sheet.header, columns, required, table)

    sheets = [sheet for path in paths for sheet in usable_sheets(read_sheets(path), find, table)]
    for sheet in sheets:
        for flaw, numbers in sheet.flaws.items():
            if numbers:
                raise InputError(f"row {numbers[0]} has {flaw}. Correct it.", file=sheet.name)
    return joined(", ".join(map(str, paths)), sheets, list(map(find, sheets)))


def parts(rows: pd.DataFrame, role: str) -> pd.DataFrame:
    """The one or more columns of a role."""
    return rows[[name for name in rows.columns if name.split(".")[0] == role]]


def column_named(others: list[pd.DataFrame], name: str, source: str, setting: str) -> pd.Series:
    """One of the columns that have no role, through all the files."""
    for own in others:
        if (count := len(matches(name, own.columns))) != 1:
            problem = f"two columns are named {name!r}" if count else f"there is no further column {name!r}"
            raise InputError(
                f"{problem}.",
                file=source,
                setting=setting,
                wording=f"{problem}, which {setting} names. {suggest(name, own.columns)}",
            )
    return pd.concat([own[matches(name, own.columns)[0]] for own in others], ignore_index=True)
