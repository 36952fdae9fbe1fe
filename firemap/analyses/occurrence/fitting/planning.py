"""Planning the occurrence analysis, and what its build will cost."""

from collections.abc import Mapping

import numpy as np

from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.occurrence.fitting.added import attach
from firemap.analyses.occurrence.fitting.candidates import list_candidates, with_study_index
from firemap.analyses.occurrence.fitting.carrying_over import CarriedModel, Rebuild, carried_over
from firemap.analyses.occurrence.fitting.choosing import ByCause, fit_models
from firemap.analyses.occurrence.fitting.predictors import Predictors, plan_predictors
from firemap.analyses.occurrence.fitting.storing import store_models
from firemap.analyses.occurrence.fitting.strikes import study_strikes
from firemap.analyses.occurrence.settings import Occurrence
from firemap.analyses.protocol import Cost, Planned
from firemap.names import STRIKES
from firemap.sources.replaced import has_same_cells
from firemap.store.results import Results
from firemap.store.summaries import OccurrenceSummary

MOST_THOUSAND_FIRES = 60  # more cost no more time
VARIABLES_THAT_DOUBLE_THE_TIME = 20
STRIKES_SECONDS_PER_MILLION_CELL_DAYS = 2
GIGABYTES_PER_MILLION_CELL_DAYS_OF_A_SEASON = 0.3
GIGABYTES_PER_MILLION_VALUES_HELD = 0.006


class PlannedOccurrence(Planned):
    def __init__(self, context: PlanContext) -> None:
        self.context = context
        self.sources = context.sources
        self.settings = self.sources.study.settings(Occurrence)
        candidates = list_candidates(self.settings, context.classifiers)
        self.candidates = with_study_index(candidates, self.sources, self.settings)
        self.plan = plan_predictors(self.sources, self.settings, self.candidates)
        self.strikes = study_strikes(self.sources) if self.sources.study.lightning else None
        self.carried: dict[str, CarriedModel] = {}
        self.issuing_fits: ByCause = {}  # once built: of the model that issues forecasts, for analyses that rest on it

    def cost(self) -> Cost:
        sources = self.sources
        models = [candidate.model for candidate in self.candidates]
        million_cell_days = self.context.million_cell_days
        thousand_fires = min(self.context.training_fires / 1000, MOST_THOUSAND_FIRES)
        variables = len(sources.weather.variables) if sources.weather else 0

        seconds = 0.0
        for model in models:
            seconds += model.cost.seconds_per_million_cell_days * million_cell_days * len(sources.causes)
            seconds += model.cost.seconds_per_thousand_fires * thousand_fires
        seconds *= 1 + variables / VARIABLES_THAT_DOUBLE_THE_TIME
        if self.strikes:
            seconds += STRIKES_SECONDS_PER_MILLION_CELL_DAYS * million_cell_days

        season_cell_days = len(sources.land.grid) * sources.calendar.longest_season
        gigabytes = GIGABYTES_PER_MILLION_CELL_DAYS_OF_A_SEASON * season_cell_days / 1e6
        if any(model.holds_all_seasons for model in models):
            gigabytes += GIGABYTES_PER_MILLION_VALUES_HELD * million_cell_days * (1 + variables)
        return Cost(seconds, gigabytes)

    def cell_columns(self) -> Mapping[str, np.ndarray]:
        _share_inside, *of_layers = self.plan.static
        return {predictor.name: predictor.values for predictor in of_layers}

    def keep_from(self, replaced: Results, context: BuildContext) -> None:
        if not replaced.has_daily_maps:
            return
        sources = self.sources
        is_tested = ~sources.calendar.is_train
        models = [candidate.name for candidate in self.candidates]
        if self.strikes:
            models.append(STRIKES)
        rebuild = Rebuild(
            models=models,
            causes=sources.study.fires.causes,
            test_dates=sources.calendar.dates[is_tested],
            is_scored=sources.known_cells(is_tested) & self.plan.has_weather[is_tested, None],
            has_same_cells=has_same_cells(replaced, sources, context.cells, ["lat", "lon"]),
        )
        self.carried = carried_over(replaced, rebuild)

    def build(self, context: BuildContext) -> OccurrenceSummary:
        predictors = Predictors(context.weather, self.plan)
        models = fit_models(context, predictors, self.candidates, self.settings.choose, self.strikes)
        summary = store_models(context, predictors, models, self.settings, self.strikes)
        self.issuing_fits = models.asked_for[summary.refit.model if summary.refit else summary.default_model]
        for name, carried in self.carried.items():
            summary = attach(context.results(summary), name, carried.probability, carried.origin)
        return summary
