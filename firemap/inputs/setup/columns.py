"""A first reading of a table: which column has which role, and in what unit."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.inputs import headers, units, values
from firemap.inputs.delimited import BLOCK_TITLE, Sheet
from firemap.inputs.setup.settings import validated
from firemap.inputs.sheets import WORKBOOKS, read_sheets
from firemap.names import OUTLINE
from firemap.study.inputs import Source
from firemap.weather.variables import READINGS

ROLES = {"fires": ("lat", "lon", "size", "cause", "id"), "weather": ("time", "lat", "lon", "station", *READINGS)}
# These are matched without letter case, accents, spaces or punctuation.
LIGHTNING = (
    r"(?<!non)(?<!not)(lightning|foudre|rayo|raio|fulmin|blitz)|^natur(al|elle|ale|ales|lich)?(causes?)?$|^(l|n|ltg)$"
)
UNKNOWN = (
    r"^\d*$|^(?:u|na|other|nodata)$|unk|undet|undef|invest|missing|^not?(?:spec|det|kn|rec|av)|inconn|indet|sindet|descon|"
    r"sconosc|unbek|restart|reprise|reprod|prescrib"
)
MOST_CAUSES, FEWEST_FIRES = 60, 100


@dataclass(frozen=True)
class TablePreview:
    """What a table seems to be. `settings` are those of its table in a study file."""

    sheet: Sheet
    preset: dict[str, Any]
    settings: dict[str, Any]

    @property
    def header(self) -> list[str]:
        return [name for name in dict.fromkeys(self.sheet.header) if name and name != OUTLINE]


def _encoding(table: str, stated: dict[str, Any]) -> str | None:
    return validated(Source, {"path": None, "encoding": stated.get("encoding")}, table).encoding


def glance(path: Path, table: str, stated: dict[str, Any]) -> TablePreview:
    def fitness(sheet: Sheet) -> tuple[int, int]:
        return len(_by_name(sheet.header, table)), len(sheet.frame)

    sheet = max(read_sheets(path, stated.get("sheet"), _encoding(table, stated)), key=fitness)
    if name := stated.get("preset") or headers.recognise(table, sheet.header):
        preset = headers.known()[table].get(name, {"columns": {}})
        return TablePreview(sheet, preset, {"preset": name, "columns": headers.preset_columns(preset, sheet.header)})
    columns = _by_name(sheet.header, table)
    if isinstance(number := columns.get("id"), str):
        dated = [own for own in np.ravel(columns.get("date", [])).tolist() if sheet.header.count(own) == 1]
        ids = ([number], [*headers.usual("year", sheet.header)[:1], number])
        found = next((own for own in ids if _identifies(sheet.frame, own, dated)), None)
        columns["id"] = number if found == [number] else found
    return TablePreview(sheet, {}, {"columns": {role: own for role, own in columns.items() if own}})


def other_readings(paths: list[Path], first: TablePreview, stated: dict[str, Any]) -> list[TablePreview]:
    """Of weather that comes as a file per reading: one file of each other header."""
    by_header: dict[frozenset[str], Path] = {}
    for path in paths[1:]:
        header = read_sheets(path, stated.get("sheet"), _encoding("weather", stated), [])[0].header
        by_header.setdefault(frozenset(header), path)
    by_header.pop(frozenset(first.sheet.header), None)
    glances = [glance(path, "weather", stated) for path in by_header.values()]
    return [
        found
        for found in glances
        if not set(READINGS) & found.settings["columns"].keys() & first.settings["columns"].keys()
    ]


@dataclass(frozen=True)
class Overview:
    """What a form can offer for a table."""

    header: list[str]
    guessed: dict[str, Any]  # by role
    is_known_export: bool


def overview(paths: list[Path], table: str, stated: dict[str, Any]) -> Overview:
    first = glance(paths[0], table, stated)
    glances = [first, *other_readings(paths, first, stated)] if table == "weather" else [first]
    header = list(dict.fromkeys(name for seen in glances for name in seen.header))
    guessed = {role: name for seen in reversed(glances) for role, name in seen.settings["columns"].items()}
    return Overview(header, guessed, bool(first.preset))


def sheet_titles(path: Path, table: str, stated: dict[str, Any]) -> list[str]:
    """Of a workbook or a zip that holds several tables."""
    if path.suffix.lower() not in (*WORKBOOKS, ".zip"):
        return []
    sheets = read_sheets(path, None, _encoding(table, stated), [])
    return list(dict.fromkeys(sheet.title for sheet in sheets if sheet.title))


def _by_name(header: list[str], table: str) -> dict[str, Any]:
    date = next(iter(headers.usual_date(header)), [])
    columns: dict[str, Any] = {"date": date[0] if len(date) == 1 else date} if date else {}
    for role in ROLES[table]:
        if found := [own for own in headers.usual(role, header) if own not in date and header.count(own) == 1]:
            columns[role] = role if role in found else found[0]
    return ({"station": BLOCK_TITLE} if table == "weather" and BLOCK_TITLE in header else {}) | columns


def _identifies(frame: pd.DataFrame, names: list[str], dated: list[str]) -> bool:
    """Fires that share an id count once, so a number that returns on another date must not be taken for one."""
    repeats = frame.duplicated(names)
    return repeats.mean() <= 0.01 and repeats.equals(frame.duplicated(list(dict.fromkeys(names + dated))))


def unit_of(seen: TablePreview, role: str, column: str) -> tuple[str, str]:
    """The unit, and how it is known."""
    if seen.preset and seen.settings["columns"].get(role) == column:
        own = seen.preset.get("units", {}).get(role) or units.in_header(role, column) or units.standard(role)
        return own, ""
    if own := units.in_header(role, column):
        return own, ""
    if units.UNKNOWN.search(column):
        return "", ""
    if role in ("temp", "rh") and (found := headers.matches(column, seen.sheet.header)):
        numbers = pd.Series(values.numbers(seen.sheet.frame[found[0]].iloc[:200_000], seen.sheet.name, True))
        if (high := numbers[numbers.between(-90, 400)].quantile(0.9)) > 50 and role == "temp":
            return "K" if numbers[numbers.between(-90, 400)].quantile(0.05) > 220 else "degF", "by its values"
        return "fraction" if role == "rh" and high <= 1.05 else units.standard(role), "by its values"
    return units.standard(role), "assumed"


def causes(written: pd.Series, season: np.ndarray, preset: dict[str, Any]) -> dict[str, list[str]]:
    """Human and lightning, from the training fires, if both are common and causes were always recorded."""
    if written.nunique() > MOST_CAUSES:
        return {}
    folded = written.map({own: headers.key(re.sub(r"[()\[\]]", " ", own)) for own in written.unique()}).astype(object)
    lightning = folded.map(lambda own: bool(re.search(LIGHTNING, own))).astype(bool)
    unknown = folded.str.contains(UNKNOWN) | values.is_blank(written)
    kinds = {"human": ~lightning & ~unknown, "lightning": lightning & ~unknown}
    if "causes" in preset:
        kinds = {name: written.str.upper().isin(listed) for name, listed in preset["causes"].items()}
    listed = (kinds["human"] | kinds["lightning"]).groupby(season).mean()
    if min(own.sum() for own in kinds.values()) < FEWEST_FIRES or listed.min() < 0.3:
        return {}
    return {
        name: list({own.casefold(): own for own in written[rows].value_counts().index}.values())
        for name, rows in kinds.items()
    }
