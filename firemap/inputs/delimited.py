"""A table from delimited text, whatever stands above its header."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firemap.errors import InputError
from firemap.inputs.layout import HEAD_ROWS, Sheet, columns_to_read, header_position, with_block_titles
from firemap.inputs.packed import MOST_BYTES, too_large
from firemap.text_encoding import encoding_of

SEPARATORS = "\t;|,"  # where several would do, the first
BLOCK_BYTES = 2**22
HEAD_BYTES = 2**18
LONGEST_HEADER = 50_000  # letters
LONGEST_WORD = 1000  # bytes
MOST_RAGGED_ROWS = 5 * 10**6

# The flaws of a row with the wrong number of values
TOO_LONG = "more values than there are columns"
TOO_SHORT = "two values run together"

_FIELD = re.compile(r'\s*(?:"([^"]*)"|([^,;\t|]*))[^,;\t|]*(?:[,;\t|]|$)')  # quoted or bare, up to any separator
_QUOTED_OR_BRACKETED = re.compile(r'"[^"]*"|\(.*?\)|\'')
_TWO_NUMBERS = re.compile(r"-?[\d.]+ +-?[\d.]+|-?\d+\.\d+[-.]\d.*")

Opener = Callable[[], IO[bytes]]


@dataclass
class Scan:
    """What one quick pass over a file's bytes shows."""

    head: bytes = b""
    accented: bytes = b""  # the first block that is not plain ASCII, which is where encodings differ
    line_count: int = 0
    has_quotes: bool = False


@dataclass(frozen=True)
class Header:
    names: list[str]
    separator: str
    row_number: int  # of its last line, counted from 1
    above: str
    is_last_line: bool  # of the file's head


def read_delimited(name: str, opener: Opener, encoding: str | None, only: list[str] | None = None) -> Sheet:
    """Every value as text. With `only`, just those columns; and with none of them, the header alone."""
    scan = _scan(name, opener)
    encoding = encoding or encoding_of(scan.accented)
    header = _header(_head_lines(name, scan.head, encoding))
    wanted = columns_to_read(name, scan.line_count, header.names, only)
    head_is_whole_file = len(scan.head) < HEAD_BYTES and scan.line_count <= HEAD_ROWS
    if only == [] or (header.is_last_line and head_is_whole_file):
        return Sheet(name, pd.DataFrame(columns=header.names, dtype="str"), header.above)

    frame, ragged = _read_rows(opener, encoding, header, wanted, scan.has_quotes)
    flaws = {}
    if ragged:
        width = len(header.names)
        flaws = _flaws(ragged, width)
        frame = pd.concat([frame, _evened(ragged, width)[frame.columns]]).sort_index()
    if scan.has_quotes and header.row_number + len(frame) < scan.line_count:
        _refuse_open_quotes(name, frame, header)
    frame.columns = [header.names[position] for position in wanted]
    if only is None:
        frame = with_block_titles(frame, header.above)
    return Sheet(name, frame, header.above, flaws)


def _scan(name: str, opener: Opener) -> Scan:
    scan = Scan()
    size = 0
    with opener() as file:
        while block := _next_block(file):
            size += len(block)
            if size > MOST_BYTES:
                raise too_large(name, MOST_BYTES)
            scan.head = scan.head or block[:HEAD_BYTES]
            scan.has_quotes = scan.has_quotes or b'"' in block
            line_end = ord("\n") if b"\n" in block else ord("\r")
            scan.line_count += int(np.count_nonzero(np.frombuffer(block, np.uint8) == line_end))
            if not scan.accented and not block.isascii():
                scan.accented = block
    return scan


def _next_block(file: IO[bytes]) -> bytes:
    """It runs on, four bytes at a time, so as not to end within a letter that takes several."""
    pieces = [file.read(BLOCK_BYTES)]
    while not pieces[-1][-1:].isascii() and len(pieces) < LONGEST_WORD // 4:
        pieces.append(file.read(4))
    return b"".join(pieces)


def _head_lines(name: str, head: bytes, encoding: str) -> list[str]:
    text = head.decode(encoding, "ignore").removeprefix("\ufeff")  # the head may end within a letter
    lines = re.split(r"\r\n|\r|\n", text, maxsplit=HEAD_ROWS)[:HEAD_ROWS]
    if not any(map(str.strip, lines)):
        raise InputError("the file is empty.", file=name)
    if "\0" in lines[0]:
        raise UnicodeError
    return lines


