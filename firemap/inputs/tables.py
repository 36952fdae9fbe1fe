"""One table, with standard column names, from all the files and sheets that a study names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing, suggest
from firemap.inputs import values
from firemap.inputs.delimited import Sheet
from firemap.inputs.headers import Columns, find_columns, fold, key, matches
from firemap.inputs.sheets import read_sheets


@dataclass(frozen=True)
class Table:
    rows: pd.DataFrame  # the columns with a role, indexed by file and row number
    others: list[pd.DataFrame]  # each sheet's other columns
    sheets: list[Sheet]
    found: list[dict[str, str]]  # each sheet's column for each role

    @property
    def spans(self) -> list[slice]:
        ends = np.cumsum([0, *(len(sheet.frame) for sheet in self.sheets)]).tolist()
        return list(map(slice, ends, ends[1:]))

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
        if len(names & set(map(key, sheet.header))) > 0.6 * len(names):  # a part of the table, and not a note on it
            raise InputError(f"{error} Its columns differ from those of {Path(usable[0].name).name}; make them agree.")
        usable[0].passed_over.append(sheet.name)
    if len({frozenset(map(key, [*sheet.header, *may_lack])) for sheet in usable}) > 1:
        raise InputError(
            f"Several tables could be meant: {listing(Path(sheet.name).name for sheet in usable)}. Name the one in "
            f'brackets under [{table}], as in sheet = "...".'
        )
    return usable


def joined(sheets: list[Sheet], found: list[dict[str, str]]) -> Table:
    for sheet, own in zip(sheets, found, strict=True):
        if lacking := sorted(own.keys() ^ found[0].keys()):
            raise InputError(
                f"{sheet.name} and {Path(sheets[0].name).name}: only one of them has a column {lacking[0]!r}. Give all "
                "the files the same column names."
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
        rows, [sheet.frame.drop(columns=list(own.values())).rename(columns=fold) for sheet, own in pairs], sheets, found
    )


def read_columns(paths: Sequence[Path], columns: Columns, required: Sequence[str], table: str) -> Table:
    """For the tables that have no settings but their columns."""

    def find(sheet: Sheet) -> dict[str, str]:
        return find_columns(sheet.name, sheet.header, columns, required, table)

    sheets = [sheet for path in paths for sheet in usable_sheets(read_sheets(path), find, table)]
    for sheet in sheets:
        for flaw, numbers in sheet.flaws.items():
            if numbers:
                raise InputError(f"{sheet.name}: row {numbers[0]} has {flaw}. Correct it.")
    return joined(sheets, list(map(find, sheets)))


def parts(rows: pd.DataFrame, role: str) -> pd.DataFrame:
    """The one or more columns of a role."""
    return rows[[name for name in rows.columns if name.split(".")[0] == role]]


def column_named(others: list[pd.DataFrame], name: str, source: str, setting: str) -> pd.Series:
    """One of the columns that have no role, through all the files."""
    for own in others:
        if (count := len(matches(name, own.columns))) != 1:
            problem = f"two columns are named {name!r}" if count else f"there is no further column {name!r}"
            raise InputError(f"{source}: {problem}, which {setting} names. {suggest(name, own.columns)}")
    return pd.concat([own[matches(name, own.columns)[0]] for own in others], ignore_index=True)
