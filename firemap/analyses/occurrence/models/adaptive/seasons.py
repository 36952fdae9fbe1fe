"""One season of the adaptive model: its rows to learn from, or its predictions."""

from dataclasses import dataclass
from itertools import islice
from typing import Annotated

import numpy as np
import xarray as xr
from scipy import special

from firemap.analyses.occurrence.models.adaptive.background import Background
from firemap.analyses.occurrence.models.adaptive.ensemble import Ensemble, Sample, sampling_chance
from firemap.analyses.occurrence.models.adaptive.predictors import LONGEST_GAP, View, Walk, predictor_reasons
from firemap.analyses.occurrence.models.adaptive.state import EXPECTED, REPORTED, STATE, State
from firemap.analyses.occurrence.models.dataset import fold_of_days
from firemap.names import MOST_REASON_STEPS, REASON_STEP, Reason
from firemap.numerics.outcomes import UNKNOWN
from firemap.numerics.parameters import Parameters, StoredAs
from firemap.threads import in_parallel

# All odds are scaled by reported / predicted fires over about so many days of the season, shrunk by a prior.
LEVEL_DAYS = 100
LEVEL_PRIOR_FIRES = 50
SHORTEST_GAP = 0.7  # days, which rounds to 1
CELL_DAYS_AT_ONCE = 100_000


@dataclass(frozen=True)
class AdaptiveParameters(Parameters):
    background: Annotated[Background, StoredAs("background_")]
    # For mornings on which yesterday's fires are known.
    fresh: Annotated[Ensemble, StoredAs("fresh")]
    # For all others. It learns from days whose last reports were withheld, so that it stays calibrated far ahead.
    stale: Annotated[Ensemble, StoredAs("stale")]
    state: Annotated[State | None, StoredAs(STATE)] = None  # that its first prediction starts from


@dataclass(frozen=True)
class SeasonSample(Parameters):
    rows: Sample
    state: Annotated[State, StoredAs(STATE)]  # after the season


@dataclass(frozen=True)
class SeasonPrediction(Parameters):
    output: np.ndarray  # days x cells: each day's probabilities on its own morning
    ahead: np.ndarray  # earlier mornings x days x cells, as logits
    unreported: np.ndarray  # (its own morning, and each earlier one) x days: the days without reports just before
    level: np.ndarray  # by day: its morning's addition to the logit
    reasons: np.ndarray  # reasons x days x cells: parts of the logit, in steps of REASON_STEP
    state: Annotated[State, StoredAs(STATE)]  # after the season


def random_earlier_mornings(days: int, random: np.random.Generator) -> np.ndarray:
    """For each day an earlier morning of its season, most often a near one."""
    log_gaps = random.uniform(np.log(SHORTEST_GAP), np.log(LONGEST_GAP), days)
    gaps = np.exp(log_gaps).round().astype(int)
    return np.maximum(np.arange(days) - gaps, 0)


def sample_season(
    background: Background,
    cube: xr.Dataset,
    fire: np.ndarray,
    reported: np.ndarray,
    state: State | None,
    random: np.random.Generator,
) -> SeasonSample:
    """Each day is seen from its own morning and an earlier one, and gives at most one fresh and one stale view."""
    walk = Walk(background, cube, reported, state)
    fold = fold_of_days(cube)
    mornings = np.array([np.arange(len(fire)), random_earlier_mornings(len(fire), random)])
    samples = [_no_rows(len(predictor_reasons(cube)))]
    for day, views in walk.days(mornings):
        views_by_staleness = {view.days_unreported > 0: view for view in views}
        for is_stale, view in views_by_staleness.items():
            chance = sampling_chance(background, view.predictors)
            is_drawn = random.random(len(chance)) < chance
            cells = np.flatnonzero((fire[day] == 1) | ((fire[day] == 0) & is_drawn))
            sample = Sample(
                predictors=view.predictors[:, cells].T,
                fire=fire[day, cells] == 1,
                sampling_chance=chance[cells],
                fold=np.full(len(cells), fold[day]),
                is_stale=np.full(len(cells), is_stale),
            )
            samples.append(sample)
    return SeasonSample(Sample.joined(samples), walk.state())


