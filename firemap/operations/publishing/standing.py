"""Whether a published briefing is today's, and what else its reader must be told first."""

from dataclasses import replace
from typing import Literal

from firemap.language import tr
from firemap.operations.briefing import parts
from firemap.operations.briefing.content import Briefing

Status = Literal["current", "stale", "early", "past", "replay", "no_forecast"]


def status_of(briefing: Briefing) -> Status:
    status = briefing.morning.status
    if briefing.results.replay:
        return "replay"
    if briefing.morning.is_past:
        return "past"
    if status.issued is None:
        return "no_forecast"
    if status.issued == status.today:
        return "current"
    return "stale" if status.issued < status.today else "early"


def warnings_of(briefing: Briefing) -> list[str]:
    """The sheet's, after what its heading says of simulated data and of a past issue."""
    simulated = tr("Simulated data, not a real forecast.") if briefing.results.study["simulated"] else ""
    past = parts.mark_of_the_past(replace(briefing, as_then=False))
    sentences = [simulated, past, *parts.warnings(briefing)]
    return [sentence for sentence in sentences if sentence]


def labels_of(briefing: Briefing) -> dict[str, str]:
    """What a map's file says about itself."""
    status = briefing.morning.status
    labels = {"study": briefing.results.name, "status": status_of(briefing), "model": briefing.model}
    if status.issued is not None:
        labels |= {"issued": str(status.issued), "revision": str(status.revision)}
    if warnings := warnings_of(briefing):
        labels["warning"] = " ".join(warnings)
    return labels
