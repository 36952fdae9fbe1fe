"""The tables of an Excel or OpenDocument workbook, with their dates, numbers and text as it has them."""

import csv
import datetime as dt
import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose
from firemap.inputs.delimited import read_delimited
from firemap.inputs.layout import HEAD_ROWS, NoTable, Sheet, columns_to_read, header_position, with_block_titles
from firemap.inputs.number_spellings import as_text
from firemap.inputs.packed import open_zip

MOST_UNPACKED_BYTES = 10**9
MOST_CELLS = 5 * 10**7
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]+)(\d+)[^>]*[^/]>""")  # its letters and its row

Cells = list[list[Any]]  # row by row from A1, with "" for an empty cell


def read_workbook(name: str, path: Path, title: str | None, only: list[str] | None) -> list[Sheet]:
    """The sheet with this title, or else all that hold a table."""
    if path.suffix.lower() != ".xls":
        _refuse_far_cells(name, path)
    cells_by_title = _read_cells(name, path, title)
    has_several = len(cells_by_title) > 1
    sheets = []
    for sheet_title, cells in cells_by_title.items():
        sheet = _sheet(f"{name} ({sheet_title})" if has_several else name, cells, only)
        if sheet is not None:
            sheets.append(replace(sheet, title=sheet_title) if has_several else sheet)
    if not sheets:
        raise NoTable("no sheet holds a table.", file=name)
    return sheets


def _read_cells(name: str, path: Path, title: str | None) -> dict[str, Cells]:
    import python_calamine

    try:
        book = python_calamine.CalamineWorkbook.from_path(path)
        titles = [choose(f"sheet in {path.name} named", title, book.sheet_names)] if title else book.sheet_names
        return {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
            for title in titles
        }
    except python_calamine.CalamineError as error:
        problem = f"not readable as a workbook ({error})."
        raise InputError(problem, file=name, remedy="Save it again, with no password.") from None


def _sheet(name: str, cells: Cells, only: list[str] | None) -> Sheet | None:
    """None if the cells are no table."""
    if not cells or not cells[0]:
        return None
    if len(cells[0]) == 1:
        return _unsplit_text(name, cells, only)

    head = [list(map(str, row)) for row in cells[:HEAD_ROWS]]
    position = header_position(head)
    header = [re.sub(r"\r\n|\r|\n", " ", cell).strip() for cell in head[position]]
    header[0] = header[0].lstrip("# ")
    above = "\n".join("\t".join(row) for row in head[:position])
    wanted = columns_to_read(name, len(cells), header, only)
    if only == []:
        return Sheet(name, pd.DataFrame(columns=header, dtype="str"), above)

    body = cells[position + 1 :]
    columns = {column: _column([row[column] for row in body]) for column in wanted}
    first_row_number = position + 2
    frame = pd.DataFrame(columns, index=range(len(body)))
    frame.index = first_row_number + np.arange(len(body))
    frame.columns = [header[column] for column in wanted]
    return Sheet(name, with_block_titles(frame, above) if only is None else frame, above)


def _column(cells: list[Any]) -> pd.Series:
    """Numbers or dates, if that is what all the filled cells are. Any other column is text."""
    filled = [None if cell == "" else cell for cell in cells]
    kinds = {type(cell) for cell in filled if cell is not None}
    if kinds in ({int}, {float}, {int, float}):
        return pd.Series(filled, dtype=float)
    if kinds in ({dt.date}, {dt.datetime}):
        return pd.Series(np.array(filled, "M8[s]"))
    if kinds == {dt.date, dt.datetime}:  # one type for both would give the plain dates a time of day
        return pd.Series(filled, dtype=object)
    return pd.Series(map(as_text, cells), dtype="str")


def _unsplit_text(name: str, cells: Cells, only: list[str] | None) -> Sheet | None:
    """A spreadsheet that expects another separator puts each whole line of a CSV file into column A."""
    content = "".join(f"{line}\n" for (line,) in cells).encode()
    try:
        return read_delimited(name, lambda: io.BytesIO(content), "utf_8", only)
    except (csv.Error, InputError):  # a sheet of notes
        return None


def _refuse_far_cells(name: str, path: Path) -> None:
    """A sheet takes memory for every cell up to its farthest, even an empty one."""
    with open_zip(path, MOST_UNPACKED_BYTES) as archive:
        for member in archive.namelist():
            if not member.endswith(".xml"):
                continue
            references = _FILLED_CELL.findall(archive.read(member))
            last_column = max({letters for letters, _ in references}, key=_column_number, default=b"")
            last_row = max((int(row) for _, row in references), default=0)
            if _column_number(last_column) * last_row > MOST_CELLS:
                raise InputError(
                    f"a sheet reaches to the cell {last_column.decode()}{last_row}, and the limit is "
                    f"{MOST_CELLS:,} cells.",
                    file=name,
                    remedy="Delete any stray cells, or save it as CSV.",
                )


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"A"), _column_number(b"XFD")
    (1, 16384)
    """
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
