"""Planning the analysis of fire size, and what its build will cost."""

from pathlib import Path

from firemap.analyses.contexts import BuildContext, PlanContext, TableContext
from firemap.analyses.fire_size.fitting.fires import fires_of_study, fires_of_table
from firemap.analyses.fire_size.fitting.storing import build_fire_size
from firemap.analyses.fire_size.settings import FireSize
from firemap.analyses.fire_size.summary import FireSizeSummary
from firemap.analyses.occurrence.settings import Occurrence
from firemap.analyses.protocol import Cost, Planned, PlannedAlone
from firemap.errors import InputError

SECONDS_TO_START = 5
FIRES_A_SECOND = 1000


def _cost(fires: int) -> Cost:
    return Cost(seconds=SECONDS_TO_START + fires / FIRES_A_SECOND)


class PlannedFireSize(Planned):
    def __init__(self, context: PlanContext) -> None:
        self.context = context
        self.settings = context.sources.study.settings(FireSize)

    def cost(self) -> Cost:
        return _cost(self.context.training_fires)

    def build(self, context: BuildContext) -> FireSizeSummary:
        sources = context.sources
        study = sources.study
        if self.settings.path:
            fires = fires_of_table(self.settings, sources.files, sources.audit, study.seed)
        else:
            fires = fires_of_study(sources, self.settings, context.weather)
        compact = study.has(Occurrence) and study.settings(Occurrence).compact

        def write() -> FireSizeSummary:
            return build_fire_size(fires, self.settings, study.seed, compact, context.contents, context.report)

        return context.staged(FireSizeSummary, [vars(fires), self.settings.model_dump(), study.seed, compact], write)


class PlannedTableOfSizes(PlannedAlone):
    def __init__(self, context: TableContext) -> None:
        self.context = context
        self.settings = context.study.settings(FireSize)
        if not self.settings.path:
            raise InputError(
                "it names no fires.",
                setting="burned_area.path",
                wording="give burned_area.path, or else the tables [region], [period] and [fires].",
            )
        self.fires = fires_of_table(self.settings, context.files, context.audit, context.study.seed)
        is_training = self.fires.is_training
        self.description = f"{is_training.sum():,} fires to train on, and {(~is_training).sum():,} to test on."

    def cost(self) -> Cost:
        return _cost(len(self.fires.records))

    def build(self, contents: Path) -> FireSizeSummary:
        seed = self.context.study.seed
        report = self.context.report
        return build_fire_size(self.fires, self.settings, seed, compact=False, contents=contents, report=report)
