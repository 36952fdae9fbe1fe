"""Planning the joint analysis of count and size, and what its build will cost."""

from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.count_and_size.fitting import so_far
from firemap.analyses.count_and_size.fitting.seasons import variants
from firemap.analyses.count_and_size.fitting.storing import build_count_and_size, plan_seasons
from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.analyses.count_and_size.summary import CountAndSizeSummary, SeasonSoFarSummary
from firemap.analyses.protocol import Cost, Planned

SECONDS_A_FIT = 12


class PlannedCountAndSize(Planned):
    def __init__(self, context: PlanContext) -> None:
        self.settings = context.sources.study.settings(CountAndSize)
        self.seasons = plan_seasons(context.sources, self.settings)

    def cost(self) -> Cost:
        return Cost(seconds=SECONDS_A_FIT * len(self.seasons) * len(variants(self.settings)), gigabytes=0.5)

    def build(self, context: BuildContext) -> CountAndSizeSummary:
        summary = build_count_and_size(
            context.sources, self.settings, context.weather, context.contents, context.stages, context.report
        )
        return CountAndSizeSummary.model_validate(summary)

    def finish(self, context: BuildContext) -> SeasonSoFarSummary | None:
        """A season that is still going on is fitted last, so that it has the fires that came with forecasts."""
        results = context.results()
        if not so_far.is_going_on(results):
            return None
        tables = so_far.fit_so_far(results, None, context.report)
        return SeasonSoFarSummary.model_validate(so_far.write_so_far(tables, context.contents))
