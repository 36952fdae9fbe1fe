"""Sorting a study's weather files into tables. They may all have the same columns, or there may be one per reading."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firemap.errors import InputError
from firemap.inputs import headers
from firemap.inputs.delimited import Sheet
from firemap.inputs.files import short_name
from firemap.inputs.records import sheets_with_columns, with_preset
from firemap.inputs.sheets import read_sheets
from firemap.study import Weather
from firemap.weather.variables import EXTRA, MOISTURE_CODES, READINGS, STABILITY, UPPER_AIR

MEASURED = (*READINGS, *UPPER_AIR, *STABILITY)
# Columns that add to the readings, and are looked for under their usual names.
COMPANIONS = ("name", "elevation", "temp_min")


@dataclass(frozen=True)
class Part:
    """Sheets that have the same columns, with the settings and the preset that they are read by."""

    sheets: list[Sheet]
    spec: Weather
    preset: dict[str, Any]


def read_parts(paths: list[Path], spec: Weather) -> list[Part]:
    parts: dict[tuple[str, ...], list[Sheet]] = {}
    by_file = [read_sheets(path, spec.sheet, spec.encoding) for path in paths]
    every_column = [name for sheets in by_file for sheet in sheets for name in sheet.header]
    for sheets in by_file:
        for sheet in _usable(sheets, spec, every_column):
            parts.setdefault(tuple(sorted(map(headers.key, sheet.header))), []).append(sheet)
    _refuse_uneven([sheets[0] for sheets in parts.values()], spec, every_column)
    return [Part(sheets, *settle(spec, sheets[0].header, every_column)) for sheets in parts.values()]


def settle(spec: Weather, header: list[str], every_column: list[str]) -> tuple[Weather, dict[str, Any]]:
    """The settings for a table with this header, and its preset. `every_column` has those of all the files."""

    def is_elsewhere(column: str | None) -> bool:
        return bool(column and not headers.matches(column, header) and headers.matches(column, every_column))

    stated = spec.columns.model_dump(exclude_none=True)
    here = {role: column for role, column in stated.items() if isinstance(column, list) or not is_elsewhere(column)}
    extra = {name: column for name, column in spec.extra.items() if not is_elsewhere(column)}
    changes: dict[str, Any] = {"extra": extra}
    # A study that names its own columns takes no others from an export's preset, but does learn what they mean.
    if stated and not spec.preset and spec.to_noon and (export := _export_with(stated.get("date"), header)):
        changes["preset"] = export
        here = dict.fromkeys(READINGS, "") | here
    spec, preset = with_preset(
        spec.model_copy(update=changes | {"columns": type(spec.columns)(**here)}), "weather", header
    )

    taken = set(map(str, spec.columns.model_dump().values()))
    companions = {
        role: found[0]
        for role in COMPANIONS
        if not getattr(spec.columns, role)
        and (found := [name for name in headers.usual(role, header) if header.count(name) == 1 and name not in taken])
    }
    return spec.model_copy(update={"columns": spec.columns.model_copy(update=companions)}), preset


def _export_with(date: str | list[str] | None, header: list[str]) -> str | None:
    """The known export that has this header, if its dates are those in the column `date`."""
    export = headers.recognise("weather", header)
    if not export:
        return None
    if date is None:
        return None if {"date", "lat", "lon"} <= set(map(headers.fold, header)) else export
    its_date = headers.preset_columns(headers.known()["weather"][export], header).get("date", date)
    return export if headers.key(date) == headers.key(its_date) else None


def _readings_in(sheet: Sheet, spec: Weather, every_column: list[str]) -> frozenset[str]:
    spec = settle(spec, sheet.header, every_column)[0]
    columns = {role: getattr(spec.columns, role) or role for role in (*MEASURED, *MOISTURE_CODES)}
    columns |= {EXTRA + name: column for name, column in spec.extra.items()}
    found = {role for role, column in columns.items() if headers.matches(column, sheet.header)}
    if headers.matches(spec.columns.rain_24h or "rain_24h", sheet.header):
        found.add("rain")
    return frozenset(found)


def _usable(sheets: list[Sheet], spec: Weather, every_column: list[str]) -> list[Sheet]:
    """Of one file's sheets, those that hold weather."""
    by_readings: dict[frozenset[str], list[Sheet]] = {}
    for sheet in sheets:
        by_readings.setdefault(_readings_in(sheet, spec, every_column), []).append(sheet)
    others = by_readings.pop(frozenset(), [])
    groups = list(by_readings.values()) or [[]]
    groups[0] += others
    return [
        sheet
        for group in groups
        for sheet in sheets_with_columns(group, settle(spec, group[0].header, every_column)[0], "weather", [])
    ]


def _refuse_uneven(sheets: list[Sheet], spec: Weather, every_column: list[str]) -> None:
    """Files that share some readings and not others most likely call one of them by two names."""
    readings = [_readings_in(sheet, spec, every_column) - set(MOISTURE_CODES) for sheet in sheets]
    for later, sheet in enumerate(sheets):
        for earlier in range(later):
            if readings[earlier] & readings[later] and (lacking := readings[earlier] ^ readings[later]):
                is_later_richer = min(lacking) in readings[later]
                poorer, richer = (sheets[earlier], sheet) if is_later_richer else (sheet, sheets[earlier])
                raise InputError(
                    f"only one of them has a column {min(lacking)!r}.",
                    file=f"{poorer.name} and {short_name(richer.name)}",
                    remedy="Give all the files the same column names, or one kind of reading each.",
                )
