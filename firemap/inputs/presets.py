"""Reading a known export, such as an agency's, by its preset in presets.toml."""

import re
from dataclasses import dataclass
from typing import Any, TypeVar

from firemap.errors import choose
from firemap.inputs import headers, units
from firemap.inputs.headers import Preset
from firemap.inputs.layout import Sheet
from firemap.study.inputs import Source

SomeSource = TypeVar("SomeSource", bound=Source)


def with_preset(settings: SomeSource, table: str, header: list[str]) -> tuple[SomeSource, Preset]:
    """The settings, filled in by their preset. One is looked for only where the study has need of it."""
    stated = settings.model_dump(exclude_defaults=True)
    name = settings.preset
    has_standard_names = {"date", "lat", "lon"} <= set(map(headers.fold, header))
    if not name and "columns" not in stated and not has_standard_names:
        name = headers.recognise(table, header)
    if not name:
        return settings, {}

    presets = headers.known().get(table, {})
    preset = presets[choose(f"preset for {table} named", name, presets)]
    kind = type(settings)
    # A preset's causes are only suggested, when a study is set up.
    filled = {key: value for key, value in preset.items() if key in kind.model_fields and key != "causes"}
    filled["skip"] = {
        column: unwanted for column, unwanted in preset.get("skip", {}).items() if headers.matches(column, header)
    }
    filled |= stated
    preset_columns = headers.preset_columns(preset, header)
    columns = preset_columns | stated.get("columns", {})
    filled["columns"] = columns
    filled["units"] = _units_that_apply(preset, preset_columns, columns) | stated.get("units", {})
    filled["preset"] = name
    return kind.model_validate(filled), preset


def _units_that_apply(preset: Preset, preset_columns: dict[str, Any], columns: dict[str, Any]) -> dict[str, str]:
    """A preset's unit is that of the preset's column, unless the study names another, or its name has a unit."""
    return {
        role: unit
        for role, unit in preset.get("units", {}).items()
        if headers.key(columns.get(role)) == headers.key(preset_columns.get(role))
        and units.in_header(role, str(columns.get(role))) in (None, unit)
    }


@dataclass(frozen=True)
class Site:
    """What an export for one place says of it, in the lines above its header."""

    lat: float
    lon: float
    elevation: float | None = None  # in m
    offset: float | None = None  # of its times, in seconds from UTC


def site_above(preset: Preset, sheet: Sheet) -> Site | None:
    match = re.search(preset["above"], sheet.above) if "above" in preset else None
    if match is None:
        return None
    return Site(**{name: float(number) for name, number in match.groupdict().items() if number})


def says_utc_above(preset: Preset, sheet: Sheet) -> bool:
    return "utc_above" in preset and bool(re.search(preset["utc_above"], sheet.above))


def unit_above(preset: Preset, sheet: Sheet, column: str) -> str:
    if "unit_above" not in preset:
        return ""
    match = re.search(preset["unit_above"].replace("COLUMN", re.escape(column)), sheet.above)
    return match["unit"] if match else ""
