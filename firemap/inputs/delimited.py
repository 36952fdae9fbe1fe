"""A table from delimited text, whatever stands above its header."""

import codecs
import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from firemap.errors import InputError
from firemap.inputs import headers
from firemap.inputs.packed import MOST_BYTES, too_large
from firemap.text_encoding import encoding_of

SEPARATORS = "\t;|,"  # where several would do, the first
BLOCK, HEAD_BYTES, HEAD_LINES = 1 << 22, 1 << 18, 200
MOST_COLUMNS, MOST_ROWS, MOST_VALUES, MOST_RAGGED = 2000, 10**8, 10**9, 5 * 10**6
TOO_LONG, TOO_SHORT = "more values than there are columns", "two values run together"
BLOCK_TITLE = "title above the header"
_SPLIT = re.compile(r'\s*(?:"([^"]*)"|([^,;\t|]*))[^,;\t|]*(?:[,;\t|]|$)')
_NUMBER = re.compile(r"[-+]?[\d.][\d\s.,:/TZ+-]*")

Opener = Callable[[], IO[bytes]]


@dataclass
class Sheet:
    name: str
    frame: pd.DataFrame  # indexed by row number
    above: str = ""
    flaws: dict[str, list[int]] = field(default_factory=dict)  # the rows whose values may be in the wrong columns
    passed_over: list[str] = field(default_factory=list)  # other sheets of its file
    title: str = ""  # its name within a workbook or a zip that holds several
    lacking: list[str] = field(default_factory=list)  # columns that only other parts of its table have: blank here

    @property
    def header(self) -> list[str]:
        return list(map(str, self.frame.columns))


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_VALUES:
        raise InputError(
            f"it has {rows:,} rows of {columns:,} columns. The limits are {MOST_ROWS:,} rows, {MOST_COLUMNS:,} "
            f"columns and {MOST_VALUES:,} values. Keep only the rows and columns that are needed.",
            file=name,
        )


def _scan(name: str, opener: Opener) -> tuple[bytes, bytes, int, bool]:
    """The first bytes; a sample that holds accents if the file has any; the number of lines; and whether it quotes."""
    head, accented, size, lines, quoted = b"", b"", 0, 0, False
    with opener() as file:
        while block := file.read(BLOCK):
            if (size := size + len(block)) > MOST_BYTES:
                raise too_large(name, MOST_BYTES)
            head, quoted = head or block[:HEAD_BYTES], quoted or b'"' in block
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == (10 if b"\n" in block else 13)))
            if len(accented) < 2000 and not block.isascii():
                whole = block[: block.rfind(b"\n") + 1] if len(block) == BLOCK else block
                accented += b"".join(
                    [line for line in whole.splitlines(True)[size > BLOCK :] if not line.isascii()][:50]
                )
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return head, head[:2000] if wide else accented, lines, quoted


def header_line(lines: list[str]) -> int:
    """A known export's header, or else the first of the lines with most names and hardly any numbers."""

    def standing(number: int) -> tuple[bool, int]:
        fields = [own for pair in _SPLIT.findall(lines[number][:50_000]) if (own := "".join(pair).strip())]
        numbers = sum(bool(_NUMBER.fullmatch(own)) for own in fields)
        if 10 * numbers > len(fields):
            return False, 0
        named = sum(bool(headers.usual(role, fields[:100])) for role in ("date", "year", "lat", "lon"))
        return any(headers.recognise(table, fields) for table in ("fires", "weather")), len(fields) + 5 * named * (
            len(fields) > 2
        )

    return max(range(len(lines)), key=standing)


