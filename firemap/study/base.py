"""What every table of a study file shares."""

import re
from typing import Annotated, Any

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

Year = Annotated[int, Field(ge=1800, le=2200)]
Name = Annotated[str, Field(min_length=1, max_length=80)]


def _slug(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9]{0,19}(_[a-z0-9]{1,20}){0,3}", name):
        raise ValueError(f"{name!r} cannot be a name here. Use small letters, digits and single underscores.")
    return name


def _known_zone(zone: str) -> str:
    import zoneinfo

    return choose("time zone", zone, sorted(zoneinfo.available_timezones() - {"localtime"}))


TimeZone = Annotated[str, AfterValidator(_known_zone)]
Slug = Annotated[str, AfterValidator(_slug)]
Several = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Some = Field(min_length=1)


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(key, cls.model_fields)}")
        return table


def rising(values: list[float] | None) -> list[float] | None:
    if values is not None and values != sorted(set(values)):
        raise ValueError("the numbers must rise from first to last.")
    return values


def _known_weather(names: list[str]) -> list[str]:
    return [name if is_weather(name) else choose("weather predictor", name, WEATHER) for name in dict.fromkeys(names)]


WeatherNames = Annotated[list[str], AfterValidator(_known_weather)]
Hectares = Annotated[float, Field(gt=0, le=1e7)]
Sizes = Annotated[list[Hectares], Field(min_length=1, max_length=8), AfterValidator(rising)]