def _no_rows(predictor_count: int) -> Sample:
    return Sample(
        predictors=np.empty((0, predictor_count), np.float32),
        fire=np.empty(0, bool),
        sampling_chance=np.empty(0, np.float32),
        fold=np.empty(0, int),
        is_stale=np.empty(0, bool),
    )


def predict_season(
    fit_of_day: list[AdaptiveParameters],
    cube: xr.Dataset,
    reported: np.ndarray,
    state: State | None,
    earlier_mornings: np.ndarray,
) -> SeasonPrediction:
    """`earlier_mornings` is views x days of day numbers, with NO_MORNING throughout a day that is not wanted."""
    background = fit_of_day[0].background  # which all folds share
    walk = Walk(background, cube, reported, state)
    days, cells = reported.shape
    mornings = np.vstack([np.arange(days), earlier_mornings])
    logits = np.full((days, cells), np.nan, np.float32)
    ahead = np.full((len(earlier_mornings), days, cells), np.nan, np.float16)
    unreported = np.zeros(mornings.shape, np.int16)
    parts = np.zeros((len(Reason), days, cells), np.float16)

    def predict_day(day_and_views: tuple[int, list[View]]) -> None:
        day, views = day_and_views
        for number, view in enumerate(views):
            ensemble = fit_of_day[day].stale if view.days_unreported else fit_of_day[day].fresh
            unreported[number, day] = min(view.days_unreported, LONGEST_GAP)
            if number == 0:  # from its own morning
                logits[day], parts[:, day] = ensemble.apply(view.predictors, explain=True)
            else:
                ahead[number - 1, day] = ensemble.apply(view.predictors).logit

    # The walk goes in order, and then a batch of its days can be predicted at once.
    walked_days = walk.days(mornings)
    days_at_once = max(2, CELL_DAYS_AT_ONCE // cells // len(mornings))
    while batch := list(islice(walked_days, days_at_once)):
        in_parallel(predict_day, batch)

    level, level_sums = _levels(special.expit(logits), reported, state)
    ahead += level[earlier_mornings][:, :, None].astype(np.float16)
    parts -= background.usual_parts()[:, cube["day_of_season"].values, None].astype(np.float16)
    parts[Reason.REGION] += level[:, None].astype(np.float16)
    return SeasonPrediction(
        output=special.expit(logits + level[:, None]),
        ahead=ahead,
        unreported=unreported,
        level=level,
        reasons=np.array([_in_steps(of_reason) for of_reason in parts]),
        state=walk.state(level_sums),
    )


def _in_steps(logit: np.ndarray) -> np.ndarray:
    return (logit / np.float32(REASON_STEP)).round().clip(-MOST_REASON_STEPS, MOST_REASON_STEPS).astype(np.int8)


def _levels(probability: np.ndarray, reported: np.ndarray, state: State | None) -> tuple[np.ndarray, np.ndarray]:
    """Each morning's addition to the logit, and the level's sums after the last day."""
    is_counted = (reported != UNKNOWN) & ~np.isnan(probability)
    burning_cells = ((reported > 0) & is_counted).sum(axis=1)
    expected_cells = probability.sum(axis=1, dtype=float, where=is_counted)
    sums = np.zeros(2) if state is None or state.level_sums is None else state.level_sums
    levels = np.empty(len(reported), np.float32)
    for day, of_day in enumerate(np.column_stack([burning_cells, expected_cells])):
        levels[day] = np.log((sums[REPORTED] + LEVEL_PRIOR_FIRES) / (sums[EXPECTED] + LEVEL_PRIOR_FIRES))
        sums = sums * np.exp(-1 / LEVEL_DAYS) + of_day
    return levels, sums
