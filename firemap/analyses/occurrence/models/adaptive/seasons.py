"""One season of the adaptive model: its rows to learn from, or its predictions."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated

import numpy as np
import xarray as xr
from scipy import special

from firemap.analyses.occurrence.models.adaptive.background import Background
from firemap.analyses.occurrence.models.adaptive.ensemble import Ensemble, Sample, sampling_chance
from firemap.analyses.occurrence.models.adaptive.gaps import spread_earlier_mornings
from firemap.analyses.occurrence.models.adaptive.level import STALE_GAPS, Levels, follow_levels, level_for
from firemap.analyses.occurrence.models.adaptive.predictors import (
    LONGEST_GAP,
    NO_MORNING,
    View,
    Walk,
    predictor_reasons,
)
from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.adaptive.settled import SettledDays
from firemap.analyses.occurrence.models.adaptive.state import STATE, State
from firemap.analyses.occurrence.models.dataset import fold_of_days
from firemap.names import MOST_REASON_STEPS, REASON_STEP, Reason
from firemap.numerics.outcomes import UNKNOWN
from firemap.numerics.parameters import Arrays, Parameters, StoredAs
from firemap.threads import in_parallel

# To learn the stale levels, one in so many cells is predicted again each day. It has no factor in common with the
# number of STALE_GAPS, so that each cell gets each gap in turn.
CELLS_A_PROBE = 3
CELL_DAYS_AT_ONCE = 100_000


@dataclass(frozen=True)
class AdaptiveParameters(Parameters):
    background: Annotated[Background, StoredAs("background_")]
    # For mornings on which yesterday's fires are known.
    fresh: Annotated[Ensemble, StoredAs("fresh")]
    # For all others. It learns from days whose last reports were withheld, so that it stays calibrated far ahead.
    stale: Annotated[Ensemble, StoredAs("stale")]
    state: Annotated[State | None, StoredAs(STATE)] = None  # that its first prediction starts from
    share_reported: np.ndarray | None = None  # after 0, 1, 2... days, in its seasons. A fit of format 1 has none


@dataclass(frozen=True)
class SeasonSample(Parameters):
    rows: Sample
    state: Annotated[State, StoredAs(STATE)]  # after the season


@dataclass(frozen=True)
class SeasonPrediction(Parameters):
    output: np.ndarray  # days x cells: each day's probabilities on its own morning
    ahead: np.ndarray  # earlier mornings x days x cells, as logits
    unreported: np.ndarray  # (its own morning, and each earlier one) x days: the days without reports just before
    levels: np.ndarray  # `Levels.by_morning`
    reasons: np.ndarray  # reasons x days x cells: parts of the logit, in steps of REASON_STEP
    state: Annotated[State, StoredAs(STATE)]  # after the season


def sample_season(
    background: Background,
    cube: xr.Dataset,
    fire: np.ndarray,
    reports: Reports,
    state: State | None,
    random: np.random.Generator,
) -> SeasonSample:
    """Each day is seen from its own morning and from earlier ones, and gives at most one fresh and one stale view."""
    walk = Walk(background, cube, reports, state)
    fold = fold_of_days(cube)
    own_mornings = np.arange(len(fire))[None]
    samples = [_no_rows(len(predictor_reasons(cube)))]
    for day, views in walk.days(own_mornings, mixed=spread_earlier_mornings(len(fire), random)):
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
    reports: Reports,
    state: State | None,
    earlier_mornings: np.ndarray,
    settled: SettledDays | None = None,
) -> SeasonPrediction:
    """`earlier_mornings` is views x days of day numbers, with NO_MORNING throughout a day that is not wanted."""
    background = fit_of_day[0].background  # which all folds share
    walk = Walk(background, cube, reports, state)
    days, cells = reports.counts.shape
    mornings = np.vstack([np.arange(days), earlier_mornings])
    logits = np.full((days, cells), np.nan, np.float32)
    ahead = np.full((len(earlier_mornings), days, cells), np.nan, np.float16)
    unreported = np.zeros(mornings.shape, np.int16)
    parts = np.zeros((len(Reason), days, cells), np.float16)
    has_stale_levels = fit_of_day[0].share_reported is not None  # a fit of format 1 has neither
    is_probed = reports.has_records & has_stale_levels
    stale_cells = np.zeros((days, len(STALE_GAPS)))
    by_day: Arrays = {
        "logits": logits,
        "unreported": unreported.T,
        "parts": parts.swapaxes(0, 1),
        "stale_cells": stale_cells,
    }
    is_new = np.arange(days) >= (settled.restore(by_day) if settled else 0)
    is_probed &= is_new

    def predict_day(day_and_views: tuple[int, list[View]]) -> None:
        day, views = day_and_views
        if is_probed[day]:
            *views, mixed = views
            stale_cells[day] = _probe(fit_of_day[day].stale, mixed, day, reports.counts[day] != UNKNOWN)
        for number, view in enumerate(views):
            ensemble = fit_of_day[day].stale if view.days_unreported else fit_of_day[day].fresh
            unreported[number, day] = min(view.days_unreported, LONGEST_GAP)
            if number == 0:  # from its own morning
                logits[day], parts[:, day] = ensemble.apply(view.predictors, explain=True)
            else:
                ahead[number - 1, day] = ensemble.apply(view.predictors).logit

    # The walk goes in order, and then a batch of its days can be predicted at once.
    walked_days = walk.days(
        np.where(is_new, mornings, NO_MORNING), mixed=np.where(is_probed, _probed_mornings(days), NO_MORNING)
    )
    days_at_once = max(2, CELL_DAYS_AT_ONCE // cells // (len(mornings) + 1))
    while batch := list(islice(walked_days, days_at_once)):
        in_parallel(predict_day, [(day, views) for day, views in batch if views])
    if settled:
        settled.keep(by_day)

    levels = _levels(special.expit(logits), stale_cells if has_stale_levels else None, reports, state)
    level_by_view = level_for(levels.by_morning, mornings, unreported)
    level = level_by_view[0]
    ahead += level_by_view[1:, :, None].astype(np.float16)
    parts -= background.usual_parts()[:, cube["day_of_season"].values, None].astype(np.float16)
    parts[Reason.REGION] += level[:, None].astype(np.float16)
    return SeasonPrediction(
        output=special.expit(logits + level[:, None]),
        ahead=ahead,
        unreported=unreported,
        levels=levels.by_morning,
        reasons=np.array([_in_steps(of_reason) for of_reason in parts]),
        state=replace(walk.state(levels.sums), level_awaited=levels.awaited),
    )


def _in_steps(logit: np.ndarray) -> np.ndarray:
    return (logit / np.float32(REASON_STEP)).round().clip(-MOST_REASON_STEPS, MOST_REASON_STEPS).astype(np.int8)


def _probed_mornings(days: int) -> np.ndarray:
    """Turns x days. The cells of turn t are seen on day d with the gap STALE_GAPS[(t + d) % their number]."""
    day = np.arange(days)
    turn = np.arange(len(STALE_GAPS))[:, None]
    return np.maximum(day - np.take(STALE_GAPS, turn + day, mode="wrap"), 0)


def _probe(stale: Ensemble, mixed: View, day: int, is_known: np.ndarray) -> np.ndarray:
    """The known cells with fire that each of STALE_GAPS would predict for the day, estimated from a few of them."""
    cells = np.arange(day % CELLS_A_PROBE, len(is_known), CELLS_A_PROBE)
    cells = cells[is_known[cells]]
    if not len(cells):
        return np.zeros(len(STALE_GAPS))
    probability = special.expit(stale.apply(np.ascontiguousarray(mixed.predictors[:, cells])).logit)
    gap_of_cell = (cells + day) % len(STALE_GAPS)
    return np.bincount(gap_of_cell, probability, len(STALE_GAPS)) * CELLS_A_PROBE * len(STALE_GAPS)


def _levels(probability: np.ndarray, stale_cells: np.ndarray | None, reports: Reports, state: State | None) -> Levels:
    """`probability` is from each day's own morning, and `stale_cells` has each day's `_probe`."""
    is_counted = (reports.counts != UNKNOWN) & ~np.isnan(probability)
    expected_cells = probability.sum(axis=1, dtype=float, where=is_counted)[:, None]
    if stale_cells is not None:
        expected_cells = np.hstack([expected_cells, stale_cells])
    return follow_levels(expected_cells, is_counted, reports, state)
