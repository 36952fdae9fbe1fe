"""Which columns of a table of fires hold their size, cause and id."""

import numpy as np
import pandas as pd

from firemap.inputs import headers, units
from firemap.inputs.layout import Sheet
from firemap.inputs.setup import causes
from firemap.inputs.setup.contents import MOST, NEARLY_ALL, Column, Roles, best

MOST_REPEATED_IDS = 0.01  # as a share of the rows
SIZE_WORDS = ("size", "size_unit", "burned", "total")
SIZE_ROUNDING = 0.02  # as a share, by which two columns may differ and hold the same size


def find_size(roles: Roles) -> None:
    """The whole fire at its end, rather than its size on arrival or what it burned of some kind of land."""
    sized = [column for column in roles.free if _may_be_size(column)]
    fullest = max((column.share_filled for column in sized), default=0)
    wholes = [column for column in sized if not column.name.says("part") and column.share_filled >= fullest / 2]
    likeliest = best(wholes, _size_rank)
    wording = "Which column has each fire's whole final size?"
    if settled := _total_among(likeliest or sized):
        likeliest = [settled]
    if likeliest:
        roles.settle("size", likeliest, wording, lambda column: column.numbers)
    elif sized:
        roles.ask("size", sized, wording)


def _may_be_size(column: Column) -> bool:
    name = column.name
    names_a_size = name.says("size", "size_unit") or units.in_header("size", column.title) in ("ha", "acres")
    names_another_thing = name.says("kind", "code", "name", "zone", "time", "date")
    return names_a_size and not names_another_thing and column.share_of_numbers >= MOST


def _size_rank(column: Column) -> tuple[bool, ...]:
    return (
        column.title != "size",
        not column.name.says("total"),
        column.name.words_beyond(*SIZE_WORDS, "weather_unit") > 0,
        not (column.name.says("burned") or units.in_header("size", column.title)),
    )


def _total_among(columns: list[Column]) -> Column | None:
    """The one that is the sum of the others, or the first if all are one size in different units."""
    if len(columns) < 2:
        return None
    hectares = np.nan_to_num([_in_hectares(column) for column in columns])
    if all(_is_same_size(hectares[0], other) for other in hectares[1:]):
        return columns[0]
    for column, its_hectares in zip(columns, hectares, strict=True):
        if _is_same_size(its_hectares, hectares.sum(axis=0) - its_hectares):
            return column
    return None


def _in_hectares(column: Column) -> np.ndarray:
    return units.converted(column.numbers, "size", units.in_header("size", column.title) or "ha")


def _is_same_size(hectares: np.ndarray, other: np.ndarray) -> bool:
    return bool(np.isclose(hectares, other, rtol=SIZE_ROUNDING, atol=0.01).mean() >= NEARLY_ALL)


def find_cause(roles: Roles) -> None:
    """The coarsest that tells lightning apart. Any such column gives the same two groups, so nothing is asked."""
    named = [
        column
        for column in roles.free
        if column.name.says("cause") or (column.name.says("human") and column.name.says("lightning"))
    ]
    if not named:
        named = [column for column in roles.free if causes.spells_out_lightning(column.text)]
    named = [column for column in named if len(column.text)]
    fullest = max((column.share_filled for column in named), default=0)

    def rank(column: Column) -> tuple[bool | int, ...]:
        tells_lightning = causes.tells_lightning(column.text)
        other_words = 0 if tells_lightning else column.name.words_beyond("cause", "general", "kind", "code", "name")
        return (
            column.share_filled < fullest / 2,
            not tells_lightning,
            other_words,
            causes.are_codes(column.text),
            column.name.says("name") and not tells_lightning,
            column.text.nunique(),
        )

    if named:
        roles.found["cause"] = min(named, key=rank).title


def find_id(roles: Roles, sheet: Sheet) -> None:
    """A column with a usual name if that identifies the fires, or else it and the year if those do."""
    numbers = headers.usual("id", [column.title for column in roles.free])
    if not numbers:
        return
    date = (roles.found | roles.stated).get("date", [])
    date_columns = [name for name in ([date] if isinstance(date, str) else date) if sheet.header.count(name) == 1]
    years = headers.usual("year", headers.unrepeated(sheet.header))
    if _identifies(sheet.frame, [numbers[0]], date_columns):
        roles.found["id"] = numbers[0]
    elif years and _identifies(sheet.frame, [years[0], numbers[0]], date_columns):
        roles.found["id"] = [years[0], numbers[0]]


def _identifies(frame: pd.DataFrame, id_columns: list[str], date_columns: list[str]) -> bool:
    """Fires that share an id count once, so a number that returns on another date must not be taken for one."""
    repeats_id = frame.duplicated(id_columns)
    if not repeats_id.mean() <= MOST_REPEATED_IDS:
        return False
    repeats_id_and_date = frame.duplicated(list(dict.fromkeys(id_columns + date_columns)))
    return repeats_id.equals(repeats_id_and_date)
