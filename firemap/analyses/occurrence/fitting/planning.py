"""Planning the occurrence analysis, and what its build will cost."""

from collections.abc import Mapping

import numpy as np

from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.occurrence.fitting import added
from firemap.analyses.occurrence.fitting.candidates import list_candidates
from firemap.analyses.occurrence.fitting.predictors import Predictors, plan_predictors
from firemap.analyses.occurrence.fitting.storing import build_occurrence
from firemap.analyses.occurrence.fitting.strikes import study_strikes
from firemap.analyses.occurrence.models.learner import Learner
from firemap.analyses.occurrence.settings import Occurrence
from firemap.analyses.protocol import Cost, Planned
from firemap.names import STRIKES
from firemap.sources.replaced import has_same_cells
from firemap.store.results import Results
from firemap.store.summaries import AddedModel, OccurrenceSummary

# Seconds on two cores for each cause: for a million cell-days, and for a thousand training fires.
COSTS = {
    "constant": (0.1, 0),
    "climatology": (0.15, 0),
    "logistic": (0.5, 0),
    "gam": (0.3, 0),
    "bagged_trees": (3, 0.7),
    "random_forest": (3, 0.4),
    "neural_nets": (2, 3),
    "adaptive": (1.7, 3),
}


class PlannedOccurrence(Planned):
    def __init__(self, context: PlanContext) -> None:
        self.context = context
        self.sources = context.sources
        self.settings = self.sources.study.settings(Occurrence)
        self.candidates = list_candidates(self.settings, context.classifiers)
        self.plan = plan_predictors(self.sources, self.settings, self.candidates)
        self.strikes = study_strikes(self.sources) if self.sources.study.lightning else None
        self.added: dict[str, tuple[np.ndarray, AddedModel]] = {}

    def cost(self) -> Cost:
        sources = self.sources
        millions = self.context.million_cell_days
        thousand_fires = min(self.context.training_fires / 1000, 60)
        variables = len(sources.weather.variables) if sources.weather else 0
        seconds = 0.0
        for candidate in self.candidates:
            by_cell_days, by_fires = COSTS[candidate.kind]
            seconds += by_cell_days * millions * len(sources.causes) + by_fires * thousand_fires
        seconds *= 1 + variables / 20
        if self.strikes:
            seconds += 2 * millions
        gigabytes = 0.3 * len(sources.land.grid) * sources.calendar.longest_season / 1e6
        if any(isinstance(candidate.model, Learner) for candidate in self.candidates):  # they hold all seasons
            gigabytes += 0.006 * millions * (1 + variables)
        return Cost(seconds, gigabytes)

    def cell_columns(self) -> Mapping[str, np.ndarray]:
        return {predictor.name: predictor.values for predictor in self.plan.static[1:]}

    def keep_from(self, replaced: Results, context: BuildContext) -> None:
        sources = self.sources
        is_tested = ~sources.calendar.is_train
        needed = sources.known_cells(is_tested) & self.plan.has_weather[is_tested, None]
        taken = [candidate.name for candidate in self.candidates]
        if self.strikes:
            taken.append(STRIKES)
        same_cells = replaced.has_daily_maps and has_same_cells(replaced, sources, context.cells, ["lat", "lon"])
        test_dates = sources.calendar.dates[is_tested]
        self.added = added.carried_over(replaced, test_dates, needed, sources.study.fires.causes, same_cells, taken)

    def build(self, context: BuildContext) -> OccurrenceSummary:
        predictors = Predictors(context.weather, self.plan)
        summary = build_occurrence(
            self.sources,
            predictors,
            self.settings,
            self.candidates,
            self.strikes,
            context.contents,
            context.stages,
            context.report,
        )
        for name, (probability, origin) in self.added.items():
            summary = added.attach(context.results(summary), name, probability, origin)
        return summary
