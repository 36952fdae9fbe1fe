"""The study file's `[occurrence]`."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from firemap.names import ADAPTIVE, BASELINE
from firemap.study import Study
from firemap.study.base import AnalysisSettings, Several, Some, Table, WeatherNames, rising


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


class Occurrence(AnalysisSettings):
    key = "occurrence"
    has_daily_maps = True

    models: Annotated[list[str], Field(min_length=1)] | None = None
    weather: WeatherNames | None = None
    layers: list[str] | None = None
    legend: Annotated[list[Annotated[float, Field(gt=0, lt=1)]], Field(min_length=4, max_length=4)] | None = None
    more_layers: list[str] = []
    settings: dict[str, ModelSettings] = {}
    choose: bool = False
    compact: bool = False

    _legend_rises = field_validator("legend")(rising)

    @classmethod
    def implied_tables(cls, tables: dict[str, Any], analyses_named: list[str]) -> dict[str, Any]:
        """It is the analysis of a study that names none, and it comes with `[lightning]`."""
        if not analyses_named:
            return {cls.key: {}}
        return cls.as_foundation() if tables.get("lightning") else {}

    @classmethod
    def as_foundation(cls) -> dict[str, Any]:
        """The table of a study that needs the chance of fire only for something else."""
        return {cls.key: {"models": [BASELINE, ADAPTIVE]}}

    def check(self, study: Study) -> None:
        study.layers_among(self.layers)
        study.layers_among(self.more_layers)
