"""What a table's header says: which export it is, and which column has which role."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from firemap.errors import InputError, listing, suggest
from firemap.names import OUTLINE

Columns = Mapping[str, str | Sequence[str] | None]
UNIT_ENDING = re.compile(
    r"(?i)[_ ](ha|acres|ac|m2|km2|c|f|k|degc|degf|pct|kmh|kph|ms|mps|mph|kt|knots|mm|cm|in|inches)$"
)


@cache
def known() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("presets.toml").read_text(encoding="utf-8"))


def fold(name: object) -> str:
    return unicodedata.normalize("NFC", str(name)).strip().casefold()


def key(name: object) -> str:
    """Without letter case, accents, punctuation, or anything in brackets."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", unicodedata.normalize("NFKD", str(name)).casefold())


def matches(name: str, header: Iterable[str]) -> list[str]:
    """The columns that come closest to having this name."""
    header = list(header)
    tests: list[Callable[[str], str]] = [str, fold, key] if key(name) else [str, fold]
    return next(filter(None, ([own for own in header if same(own) == same(name)] for same in tests)), [])


def first_of(names: str, header: Sequence[str]) -> str | None:
    return next((found[0] for name in names.split("|") if (found := matches(name, header))), None)


def usual(role: str, header: Sequence[str]) -> list[str]:
    """The columns whose names suggest a role, the likeliest first. A name may end with its unit."""
    names = [key(name) for name in known()["names"].get(role, role).split("|")]
    header = [own for own in header if role != "wind" or not re.search(r"(?i)[(\[](deg|°|dir)", own)]
    forms = [(own, (key(own), key(UNIT_ENDING.sub("", str(own).strip())))) for own in header]
    return list(dict.fromkeys(own for name in names for own, keys in forms if name in keys))


def usual_date(header: Sequence[str]) -> list[list[str]]:
    """Each way in which the header may give a date."""
    year, month, day, of_year = (usual(role, header)[:1] for role in ("year", "month", "day", "day_of_year"))
    single = [[own] for own in usual("date", header)]
    split = [parts for parts, count in ((year + month + day, 3), (year + of_year, 2)) if len(parts) == count][:1]
    # A column named "time" is the date only where nothing else is.
    return [own for own in single if key(own[0]) not in ("time", "timeutc")] or split or single


def recognise(table: str, header: Sequence[str]) -> str | None:
    keys = set(map(key, header))
    for name, preset in known().get(table, {}).items():
        if all(keys & set(map(key, names.split("|"))) for names in preset["recognised_by"]):
            return name
    return None


def preset_columns(preset: Mapping[str, Any], header: Sequence[str]) -> dict[str, Any]:
    """Those that the file has. A map's own positions outrank its columns'."""
    found: dict[str, Any] = {}
    for role, names in preset["columns"].items():
        own = [first_of(name, header) for name in ([names] if isinstance(names, str) else names)]
        if None not in own and not (role in ("lat", "lon") and OUTLINE in header):
            found[role] = own[0] if isinstance(names, str) else own
    return found


def find_columns(
    source: str | Path, header: list[str], columns: Columns, required: Sequence[str], table: str
) -> dict[str, str]:
    """By role. One that spans several columns, such as a date, gets the names `date.0`, `date.1` and so on."""
    found = {}
    for role, given in columns.items():
        wanted = [given or role] if given is None or isinstance(given, str) else list(given)
        if not given and role in required and not matches(role, header):
            likely = usual_date(header) if role == "date" else [[own] for own in usual(role, header)]
            wanted = likely[0] if len(likely) == 1 else wanted
        for position, name in enumerate(wanted):
            if len(alike := matches(name, header)) > 1:
                raise InputError(f"two columns are named {name!r}. Rename one of them.", file=source)
            if alike:
                found[role if len(wanted) == 1 else f"{role}.{position}"] = alike[0]
            elif given:
                raise InputError(
                    f"there is no column {name!r}.",
                    file=source,
                    setting=f"{table}.columns.{role}",
                    action="Check",
                    file_remedy="Give the column that name in every file and sheet.",
                    wording=f"there is no column {name!r}, which {table}.columns.{role} names. "
                    + suggest(name, map(str, header)),
                )
            elif role in required:
                raise _unnamed(source, header, table, role)
    return found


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
