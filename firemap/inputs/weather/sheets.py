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
from firemap.weather.variables import EXTRA, MOISTURE_CODES, READINGS, UPPER_AIR, further_readings, weather_variable

# Columns that describe a station, and are looked for under their usual names.
DESCRIPTIONS = ("name", "elevation")


@dataclass(frozen=True)
class Part:
    """Sheets that have the same columns, with the settings and the preset that they are read by."""

    sheets: list[Sheet]
    settings: Weather
    preset: dict[str, Any]


def read_parts(paths: list[Path], settings: Weather) -> list[Part]:
    sheets_by_file = [read_sheets(path, settings.sheet, settings.encoding) for path in paths]
    every_column = [name for sheets in sheets_by_file for sheet in sheets for name in sheet.header]
    sorter = _Sorter(settings, every_column)

    by_columns: dict[tuple[str, ...], list[Sheet]] = {}
    for sheets in sheets_by_file:
        for sheet in sorter.usable(sheets):
            columns = tuple(sorted(map(headers.key, sheet.header)))
            by_columns.setdefault(columns, []).append(sheet)
    sorter.refuse_uneven([sheets[0] for sheets in by_columns.values()])
    return [sorter.as_part(sheets) for sheets in by_columns.values()]


@dataclass(frozen=True)
class _Sorter:
    settings: Weather  # the study's
    every_column: list[str]  # of all the files

    def as_part(self, sheets: list[Sheet]) -> Part:
        """With the settings and the preset that fit the first sheet's header."""
        header = sheets[0].header
        stated = self.settings.columns.model_dump(exclude_none=True)
        columns = {role: column for role, column in stated.items() if not self._is_elsewhere(column, header)}
        extra = {name: column for name, column in self.settings.extra.items() if not self._is_elsewhere(column, header)}
        changes: dict[str, Any] = {"extra": extra}

        # A study that names its own columns takes no others from an export's preset, but does learn what they mean.
        if stated and not self.settings.preset and self.settings.to_noon:
            export = _export_with(stated.get("date"), header)
            if export:
                changes["preset"] = export
                columns = dict.fromkeys(READINGS, "") | columns
        changes["columns"] = type(self.settings.columns)(**columns)
        settings, preset = with_preset(self.settings.model_copy(update=changes), "weather", header)
        return Part(sheets, _with_usual_columns(settings, header), preset)

    def _is_elsewhere(self, column: str | list[str], header: list[str]) -> bool:
        """Whether it is in another of the files, and not in this one."""
        if isinstance(column, list) or not column or headers.matches(column, header):
            return False
        return bool(headers.matches(column, self.every_column))

    def readings_in(self, sheet: Sheet) -> frozenset[str]:
        settings = self.as_part([sheet]).settings
        roles = (*READINGS, *UPPER_AIR, *further_readings(), *MOISTURE_CODES)
        columns = {role: getattr(settings.columns, role) or role for role in roles}
        columns |= {EXTRA + name: column for name, column in settings.extra.items()}
        readings = {role for role, column in columns.items() if headers.matches(column, sheet.header)}
        if headers.matches(settings.columns.rain_24h or "rain_24h", sheet.header):
            readings.add("rain")
        return frozenset(readings)

    def usable(self, sheets: list[Sheet]) -> list[Sheet]:
        """Of one file's sheets, those that hold weather."""
        by_readings: dict[frozenset[str], list[Sheet]] = {}
        for sheet in sheets:
            by_readings.setdefault(self.readings_in(sheet), []).append(sheet)
        without_readings = by_readings.pop(frozenset(), [])
        groups = list(by_readings.values()) or [[]]
        groups[0] += without_readings

        usable = []
        for group in groups:
            usable += sheets_with_columns(group, self.as_part(group).settings, "weather", [])
        return usable

    def refuse_uneven(self, sheets: list[Sheet]) -> None:
        """Files that share some readings and not others most likely call one of them by two names."""
        readings = [self.readings_in(sheet) - set(MOISTURE_CODES) for sheet in sheets]
        for later in range(len(sheets)):
            for earlier in range(later):
                shared = readings[earlier] & readings[later]
                unshared = readings[earlier] ^ readings[later]
                if not (shared and unshared):
                    continue
                lacking = min(unshared)
                poorer, richer = (earlier, later) if lacking in readings[later] else (later, earlier)
                raise InputError(
                    f"only one of them has a column {lacking!r}.",
                    file=f"{sheets[poorer].name} and {short_name(sheets[richer].name)}",
                    remedy="Give all the files the same column names, or one kind of reading each.",
                )


def _with_usual_columns(settings: Weather, header: list[str]) -> Weather:
    """What adds to the four noon readings is taken under a usual name, unless the settings name its column."""
    candidates = {role: headers.usual(role, header) for role in (*DESCRIPTIONS, "temp_min")}
    for role in further_readings():
        if not headers.matches(role, header):
            usual_names = weather_variable(role).usual_names
            candidates[role] = [column for name in usual_names for column in headers.matches(name, header)]

    taken = set(map(str, settings.columns.model_dump().values()))
    chosen = {}
    for role, columns in candidates.items():
        free = [column for column in columns if header.count(column) == 1 and column not in taken]
        if free and not getattr(settings.columns, role):
            chosen[role] = free[0]
    return settings.model_copy(update={"columns": settings.columns.model_copy(update=chosen)})


def _export_with(date: str | list[str] | None, header: list[str]) -> str | None:
    """The known export that has this header, if its dates are those in the column `date`."""
    export = headers.recognise("weather", header)
    if not export:
        return None
    if date is None:
        has_standard_names = {"date", "lat", "lon"} <= set(map(headers.fold, header))
        return None if has_standard_names else export
    export_columns = headers.preset_columns(headers.known()["weather"][export], header)
    return export if headers.key(date) == headers.key(export_columns.get("date", date)) else None
