"""The tables that say what to fit."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    field_validator,
    model_validator,
)

from firemap.errors import choose
from firemap.names import WEATHER, is_weather
from firemap.study.base import Name, Several, Some, Table, Year, rising

Terrain = Literal["slope", "aspect", "wetness", "wind exposure"]


def _known_weather(names: list[str]) -> list[str]:
    return [name if is_weather(name) else choose("weather predictor", name, WEATHER) for name in dict.fromkeys(names)]


WeatherNames = Annotated[list[str], AfterValidator(_known_weather)]
Hectares = Annotated[float, Field(gt=0, le=1e7)]
Sizes = Annotated[list[Hectares], Field(min_length=1, max_length=8), AfterValidator(rising)]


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
    weather: WeatherNames | None = None
    layers: list[str] | None = None
    legend: Annotated[list[Annotated[float, Field(gt=0, lt=1)]], Field(min_length=4, max_length=4)] | None = None
    more_layers: list[str] = []
    settings: dict[str, ModelSettings] = {}
    choose: bool = False
    compact: bool = False

    _legend_rises = field_validator("legend")(rising)


class Susceptibility(Table):
    pixel_m: float | None = Field(None, ge=1)
    layers: Annotated[list[str], Field(min_length=1)] | None = None
    classes: int = Field(5, ge=2, le=20)
    method: Literal["quantile", "natural"] = "quantile"
    breaks: dict[str, Annotated[list[float], Field(min_length=1, max_length=50), AfterValidator(rising)]] = {}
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


Limits = Annotated[list[Annotated[float, Field(gt=0)]], Field(min_length=1, max_length=7), AfterValidator(rising)]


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


class SizeColumns(Table):
    size: str | None = None
    initial_size: str | None = None
    x: str | None = None
    y: str | None = None
    date: str | None = None
    month: str | None = None
    weekday: str | None = None
    ffmc: str | None = None
    dmc: str | None = None
    dc: str | None = None
    isi: str | None = None
    temp: str | None = None
    rh: str | None = None
    wind: str | None = None


class BurnedArea(Table):
    path: str | None = None
    split: str | None = None
    columns: SizeColumns = SizeColumns()
    date_format: str | None = None
    predictors: Annotated[list[str], Field(max_length=30)] = []
    layers: list[str] | None = None
    large: float | None = Field(None, ge=0)
    thresholds: Sizes = [4, 40, 200]

    @property
    def roles(self) -> dict[str, str]:
        """The columns that are named. A further predictor's role is its name after a plus."""
        return {role: name for role, name in self.columns if name} | {f"+{name}": name for name in self.predictors}

    @model_validator(mode="after")
    def _fits_its_fires(self) -> Self:
        own = [
            f"columns.{role}" for role in ("size", "x", "y", "date", "month", "weekday") if getattr(self.columns, role)
        ]
        own += [key for key in ("split", "date_format") if getattr(self, key)]
        if own and not self.path:
            raise ValueError(
                f"{own[0]} is for a table of its own, so give its path too. A study's fires have their columns "
                "named under [fires], and are split by [period]."
            )
        return self


class CountAndSize(Table):
    """A list of values asks for a candidate with each."""

    seasons: tuple[Year, Year] | None = None
    causes: Annotated[list[str], Some] | None = None
    rounding: Annotated[list[Literal["M1", "M2", "M3"]], Several, Some] = ["M3"]
    effect: Annotated[list[Literal["independent", "ar1"]], Several, Some] = ["ar1"]
    hurdle: Annotated[list[Literal["zone", "shared"]], Several, Some] = ["zone"]
    weather: WeatherNames | None = None
    select: bool = False
    step: float = Field(0.1, ge=0.001, le=100)
    heaps: Sizes = [0.1, 0.5, 1, 1.5, 2]
    spot: float | None = Field(None, ge=0)
    acres_before: Year | None = None

    @model_validator(mode="after")
    def _heaps_are_records(self) -> Self:
        if self.heaps[-1] < (self.spot or 0) + self.step:
            raise ValueError("the heaps must reach at least one step above spot. Give larger heaps, or a smaller step.")
        return self
