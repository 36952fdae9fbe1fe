"""What this analysis offers to the pipeline, the command line and the menu."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from firemap.analyses.fire_size.settings import FireSize
from firemap.analyses.protocol import SIZE_AND_AIRCRAFT, Analysis, Page, Planned, PlannedAlone
from firemap.language import mark

if TYPE_CHECKING:
    from firemap.analyses.contexts import PlanContext, TableContext
    from firemap.exports.tables import Table
    from firemap.store.results import Results


class FireSizeAnalysis(Analysis):
    settings = FireSize
    builds_first = True
    pages = (
        Page("Plan", "size", mark("Fire size"), "local_fire_department", "pages/plan/fire_size.py"),
        Page(
            "Evaluate",
            "burned-area",
            mark("Burned area"),
            "square_foot",
            "pages/evaluate/burned_area.py",
            SIZE_AND_AIRCRAFT,
        ),
    )

    def plan(self, context: PlanContext) -> Planned:
        from firemap.analyses.fire_size.fitting.planning import PlannedFireSize

        return PlannedFireSize(context)

    def tables(self) -> Mapping[str, Table]:
        from firemap.analyses.fire_size.tables import TABLES

        return TABLES

    def describe(self, results: Results) -> Iterator[str]:
        from firemap.analyses.fire_size.printing import describe

        return describe(results)

    def plan_alone(self, context: TableContext) -> PlannedAlone:
        from firemap.analyses.fire_size.fitting.planning import PlannedTableOfSizes

        return PlannedTableOfSizes(context)
