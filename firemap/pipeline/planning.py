"""All that is read and checked before a build writes anything."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firemap.analyses.aircraft.fitting.targets import AircraftTargets, read_targets
from firemap.analyses.count_and_size.fitting.storing import plan_seasons
from firemap.analyses.occurrence.fitting.candidates import Candidate, list_candidates
from firemap.analyses.occurrence.fitting.predictors import plan_predictors
from firemap.analyses.occurrence.fitting.strikes import Strikes, study_strikes
from firemap.analyses.occurrence.models.dataset import Plan
from firemap.analyses.susceptibility.fitting.storing import plan_pixels
from firemap.errors import InputError
from firemap.geography.pixels import Pixels
from firemap.sources.reading import Sources, read_sources
from firemap.study import Study
from firemap.weather.checks.verdicts import Verdict


@dataclass(frozen=True)
class Planned:
    sources: Sources
    candidates: list[Candidate]
    predictors: Plan | None
    pixels: Pixels | None
    joint_fits: list[tuple[str, int]]
    flown: AircraftTargets | None
    strikes: Strikes | None


def plan_build(
    spec: Study,
    path: Path,
    data_dir: Path,
    classifiers: Mapping[str, Any],
    progress: Callable[[str], None],
    verdicts: Sequence[Verdict] = (),
) -> Planned:
    sources = read_sources(spec, path, data_dir, verdicts)
    progress("Measuring the layers")
    try:
        if classifiers and not spec.occurrence:
            raise InputError("classifiers are occurrence models, so the study needs an [occurrence] table.")
        candidates = list_candidates(spec.occurrence, classifiers) if spec.occurrence else []
        plan = plan_predictors(sources, spec.occurrence, candidates) if spec.occurrence else None
        pixels = plan_pixels(sources, spec.susceptibility) if spec.susceptibility else None
        joint_fits = plan_seasons(sources, spec.count_and_size) if spec.count_and_size else []
        flown = read_targets(sources, spec.aircraft, plan.has_weather) if spec.aircraft and plan else None
        strikes = study_strikes(sources) if spec.lightning else None
    except InputError as error:
        raise error.within(path) from None
    return Planned(sources, candidates, plan, pixels, joint_fits, flown, strikes)
