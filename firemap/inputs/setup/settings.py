"""A study's settings before they are a study: as nested tables, or by dotted keys."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from firemap.errors import InputError
from firemap.study.loading import first_problem

Model = TypeVar("Model", bound=BaseModel)
Settings = dict[str, Any]
# The tables whose keys are firemap's. Any other may hold users' names, dots and all, and is one value.
TABLES = ("region", "zones", "period", "fires", "weather", "occurrence", "columns", "units", "places")


def merged(inferred: Settings, stated: Settings) -> Settings:
    """A stated "" takes an inferred setting away."""
    both = inferred | stated
    for key, value in stated.items():
        if isinstance(value, dict) and key != "causes":  # stated causes replace the inferred ones whole
            both[key] = merged(inferred.get(key) or {}, value)
    return {key: value for key, value in both.items() if value != ""}


def without_withdrawn(settings: Settings) -> Settings:
    """Without the values that are "", at any depth."""
    return merged({}, settings)


def validated(kind: type[Model], settings: Settings, table: str = "") -> Model:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        raise first_problem(error, table) from None


def nested(dotted: dict[str, Any]) -> Settings:
    settings: Settings = {}
    for key, value in dotted.items():
        *table_names, name = key.strip().split(".")
        table = settings
        for table_name in table_names:
            table = table.setdefault(table_name, {})
            if not isinstance(table, dict):
                raise InputError(f"{key}: {table_name} is set twice.")
        table[name] = table.get(name, {}) | value if isinstance(value, dict) else value
    return settings


def dotted(settings: Settings) -> dict[str, Any]:
    """The reverse of `nested`.

    >>> dotted({"fires": {"columns": {"lat": "Y"}, "causes": {"human": ["H"]}}})
    {'fires.columns.lat': 'Y', 'fires.causes': {'human': ['H']}}
    """
    by_key: dict[str, Any] = {}
    for name, value in settings.items():
        if name in TABLES and isinstance(value, dict):
            by_key |= {f"{name}.{key}": inner for key, inner in dotted(value).items()}
        else:
            by_key[name] = value
    return by_key