def _header(lines: list[str]) -> Header:
    first = header_position([_split_at_any_separator(line) for line in lines])
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    separator = sniffer.sniff(_QUOTED_OR_BRACKETED.sub("", lines[first])[:LONGEST_HEADER], SEPARATORS).delimiter

    text = lines[first]
    next_line = first + 1
    while text.count('"') % 2 and next_line < len(lines) and '"' in lines[next_line]:  # a name runs over two lines
        text += f" {lines[next_line]}"
        next_line += 1
    return Header(
        names=[name.strip() for name in _split(text.lstrip("# "), separator)],
        separator=separator,
        row_number=next_line,
        above="\n".join(lines[:first]),
        is_last_line=not any(map(str.strip, lines[next_line:])),
    )


def _split_at_any_separator(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _FIELD.findall(line[:LONGEST_HEADER])]


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader(io.StringIO(line), delimiter=separator, skipinitialspace=True), [])


def _positional_names(width: int) -> list[str]:
    """A header's names may be blank or repeated, so columns go by their positions until they are read."""
    return [str(position) for position in range(width)]


def _read_rows(
    opener: Opener, encoding: str, header: Header, wanted: list[int], has_quotes: bool
) -> tuple[pd.DataFrame, dict[int, list[str]]]:
    """The rows that have a value for each column; and the values of the ragged rows. Both go by row number."""
    names = _positional_names(len(header.names))
    ragged: list[pyarrow.csv.InvalidRow] = []

    def put_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip" if len(ragged) <= MOST_RAGGED_ROWS else "error"

    def read(use_threads: bool) -> pa.Table:
        reading = pyarrow.csv.ReadOptions(
            use_threads=use_threads,
            block_size=BLOCK_BYTES,
            skip_rows=header.row_number,
            column_names=names,
            encoding=encoding.replace("_", "-"),
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=header.separator,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=put_aside,
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            include_columns=[names[position] for position in wanted],
        )
        with opener() as file:
            return pyarrow.csv.read_csv(file, reading, parsing, converting)

    table = read(use_threads=True)
    if ragged:  # only a single thread can number the rows that it puts aside
        ragged.clear()
        table = read(use_threads=False)
    row_numbers = header.row_number + 1 + np.arange(len(table) + len(ragged))
    is_ragged = np.isin(row_numbers, [row.number for row in ragged])
    frame = table.to_pandas().set_axis(row_numbers[~is_ragged])
    return frame, {row.number: _split(row.text, header.separator) for row in ragged}


def _flaws(ragged: dict[int, list[str]], width: int) -> dict[str, list[int]]:
    """Blank values at a row's end may be left off, or added. That is no flaw."""
    flaws: dict[str, list[int]] = {TOO_LONG: [], TOO_SHORT: []}
    for row_number, row in ragged.items():
        if "".join(row[width:]).strip():
            flaws[TOO_LONG].append(row_number)
        elif len(row) < width and any(map(_TWO_NUMBERS.fullmatch, row)):
            flaws[TOO_SHORT].append(row_number)
    return flaws


def _evened(ragged: dict[int, list[str]], width: int) -> pd.DataFrame:
    rows = [row[:width] + [""] * (width - len(row)) for row in ragged.values()]
    return pd.DataFrame(rows, index=list(ragged), columns=_positional_names(width), dtype="str")


def _refuse_open_quotes(name: str, frame: pd.DataFrame, header: Header) -> None:
    """A quotation mark that is never closed swallows the rows after it."""
    two_numbers = rf"\d{re.escape(header.separator)}-?\d"
    for _, column in frame.items():
        multiline = column[column.str.contains("[\r\n]")]
        separators = pc.count_substring(pa.array(multiline), header.separator).to_numpy()
        as_wide_as_a_row = multiline[separators >= len(header.names) - 1]
        if as_wide_as_a_row.str.contains(two_numbers).any():
            problem = f"a quotation mark in row {as_wide_as_a_row.index[0]} is never closed."
            raise InputError(problem, file=name, remedy="Remove it.")
