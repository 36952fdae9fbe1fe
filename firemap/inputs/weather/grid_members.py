"""An ensemble's members in a grid: along a dimension of their own, or one to a file."""

from pathlib import Path
from typing import Any

import pandas as pd

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.weather.members import refuse_too_many

STANDARD_NAME = "realization"  # in the CF conventions
NAMES = ("number", "member", "members", "member_id", STANDARD_NAME, "realisation", "ensemble", "ensemble_member", "ens")


def by_member(variable: Any, places: tuple[str, ...], path: Path) -> dict[str, Any]:
    """The parts of an xarray DataArray, by their member's name. That is "" if it names none."""
    candidates = [name for name in (*variable.dims, *variable.coords) if name not in places]
    name = next((name for name in candidates if _numbers_members(variable, name)), None)
    if name is None:
        return {"": variable}
    coordinate = variable[name]
    refuse_too_many(coordinate.size, path)
    members = values.text(pd.Series(coordinate.to_numpy().ravel())).tolist()
    if not coordinate.dims:
        return {members[0]: variable}
    if len(set(members)) < len(members) or "" in members:
        raise InputError(f"its {name!r} does not tell its members apart.", file=path, remedy="Number them.")
    return {member: variable.isel({name: position}) for position, member in enumerate(members)}


def _numbers_members(variable: Any, name: str) -> bool:
    coordinate = variable[name]
    is_named_so = str(name).casefold() in NAMES or coordinate.attrs.get("standard_name") == STANDARD_NAME
    return is_named_so and coordinate.dims in ((), (name,))
