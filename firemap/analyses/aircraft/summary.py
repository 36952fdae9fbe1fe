"""This analysis's part of a manifest."""

from pydantic import ConfigDict

from firemap.store.summaries import Summary


class AircraftSummary(Summary):
    key = "aircraft"

    model_config = ConfigDict(extra="allow")
