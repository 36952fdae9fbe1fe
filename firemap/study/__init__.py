"""The study file: what to read, and what to fit on it."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from pydantic import (
    BaseModel,
    Field,
    InstanceOf,
    ModelWrapValidatorHandler,
    ValidationError,
    create_model,
    field_validator,
    model_validator,
)

from firemap.errors import InputError, choose, listing
from firemap.names import ALL
from firemap.study.base import AnalysisSettings, Name, Table, TimeZone
from firemap.study.briefing import Briefing
from firemap.study.inputs import Fires, Layer, Lightning, Period, Region
from firemap.study.weather import Weather
from firemap.text_encoding import encoding_of
from firemap.weather.variables import EXTRA

__all__ = [
    "Briefing",
    "Fires",
    "Layer",
    "Lightning",
    "Period",
    "Study",
    "TableStudy",
    "Weather",
    "load_study",
    "read_tables",
]


SomeSettings = TypeVar("SomeSettings", bound=AnalysisSettings)


def _kinds_of_settings() -> dict[str, type[AnalysisSettings]]:
    """By key. The analyses build on this package, so they are looked up only once a study is read."""
    from firemap.analyses.registry import ANALYSES

    return {analysis.key: analysis.settings for analysis in ANALYSES}


@cache
def _analysis_tables(kinds: tuple[type[AnalysisSettings], ...]) -> type[BaseModel]:
    """Validates them together, so that a fault is reported under its own table's name."""
    fields: dict[str, Any] = {kind.key: (kind | None, None) for kind in kinds}
    return create_model("AnalysisTables", **fields)


