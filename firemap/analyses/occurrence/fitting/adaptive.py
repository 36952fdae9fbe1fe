"""The stage files of a stored adaptive fit's later seasons."""

from collections.abc import Mapping
from pathlib import Path

from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.models.adaptive.following import Follower
from firemap.analyses.occurrence.models.adaptive.seasons import AdaptiveParameters
from firemap.store.stages import Stages


def follow(fitted: Fitted, cause: str, seasons: list[int], stages: Stages) -> Mapping[int, Path]:
    return Follower(fitted, cause, AdaptiveParameters.from_arrays(fitted.whole)).follow(seasons, stages)
