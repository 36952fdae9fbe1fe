"""Planning the aircraft analysis, and what its build will cost."""

from firemap.analyses.aircraft.fitting.storing import build_aircraft
from firemap.analyses.aircraft.fitting.targets import read_targets
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.aircraft.summary import AircraftSummary
from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.occurrence.fitting.planning import PlannedOccurrence
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.protocol import Cost, Planned


class PlannedAircraft(Planned):
    def __init__(self, context: PlanContext) -> None:
        self.context = context
        self.settings = context.sources.study.settings(Aircraft)
        self.plan = context.plan_of(PlannedOccurrence).plan
        self.targets = read_targets(context.sources, self.settings, self.plan.has_weather)

    def cost(self) -> Cost:
        return Cost(seconds=(5 + 0.5 * self.context.million_cell_days) * len(self.settings.types))

    def build(self, context: BuildContext) -> AircraftSummary:
        predictors = Predictors(context.weather, self.plan)
        summary = build_aircraft(
            context.sources, predictors, self.targets, context.draft, context.manifest, context.stages, context.report
        )
        return AircraftSummary.model_validate(summary)
