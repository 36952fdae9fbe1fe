"""Whether a study gets large-fire potential, and from which size."""

import numpy as np

from firemap.analyses.contexts import BuildContext, PlanContext
from firemap.analyses.large_fires.fitting.history import History, learned_days
from firemap.analyses.large_fires.fitting.storing import build_large_fires
from firemap.analyses.large_fires.settings import LargeFires
from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.analyses.occurrence.fitting.planning import PlannedOccurrence
from firemap.analyses.protocol import Cost, Planned
from firemap.errors import InputError

ROUND_SIZES_HA = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
DEFAULT_SHARE = 0.03  # of the training fires, at least, reach the default size
FEWEST_FOR_DEFAULT = 30  # large training fires
FEWEST_FOR_STATED = 5
SECONDS_PER_MILLION_CELL_DAYS = 0.4


class PlannedLargeFires(Planned):
    def __init__(self, context: PlanContext, size_ha: float) -> None:
        self.million_cell_days = context.million_cell_days
        self.occurrence = context.plan_of(PlannedOccurrence)
        self.size_ha = size_ha

    def cost(self) -> Cost:
        return Cost(seconds=SECONDS_PER_MILLION_CELL_DAYS * self.million_cell_days)

    def build(self, context: BuildContext) -> LargeFireSummary:
        occurrence = context.results().occurrence
        model = occurrence.refit.model if occurrence.refit else occurrence.default_model
        fits = self.occurrence.issuing_fits.values()

        def chance_of_fire(season: int) -> np.ndarray:
            return np.array([fitted.probability(fitted.output(season)) for fitted in fits])

        plan = self.occurrence.plan
        layers = np.column_stack([predictor.values for predictor in plan.static])
        history = History(context.sources, context.weather, plan.has_weather, layers, chance_of_fire, self.size_ha)
        context.report("Fitting the large-fire potential")
        return build_large_fires(history, model, occurrence.refit, context.contents)


def plan_large_fires(context: PlanContext) -> PlannedLargeFires | None:
    sources = context.sources
    settings = sources.study.settings(LargeFires)
    if not (settings.enabled and sources.study.has_daily_maps):
        return None
    calendar = sources.calendar
    is_learned = learned_days(calendar, calendar.train) & context.plan_of(PlannedOccurrence).plan.has_weather
    training_fires = sources.fires[is_learned[sources.fires["day"]] & sources.known_fires]
    sizes = training_fires["size_ha"].dropna().to_numpy()

    if settings.size_ha:
        _require_large_fires(sizes, settings.size_ha)
        return PlannedLargeFires(context, settings.size_ha)
    if size_ha := default_size(sizes):
        return PlannedLargeFires(context, size_ha)
    if len(sizes):
        sources.audit.notes.append(
            f"There is no large-fire potential, since fewer than {FEWEST_FOR_DEFAULT} training fires reached "
            f"{ROUND_SIZES_HA[0]} ha. To have it all the same, give size_ha under [large_fires]."
        )
    return None


def default_size(sizes: np.ndarray) -> float | None:
    """The largest round size that enough of the training fires reached.

    >>> default_size(np.arange(2000) / 10), default_size(np.array([500.0, 900.0]))
    (100, None)
    """
    enough = max(FEWEST_FOR_DEFAULT, DEFAULT_SHARE * len(sizes))
    return max((size_ha for size_ha in ROUND_SIZES_HA if (sizes >= size_ha).sum() >= enough), default=None)


def _require_large_fires(sizes: np.ndarray, size_ha: float) -> None:
    if not len(sizes):
        raise InputError(
            "[large_fires] needs sizes, and no training fire has one.",
            setting="fires.columns.size",
            remedy='Name their column under [fires], as in columns = { size = "..." }.',
        )
    large_fires = (sizes >= size_ha).sum()
    if large_fires < FEWEST_FOR_STATED:
        raise InputError(
            f"Only {large_fires} of the training fires reached {size_ha:g} ha, and [large_fires] needs "
            f"{FEWEST_FOR_STATED}. The largest was {sizes.max():g} ha.",
            setting="large_fires.size_ha",
            remedy="Give a smaller size_ha, or leave it out.",
        )
