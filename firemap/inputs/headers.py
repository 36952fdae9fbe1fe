"""What a table's header says: which export it is, and which column has which role."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from firemap.errors import InputError, listing, suggest
from firemap.names import OUTLINE
from firemap.weather.variables import weather_variable

Columns = Mapping[str, str | Sequence[str] | None]  # by role: the column or columns that a study names
Preset = dict[str, Any]  # a table of presets.toml, which describes its keys

UNIT_ENDING = re.compile(
    r"(?i)[_ ](ha|acres|ac|m2|km2|c|f|k|degc|degf|pct|kmh|kph|ms|mps|mph|kt|knots|mm|cm|in|inches)$"
)
_IN_DEGREES = re.compile(r"(?i)[(\[](deg|°|dir)")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_BRACKETS_OR_PUNCTUATION = re.compile(r"\(.*?\)|\[.*?\]|[\W_]")


@cache
def known() -> dict[str, Any]:
    """The usual names of columns, and the presets of known exports."""
    return tomllib.loads(Path(__file__).with_name("presets.toml").read_text(encoding="utf-8"))


def fold(name: object) -> str:
    """Without letter case or stray spaces."""
    return unicodedata.normalize("NFC", str(name)).strip().casefold()


def key(name: object) -> str:
    """Without letter case, accents, punctuation, or anything in brackets.

    >>> key("Surface brûlée (ha)")
    'surfacebrulee'
    """
    return _BRACKETS_OR_PUNCTUATION.sub("", unicodedata.normalize("NFKD", str(name)).casefold())


def words(name: object) -> list[str]:
    """In lower case and without accents. Digits are words of their own.

    >>> words("Surface brûlée (ha)"), words("EstTotalAcres"), words("POOCounty2")
    (['surface', 'brulee', 'ha'], ['est', 'total', 'acres'], ['poo', 'county', '2'])
    """
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", str(name)) if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+|\d+", _CAMEL_HUMP.sub(" ", plain).casefold())


def unrepeated(header: Sequence[str]) -> list[str]:
    """The names that stand only once."""
    return [name for name in header if header.count(name) == 1]


def matches(name: str, header: Iterable[str]) -> list[str]:
    """The columns that come closest to having this name: exactly, or else folded, or else by their keys."""
    header = list(header)
    matching = [column for column in header if str(column) == str(name)]
    if not matching:
        matching = [column for column in header if fold(column) == fold(name)]
    if not matching and key(name):
        matching = [column for column in header if key(column) == key(name)]
    return matching


def first_of(names: str, header: Sequence[str]) -> str | None:
    """The column for the first of `names`, written as "a|b", that the header has."""
    for name in names.split("|"):
        if matching := matches(name, header):
            return matching[0]
    return None


def _usual_names(role: str) -> list[str]:
    if role in known()["names"]:
        return known()["names"][role].split("|")
    return [role, *weather_variable(role).usual_names]


def usual(role: str, header: Sequence[str]) -> list[str]:
    """The columns whose names suggest a role, the likeliest first. A name may end with its unit."""
    if role == "wind":  # "Wind (deg)" is its direction
        header = [column for column in header if not _IN_DEGREES.search(column)]
    keys_of = {column: (key(column), key(UNIT_ENDING.sub("", str(column).strip()))) for column in header}
    likely = []
    for name in map(key, _usual_names(role)):
        likely += [column for column, keys in keys_of.items() if name in keys]
    return list(dict.fromkeys(likely))


def usual_date(header: Sequence[str]) -> list[list[str]]:
    """Each way in which the header may give a date."""
    whole_dates = usual("date", header)
    # A column named "time" is the date only where nothing else is.
    certain = [[column] for column in whole_dates if key(column) not in ("time", "timeutc")]
    if certain:
        return certain
    for roles in (("year", "month", "day"), ("year", "day_of_year")):
        candidates = [usual(role, header) for role in roles]
        if all(candidates):
            return [[columns[0] for columns in candidates]]
    return [[column] for column in whole_dates]


def recognise(table: str, header: Sequence[str]) -> str | None:
    """The name of the preset for an export with this header."""
    keys = set(map(key, header))

    def has_one_of(names: str) -> bool:
        return any(key(name) in keys for name in names.split("|"))

    for name, preset in known().get(table, {}).items():
        if all(map(has_one_of, preset["recognised_by"])):
            return name
    return None


def preset_columns(preset: Mapping[str, Any], header: Sequence[str]) -> dict[str, Any]:
    """By role, those that the file has."""
    by_role: dict[str, Any] = {}
    for role, names in preset["columns"].items():
        if role in ("lat", "lon") and OUTLINE in header:  # the positions of a map's shapes outrank its columns'
            continue
        is_one_column = isinstance(names, str)
        columns = [first_of(name, header) for name in ([names] if is_one_column else names)]
        if None not in columns:
            by_role[role] = columns[0] if is_one_column else columns
    return by_role


def find_columns(
    source: str | Path, header: list[str], columns: Columns, required: Sequence[str], table: str
) -> dict[str, str]:
    """By role. One that spans several columns, such as a date, gets the names `date.0`, `date.1` and so on."""
    by_role = {}
    for role, stated in columns.items():
        names = _names_to_look_for(role, stated, header, role in required)
        for position, name in enumerate(names):
            matching = matches(name, header)
            if len(matching) > 1:
                raise InputError(f"two columns are named {name!r}.", file=source, remedy="Rename one of them.")
            if matching:
                by_role[role if len(names) == 1 else f"{role}.{position}"] = matching[0]
            elif stated:
                raise _misnamed(source, header, f"{table}.columns.{role}", name)
            elif role in required:
                raise _unnamed(source, header, table, role)
    return by_role


def _names_to_look_for(
    role: str, stated: str | Sequence[str] | None, header: list[str], is_required: bool
) -> list[str]:
    if stated:
        return [stated] if isinstance(stated, str) else list(stated)
    if is_required and not matches(role, header):
        likely = usual_date(header) if role == "date" else [[column] for column in usual(role, header)]
        if len(likely) == 1:
            return likely[0]
    return [role]


def _misnamed(source: str | Path, header: list[str], setting: str, name: str) -> InputError:
    return InputError(
        f"there is no column {name!r}.",
        file=source,
        setting=setting,
        action="Check",
        file_remedy="Give the column that name in every file and sheet.",
        wording=f"there is no column {name!r}, which {setting} names. {suggest(name, map(str, header))}",
    )


def _unnamed(source: str | Path, header: list[str], table: str, role: str) -> InputError:
    remedy = (
        f'Name the one that holds it, as in columns = {{ {role} = "..." }} under [{table}]. The columns are '
        f"{listing((name for name in header if name != OUTLINE), 40)}."
    )
    if role == "lat" and table in ("fires", "weather"):
        remedy += f" If positions are in another table, name it in {table}.places."
    return InputError(
        f"there is no column {role!r}.",
        file=source,
        setting=f"{table}.columns.{role}",
        remedy=remedy,
        file_remedy=f"Give the column that holds it the name {role!r}.",
    )
