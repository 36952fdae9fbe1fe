"""This analysis's part of a manifest."""

from pydantic import ConfigDict

from firemap.store.summaries import Summary


class SusceptibilitySummary(Summary):
    key = "susceptibility"

    model_config = ConfigDict(extra="allow")
