"""What this analysis offers to the pipeline, the command line and the menu."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.protocol import SIZE_AND_AIRCRAFT, Analysis, Page, Planned
from firemap.language import mark

if TYPE_CHECKING:
    from firemap.analyses.contexts import ForecastContext, PlanContext
    from firemap.analyses.protocol import SIZE_AND_AIRCRAFT, Issuer
    from firemap.exports.tables import Table
    from firemap.store.results import Results


class AircraftAnalysis(Analysis):
    settings = Aircraft
    pages = (
        Page("Plan", "aircraft", mark("Aircraft"), "flight", "pages/plan/aircraft.py"),
        Page("Evaluate", "targets", mark("Aircraft targets"), "target", "pages/evaluate/targets.py", SIZE_AND_AIRCRAFT),
    )

    def plan(self, context: PlanContext) -> Planned:
        from firemap.analyses.aircraft.fitting.planning import PlannedAircraft

        return PlannedAircraft(context)

    def tables(self) -> Mapping[str, Table]:
        from firemap.analyses.aircraft.tables import TABLES

        return TABLES

    def describe(self, results: Results) -> Iterator[str]:
        from firemap.analyses.aircraft.printing import describe

        return describe(results)

    def issuer(self, results: Results, held_out: bool) -> Issuer:
        from firemap.analyses.aircraft.fitting.issuing import TargetIssuer

        return TargetIssuer(results, held_out)

    def forecast(self, context: ForecastContext) -> None:
        from firemap.analyses.aircraft.fitting.forecast import write_forecast

        write_forecast(context)

    def forecast_columns(self, results: Results) -> Mapping[str, list[str]]:
        from firemap.analyses.aircraft.printing import expected_targets

        return expected_targets(results)
