"""A study's settings before they are a study: as nested tables, or by dotted keys."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from firemap.errors import InputError
from firemap.study import first_problem

Model = TypeVar("Model", bound=BaseModel)
Settings = dict[str, Any]
# The tables whose keys are firemap's. Any other may hold users' names, dots and all, and is one value.
TABLES = ("region", "zones", "period", "fires", "weather", "occurrence", "columns", "units", "places")


def merged(inferred: Settings, stated: Settings) -> Settings:
    """A stated "" takes an inferred setting away."""
    both = inferred | stated
    for key, own in stated.items():
        if isinstance(own, dict) and key != "causes":
            both[key] = merged(inferred.get(key) or {}, own)
    return {key: own for key, own in both.items() if own != ""}


def validated(kind: type[Model], settings: Settings, table: str = "") -> Model:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        raise first_problem(error, table) from None


def nested(dotted: dict[str, Any]) -> Settings:
    settings: Settings = {}
    for key, value in dotted.items():
        *tables, name = key.strip().split(".")
        own = settings
        for table in tables:
            if not isinstance(own := own.setdefault(table, {}), dict):
                raise InputError(f"{key}: {table} is set twice.")
        own[name] = own.get(name, {}) | value if isinstance(value, dict) else value
    return settings


def dotted(settings: Settings) -> dict[str, Any]:
    """The reverse of `nested`.

    >>> dotted({"fires": {"columns": {"lat": "Y"}, "causes": {"human": ["H"]}}})
    {'fires.columns.lat': 'Y', 'fires.causes': {'human': ['H']}}
    """
    found: dict[str, Any] = {}
    for name, value in settings.items():
        if name in TABLES and isinstance(value, dict):
            found |= {f"{name}.{key}": inner for key, inner in dotted(value).items()}
        else:
            found[name] = value
    return found
