"""This analysis's part of a manifest."""

from pydantic import ConfigDict

from firemap.store.summaries import Summary


class FireSizeSummary(Summary):
    key = "burned_area"

    model_config = ConfigDict(extra="allow")
