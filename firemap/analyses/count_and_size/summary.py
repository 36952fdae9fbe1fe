"""This analysis's part of a manifest."""

from pydantic import ConfigDict

from firemap.store.summaries import Summary


class CountAndSizeSummary(Summary):
    key = "count_and_size"

    model_config = ConfigDict(extra="allow")


class SeasonSoFarSummary(Summary):
    key = "season_so_far"

    through: str  # the last date that it was fitted on
