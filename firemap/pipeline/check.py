"""What a study's files hold, and about what its build will take."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from firemap.analyses.count_and_size.fitting.seasons import variants
from firemap.analyses.fire_size.fitting import fires as sized
from firemap.analyses.occurrence.models.learner import Learner
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.pipeline.planning import Planned, plan_build
from firemap.study import TableStudy, load_study
from firemap.threads import CORES

# Seconds on two cores for each cause: for a million cell-days, and for a thousand training fires.
COSTS = {
    "constant": (0.1, 0),
    "climatology": (0.15, 0),
    "logistic": (0.5, 0),
    "gam": (0.3, 0),
    "bagged_trees": (3, 0.7),
    "random_forest": (3, 0.4),
    "neural_nets": (2, 3),
    "adaptive": (1.7, 3),
}


@dataclass(frozen=True)
class Check:
    audit: pd.DataFrame
    notes: list[str]
    summary: str
    seconds: float
    gigabytes: float


def check(path: Path, data_dir: Path) -> Check:
    if isinstance(spec := load_study(path), TableStudy):
        fires = sized.of_table(spec.burned_area, Files(data_dir), audit := Audit(), spec.seed)
        summary = f"{fires.train.sum():,} fires to train on, and {(~fires.train).sum():,} to test on."
        return Check(audit.table(), audit.notes, summary, 5 + len(fires.train) / 1000, 0.5)
    planned = plan_build(spec, path, data_dir, {}, lambda step: None)
    sources, training = planned.sources, planned.sources.calendar.is_train[planned.sources.fires["day"]]
    summary = (
        f"{len(sources.land.grid):,} cells and {len(sources.calendar.dates):,} days, with {training.sum():,} fires to "
        f"train on and {(~training).sum():,} to test on. "
        f"Weather: {', '.join(sources.weather.variables) if sources.weather else 'none'}."
    )
    return Check(sources.audit.table(), sources.audit.notes, summary, *_needs(planned, training.sum() / 1000))


def _needs(planned: Planned, thousands: float) -> tuple[float, float]:
    """From builds of the examples. More cores help only some of the work."""
    sources, study = planned.sources, planned.sources.study
    millions = len(sources.land.grid) * len(sources.calendar.dates) / 1e6
    variables = len(sources.weather.variables) if sources.weather else 0
    costs = [COSTS[candidate.kind] for candidate in planned.candidates]
    seconds = sum(daily * millions * len(sources.causes) + by_fire * min(thousands, 60) for daily, by_fire in costs)
    seconds = seconds * (1 + variables / 20) + 0.03 * variables * millions
    pixels = planned.pixels.whole.shape[0] * planned.pixels.whole.shape[1] / 1e6 if planned.pixels else 0
    seconds += (15 + 2.5 * pixels) * bool(pixels) + (5 + thousands) * bool(study.burned_area)
    seconds += 12 * len(planned.joint_fits) * len(variants(study.count_and_size)) if study.count_and_size else 0
    seconds += (5 + 0.5 * millions) * (len(study.aircraft.types) if study.aircraft else 0) + 2 * millions * bool(
        study.lightning
    )
    a_season = len(sources.land.grid) * sources.calendar.longest_season / 1e6
    learners = any(isinstance(candidate.model, Learner) for candidate in planned.candidates)  # they hold all seasons
    gigabytes = 0.9 + 0.3 * a_season * bool(costs) + 0.006 * millions * (1 + variables) * learners
    gigabytes += 0.4 * bool(pixels) + 0.5 * bool(planned.joint_fits)
    return 8 + seconds * (0.4 + 1.2 / CORES), gigabytes