class Named(Table):
    name: Name
    seed: int = Field(1, ge=0)
    credit: str = ""
    simulated: bool = False
    analyses: dict[str, InstanceOf[AnalysisSettings]] = Field({}, exclude=True)  # by key

    @model_validator(mode="wrap")
    @classmethod
    def _gather_analyses(cls, tables: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(tables, dict):
            return validate(tables)
        kinds = _kinds_of_settings()
        if "analyses" in tables:
            raise ValueError(f"unknown key 'analyses'. Give each its own table: {listing(kinds)}.")
        tables = _with_extra_weather_marked(cls._with_implied_tables(tables))
        stated = {key: table for key, table in tables.items() if key in kinds}
        checked = _analysis_tables(tuple(kinds.values())).model_validate(stated)
        shared = {key: table for key, table in tables.items() if key not in kinds}
        return validate(shared | {"analyses": {key: settings for key, settings in checked if settings is not None}})

    @classmethod
    def _with_implied_tables(cls, tables: dict[str, Any]) -> dict[str, Any]:
        return tables

    @classmethod
    def keys_to_suggest(cls) -> list[str]:
        return [*(key for key in cls.model_fields if key != "analyses"), *_kinds_of_settings()]

    def as_json(self) -> dict[str, Any]:
        """As a manifest has it: like the study file, with every default filled in."""
        tables = self.model_dump(mode="json") | dict.fromkeys(_kinds_of_settings())
        return tables | {key: settings.model_dump(mode="json") for key, settings in self.analyses.items()}

    def has(self, kind: type[AnalysisSettings]) -> bool:
        return kind.key in self.analyses

    def settings(self, kind: type[SomeSettings]) -> SomeSettings:
        return cast(SomeSettings, self.analyses[kind.key])


def _with_extra_weather_marked(tables: dict[str, Any]) -> dict[str, Any]:
    """A further weather column may be listed by its own name. Whatever is amiss is named by the checks that follow."""
    weather = tables.get("weather")
    extra = weather.get("extra") if isinstance(weather, dict) else None
    if not isinstance(extra, dict):
        return tables
    marked = dict(tables)
    for key, table in tables.items():
        if isinstance(table, dict) and isinstance(table.get("weather"), list):
            names = [EXTRA + name if isinstance(name, str) and name in extra else name for name in table["weather"]]
            marked[key] = table | {"weather": names}
    return marked


class TableStudy(Named):
    """A study of nothing but a table of fires, which needs no dates or coordinates."""


class Study(Named):
    timezone: TimeZone | None = None
    holidays: str | None = None
    region: Region
    period: Period
    fires: Fires
    weather: Weather | None = None
    lightning: Lightning | None = None
    layers: list[Layer] = []
    briefing: Briefing = Briefing()

    @classmethod
    def _with_implied_tables(cls, tables: dict[str, Any]) -> dict[str, Any]:
        kinds = _kinds_of_settings()
        named = [key for key in kinds if key in tables]
        for kind in kinds.values():
            tables = kind.implied_tables(tables, named) | tables
        return tables

    @field_validator("holidays")
    @classmethod
    def _known_place(cls, place: str | None) -> str | None:
        if place is None:
            return None
        import holidays

        country, _, part = place.partition("-")
        known = holidays.list_supported_countries()
        if country.upper() not in known:
            raise ValueError(f'{country!r} is not a country code. Write one like "FR", or with a part, like "CA-BC".')
        parts = {name.upper(): name for name in known[country.upper()]}
        return country.upper() + (f"-{parts[choose('part', part.upper(), parts)]}" if part else "")

    @model_validator(mode="after")
    def _layers_exist(self) -> Self:
        names = [layer.name for layer in self.layers]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two layers are named {name!r}. Give each its own name.")
        if self.weather and self.weather.heights:
            choose("layer", self.weather.heights, names)
        for settings in self.analyses.values():
            settings.check(self)
        return self

    @property
    def has_daily_maps(self) -> bool:
        return any(settings.has_daily_maps for settings in self.analyses.values())

    @property
    def lightning_cause(self) -> str:
        """The cause that strikes explain."""
        causes, stated = list(self.fires.causes) or [ALL], self.lightning and self.lightning.cause
        named = [cause for cause in causes if cause.casefold() == "lightning" or len(causes) == 1]
        if not (stated or named):
            raise ValueError(f'say which cause strikes explain, as in cause = "{causes[-1]}" under [lightning].')
        return choose("cause", stated or named[0], causes)

    @model_validator(mode="after")
    def _strikes_have_a_cause(self) -> Self:
        _ = self.lightning and self.lightning_cause
        return self

    @property
    def id_columns(self) -> list[str]:
        given = self.fires.columns.id or "id"
        return [given] if isinstance(given, str) else given

    @property
    def detail_columns(self) -> dict[str, str]:
        """The further columns of the fire records that are needed, each with the setting that names it."""
        columns: dict[str, str] = {}
        for settings in self.analyses.values():
            columns |= settings.detail_columns(self)
        return columns

    def layers_among(self, chosen: list[str] | None) -> list[str]:
        """The chosen layers' names, in the study's order. None chooses them all."""
        names = [layer.name for layer in self.layers]
        for name in chosen or ():
            choose("layer", name, names)
        return [name for name in names if chosen is None or name in chosen]


def _as_meant(text: str) -> str:
    """Without what copying from a web page adds: code fences, and no-break spaces between the values."""
    text = re.sub(r"(?m)^```\w*$", "", re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
    return re.sub("(\"[^\"\n]*\"|'[^'\n]*')|\u00a0", lambda found: found[1] or " ", text)


def read_tables(path: Path) -> dict[str, Any]:
    """A study file as it is written, with no defaults and no checks."""
    content = path.read_bytes()
    return tomllib.loads(_as_meant(content.decode(encoding_of(content))))


def load_study(path: Path) -> Study | TableStudy:
    """Read and validate a study file."""
    try:
        tables = read_tables(path)
        study = (TableStudy if _stands_alone(tables) else Study).model_validate(tables)
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of a study file.", file=path) from None
    except UnicodeError:
        raise InputError("the file is not text. Save it as UTF-8.", file=path) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"not valid TOML: {error}. Put text in straight quotes, and write paths with /.", file=path
        ) from None
    except ValidationError as error:
        raise first_problem(error).within(path) from None
    return study


def _stands_alone(tables: dict[str, Any]) -> bool:
    """Whether the study has no region, and one analysis that can do without."""
    if tables.keys() & (Study.model_fields.keys() - TableStudy.model_fields.keys()):
        return False
    named = [kind for key, kind in _kinds_of_settings().items() if key in tables]
    return len(named) == 1 and named[0].can_stand_alone and bool(tables[named[0].key])


def first_problem(error: ValidationError, table: str = "") -> InputError:
    """`table` is the one that was validated, if that was not the whole study."""
    problem = error.errors()[0]
    keys = [key for key in problem["loc"] if isinstance(key, str) and key != "str" and "[" not in key]
    place = ".".join([table, *keys] if table else keys)
    if problem["type"] == "missing":
        wording = f"{place} is missing. Add it."
        if isinstance(problem["loc"][-1], int):
            wording = f"{place} needs two values: the first and the last."
        return InputError("a value is missing.", setting=place, wording=wording)
    if problem["type"] == "value_error":
        cause = problem["ctx"]["error"]
    else:
        cause = f"{problem['msg'].replace('tuple', 'list')}, but it is {problem['input']!r}."
    found = cause if isinstance(cause, InputError) else InputError(str(cause))
    return replace(
        found, setting=found.setting or place, action="Check", wording=f"{place}: {cause}".removeprefix(": ")
    )
