"""Fitting a logit that is a sum of effects, which the logistic model, the GAM and the adaptive model all do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import xarray as xr
from pydantic import Field

from firemap.analyses.occurrence.models.base import Fit, Job
from firemap.analyses.occurrence.models.effects import AdditiveParameters
from firemap.analyses.occurrence.models.inference import with_bands_and_tests
from firemap.analyses.occurrence.models.levels import nearest_level, position_among_levels
from firemap.analyses.occurrence.models.settings import ModelSettings, Varies
from firemap.names import DAY_OF_SEASON
from firemap.numerics.design import CELL, DAY, FIRST_VARIABLE, Term
from firemap.numerics.outcomes import UNKNOWN
from firemap.numerics.rows import LEVELS, ROWS_AT_ONCE, Rows
from firemap.numerics.solver import MOST_STEPS, solve
from firemap.threads import in_parallel

CURVE_POINTS = 100
ROWS_TO_CENTRE_ON = 1000
USUAL_QUANTILES = (0.02, 0.98)

Limits = tuple[float, float]
# From a predictor's name and values, and its range in training, to a basis and its penalties.
Expansion = Callable[[str, np.ndarray, Limits], tuple[np.ndarray, np.ndarray]]


def _share_token(share: float) -> str:
    return f"keep_{100 * share:g}pc".replace(".", "p")


class AdditiveSettings(ModelSettings):
    undersample: Annotated[float, Field(ge=0.001, le=1), Varies(_share_token)] = 1.0  # the share of no-fire rows kept


@dataclass(frozen=True)
class _Predictor:
    name: str
    index: int  # what it varies by
    values: np.ndarray  # at each value of the index
    sample: np.ndarray  # of its values in training
    limits: Limits


@dataclass(frozen=True)
class _Curve:
    """Where a term is drawn."""

    points: np.ndarray
    basis: np.ndarray

    def fitted(self, coefficients: np.ndarray, covariance: np.ndarray) -> list[np.ndarray]:
        standard_error = np.sqrt(np.einsum("ij,ij->i", self.basis @ covariance, self.basis))
        return [self.points, self.basis @ coefficients, standard_error]


def fit_additive(
    cube: xr.Dataset,
    fire: np.ndarray,
    job: Job[AdditiveSettings],
    daily: dict[str, np.ndarray],
    expand: Expansion,
    extra_terms: Sequence[Term] = (),
    smoothing: np.ndarray | None = None,
) -> Fit[AdditiveParameters]:
    """Fit a term for each static predictor, the day of the season, and each days x cells table in `daily`.

    Keeping a share π of the no-fire rows is undone by adding ln π to the intercept (Phelps and Woolford 2021).
    """
    share_kept = job.settings.undersample
    if share_kept < 1:
        is_dropped = (fire == 0) & (job.random().random(fire.shape, np.float32) >= share_kept)
        fire = np.where(is_dropped, np.int8(UNKNOWN), fire)
    binned = _Binned(cube, fire, daily, job.scratch)

    terms = []
    curves = []
    for predictor in binned.predictors():
        low, high = predictor.limits
        if low < high and len(predictor.sample):
            term, curve = _centred_term(predictor, expand)
            terms.append(term)
            curves.append(curve)
    terms += extra_terms
    solution = solve(terms, binned.rows, smoothing)

    effects = [np.zeros(size) for size in binned.rows.sizes]
    for term, coefficients in zip(terms, solution.coefficients, strict=True):
        effects[term.index] += term.basis @ coefficients
    drawn = list(map(_Curve.fitted, curves, solution.coefficients, solution.covariances))
    parameters = AdditiveParameters(
        cell_effect=effects[CELL] + solution.intercept + np.log(share_kept),
        day_effect=effects[DAY],
        daily_effects=np.reshape(effects[FIRST_VARIABLE:], (-1, LEVELS)),
        daily_ranges=binned.ranges,
        terms=np.array([term.name for term in terms], str),
        degrees_of_freedom=np.array(solution.degrees_of_freedom),
        curves=np.reshape(drawn, (-1, 3, CURVE_POINTS)),
    )
    if job.explain:
        bases = [curve.basis for curve in curves]
        parameters = with_bands_and_tests(parameters, cube, fire, terms, bases, binned.rows, solution)
    return Fit(parameters, [] if solution.converged else [f"The fit did not converge in {MOST_STEPS} steps."])


class _Binned:
    """The training rows, with each daily predictor at its nearest level. These are read a few seasons at a time."""

    def __init__(self, cube: xr.Dataset, fire: np.ndarray, daily: dict[str, np.ndarray], scratch: Path | None) -> None:
        self._cube = cube
        self._daily = daily
        self._known_days = fire.max(axis=1) > UNKNOWN
        self._known_cells = fire.max(axis=0) > UNKNOWN
        self._runs = _runs_of_seasons(cube)
        self.ranges = np.reshape(in_parallel(self._known_range, daily.values()), (-1, 2))

        random = np.random.default_rng(0)  # the same rows every time
        sample_size = ROWS_TO_CENTRE_ON if self._known_days.any() else 0
        self._sampled_cells = random.choice(np.flatnonzero(self._known_cells), sample_size)
        self._sampled_days = random.choice(np.flatnonzero(self._known_days), sample_size)
        self._sampled_levels = np.empty((len(daily), sample_size), np.uint8)  # filled in as the runs are read
        bins = map(self._levels_of_run, self._runs)
        self.rows = Rows(fire, cube["day_of_season"].values, cube.attrs["season_days"], bins, scratch)

    def _known_range(self, values: np.ndarray) -> Limits:
        extremes: list[float] = []
        for run in self._runs:
            known_days = self._known_days[run]
            if not known_days.any():
                continue
            table = np.asarray(values[run])
            if not known_days.all():
                table = table[known_days]
            if not self._known_cells.all():
                table = table[:, self._known_cells]
            extremes += _span(table)
        return _span(np.array(extremes))

    def _levels_of_run(self, run: slice) -> np.ndarray:
        tables = list(self._daily.values())
        levels = np.empty((len(tables), run.stop - run.start, len(self._known_cells)), np.uint8)

        def fill(variable: int) -> None:
            position = position_among_levels(np.asarray(tables[variable][run]), *self.ranges[variable])
            levels[variable] = nearest_level(position)

        in_parallel(fill, range(len(tables)))
        in_run = (self._sampled_days >= run.start) & (self._sampled_days < run.stop)
        self._sampled_levels[:, in_run] = levels[:, self._sampled_days[in_run] - run.start, self._sampled_cells[in_run]]
        return levels

    def predictors(self) -> Iterator[_Predictor]:
        for name, values in zip(self._cube["feature"].values, self._cube["static"].values, strict=True):
            sample = values[self._known_cells]
            yield _Predictor(str(name), CELL, values, sample, _usual_span(sample))
        days = self._cube["day_of_season"].values[self._known_days].astype(float)
        yield _Predictor(DAY_OF_SEASON, DAY, np.arange(float(self.rows.days)), days, _usual_span(days))
        for variable, name in enumerate(self._daily):
            low, high = self.ranges[variable].tolist()
            levels = np.linspace(low, high, LEVELS)
            sample = levels[self._sampled_levels[variable]]
            yield _Predictor(name, FIRST_VARIABLE + variable, levels, sample, (low, high))


def _centred_term(predictor: _Predictor, expand: Expansion) -> tuple[Term, _Curve]:
    """Centred on the training rows, so that an effect reads as a departure from the usual."""
    points = np.linspace(*predictor.limits, CURVE_POINTS)
    everywhere = np.concatenate([predictor.values, points, predictor.sample]).clip(*predictor.limits)
    basis, penalties = expand(predictor.name, everywhere, predictor.limits)
    at_values, at_points, at_sample = np.split(basis, np.cumsum([len(predictor.values), CURVE_POINTS]))
    centre = at_sample.mean(axis=0)
    return Term(predictor.name, predictor.index, at_values - centre, penalties), _Curve(points, at_points - centre)


def _runs_of_seasons(cube: xr.Dataset) -> list[slice]:
    """The dates, in runs of whole seasons."""
    _, season = np.unique(cube["season"].values, return_inverse=True)
    seasons_per_run = max(1, ROWS_AT_ONCE // (cube.attrs["season_days"] * cube.sizes["cell"]))
    later_starts = np.flatnonzero(np.diff(season // seasons_per_run)) + 1
    edges = [0, *later_starts.tolist(), len(season)]
    return list(map(slice, edges, edges[1:]))


def _span(values: np.ndarray) -> Limits:
    if not values.size:
        return 0.0, 0.0
    return float(values.min()), float(values.max())


def _usual_span(values: np.ndarray) -> Limits:
    """The range without wild outliers, one of which would squeeze all other cells between two knots.

    It reaches beyond the usual values by at most their own width.
    """
    low, high = _span(values)
    if not values.size:
        return low, high
    usual_low, usual_high = np.quantile(values, USUAL_QUANTILES, method="nearest")
    if usual_high == usual_low:
        return low, high
    return max(low, 2 * usual_low - usual_high), min(high, 2 * usual_high - usual_low)
