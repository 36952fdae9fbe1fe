"""The tables in a file of any kind: text, a workbook, Parquet, a map, or a zip of those."""

import csv
import gzip
import io
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

import pyarrow.parquet as pq

from firemap.errors import InputError, choose
from firemap.inputs.delimited import Sheet, check_size, read_delimited
from firemap.inputs.packed import MOST_BYTES, open_zip, too_large, unpack
from firemap.inputs.sheet_series import with_added_columns

TEXT, WORKBOOKS, PARQUET = (
    (".csv", ".tsv", ".txt", ".dat", ".gz"),
    (".xlsx", ".xlsm", ".xls", ".ods"),
    (".parquet", ".pq"),
)
MAPS, SHAPEFILE_PARTS = (".gpkg", ".shp", ".geojson", ".json", ".fgb"), (".shx", ".dbf", ".prj", ".cpg")
TABLES = (*TEXT, *WORKBOOKS, *PARQUET, *MAPS)
MOST_WORKBOOK_BYTES, MOST_WORKBOOK_CELLS = 10**9, 5 * 10**7


def read_sheets(
    path: Path, sheet: str | None = None, encoding: str | None = None, only: list[str] | None = None
) -> list[Sheet]:
    """`sheet` names one of a workbook's sheets or a zip's files. `only` names the columns that are needed."""
    if path.suffix.lower() != ".zip":
        return with_added_columns(_read(str(path), path, sheet, encoding, only))
    with tempfile.TemporaryDirectory() as folder:
        members = unpack(path, Path(folder), TABLES + SHAPEFILE_PARTS)
        names = [name for name, own in members.items() if own.suffix in TABLES]
        if sheet and len(names) > 1:
            names, sheet = [choose(f"file in {path.name} named", sheet, names)], None
        found = []
        for name in names:
            # A note on the data is no table, but a damaged table must not be passed over.
            with suppress(*[NoTable] * (len(names) > 1)):
                inner = _read(f"{path} ({name})", members[name], None if sheet == name else sheet, encoding, only)
                found += [replace(table, title=name) for table in inner] if len(names) > 1 else inner
    if not found:
        raise NoTable(f"there is no table in it. It may hold files that end in {', '.join(TABLES)}.", file=path)
    return with_added_columns(found)


class NoTable(InputError):
    """A file or sheet that has no columns."""


def _read(name: str, path: Path, sheet: str | None, encoding: str | None, only: list[str] | None) -> list[Sheet]:
    ending = path.suffix.lower()
    with _reading(name):
        if ending in WORKBOOKS:
            return _workbook(name, path, sheet, only)
        if ending in PARQUET:
            return [_parquet(name, path, only)]
        if ending in MAPS:
            from firemap.inputs.maps import read_shapes

            frame = read_shapes(path, sheet)
            return [Sheet(name, frame.set_axis(frame.index + 1))]

        def opener() -> IO[bytes]:
            return gzip.open(path) if ending == ".gz" else path.open("rb")  # type: ignore[return-value]

        return [read_delimited(name, opener, encoding, only)]


def _parquet(name: str, path: Path, only: list[str] | None) -> Sheet:
    with pq.ParquetFile(path) as file:
        columns = [own for own in file.schema_arrow.names if own != "__index_level_0__"]
        columns = columns if not only else [own for own in columns if own in only]
        check_size(name, file.metadata.num_rows, len(columns))
        if (
            not only
            and sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)) > MOST_BYTES
        ):
            raise too_large(name, MOST_BYTES)
        table = file.schema_arrow.empty_table().select(columns) if only == [] else file.read(columns)
    frame = table.to_pandas(ignore_metadata=True, date_as_object=False)
    return Sheet(name, frame.set_axis(frame.index + 1))


def _workbook(name: str, path: Path, sheet: str | None, only: list[str] | None) -> list[Sheet]:
    """Each sheet is read as the text that it would be saved as, so that both follow the same rules."""
    import python_calamine

    if path.suffix.lower() != ".xls":
        _check_workbook(name, path)
    try:
        book = python_calamine.CalamineWorkbook.from_path(path)
        titles = [choose(f"sheet in {path.name} named", sheet, book.sheet_names)] if sheet else book.sheet_names
        tables = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
            for title in titles
        }
    except python_calamine.CalamineError as error:
        raise InputError(f"not readable as a workbook ({error}). Save it again, with no password.", file=name) from None
    found = []
    for title, rows in tables.items():
        csv.writer(text := io.StringIO(), delimiter="\t").writerows(rows)
        with suppress(csv.Error, InputError) if len(rows) < 2 or len(rows[0]) < 2 else _reading(name):
            opener = partial(io.BytesIO, text.getvalue().encode())
            table = read_delimited(f"{name} ({title})" if len(titles) > 1 else name, opener, "utf_8", only)
            found.append(replace(table, title=title) if len(titles) > 1 else table)
    if not found:
        raise NoTable("no sheet holds a table.", file=name)
    return found


def _check_workbook(name: str, path: Path) -> None:
    """A sheet takes memory for every cell up to its farthest, even an empty one."""
    with open_zip(path, MOST_WORKBOOK_BYTES) as archive:
        for member in (own for own in archive.namelist() if own.endswith(".xml")):
            cells = re.findall(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)(\d+)[^>]*[^/]>""", archive.read(member))
            letters = max((own[0] for own in cells), key=lambda own: (len(own), own), default=b"")
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            if columns * (rows := max((int(own[1]) for own in cells), default=0)) > MOST_WORKBOOK_CELLS:
                raise InputError(
                    f"a sheet reaches to the cell {letters.decode()}{rows}, and the limit is "
                    f"{MOST_WORKBOOK_CELLS:,} cells. Delete any stray cells, or save it as CSV.",
                    file=name,
                )


@contextmanager
def _reading(name: str) -> Iterator[None]:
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
