"""The study file: what to read, and what to fit on it."""

import datetime as dt
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from firemap.errors import InputError, choose, suggest
from firemap.names import ALL, OTHER, VARIANT, WEATHER

Year = Annotated[int, Field(ge=1800, le=2200)]
Name = Annotated[str, Field(min_length=1, max_length=80)]
Measure = Literal["mean", "classes", "length", "share", "distance", "direction"]
Terrain = Literal["slope", "aspect", "wetness", "wind exposure"]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(key, cls.model_fields)}")
        return table


def _rising(values: list[float] | None) -> list[float] | None:
    if values is not None and values != sorted(set(values)):
        raise ValueError("the numbers must rise from first to last.")
    return values


class Zones(Table):
    path: str
    name: str = "name"


class Region(Table):
    boundary: str
    zones: Zones | None = None
    coverage: str | None = None
    crs: str | None = None
    cell_km: float = Field(10, ge=0.1, le=500)


class Period(Table):
    season: tuple[str, str] = ("01-01", "12-31")
    train: tuple[Year, Year]
    test: tuple[Year, Year]

    @field_validator("season")
    @classmethod
    def _month_and_day(cls, season: tuple[str, str]) -> tuple[str, str]:
        for text in season:
            try:
                dt.datetime.strptime(f"2000-{text}", "%Y-%m-%d")
            except ValueError:
                raise ValueError(f'{text!r} is not a month and day. Write it like "04-30".') from None
        return season

    @model_validator(mode="after")
    def _separate(self) -> Self:
        for name, (first, last) in (("train", self.train), ("test", self.test)):
            if first > last:
                raise ValueError(f"{name} runs backwards. Write [{last}, {first}].")
        if self.train[0] <= self.test[1] and self.test[0] <= self.train[1]:
            raise ValueError(
                f"the train seasons {list(self.train)} and the test seasons {list(self.test)} overlap, so "
                "models would be scored on fires they had seen. Start the test after training ends."
            )
        return self


class FireColumns(Table):
    date: str | Annotated[list[str], Field(min_length=3, max_length=3)] | None = None
    lat: str | None = None
    lon: str | None = None
    size: str | None = None
    cause: str | None = None
    id: str | Annotated[list[str], Field(min_length=1)] | None = None
    reported: str | None = None


class Fires(Table):
    path: str
    columns: FireColumns = FireColumns()
    causes: dict[Name, Annotated[list[str], Field(min_length=1)]] = {}
    date_format: str | None = None
    complete_from: dt.date | None = None
    complete_through: dt.date | None = None

    @field_validator("causes")
    @classmethod
    def _distinct(cls, causes: dict[str, list[str]]) -> dict[str, list[str]]:
        owner: dict[str, str] = {}
        for cause, values in causes.items():
            if cause.casefold() in (ALL, OTHER):
                raise ValueError(f"{cause!r} is reserved. Give that cause another name.")
            for value in values:
                if owner.setdefault(value.strip().casefold(), cause) != cause:
                    raise ValueError(f"{value!r} is listed under two causes. Keep it under one.")
        return causes


class WeatherColumns(Table):
    station: str | None = None
    date: str | Annotated[list[str], Field(min_length=3, max_length=3)] | None = None
    lat: str | None = None
    lon: str | None = None
    temp: str | None = None
    rh: str | None = None
    wind: str | None = None
    rain: str | None = None


class WeatherUnits(Table):
    temp: Literal["degC", "degF", "K"] = "degC"
    rh: Literal["%", "fraction"] = "%"
    wind: Literal["km/h", "m/s", "mph", "knots"] = "km/h"
    rain: Literal["mm", "cm", "m", "in"] = "mm"


class Weather(Table):
    path: str | None = None
    source: Literal["open-meteo"] | None = None
    points: int = Field(16, ge=1, le=200)
    columns: WeatherColumns = WeatherColumns()
    units: WeatherUnits = WeatherUnits()
    date_format: str | None = None
    max_gap_days: int = Field(3, ge=0, le=10)

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.path is None) == (self.source is None):
            raise ValueError('give either a path, or source = "open-meteo".')
        return self


class Layer(Table):
    name: Name
    path: str
    categorical: bool = False
    column: str | None = None
    labels: dict[str, str] = {}
    measure: Measure | None = None
    breaks: Annotated[list[float], Field(min_length=1, max_length=50)] | None = None
    draw: Literal["water", "road", "town", "none"] | None = None

    _breaks_rise = field_validator("breaks")(_rising)


Several = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Some = Field(min_length=1)


class ModelSettings(Table):
    """A list of values asks for a candidate with each."""

    predictors: Annotated[list[Literal["all", "gam"]], Several, Some] | None = None
    historical_rate: Annotated[list[bool], Several, Some] | None = None
    calibration: Annotated[list[Literal["gam", "logistic", "formula", "none"]], Several, Some] | None = None
    undersample: Annotated[list[Annotated[float, Field(ge=0.001, le=1)]], Several, Some] | None = None
    trees: int | None = Field(None, ge=1, le=10_000)
    networks: int | None = Field(None, ge=1, le=1000)
    epochs: int | None = Field(None, ge=1, le=10_000)
    hidden: int | None = Field(None, ge=1, le=256)
    batch_size: int | None = Field(None, ge=1)
    samples: int | None = Field(None, ge=1, le=1000)


