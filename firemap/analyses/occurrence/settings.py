"""The study file's `[occurrence]`."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from firemap.analyses.occurrence.models.settings import checked_table
from firemap.names import ADAPTIVE, BASELINE, INDEX
from firemap.study import Study
from firemap.study.base import AnalysisSettings, WeatherNames, rising

Probability = Annotated[float, Field(gt=0, lt=1)]


class Occurrence(AnalysisSettings):
    key = "occurrence"
    has_daily_maps = True

    models: Annotated[list[str], Field(min_length=1)] | None = None
    weather: WeatherNames | None = None
    layers: list[str] | None = None
    legend: Annotated[list[Probability], Field(min_length=4, max_length=4)] | None = None
    more_layers: list[str] = []
    settings: dict[str, dict[str, Any]] = {}  # by model: what the study file sets of its `ModelSettings`
    choose: bool = False
    compact: bool = False

    _legend_rises = field_validator("legend")(rising)

    @field_validator("settings")
    @classmethod
    def _models_take_them(cls, tables: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        return {kind: checked_table(kind, table) for kind, table in tables.items()}

    @classmethod
    def implied_tables(cls, tables: dict[str, Any], analyses_named: list[str]) -> dict[str, Any]:
        """It is the analysis of a study that names none, and it comes with `[lightning]`."""
        if not analyses_named:
            return {cls.key: {}}
        return cls.as_foundation() if tables.get("lightning") else {}

    @classmethod
    def as_foundation(cls) -> dict[str, Any]:
        """The table of a study that needs the chance of fire only for something else."""
        return {cls.key: {"models": [BASELINE, INDEX, ADAPTIVE]}}

    def check(self, study: Study) -> None:
        study.layers_among(self.layers)
        study.layers_among(self.more_layers)
