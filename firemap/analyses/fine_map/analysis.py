"""What this analysis offers to the pipeline, the command line and the menu."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from firemap.analyses.fine_map.settings import FineMap
from firemap.analyses.protocol import Analysis, Planned

if TYPE_CHECKING:
    from firemap.analyses.contexts import PlanContext
    from firemap.exports.tables import Table
    from firemap.store.results import Results


class FineMapAnalysis(Analysis):
    settings = FineMap

    def plan(self, context: PlanContext) -> Planned:
        from firemap.analyses.fine_map.fitting.planning import PlannedFineMap

        return PlannedFineMap(context)

    def tables(self) -> Mapping[str, Table]:
        from firemap.analyses.fine_map.tables import TABLES

        return TABLES

    def describe(self, results: Results) -> Iterator[str]:
        from firemap.analyses.fine_map.printing import describe

        return describe(results)
