"""One version of a results folder, as pages and exports read it."""

from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose
from firemap.names import ALL, BASELINE, OTHER
from firemap.store.arrays import MAP_CHUNKS
from firemap.store.current import JoinedFiles
from firemap.store.damage import damaged
from firemap.store.files import StoredFiles
from firemap.store.manifests import MANIFEST
from firemap.store.migrations import Manifest
from firemap.store.summaries import ForecastSummary, OccurrenceSummary, ReplaySummary, Summary

SomeSummary = TypeVar("SomeSummary", bound=Summary)


class Results:
    """A study's stored results. Small tables are read once; days x cells arrays are read by season."""

    def __init__(self, folder: Path, manifest: Manifest, is_listed: bool = True) -> None:
        """A draft has no listing to check its files against."""
        self.folder = folder
        self.manifest = manifest
        self.contents: Path = folder / manifest["contents"]
        try:
            self.study: dict[str, Any] = manifest["study"]
            self.name: str = self.study["name"]
            self.causes: list[str] = manifest["causes"]  # those that have models
            self.zones: list[str] = manifest["zones"]
        except KeyError as error:
            raise damaged(folder, MANIFEST) from error
        self.built = self  # without the days of any forecasts
        self._files = StoredFiles(folder, manifest, is_listed)
        self._summaries: dict[str, Any] = {}

    def __fspath__(self) -> str:
        return str(self.folder)

    # The stored files, as `StoredFiles` describes them

    def file(self, name: str) -> bytes:
        return self._files.file(name)

    def files_in(self, folder: str) -> list[str]:
        return self._files.files_in(folder)

    def has_table(self, name: str) -> bool:
        return self._files.has_file(f"{name}.parquet")

    def table(self, name: str) -> pd.DataFrame:
        if name in ("cells", "fires") and "region" not in self.study:
            raise InputError(
                f"This study is a bare table, so it has no table {name}.", remedy="Try burned_area_residuals."
            )
        return self._files.table(name)

    def model_table(self, model: str, name: str) -> pd.DataFrame:
        return self.table(f"models/{model}/{name}")

    def has_document(self, name: str) -> bool:
        return self._files.has_file(f"{name}.json")

    def document(self, name: str) -> Any:
        return self._files.document(name)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return self._files.arrays(name)

    def has_array(self, name: str) -> bool:
        return self._files.has_array(name)

    def part(self, name: str, selection: Any) -> np.ndarray:
        return self._files.part(name, selection)

    def array(self, name: str) -> np.ndarray:
        return self._files.array(name)

    # The manifest's summaries

    def has(self, kind: type[Summary]) -> bool:
        return kind.key in self.manifest

    def summary(self, kind: type[SomeSummary]) -> SomeSummary:
        if kind.key not in self._summaries:
            self._summaries[kind.key] = kind.model_validate(self._part_of_manifest(kind.key))
        return self._summaries[kind.key]

    def _part_of_manifest(self, key: str) -> dict[str, Any]:
        if key not in self.manifest:
            raise InputError(f"This study has no [{key}] table.", remedy="Add one to the study file, and build again.")
        return self.manifest[key]

    @property
    def occurrence(self) -> OccurrenceSummary:
        return self.summary(OccurrenceSummary)

    @property
    def has_daily_maps(self) -> bool:
        return self.has(OccurrenceSummary)

    def require_daily_maps(self) -> None:
        self.summary(OccurrenceSummary)

    # Forecasts

    @property
    def forecast(self) -> ForecastSummary | None:
        """How the latest forecast stands. None if there is none, or if a rebuilt study now reaches further."""
        if self.has(ForecastSummary) and self.summary(ForecastSummary).first:
            return self.summary(ForecastSummary)
        return None

    @property
    def has_input_log(self) -> bool:
        """Whether forecasts have been fed anything. A replay has no log, and can be made again."""
        return self.has(ForecastSummary) and not self.replay

    @property
    def has_issues(self) -> bool:
        """Whether any forecast has been issued."""
        return self.has(ForecastSummary) and self.summary(ForecastSummary).latest_issue is not None

    @property
    def replay(self) -> ReplaySummary | None:
        """None unless the issued forecasts come from replaying a test season."""
        return self.summary(ForecastSummary).replay if self.has(ForecastSummary) else None

    @cached_property
    def current(self) -> Self:
        """With the days of its forecasts, if it has any. Whatever compares models on the test seasons reads `built`."""
        if self.built is not self or not self.forecast:
            return self
        files = JoinedFiles(self._files, self.occurrence, self.forecast)
        manifest = self.manifest | {OccurrenceSummary.key: files.joined_summary().as_json()}
        current = type(self)(self.folder, manifest)
        current.built = self
        current._files = files
        return current

    def is_in_forecast_period(self, day: int) -> bool:
        """Whether a day lies in the forecast period, whose maps are by the operational models."""
        return isinstance(self._files, JoinedFiles) and day >= self._files.study_days

    def chunk_numbers(self) -> np.ndarray:
        """For each of `dates`, which of the stored chunks has its maps. The forecast period's count down from -1."""
        if not isinstance(self._files, JoinedFiles):
            return np.arange(len(self.dates)) // MAP_CHUNKS["date"]
        numbers = self._files.stored_days // MAP_CHUNKS["date"]
        is_of_study = np.arange(len(numbers)) < self._files.study_days
        return np.where(is_of_study, numbers, -1 - numbers)

    # Models and causes

    @property
    def models(self) -> list[str]:
        return self.occurrence.models

    def totals_fit(self, model: str) -> dict[str, np.ndarray]:
        """The step from cells to fires. An added model borrows the default's."""
        if model in self.occurrence.added:
            model = self.occurrence.default_model
        return self.arrays(f"models/{model}/totals")

    @property
    def parts(self) -> list[str]:
        """The causes that add up to all fires."""
        return self.manifest["parts"]

    @property
    def cause_choices(self) -> list[str]:
        return [ALL] if self.causes == [ALL] else [ALL, *self.causes]

    def parts_of(self, cause: str) -> list[str]:
        choose("cause", cause, dict.fromkeys([ALL, *self.parts]))
        return self.parts if cause == ALL else [cause]

    # Days and maps

    @cached_property
    def dates(self) -> np.ndarray:
        self.require_daily_maps()
        return self.array("daily/date").astype("datetime64[D]")

    @property
    def season(self) -> np.ndarray:
        """The season of each of `dates`."""
        self.require_daily_maps()
        return self.array("daily/season")

    def span(self, season: int) -> slice:
        """A season's place in `dates`, without the days after the latest one."""
        whole = self.whole_span(season)
        return slice(whole.start, min(whole.stop, self.occurrence.days))

    def whole_span(self, season: int) -> slice:
        choose("season", str(season), map(str, np.unique(self.season)))
        start, stop = np.searchsorted(self.season, [season, season + 1]).tolist()
        return slice(start, stop)

    @property
    def test_seasons(self) -> list[int]:
        first, last = self.study["period"]["test"]
        return list(range(first, last + 1))

    def counts(self, cause: str, days: slice) -> np.ndarray:
        """The fires of one of `causes` as days x cells, NaN where unknown."""
        return self.part("daily/fires", (self.causes.index(cause), days))

    def probability(self, model: str, cause: str, days: slice, cells: slice = slice(None)) -> np.ndarray:
        """The chance of at least one fire, as days x cells.

        Causes are taken to be independent, so P(A or B) = P(A) + P(B) (1 - P(A)).
        """
        choose("model", model, dict.fromkeys([*self.models, BASELINE]))
        first_part, *further_parts = self.parts_of(cause)
        of_any = self._probability_of_part(model, first_part, days, cells)
        for part in further_parts:
            of_any = of_any + self._probability_of_part(model, part, days, cells) * (1 - of_any)
        return np.asarray(of_any)

    def _probability_of_part(self, model: str, part: str, days: slice, cells: slice) -> np.ndarray:
        if part == OTHER:
            return self.part("daily/probability_of_other", (days, cells))
        return self.part(f"daily/{model}", (self.causes.index(part), days, cells))
