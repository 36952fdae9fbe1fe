"""One season of the adaptive model: its rows to learn from, or its predictions.

There are two ensembles. FRESH serves mornings on which yesterday's fires are known. STALE serves all others,
and learns from days whose last reports were withheld, so that it stays calibrated far ahead.
"""

from collections.abc import Callable
from itertools import islice

import numpy as np
import xarray as xr
from scipy import special

from firemap.analyses.occurrence.models.adaptive import ensemble
from firemap.analyses.occurrence.models.adaptive.background import usual_parts
from firemap.analyses.occurrence.models.adaptive.predictors import LONGEST_GAP, Day, Walk, reasons
from firemap.analyses.occurrence.models.base import Arrays
from firemap.names import REASON_STEP, Reason
from firemap.numerics.outcomes import UNKNOWN
from firemap.store.stages import prefixed
from firemap.threads import in_parallel

FRESH, STALE = KINDS = ("fresh", "stale")
STATE = "state_"
# All odds are scaled by reported / predicted fires over about so many days of the season, shrunk by a prior.
LEVEL_DAYS, LEVEL_PRIOR_FIRES = 100, 50
CELL_DAYS_AT_ONCE = 100_000


def earlier_mornings(days: int, random: np.random.Generator) -> np.ndarray:
    """For each day an earlier morning of its season, most often a near one."""
    gaps = np.exp(random.uniform(np.log(0.7), np.log(LONGEST_GAP), days)).round().astype(int)
    return np.maximum(np.arange(days) - gaps, 0)


def sample(
    background: Arrays,
    cube: xr.Dataset,
    fire: np.ndarray,
    reported: np.ndarray,
    state: Arrays,
    random: np.random.Generator,
) -> Arrays:
    """Rows of `predictors`, `fire`, `chance`, `block` and `stale`, and the state after the season."""
    walk, block = Walk(background, cube, reported, state), cube["block"].values
    tables, labels = [np.empty((0, len(reasons(cube))), np.float32)], [np.empty((0, 4), np.float32)]
    for day, views in walk.days(np.array([np.arange(len(fire)), earlier_mornings(len(fire), random)])):
        for view in {bool(view.unreported): view for view in views}.values():
            chance = ensemble.sampling_chance(background, view.predictors)
            cells = np.flatnonzero((fire[day] == 1) | ((fire[day] == 0) & (random.random(len(chance)) < chance)))
            tables.append(view.predictors[:, cells].T)
            labels.append(np.empty((len(cells), 4), np.float32))
            labels[-1][:, 0], labels[-1][:, 1] = fire[day, cells], chance[cells]
            labels[-1][:, 2:] = block[day], view.unreported
    outcome, chance, blocks, unreported = np.concatenate(labels).T
    rows = {"fire": outcome > 0, "chance": chance, "block": blocks.astype(int), "stale": unreported > 0}
    return rows | {"predictors": np.concatenate(tables)} | prefixed(STATE, walk.state)


def predict(
    background: Arrays,
    ensemble_of: Callable[[int, str], Arrays],
    cube: xr.Dataset,
    reported: np.ndarray,
    state: Arrays,
    earlier: np.ndarray,
) -> Arrays:
    """`output` has each day's probabilities on its own morning, and `ahead` its logits from `earlier` mornings.

    `earlier` is views x days of day numbers, or -1 throughout a day that is not wanted. `ensemble_of` takes a
    day's number and a kind. `reasons` has each one's part of the logit, in steps.
    """
    walk, shape = Walk(background, cube, reported, state), reported.shape
    logits, unreported = np.full(shape, np.nan, np.float32), np.zeros((1 + len(earlier), shape[0]), np.int16)
    ahead = np.full((len(earlier), *shape), np.nan, np.float16)
    parts = np.zeros((len(Reason), *shape), np.float16)

    def weigh(entry: tuple[int, list[Day]]) -> None:
        day, views = entry
        for number, view in enumerate(views):
            arrays, own_morning = ensemble_of(day, STALE if view.unreported else FRESH), number == 0
            total, by_reason = ensemble.logit(arrays, view.predictors, own_morning)
            (logits if own_morning else ahead[number - 1])[day] = total
            unreported[number, day] = min(view.unreported, LONGEST_GAP)
            if by_reason.size:
                parts[:, day] = by_reason

    days = walk.days(np.vstack([np.arange(shape[0]), earlier]))
    while batch := list(islice(days, max(2, CELL_DAYS_AT_ONCE // shape[1] // len(unreported)))):
        in_parallel(weigh, batch)

    level, sums = _levels(special.expit(logits), reported, state.get("level", np.zeros(2)))
    ahead += level[earlier][:, :, None].astype(np.float16)
    parts -= usual_parts(background)[:, cube["day_of_season"].values, None].astype(np.float16)
    parts[Reason.REGION] += level[:, None].astype(np.float16)
    return {
        "output": special.expit(logits + level[:, None]),
        "ahead": ahead,
        "unreported": unreported,
        "reasons": np.array([(own / np.float32(REASON_STEP)).round().clip(-127, 127).astype(np.int8) for own in parts]),
    } | prefixed(STATE, walk.state | {"level": sums})


def _levels(probability: np.ndarray, reported: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each morning's addition to the logit, and the sums after the last day."""
    counted = (reported != UNKNOWN) & ~np.isnan(probability)
    by_day = np.column_stack([((reported > 0) & counted).sum(axis=1), probability.sum(1, float, where=counted)])
    levels = np.empty(len(by_day), np.float32)
    for day, today in enumerate(by_day):
        levels[day] = np.log((sums[0] + LEVEL_PRIOR_FIRES) / (sums[1] + LEVEL_PRIOR_FIRES))
        sums = sums * np.exp(-1 / LEVEL_DAYS) + today
    return levels, sums
