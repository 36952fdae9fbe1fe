"""The study file's `[fine_map]`."""

from typing import Any

from firemap.analyses.occurrence.settings import Occurrence
from firemap.study import Study
from firemap.study.base import AnalysisSettings

PIXEL_KM = 1


class FineMap(AnalysisSettings):
    key = "fine_map"
    uses_weather = False

    enabled: bool = True
    layers: list[str] | None = None

    @classmethod
    def implied_tables(cls, tables: dict[str, Any], analyses_named: list[str]) -> dict[str, Any]:
        """It comes with daily maps, and asks for them if the study names nothing else."""
        if analyses_named == [cls.key]:
            return {Occurrence.key: {}}
        if cls.key in analyses_named:
            return Occurrence.as_foundation()
        return {cls.key: {}} if Occurrence.key in tables else {}

    def check(self, study: Study) -> None:
        study.layers_among(self.layers)
