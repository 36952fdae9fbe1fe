"""What this analysis offers to the pipeline, the command line and the menu."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from firemap.analyses.large_fires.settings import LargeFires
from firemap.analyses.protocol import Analysis, Page, Planned
from firemap.language import mark

if TYPE_CHECKING:
    from firemap.analyses.contexts import ForecastContext, PlanContext
    from firemap.analyses.protocol import Issuer
    from firemap.exports.tables import Table
    from firemap.store.results import Results


class LargeFiresAnalysis(Analysis):
    settings = LargeFires
    pages = (Page("Plan", "large-fires", mark("Large-fire potential"), "emergency_heat", "pages/plan/large_fires.py"),)

    def plan(self, context: PlanContext) -> Planned | None:
        from firemap.analyses.large_fires.fitting.planning import plan_large_fires

        return plan_large_fires(context)

    def tables(self) -> Mapping[str, Table]:
        from firemap.analyses.large_fires.tables import TABLES

        return TABLES

    def issuer(self, results: Results, held_out: bool) -> Issuer | None:
        from firemap.analyses.large_fires.fitting.issuing import make_issuer

        return make_issuer(results, held_out)

    def forecast(self, context: ForecastContext) -> None:
        from firemap.analyses.large_fires.fitting.issuing import write_forecast

        write_forecast(context)

    def describe(self, results: Results) -> Iterator[str]:
        from firemap.analyses.large_fires.printing import describe

        return describe(results)

    def forecast_columns(self, results: Results) -> Mapping[str, list[str]]:
        from firemap.analyses.large_fires.printing import chances_ahead

        return chances_ahead(results)
