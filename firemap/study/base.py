"""What every table of a study file shares."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from firemap.errors import choose, suggest
from firemap.weather.variables import WEATHER, is_weather

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from firemap.study import Study

LONGEST_NAME = 80
Year = Annotated[int, Field(ge=1800, le=2200)]
Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]


def _slug(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9]{0,19}(_[a-z0-9]{1,20}){0,3}", name):
        raise ValueError(f"{name!r} cannot be a name here. Use small letters, digits and single underscores.")
    return name


def _known_zone(zone: str) -> str:
    import zoneinfo

    return choose("time zone", zone, sorted(zoneinfo.available_timezones() - {"localtime"}))


TimeZone = Annotated[str, AfterValidator(_known_zone)]
Slug = Annotated[str, AfterValidator(_slug)]
Several = BeforeValidator(lambda value: value if isinstance(value, list) else [value])  # one needs no brackets
Some = Field(min_length=1)


class Table(BaseModel):
    """A table of a study file. It refuses a key that it does not know."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        for key in table:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(key, cls.keys_to_suggest())}")
        return table

    @classmethod
    def keys_to_suggest(cls) -> list[str]:
        return list(cls.model_fields)


class AnalysisSettings(Table):
    """An analysis's table in a study file, and what it asks of the parts that all analyses share."""

    key: ClassVar[str]
    uses_weather: ClassVar[bool] = True
    has_daily_maps: ClassVar[bool] = False  # then the study's cell-days are limited
    is_on_by_default: ClassVar[bool] = False  # then its table only adjusts it, and displaces no other default
    can_stand_alone: ClassVar[bool] = False  # with a separate table of fires, and no region

    @classmethod
    def implied_tables(cls, tables: dict[str, Any], analyses_named: list[str]) -> dict[str, Any]:
        """Tables that a study file with these `tables` gets without asking."""
        return {}

    def check(self, study: "Study") -> None:
        """Raise a ValueError if it does not fit the rest of the study."""

    def detail_columns(self, study: "Study") -> dict[str, str]:
        """The further columns of the fire records that it needs, each with the setting that names it."""
        return {}

    def fire_marks(self, detail: Callable[[str, str], "pd.Series"]) -> dict[str, "np.ndarray"]:
        """What to keep of each fire that is fed to a forecast. `detail` takes a column's name and its setting."""
        return {}

    @property
    def heights_layer(self) -> str | None:
        """A layer that it knows to hold heights."""
        return None


def rising(values: list[float] | None) -> list[float] | None:
    if values is not None and values != sorted(set(values)):
        raise ValueError("the numbers must rise from first to last.")
    return values


def _known_weather(names: list[str]) -> list[str]:
    for name in names:
        if not is_weather(name):
            choose("weather predictor", name, WEATHER)
    return list(dict.fromkeys(names))


WeatherNames = Annotated[list[str], AfterValidator(_known_weather)]
Hectares = Annotated[float, Field(gt=0, le=1e7)]
Sizes = Annotated[list[Hectares], Field(min_length=1, max_length=8), AfterValidator(rising)]
