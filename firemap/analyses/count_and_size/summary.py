"""This analysis's parts of a manifest."""

from firemap.analyses.count_and_size.settings import Variant
from firemap.store.summaries import Summary


class CountAndSizeSummary(Summary):
    key = "count_and_size"

    models: dict[str, Variant]  # by cause: the variant that was chosen
    weather: list[str]  # the covariates
    tables: list[str]  # those by season that were written. Most need a fit that converged


class SeasonSoFarSummary(Summary):
    key = "season_so_far"

    through: str  # the last date that it was fitted on
