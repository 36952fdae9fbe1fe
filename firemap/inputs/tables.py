"""Reading a table of fires or weather, and finding its columns."""

import csv
import gzip
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from firemap.errors import InputError, listing, suggest
from firemap.inputs.maps import read_shapes
from firemap.names import OUTLINE

MAP_ENDINGS = (".gpkg", ".shp", ".geojson", ".fgb")
Columns = Mapping[str, str | Sequence[str] | None]


def read_columns(
    paths: Sequence[Path], columns: Columns, required: Sequence[str], table: str
) -> tuple[pd.DataFrame, np.ndarray, list[pd.DataFrame]]:
    """Read files as one table with standard column names, indexed by file and row number.

    A role that spans several columns, such as a date, gets the names `date.0`, `date.1` and so on.
    Also returns which rows repeat an earlier row in every column of the file, and each file's other columns.
    """
    chosen, whole, others = [], [], []
    for path in paths:
        frame = read_table(path)
        found = find_columns(path, list(frame.columns), columns, required, table)
        chosen.append(pd.DataFrame({role: frame[name] for role, name in found.items()}))
        if lacking := [role for role in (*found, *chosen[0]) if (role in found) != (role in chosen[0])]:
            raise InputError(
                f"{path} and {paths[0].name}: only one of them has a column {lacking[0]!r}. Give all the files the "
                "same column names."
            )
        whole.append(frame.rename(columns=_fold))
        others.append(frame.drop(columns=list(found.values())).rename(columns=_fold))
    rows = pd.concat(chosen, keys=list(map(str, paths)))
    # Whole rows are compared only where the few columns in use already agree.
    repeated = rows.duplicated(keep=False).to_numpy().copy()
    if repeated.any():
        suspects = np.split(repeated, np.cumsum([len(frame) for frame in whole])[:-1])
        candidates = [frame.loc[mask, ~frame.columns.duplicated()] for frame, mask in zip(whole, suspects, strict=True)]
        repeated[repeated.copy()] = pd.concat(candidates).duplicated().to_numpy()
    return rows, repeated, others


def parts(rows: pd.DataFrame, role: str) -> pd.DataFrame:
    """The one or more columns of a role."""
    return rows[[name for name in rows.columns if name.split(".")[0] == role]]


def column_named(others: list[pd.DataFrame], name: str, source: str, setting: str) -> pd.Series:
    """One of the columns that have no role, through all the files."""
    for own in others:
        if (count := list(own.columns).count(_fold(name))) != 1:
            problem = f"two columns are named {name!r}" if count else f"there is no further column {name!r}"
            raise InputError(f"{source}: {problem}, which {setting} names. {suggest(name, own.columns)}")
    return pd.concat([own[_fold(name)] for own in others], ignore_index=True)


def has_columns(path: Path, names: Sequence[str]) -> bool:
    return set(map(_fold, names)) <= set(map(_fold, read_header(path)))


def _fold(name: object) -> str:
    return str(name).strip().casefold()


def read_table(path: Path, only: list[str] | None = None) -> pd.DataFrame:
    """A table indexed by row number: every column as written, or `only` some, with numbers parsed."""
    with _reading(path):
        if path.suffix.lower() in MAP_ENDINGS:
            frame = read_shapes(path)
        elif _is_parquet(path):
            frame = pq.read_table(path, columns=only).to_pandas(ignore_metadata=True, date_as_object=False)
            frame = frame.drop(columns="__index_level_0__", errors="ignore")
        elif only:
            frame = _read_csv(path, usecols=only, low_memory=False)
        else:
            # The header is read as a row, so that repeated names are not renamed and longer rows are errors.
            frame = _read_csv(path, dtype=str, header=None, na_filter=False)
            frame = frame.iloc[1:].set_axis(frame.iloc[0], axis=1).reset_index(drop=True)
    frame.index += 1 if _is_parquet(path) or path.suffix.lower() in MAP_ENDINGS else 2
    return frame


def read_header(path: Path) -> list[str]:
    with _reading(path):
        if path.suffix.lower() in MAP_ENDINGS:
            return list(read_shapes(path).columns)
        if _is_parquet(path):
            return [name for name in pq.read_schema(path).names if name != "__index_level_0__"]
        return _read_csv(path, dtype=str, header=None, na_filter=False, nrows=1).iloc[0].tolist()


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as CSV UTF-8, or as Parquet.") from None
    except (ValueError, OSError, EOFError, csv.Error, zlib.error) as error:
        raise InputError(
            f"{path}: not readable as a table. Give a CSV file with the column names on its first line and one "
            f"record on each other line, or a Parquet file. The reader said: {str(error).strip()}"
        ) from None


def _read_csv(path: Path, **options: object) -> pd.DataFrame:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        separator = csv.Sniffer().sniff(file.readline(100_000), delimiters=",;\t|").delimiter
        file.seek(0)
        return pd.read_csv(file, sep=separator, skip_blank_lines=False, **options)


def find_columns(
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
                    f'{{ {role} = "..." }} under [{table}]. The columns are '
                    f"{listing((own for own in header if own != OUTLINE), 40)}."
                )
    return found