class Occurrence(Table):
    models: Annotated[list[str], Field(min_length=1)] | None = None
    weather: list[str] | None = None
    layers: list[str] | None = None
    legend: Annotated[list[Annotated[float, Field(gt=0, lt=1)]], Field(min_length=4, max_length=4)] | None = None
    more_layers: list[str] = []
    settings: dict[str, ModelSettings] = {}
    choose: bool = False
    compact: bool = False

    _legend_rises = field_validator("legend")(_rising)

    @field_validator("weather")
    @classmethod
    def _known_weather(cls, names: list[str] | None) -> list[str] | None:
        return names and [choose("weather predictor", name, WEATHER) for name in dict.fromkeys(names)]


class Susceptibility(Table):
    pixel_m: float | None = Field(None, ge=1)
    layers: Annotated[list[str], Field(min_length=1)] | None = None
    classes: int = Field(5, ge=2, le=20)
    method: Literal["quantile", "natural"] = "quantile"
    breaks: dict[str, Annotated[list[float], Field(min_length=1, max_length=50), AfterValidator(_rising)]] = {}
    dem: str | None = None
    terrain: list[Terrain] | None = None
    wind_from: float | None = Field(None, ge=0, le=360)
    discount: float = Field(5, ge=0, le=1e6)
    weighting: Literal["likelihood_ratio", "paper"] = "likelihood_ratio"
    combination: Literal["dempster", "sum"] = "dempster"
    split: Literal["years", "blocks", "random"] = "years"
    block_km: float | None = Field(None, gt=0)

    @property
    def from_dem(self) -> list[str]:
        usual = ["slope", "aspect", "wetness", *["wind exposure"] * (self.wind_from is not None)]
        return list(dict.fromkeys(usual if self.terrain is None else self.terrain)) if self.dem else []

    @model_validator(mode="after")
    def _terrain_can_be_made(self) -> Self:
        if not self.dem and (self.terrain or self.wind_from is not None):
            raise ValueError('terrain and wind_from need heights. Name their layer, as in dem = "elevation".')
        if "wind exposure" in self.from_dem and self.wind_from is None:
            raise ValueError("wind exposure needs wind_from, the bearing that the wind blows from, such as 270.")
        return self


Limits = Annotated[list[Annotated[float, Field(gt=0)]], Field(min_length=1, max_length=7), AfterValidator(_rising)]


class Briefing(Table):
    levels: Annotated[list[Name], Field(min_length=2, max_length=8)] | None = None
    limits: Limits | None = None
    zone_limits: dict[str, Limits] = {}
    more_than: int | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _one_limit_between_levels(self) -> Self:
        lists = [*([self.limits] if self.limits else []), *self.zone_limits.values()]
        levels = len(self.levels) if self.levels else len(self.limits) + 1 if self.limits else 5
        if any(len(limits) != levels - 1 for limits in lists):
            raise ValueError(f"{levels} levels need {levels - 1} limits, for the study and for each zone.")
        return self


class Study(Table):
    name: Name
    seed: int = Field(1, ge=0)
    credit: str = ""
    simulated: bool = False
    timezone: str | None = None
    holidays: str | None = None
    region: Region
    period: Period
    fires: Fires
    weather: Weather | None = None
    layers: list[Layer] = []
    occurrence: Occurrence | None = None
    susceptibility: Susceptibility | None = None
    briefing: Briefing = Briefing()

    @model_validator(mode="before")
    @classmethod
    def _occurrence_by_default(cls, table: Any) -> Any:
        if isinstance(table, dict) and not {"occurrence", "susceptibility"} & table.keys():
            return {**table, "occurrence": {}}
        return table

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        import zoneinfo

        return zone and choose("time zone", zone, sorted(zoneinfo.available_timezones()))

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
        for analysis in (self.occurrence, self.susceptibility):
            for name in (analysis and analysis.layers) or ():
                choose("layer", name, names)
        for name in self.occurrence.more_layers if self.occurrence else ():
            choose("layer", name, names)
        if self.susceptibility and not names:
            raise ValueError("[susceptibility] weighs map layers, but there are none. Add a [[layers]] table.")
        if spec := self.susceptibility:
            factors = self.layers_of(spec)
            if spec.dem:
                choose("susceptibility layer", spec.dem, factors)
            for name in factors:
                if name in spec.from_dem:
                    raise ValueError(
                        f"the DEM gives {name!r}, and a layer has that name too. Rename the layer, "
                        "or leave it out of susceptibility.terrain."
                    )
                if name.startswith(VARIANT):
                    raise ValueError(f"a layer's name cannot start with {VARIANT}. Rename {name!r}.")
            for name in spec.breaks:
                choose("factor", name, factors + spec.from_dem)
        return self

    def layers_of(self, analysis: Occurrence | Susceptibility) -> list[str]:
        """The names of the layers that an analysis uses."""
        return [layer.name for layer in self.layers if analysis.layers is None or layer.name in analysis.layers]


def load_study(path: Path) -> Study:
    """Read and validate a study file."""
    try:
        return Study.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a study file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Put text in straight quotes, and write paths with /."
        ) from None
    except ValidationError as error:
        raise InputError(f"{path}: {_first_problem(error)}") from None


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    keys = [key for key in problem["loc"] if isinstance(key, str) and key != "str" and "[" not in key]
    place = ".".join(keys)
    if problem["type"] == "missing":
        if isinstance(problem["loc"][-1], int):
            return f"{place} needs two values: the first and the last."
        return f"{place} is missing. Add it."
    if problem["type"] == "value_error":
        return f"{place}: {problem['ctx']['error']}".removeprefix(": ")
    return f"{place}: {problem['msg'].replace('tuple', 'list')}, but it is {problem['input']!r}."
