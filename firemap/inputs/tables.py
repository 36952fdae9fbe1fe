"""Reading a table of fires or weather, and finding its columns."""

import csv
import gzip
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing, suggest

Columns = Mapping[str, str | Sequence[str] | None]


def read_columns(
    paths: Sequence[Path], columns: Columns, required: Sequence[str], table: str
) -> tuple[pd.DataFrame, np.ndarray]:
    """Read files as one table with standard column names, indexed by file name and row number.

    A role that spans several columns, such as a date, gets the names `date.0`, `date.1` and so on.
    Also returns which rows repeat an earlier row in every column of the file.
    """
    chosen, whole = [], []
    for path in paths:
        frame = _read_table(path)
        found = _find_columns(path, list(frame.columns), columns, required, table)
        chosen.append(pd.DataFrame({role: frame[name] for role, name in found.items()}))
        whole.append(frame.rename(columns=_fold))
    rows = pd.concat(chosen, keys=[path.name for path in paths])
    if rows.empty:
        raise InputError(f"{paths[0]}: the table has no rows. Point {table}.path at a file with records.")
    # Whole rows are compared only where the few columns in use already agree.
    repeated = rows.duplicated(keep=False).to_numpy().copy()
    if repeated.any():
        suspects = np.split(repeated, np.cumsum([len(frame) for frame in whole])[:-1])
        candidates = [frame.loc[mask, ~frame.columns.duplicated()] for frame, mask in zip(whole, suspects, strict=True)]
        repeated[repeated.copy()] = pd.concat(candidates).duplicated().to_numpy()
    return rows, repeated


def parts(rows: pd.DataFrame, role: str) -> pd.DataFrame:
    """The one or more columns of a role."""
    return rows[[name for name in rows.columns if name.split(".")[0] == role]]


def _fold(name: object) -> str:
    return str(name).strip().casefold()


def _read_table(path: Path) -> pd.DataFrame:
    try:
        if path.suffix.lower() in (".parquet", ".pq"):
            frame = pd.read_parquet(path)
            frame = frame.reset_index(drop=frame.index.names == [None])
            first_row = 1
        else:
            frame = _read_csv(path)
            first_row = 2
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as CSV UTF-8, or as Parquet.") from None
    except (ValueError, OSError, EOFError, csv.Error, zlib.error) as error:
        raise InputError(
            f"{path}: not readable as a table ({str(error).strip()}). Give a CSV file with the column "
            "names on its first line and one record on each other line, or a Parquet file."
        ) from None
    frame.index += first_row
    return frame


def _read_csv(path: Path) -> pd.DataFrame:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        separator = csv.Sniffer().sniff(file.readline(100_000), delimiters=",;\t|").delimiter
        file.seek(0)
        # The header is read as a row, so that repeated names are not renamed and longer rows are errors.
        frame = pd.read_csv(file, sep=separator, dtype=str, header=None, na_filter=False, skip_blank_lines=False)
    frame.columns = frame.iloc[0]
    return frame.iloc[1:].reset_index(drop=True)


def _find_columns(
    path: Path, header: list[str], columns: Columns, required: Sequence[str], table: str
) -> dict[str, str]:
    found = {}
    for role, given in columns.items():
        wanted = [given or role] if given is None or isinstance(given, str) else list(given)
        for position, name in enumerate(wanted):
            matches = [c for c in header if c == name] or [c for c in header if _fold(c) == _fold(name)]
            if len(matches) > 1:
                raise InputError(f"{path}: two columns are named {name!r}. Rename one of them.")
            if matches:
                found[role if len(wanted) == 1 else f"{role}.{position}"] = matches[0]
            elif given:
                raise InputError(
                    f"{path}: there is no column {name!r}, which {table}.columns.{role} names. "
                    + suggest(name, map(str, header))
                )
            elif role in required:
                raise InputError(
                    f"{path}: there is no column {role!r}. Name the one that holds it, as in columns = "
                    f'{{ {role} = "..." }} under [{table}]. The columns are {listing(header, 40)}.'
                )
    return found
