"""A first reading of a table: which column has which role, and in what unit."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from firemap.inputs import headers, units, values
from firemap.inputs.headers import Preset
from firemap.inputs.layout import Sheet
from firemap.inputs.questions import Question
from firemap.inputs.setup import fire_columns, weather_columns, when_and_where
from firemap.inputs.setup.contents import Roles, columns_of
from firemap.inputs.setup.names import read_name
from firemap.inputs.setup.settings import Settings, validated
from firemap.inputs.sheets import WORKBOOKS, read_sheets
from firemap.names import OUTLINE
from firemap.study.inputs import Source
from firemap.weather.variables import READINGS

# To tell a unit from the values
ROWS_TO_JUDGE_BY = 200_000
POSSIBLE_IN_ANY_UNIT = (-90, 400)  # anything else is a code for missing
HOTTEST_USUAL_CELSIUS = 50
COLDEST_USUAL_KELVIN = 220
HIGHEST_FRACTION = 1.05

ASSUMED = "assumed, since its column names no unit"
BY_VALUES = "by its values"


@dataclass(frozen=True)
class TablePreview:
    """What a table seems to be."""

    sheet: Sheet
    columns: dict[str, Any]  # by role
    preset_name: str | None
    preset: Preset
    questions: tuple[Question, ...] = ()  # about the roles that the table leaves open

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
    sheet = max(sheets, key=lambda sheet: (_usual_name_count(sheet.header, table), len(sheet.frame)))
    preset_name = stated.get("preset") or headers.recognise(table, sheet.header)
    if preset_name:
        preset = headers.known()[table].get(preset_name, {"columns": {}})  # the readers refuse an unknown one
        return TablePreview(sheet, headers.preset_columns(preset, sheet.header), preset_name, preset)
    roles = _roles(sheet, table, stated)
    return TablePreview(sheet, roles.found, preset_name=None, preset={}, questions=tuple(roles.questions))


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


def _usual_name_count(header: list[str], table: str) -> int:
    roles = ("lat", "lon", "size", "cause") if table == "fires" else ("lat", "lon", "station", *READINGS)
    names = [read_name(title) for title in header]
    named_roles = [role for role in roles if headers.usual(role, header) or any(name.says(role) for name in names)]
    has_date = bool(headers.usual_date(header)) or any(name.says("date") for name in names)
    return len(named_roles) + int(has_date)


def _roles(sheet: Sheet, table: str, stated: Settings) -> Roles:
    """By the columns' names and values."""
    stated_columns = stated.get("columns")
    date_format = stated.get("date_format")
    roles = Roles(
        table,
        columns_of(sheet, date_format if isinstance(date_format, str) else None),
        stated_columns if isinstance(stated_columns, dict) else {},
    )
    when_and_where.find_date(roles)
    needs_position = table == "fires" and "places" not in stated and "position" not in stated
    when_and_where.find_position(roles, needs_position)
    if table == "fires":
        when_and_where.find_report_date(roles)
        fire_columns.find_size(roles)
        fire_columns.find_cause(roles)
        fire_columns.find_id(roles, sheet)
    else:
        weather_columns.find_time(roles)
        weather_columns.find_station(roles)
        weather_columns.find_readings(roles)
    return roles


class UnitGuess(NamedTuple):
    unit: str  # "" for one that firemap does not know
    doubt: str = ""  # how it was arrived at, if the file does not name it


def unit_of(table: TablePreview, role: str, column: str) -> UnitGuess:
    in_header = units.in_header(role, column)
    if table.preset and table.columns.get(role) == column:
        return UnitGuess(in_header or table.preset.get("units", {}).get(role) or units.standard(role))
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
