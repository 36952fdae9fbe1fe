"""What this analysis offers to the pipeline, the command line and the menu."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from firemap.analyses.occurrence.settings import Occurrence
from firemap.analyses.protocol import FORECAST_CHECKS, MAIN_VIEWS, MODEL_CHECKS, Analysis, Page, Planned
from firemap.language import mark

if TYPE_CHECKING:
    from firemap.analyses.contexts import PlanContext
    from firemap.exports.tables import Table
    from firemap.store.results import Results


class OccurrenceAnalysis(Analysis):
    settings = Occurrence
    pages = (
        Page("Plan", "latest", mark("Briefing"), "today", "pages/plan/briefing.py"),
        Page("Plan", "map", mark("Daily map"), "map", "pages/plan/daily_map.py", MAIN_VIEWS),
        Page("Evaluate", "totals", mark("Observed and predicted"), "bar_chart", "pages/evaluate/totals.py", MAIN_VIEWS),
        Page("Evaluate", "scores", mark("Scores"), "balance", "pages/evaluate/scores.py", MAIN_VIEWS),
        Page("Evaluate", "ahead", mark("Days ahead"), "date_range", "pages/evaluate/ahead.py", FORECAST_CHECKS),
        Page(
            "Evaluate",
            "curves",
            mark("Calibration and ranking"),
            "show_chart",
            "pages/evaluate/curves.py",
            MODEL_CHECKS,
        ),
        Page("Evaluate", "misses", mark("Misses"), "troubleshoot", "pages/evaluate/misses.py", MODEL_CHECKS),
        Page(
            "Evaluate", "learned", mark("What models learned"), "psychology", "pages/evaluate/learned.py", MODEL_CHECKS
        ),
    )

    def plan(self, context: PlanContext) -> Planned:
        from firemap.analyses.occurrence.fitting.planning import PlannedOccurrence

        return PlannedOccurrence(context)

    def tables(self) -> Mapping[str, Table]:
        from firemap.analyses.occurrence.tables import TABLES

        return TABLES

    def describe(self, results: Results) -> Iterator[str]:
        from firemap.analyses.occurrence.printing import describe

        return describe(results)