def read_delimited(name: str, opener: Opener, encoding: str | None, only: list[str] | None = None) -> Sheet:
    """Every value as text. With `only`, just those columns; and with none of them, the header alone."""
    head, sample, count, quoted = _scan(name, opener)
    encoding = encoding or encoding_of(sample)
    lines = re.split(r"\r\n|\r|\n", head.decode(encoding, "ignore").removeprefix("\ufeff"), maxsplit=HEAD_LINES)[
        :HEAD_LINES
    ]
    if not any(map(str.strip, lines)):
        raise InputError("the file is empty.", file=name)
    if "\0" in lines[0]:
        raise UnicodeError
    at, sniffer = header_line(lines), csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    separator = sniffer.sniff(re.sub(r'"[^"]*"|\(.*?\)|\'', "", lines[at])[:50_000], SEPARATORS).delimiter
    while lines[at].count('"') % 2 and at + 1 < len(lines) and '"' in lines[at + 1]:  # a name that runs over two lines
        lines[at : at + 2], at = ["", f"{lines[at]} {lines[at + 1]}"], at + 1

    def fields(text: str) -> list[str]:
        return next(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), [])

    header, above = [own.strip() for own in fields(lines[at].lstrip("# "))], "\n".join(lines[:at])
    check_size(name, count, len(header) if only is None or len(header) > MOST_COLUMNS else len(only))
    if only == [] or (not any(map(str.strip, lines[at + 1 :])) and len(head) < HEAD_BYTES and count <= HEAD_LINES):
        return Sheet(name, pd.DataFrame(columns=header, dtype="str"), above)
    wanted = [number for number, own in enumerate(header) if only is None or own in only]
    names, ragged = list(map(str, range(len(header)))), list[pyarrow.csv.InvalidRow]()

    def put_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip" if len(ragged) <= MOST_RAGGED else "error"

    for threads in (True, False):  # only a single thread can number the rows that it puts aside
        ragged.clear()
        with opener() as file:
            table = pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    use_threads=threads,
                    block_size=BLOCK,
                    skip_rows=at + 1,
                    column_names=names,
                    encoding=encoding.replace("_", "-"),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=put_aside,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.large_string()), include_columns=list(map(str, wanted))
                ),
            )
        if not ragged:
            break
    numbers = np.arange(len(table) + len(ragged)) + at + 2
    frame, flaws = (
        table.to_pandas().set_axis(numbers[~np.isin(numbers, [row.number for row in ragged])]),
        dict[str, list[int]](),
    )
    if ragged:
        mended, flaws = _mend({row.number: fields(row.text) for row in ragged}, names)
        frame = pd.concat([frame, mended[frame.columns]]).sort_index()
    if quoted and len(frame) + at + 1 < count:
        _refuse_open_quotes(name, frame, separator, len(header))
    frame.columns = [header[number] for number in wanted]
    return Sheet(name, _with_titles(frame, above) if only is None else frame, above, flaws)


def _mend(rows: dict[int, list[str]], names: list[str]) -> tuple[pd.DataFrame, dict[str, list[int]]]:
    """Blank values at a row's end may be left off, or added."""
    width = len(names)
    flaws = {
        TOO_LONG: [number for number, own in rows.items() if "".join(own[width:]).strip()],
        TOO_SHORT: [
            number
            for number, own in rows.items()
            if len(own) < width and any(re.fullmatch(r"-?[\d.]+ +-?[\d.]+|-?\d+\.\d+[-.]\d.*", value) for value in own)
        ],
    }
    padded = [own[:width] + [""] * (width - len(own)) for own in rows.values()]
    return pd.DataFrame(padded, list(rows), names, dtype="str"), flaws


def _refuse_open_quotes(name: str, frame: pd.DataFrame, separator: str, width: int) -> None:
    """Such a quotation mark swallows the rows after it."""
    for _, column in frame.items():
        broken = column[column.str.contains("[\r\n]")]
        if (swallowed := pc.count_substring(pa.array(broken), separator).to_numpy() >= width - 1).any() and (
            broken[swallowed].str.contains(rf"\d{re.escape(separator)}-?\d").any()
        ):
            raise InputError(
                f"a quotation mark in row {broken.index[swallowed][0]} is never closed. Remove it.", file=name
            )


def _with_titles(frame: pd.DataFrame, above: str) -> pd.DataFrame:
    """Where the header is repeated under several titles, each block's becomes a column."""
    if not above.strip() or frame.shape[1] < 2:
        return frame
    first, second = frame.iloc[:, 0].str.strip(), frame.iloc[:, 1].str.strip()
    titles = first.where((first == frame.columns[0]).shift(-1, fill_value=False) & (second == ""))
    opening = above.strip().splitlines()[-1].strip(SEPARATORS + ' "')
    return frame.assign(**{BLOCK_TITLE: titles.ffill().fillna(opening)}) if titles.notna().any() else frame
