"""The study file's `[large_fires]`."""

from typing import Any

from firemap.analyses.occurrence.settings import Occurrence
from firemap.study.base import AnalysisSettings, Hectares


class LargeFires(AnalysisSettings):
    key = "large_fires"
    is_on_by_default = True
    uses_weather = False  # beyond what the daily maps read

    enabled: bool = True
    size_ha: Hectares | None = None  # by default chosen from the training fires

    @classmethod
    def implied_tables(cls, tables: dict[str, Any], analyses_named: list[str]) -> dict[str, Any]:
        """Every study gets it, to run if there are daily maps. Asking for it brings those too."""
        stated = tables.get(cls.key)
        if isinstance(stated, dict) and stated.get("enabled", True):
            return Occurrence.as_foundation()
        return {cls.key: {}}
