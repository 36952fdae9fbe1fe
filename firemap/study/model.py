"""A whole study: the tables that all analyses share, and one for each analysis."""

from functools import cache
from typing import Any, Self, TypeVar, cast

from pydantic import (
    BaseModel,
    Field,
    InstanceOf,
    ModelWrapValidatorHandler,
    create_model,
    field_validator,
    model_validator,
)

from firemap.errors import choose, listing
from firemap.names import ALL
from firemap.study.base import AnalysisSettings, Name, Table, TimeZone
from firemap.study.briefing import Briefing
from firemap.study.inputs import Fires, Layer, Lightning, Period, Region
from firemap.study.weather import Weather
from firemap.weather.variables import EXTRA

SomeSettings = TypeVar("SomeSettings", bound=AnalysisSettings)


def kinds_of_settings() -> dict[str, type[AnalysisSettings]]:
    """By key. The analyses build on this package, so they are looked up only once a study is read."""
    from firemap.analyses.registry import ANALYSES

    return {analysis.key: analysis.settings for analysis in ANALYSES}


@cache
def _analysis_tables(kinds: tuple[type[AnalysisSettings], ...]) -> type[BaseModel]:
    """Validates them together, so that a fault is reported under its table's name."""
    fields: dict[str, Any] = {kind.key: (kind | None, None) for kind in kinds}
    return create_model("AnalysisTables", **fields)


class StudyBase(Table):
    """What a study has with or without a region."""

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
        kinds = kinds_of_settings()
        if "analyses" in tables:
            raise ValueError(f"unknown key 'analyses'. Give each its own table: {listing(kinds)}.")
        tables = _with_extra_weather_marked(cls._with_implied_tables(tables))
        stated = {key: table for key, table in tables.items() if key in kinds}
        checked = _analysis_tables(tuple(kinds.values())).model_validate(stated)
        shared = {key: table for key, table in tables.items() if key not in kinds}
        analyses = {key: settings for key, settings in checked if settings is not None}
        return validate(shared | {"analyses": analyses})

    @classmethod
    def _with_implied_tables(cls, tables: dict[str, Any]) -> dict[str, Any]:
        return tables

    @classmethod
    def keys_to_suggest(cls) -> list[str]:
        return [*(key for key in cls.model_fields if key != "analyses"), *kinds_of_settings()]

    def as_json(self) -> dict[str, Any]:
        """As a manifest has it: like the study file, with every default filled in."""
        tables = self.model_dump(mode="json") | dict.fromkeys(kinds_of_settings())
        return tables | {key: settings.model_dump(mode="json") for key, settings in self.analyses.items()}

    def has(self, kind: type[AnalysisSettings]) -> bool:
        return kind.key in self.analyses

    def settings(self, kind: type[SomeSettings]) -> SomeSettings:
        return cast(SomeSettings, self.analyses[kind.key])


def _with_extra_weather_marked(tables: dict[str, Any]) -> dict[str, Any]:
    """A further weather column may be listed by its bare name. Whatever is amiss is named by the checks that follow."""
    weather = tables.get("weather")
    extra = weather.get("extra") if isinstance(weather, dict) else None
    if not isinstance(extra, dict):
        return tables

    def with_mark(name: Any) -> Any:
        return EXTRA + name if isinstance(name, str) and name in extra else name

    marked = dict(tables)
    for key, table in tables.items():
        if isinstance(table, dict) and isinstance(table.get("weather"), list):
            marked[key] = table | {"weather": list(map(with_mark, table["weather"]))}
    return marked


class TableStudy(StudyBase):
    """A study of nothing but a table of fires, which needs no dates or coordinates."""


class Study(StudyBase):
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
        kinds = kinds_of_settings()
        named = [key for key, kind in kinds.items() if key in tables and not kind.is_on_by_default]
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
        country = country.upper()
        if not part:
            return country
        parts = {name.upper(): name for name in known[country]}
        return f"{country}-{parts[choose('part', part.upper(), parts)]}"

    @field_validator("layers")
    @classmethod
    def _files_outrank_builtins(cls, layers: list[Layer]) -> list[Layer]:
        from_files = {layer.name for layer in layers if not layer.builtin}
        return [layer for layer in layers if not (layer.builtin and layer.name in from_files)]

    @model_validator(mode="after")
    def _layers_exist(self) -> Self:
        names = [layer.name for layer in self.layers]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two layers are named {name!r}. Give each its own name.")
        if self.weather and self.weather.heights:
            choose("layer", self.weather.heights, names)
        return self

    @model_validator(mode="after")
    def _analyses_fit(self) -> Self:
        for settings in self.analyses.values():
            settings.check(self)
        return self

    @property
    def has_daily_maps(self) -> bool:
        return any(settings.has_daily_maps for settings in self.analyses.values())

    @property
    def lightning_cause(self) -> str:
        """The cause that strikes explain."""
        causes = list(self.fires.causes) or [ALL]
        if self.lightning and self.lightning.cause:
            return choose("cause", self.lightning.cause, causes)
        for cause in causes:
            if cause.casefold() == "lightning" or len(causes) == 1:
                return cause
        raise ValueError(f'say which cause strikes explain, as in cause = "{causes[-1]}" under [lightning].')

    @model_validator(mode="after")
    def _strikes_have_a_cause(self) -> Self:
        if self.lightning:
            _ = self.lightning_cause  # it raises if there is none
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
        if self.region.zones and self.region.zones.column:
            columns[self.region.zones.column] = "region.zones.column"
        return columns

    def layers_among(self, chosen: list[str] | None) -> list[str]:
        """The chosen layers' names, in the study's order. None chooses them all."""
        names = [layer.name for layer in self.layers]
        for name in chosen or ():
            choose("layer", name, names)
        return [name for name in names if chosen is None or name in chosen]
