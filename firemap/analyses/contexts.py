"""What the pipeline hands to an analysis at each step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from firemap.analyses.outlook import Outlook
from firemap.analyses.protocol import Planned
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.sources.reading import Sources
from firemap.sources.season_weather import SeasonWeather
from firemap.store.arrays import ArrayWriter
from firemap.store.folder import Draft
from firemap.store.results import Results
from firemap.store.stages import Arrays, Stages
from firemap.store.summaries import Summary
from firemap.study import TableStudy

if TYPE_CHECKING:
    from firemap.analyses.occurrence.fitting.predictors import Predictors

Report = Callable[[str], None]
SomePlan = TypeVar("SomePlan", bound=Planned)
SomeSummary = TypeVar("SomeSummary", bound=Summary)


@dataclass(frozen=True)
class PlanContext:
    sources: Sources
    classifiers: Mapping[str, Any]  # scikit-learn classifiers that were passed from Python
    planned: dict[str, Planned] = field(default_factory=dict)  # by key: the analyses before this one

    def plan_of(self, kind: type[SomePlan]) -> SomePlan:
        return next(planned for planned in self.planned.values() if isinstance(planned, kind))

    @property
    def million_cell_days(self) -> float:
        return len(self.sources.land.grid) * len(self.sources.calendar.dates) / 1e6

    @property
    def training_fires(self) -> int:
        return int(self.sources.calendar.is_train[self.sources.fires["day"]].sum())


@dataclass(frozen=True)
class TableContext:
    """For a study with no region."""

    study: TableStudy
    files: Files
    audit: Audit
    report: Report


@dataclass(frozen=True)
class BuildContext:
    sources: Sources
    weather: SeasonWeather
    cells: pd.DataFrame
    draft: Draft
    manifest: dict[str, Any]  # so far
    stages: Stages
    report: Report

    @property
    def contents(self) -> Path:
        """The folder to write in."""
        return self.draft.contents

    def results(self, *summaries: Summary) -> Results:
        """All that has been written so far, with any summaries that the manifest does not have yet."""
        return self.draft.results(self.manifest | {summary.key: summary.as_json() for summary in summaries})

    def staged(self, kind: type[SomeSummary], inputs: list[object], write: Callable[[], SomeSummary]) -> SomeSummary:
        """Call `write`, unless an earlier build did with the same `inputs`. They must cover all that it depends on."""
        notes = self.sources.audit.notes
        stored = self.stages.write(kind.key, inputs, self.contents, notes, lambda: write().as_json())
        return kind.model_validate(stored)


@dataclass(frozen=True)
class ForecastContext:
    results: Results  # as they were built
    predictors: "Predictors"  # of the days after the study
    daily: ArrayWriter
    folder: Path
    first_day: int  # of those days, the first whose maps are stored
    outlook: Outlook | None  # None if no day from the morning on has a map
    issued: Arrays  # what the analysis's issuer made of it
