"""A first reading of a table: which column has which role, and in what unit."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from firemap.inputs import headers, units, values
from firemap.inputs.headers import Preset
from firemap.inputs.layout import BLOCK_TITLE, Sheet
from firemap.inputs.setup.settings import Settings, validated
from firemap.inputs.sheets import WORKBOOKS, read_sheets
from firemap.names import OUTLINE
from firemap.study.inputs import Source
from firemap.weather.variables import READINGS

ROLES = {"fires": ("lat", "lon", "size", "cause", "id"), "weather": ("time", "lat", "lon", "station", *READINGS)}
MOST_REPEATED_IDS = 0.01  # as a share of the rows

# To tell a unit from the values
ROWS_TO_JUDGE_BY = 200_000
POSSIBLE_IN_ANY_UNIT = (-90, 400)  # anything else is a code for missing
HOTTEST_USUAL_CELSIUS = 50
COLDEST_USUAL_KELVIN = 220
HIGHEST_FRACTION = 1.05

ASSUMED = "assumed"
BY_VALUES = "by its values"


@dataclass(frozen=True)
class TablePreview:
    """What a table seems to be."""

    sheet: Sheet
    columns: dict[str, Any]  # by role
    preset_name: str | None
    preset: Preset

    @property
    def header(self) -> list[str]:
        return [name for name in dict.fromkeys(self.sheet.header) if name and name != OUTLINE]

    @property
    def settings(self) -> Settings:
        """Those of its table in a study file."""
        named_preset: Settings = {"preset": self.preset_name} if self.preset_name else {}
        return named_preset | {"columns": self.columns}


def _encoding(table: str, stated: Settings) -> str | None:
    return validated(Source, {"path": None, "encoding": stated.get("encoding")}, table).encoding


def preview(path: Path, table: str, stated: Settings) -> TablePreview:
    """Of the sheet with most usual names, and then most rows."""
    sheets = read_sheets(path, stated.get("sheet"), _encoding(table, stated))
    sheet = max(sheets, key=lambda sheet: (len(_by_usual_names(sheet.header, table)), len(sheet.frame)))
    preset_name = stated.get("preset") or headers.recognise(table, sheet.header)
    if preset_name:
        preset = headers.known()[table].get(preset_name, {"columns": {}})  # the readers refuse an unknown one
        return TablePreview(sheet, headers.preset_columns(preset, sheet.header), preset_name, preset)
    columns = _by_usual_names(sheet.header, table)
    if "id" in columns:
        columns["id"] = _id_columns(sheet, columns["id"], columns.get("date", []))
    return TablePreview(sheet, {role: name for role, name in columns.items() if name}, preset_name=None, preset={})


def previews(paths: list[Path], table: str, stated: Settings) -> list[TablePreview]:
    """Of the first file. Weather may come as a file per reading, and then of one file with each other header too."""
    first = preview(paths[0], table, stated)
    if table != "weather":
        return [first]
    path_by_header: dict[frozenset[str], Path] = {}
    for path in paths[1:]:
        header = read_sheets(path, stated.get("sheet"), _encoding(table, stated), only=[])[0].header
        path_by_header.setdefault(frozenset(header), path)
    path_by_header.pop(frozenset(first.sheet.header), None)
    others = [preview(path, table, stated) for path in path_by_header.values()]
    first_readings = first.columns.keys() & set(READINGS)
    return [first, *(other for other in others if first_readings.isdisjoint(other.columns))]


@dataclass(frozen=True)
class Overview:
    """What a form can offer for a table."""

    header: list[str]
    guessed: dict[str, Any]  # by role
    is_known_export: bool


def overview(paths: list[Path], table: str, stated: Settings) -> Overview:
    by_file = previews(paths, table, stated)
    header = list(dict.fromkeys(name for file in by_file for name in file.header))
    guessed: dict[str, Any] = {}
    for file in reversed(by_file):
        guessed |= file.columns
    return Overview(header, guessed, is_known_export=bool(by_file[0].preset))


def sheet_titles(path: Path, table: str, stated: Settings) -> list[str]:
    """Of a workbook or a zip that holds several tables."""
    if path.suffix.lower() not in (*WORKBOOKS, ".zip"):
        return []
    sheets = read_sheets(path, encoding=_encoding(table, stated), only=[])
    return list(dict.fromkeys(sheet.title for sheet in sheets if sheet.title))


def _by_usual_names(header: list[str], table: str) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    if table == "weather" and BLOCK_TITLE in header:
        columns["station"] = BLOCK_TITLE
    date_columns = next(iter(headers.usual_date(header)), [])
    if date_columns:
        columns["date"] = date_columns[0] if len(date_columns) == 1 else date_columns
    for role in ROLES[table]:
        likely = [name for name in headers.usual(role, header) if name not in date_columns and header.count(name) == 1]
        if likely:
            columns[role] = role if role in likely else likely[0]
    return columns


def _id_columns(sheet: Sheet, number: str, date: str | list[str]) -> str | list[str] | None:
    """The column `number` if that identifies the fires, or else it and the year if those do."""
    date_columns = [date] if isinstance(date, str) else date
    date_columns = [name for name in date_columns if sheet.header.count(name) == 1]
    if _identifies(sheet.frame, [number], date_columns):
        return number
    years = headers.usual("year", sheet.header)
    if years and _identifies(sheet.frame, [years[0], number], date_columns):
        return [years[0], number]
    return None


def _identifies(frame: pd.DataFrame, id_columns: list[str], date_columns: list[str]) -> bool:
    """Fires that share an id count once, so a number that returns on another date must not be taken for one."""
    repeats_id = frame.duplicated(id_columns)
    if not repeats_id.mean() <= MOST_REPEATED_IDS:
        return False
    repeats_id_and_date = frame.duplicated(list(dict.fromkeys(id_columns + date_columns)))
    return repeats_id.equals(repeats_id_and_date)


class UnitGuess(NamedTuple):
    unit: str  # "" for one that firemap does not know
    doubt: str = ""  # how it was arrived at, if the file does not name it


def unit_of(table: TablePreview, role: str, column: str) -> UnitGuess:
    in_header = units.in_header(role, column)
    if table.preset and table.columns.get(role) == column:
        return UnitGuess(table.preset.get("units", {}).get(role) or in_header or units.standard(role))
    if in_header:
        return UnitGuess(in_header)
    if units.UNKNOWN.search(column):
        return UnitGuess("")
    matching = headers.matches(column, table.sheet.header)
    if role in ("temp", "rh") and matching:
        written = table.sheet.frame[matching[0]].iloc[:ROWS_TO_JUDGE_BY]
        readings = pd.Series(values.numbers(written, table.sheet.name, comma=True))
        return UnitGuess(_unit_by_values(role, readings[readings.between(*POSSIBLE_IN_ANY_UNIT)]), BY_VALUES)
    return UnitGuess(units.standard(role), ASSUMED)


def _unit_by_values(role: str, readings: pd.Series) -> str:
    low, high = readings.quantile([0.05, 0.9])
    if role == "temp" and high > HOTTEST_USUAL_CELSIUS:
        return "K" if low > COLDEST_USUAL_KELVIN else "degF"
    if role == "rh" and high <= HIGHEST_FRACTION:
        return "fraction"
    return units.standard(role)
