"""The tables in a file of any kind: text, a workbook, Parquet, a map, or a zip of those."""

import csv
import gzip
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

import pandas as pd
import pyarrow.parquet as pq

from firemap.errors import InputError, choose
from firemap.inputs.delimited import read_delimited
from firemap.inputs.layout import NoTable, Sheet, check_size
from firemap.inputs.packed import MOST_BYTES, too_large, unpack
from firemap.inputs.sheet_series import with_added_columns
from firemap.inputs.workbooks import read_workbook

TEXT = (".csv", ".tsv", ".txt", ".dat", ".gz")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
MAPS = (".gpkg", ".shp", ".geojson", ".json", ".fgb")
TABLES = (*TEXT, *WORKBOOKS, *PARQUET, *MAPS)
SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")
PANDAS_INDEX = "__index_level_0__"


def read_sheets(
    path: Path, sheet: str | None = None, encoding: str | None = None, only: list[str] | None = None
) -> list[Sheet]:
    """`sheet` names one of a workbook's sheets or a zip's files. `only` names the columns that are needed."""
    if path.suffix.lower() == ".zip":
        return with_added_columns(_read_zip(path, sheet, encoding, only))
    return with_added_columns(_read_file(str(path), path, sheet, encoding, only))


def _read_zip(path: Path, title: str | None, encoding: str | None, only: list[str] | None) -> list[Sheet]:
    sheets: list[Sheet] = []
    with tempfile.TemporaryDirectory() as folder:
        members = unpack(path, Path(folder), TABLES + SHAPEFILE_PARTS)
        names = [name for name, member in members.items() if member.suffix in TABLES]
        if title and len(names) > 1:
            names = [choose(f"file in {path.name} named", title, names)]
        if title in names:  # it names a file, and no sheet within that
            title = None
        has_several = len(names) > 1
        for name in names:
            try:
                in_member = _read_file(f"{path} ({name})", members[name], title, encoding, only)
            except NoTable:  # a note on the data is no table, but a damaged table must not be passed over
                if has_several:
                    continue
                raise
            sheets += [replace(sheet, title=name) for sheet in in_member] if has_several else in_member
    if not sheets:
        raise NoTable(f"there is no table in it. It may hold files that end in {', '.join(TABLES)}.", file=path)
    return sheets


def _read_file(name: str, path: Path, title: str | None, encoding: str | None, only: list[str] | None) -> list[Sheet]:
    ending = path.suffix.lower()

    def opener() -> IO[bytes]:
        return cast(IO[bytes], gzip.open(path)) if ending == ".gz" else path.open("rb")

    with _as_input_errors(name):
        if ending in WORKBOOKS:
            return read_workbook(name, path, title, only)
        if ending in PARQUET:
            return [_numbered(name, _read_parquet(name, path, only))]
        if ending in MAPS:
            from firemap.inputs.maps import read_shapes

            return [_numbered(name, read_shapes(path, title))]
        return [read_delimited(name, opener, encoding, only)]


def _numbered(name: str, frame: pd.DataFrame) -> Sheet:
    """People count rows from 1."""
    return Sheet(name, frame.set_axis(frame.index + 1))


def _read_parquet(name: str, path: Path, only: list[str] | None) -> pd.DataFrame:
    with pq.ParquetFile(path) as file:
        columns = [column for column in file.schema_arrow.names if column != PANDAS_INDEX]
        if only:
            columns = [column for column in columns if column in only]
        check_size(name, file.metadata.num_rows, len(columns))
        unpacked_bytes = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        if not only and unpacked_bytes > MOST_BYTES:
            raise too_large(name, MOST_BYTES)
        table = file.schema_arrow.empty_table().select(columns) if only == [] else file.read(columns)
    return table.to_pandas(ignore_metadata=True, date_as_object=False)


@contextmanager
def _as_input_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UnicodeError:
        raise InputError(
            "it is not text in a usual encoding.",
            file=name,
            setting="encoding",
            example="cp1250",
            remedy='Save it as CSV UTF-8, or name its own in the study file, as in encoding = "cp1250". A workbook '
            "must keep its ending, such as .xlsx.",
            file_remedy="Save it as CSV UTF-8. A workbook must keep its ending, such as .xlsx.",
        ) from None
    except csv.Error:
        raise NoTable("no line has column names parted by commas, semicolons, tabs or bars.", file=name) from None
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"not readable as a table. The reader said: {str(error).strip()[:200]}", file=name) from None
