"""Planning the joint analysis of count and size, and what its build will cost."""

from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.count_and_size.fitting import so_far
from firemap.analyses.count_and_size.fitting.seasons import require_numpyro
from firemap.analyses.count_and_size.fitting.storing import build_count_and_size
from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.analyses.count_and_size.summary import CountAndSizeSummary, SeasonSoFarSummary
from firemap.analyses.protocol import Cost, Planned
from firemap.errors import InputError, choose
from firemap.sources.reading import Sources
from firemap.weather.fields import check_predictors

SECONDS_PER_FIT = 12
MOST_ZONES = 40
USUAL_COVARIATES = ("temp", "rain", "isi", "bui")


class PlannedCountAndSize(Planned):
    def __init__(self, context: PlanContext) -> None:
        sources = context.sources
        self.settings = sources.study.settings(CountAndSize)
        require_numpyro()
        self.covariates = _covariates(sources, self.settings)
        self.years = _years(sources, self.settings)
        _check_zones_and_sizes(sources)
        wanted_causes = dict.fromkeys(self.settings.causes or sources.causes)
        self.causes = [choose("cause", cause, sources.causes) for cause in wanted_causes]

    def cost(self) -> Cost:
        fits = len(self.causes) * len(self.years) * len(self.settings.variants)
        return Cost(seconds=SECONDS_PER_FIT * fits, gigabytes=0.5)

    def build(self, context: BuildContext) -> CountAndSizeSummary:
        return build_count_and_size(context, self.settings, self.causes, self.years, self.covariates)

    def finish(self, context: BuildContext) -> SeasonSoFarSummary | None:
        """A season that is still going on is fitted last, so that it has the fires that came with forecasts."""
        results = context.results()
        if not so_far.is_going_on(results):
            return None
        return so_far.fit_so_far(results, None, context.report).write(context.contents)


def _covariates(sources: Sources, settings: CountAndSize) -> list[str]:
    check_predictors(settings.weather or [], sources.weather, "count_and_size")
    if settings.weather is not None:
        return settings.weather
    available = sources.weather.variables if sources.weather else []
    return [name for name in USUAL_COVARIATES if name in available]


def _years(sources: Sources, settings: CountAndSize) -> list[int]:
    calendar = sources.calendar
    years = [year for year in calendar.used if sources.whole_days[calendar.span(year)].any()]
    if settings.seasons:
        first, last = settings.seasons
        years = [year for year in years if first <= year <= last]
    if not years:
        study_seasons = f"The study's run from {calendar.used[0]} to {calendar.used[-1]}."
        raise InputError(
            f"None of the seasons chosen for count and size has fire records. {study_seasons}",
            setting="count_and_size.seasons",
            action="Check",
            wording=f"count_and_size.seasons has no season with fire records. {study_seasons}",
        )
    if len(settings.variants) > 1 and set(years).isdisjoint(calendar.train):
        raise InputError(
            "WAIC chooses among the candidates on training seasons, and none is chosen for count and size.",
            setting="count_and_size.seasons",
            action="Check",
            wording="WAIC chooses among the candidates on training seasons, so count_and_size.seasons needs one.",
        )
    return years


def _check_zones_and_sizes(sources: Sources) -> None:
    zones = len(sources.land.zone_names)
    if zones > MOST_ZONES:
        raise InputError(
            f"There are {zones} zones; [count_and_size] takes up to {MOST_ZONES}.", remedy="Use larger ones."
        )
    if sources.fires["size_ha"].isna().all():
        remedy = 'Name their column under [fires], as in columns = { size = "..." }.'
        raise InputError(
            "The analysis of count and size needs sizes.",
            setting="fires.columns.size",
            remedy=remedy,
            wording=f"[count_and_size] needs sizes. {remedy}",
        )
