"""Planning the aircraft analysis, and what its build will cost."""

from firemap.analyses.aircraft.fitting.storing import build_aircraft
from firemap.analyses.aircraft.fitting.targets import read_targets
from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.aircraft.summary import AircraftSummary
from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.occurrence.fitting.planning import PlannedOccurrence
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.protocol import Cost, Planned

# For each type of aircraft.
SECONDS_TO_FIT = 11  # once to be scored, and again for forecasts
SECONDS_PER_MILLION_CELL_DAYS = 0.5


class PlannedAircraft(Planned):
    def __init__(self, context: PlanContext) -> None:
        self.million_cell_days = context.million_cell_days
        self.occurrence_plan = context.plan_of(PlannedOccurrence).plan
        settings = context.sources.study.settings(Aircraft)
        self.targets = read_targets(context.sources, settings, self.occurrence_plan.has_weather)

    def cost(self) -> Cost:
        seconds_per_type = SECONDS_TO_FIT + SECONDS_PER_MILLION_CELL_DAYS * self.million_cell_days
        return Cost(seconds=seconds_per_type * len(self.targets.types))

    def build(self, context: BuildContext) -> AircraftSummary:
        return build_aircraft(context, Predictors(context.weather, self.occurrence_plan), self.targets)
