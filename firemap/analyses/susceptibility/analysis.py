"""What this analysis offers to the pipeline, the command line and the menu."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from firemap.analyses.protocol import MAIN_VIEWS, Analysis, Page, Planned
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.language import mark

if TYPE_CHECKING:
    from firemap.analyses.contexts import PlanContext
    from firemap.exports.tables import Table
    from firemap.store.results import Results


class SusceptibilityAnalysis(Analysis):
    settings = Susceptibility
    builds_first = True
    pages = (Page("Plan", "evidence", mark("Belief and uncertainty"), "layers", "pages/plan/evidence.py", MAIN_VIEWS),)

    def plan(self, context: PlanContext) -> Planned:
        from firemap.analyses.susceptibility.fitting.planning import PlannedSusceptibility

        return PlannedSusceptibility(context)

    def tables(self) -> Mapping[str, Table]:
        from firemap.analyses.susceptibility.tables import TABLES

        return TABLES

    def describe(self, results: Results) -> Iterator[str]:
        from firemap.analyses.susceptibility.printing import describe

        return describe(results)
