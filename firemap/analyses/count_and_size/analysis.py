"""What this analysis offers to the pipeline, the command line and the menu."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.analyses.protocol import SIZE_AND_AIRCRAFT, Analysis, Page, Planned
from firemap.language import mark

if TYPE_CHECKING:
    from firemap.analyses.contexts import PlanContext
    from firemap.exports.tables import Table
    from firemap.store.results import Results


class CountAndSizeAnalysis(Analysis):
    settings = CountAndSize
    pages = (
        Page(
            "Evaluate",
            "count-and-size",
            mark("Count and size"),
            "link",
            "pages/evaluate/count_and_size.py",
            SIZE_AND_AIRCRAFT,
        ),
    )

    def plan(self, context: PlanContext) -> Planned:
        from firemap.analyses.count_and_size.fitting.planning import PlannedCountAndSize

        return PlannedCountAndSize(context)

    def tables(self) -> Mapping[str, Table]:
        from firemap.analyses.count_and_size.tables import TABLES

        return TABLES

    def describe(self, results: Results) -> Iterator[str]:
        from firemap.analyses.count_and_size.printing import describe

        return describe(results)
