"""What the logistic model and the GAM share: a logit that is a sum of effects, stored as look-up tables."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import xarray as xr

from firemap.models.occurrence.base import UNKNOWN, Arrays, Fit
from firemap.models.occurrence.solver import CELL, DAY, LEVELS, MOST_STEPS, Rows, Term, solve

DAY_OF_SEASON = "day of the season"
CURVE_POINTS = 100

# From a predictor's name and values, and its range in training, to a basis and its penalties.
Expansion = Callable[[str, np.ndarray, tuple[float, float]], tuple[np.ndarray, np.ndarray]]


def fit_additive(
    cube: xr.Dataset,
    fire: np.ndarray,
    daily: dict[str, np.ndarray],
    expand: Expansion,
    extra_terms: Sequence[Term] = (),
    smoothing: np.ndarray | None = None,
) -> Fit:
    """Fit a term for each static predictor, the day of the season, and each days x cells table in `daily`."""
    known = fire != UNKNOWN
    known_days, known_cells = known.any(axis=1), known.any(axis=0)
    day = cube["day_of_season"].values
    ranges = np.array([_range(values, known_days, known_cells) for values in daily.values()]).reshape(-1, 2)
    bins = np.empty((len(daily), *fire.T.shape), np.uint8)
    for binned, values, (low, high) in zip(bins, daily.values(), ranges, strict=True):
        binned[:] = (np.nan_to_num(_position(values, low, high), copy=False) + 0.5).astype(np.uint8).T
    rows = Rows(np.ascontiguousarray(fire.T), day.astype(np.uint16), bins, cube.attrs["season_days"])

    # (name, index, its value at each index, a sample of its training values)
    predictors = [
        (str(name), CELL, values, values[known_cells])
        for name, values in zip(cube["feature"].values, cube["static"].values, strict=True)
    ]
    predictors.append((DAY_OF_SEASON, DAY, np.arange(float(rows.days)), day[known_days].astype(float)))
    sampled_cells, sampled_days = _scattered(known_cells, known_days)
    for k, name in enumerate(daily):
        levels = np.linspace(ranges[k, 0], ranges[k, 1], LEVELS)
        predictors.append((name, k + 2, levels, levels[bins[k][sampled_cells, sampled_days]]))

    terms, curves = [], []
    for name, index, values, sample in predictors:
        limits = (float(values[0]), float(values[-1])) if index > DAY else _span(sample)
        if limits[0] < limits[1] and len(sample):
            grid = np.linspace(*limits, CURVE_POINTS)
            points = np.concatenate([values.clip(*limits), grid, sample])
            basis, penalties = expand(name, points, limits)
            # Centred on the training rows, so that an effect reads as a departure from the usual.
            basis = basis - basis[-len(sample) :].mean(axis=0)
            terms.append(Term(name, index, basis[: len(values)], penalties))
            curves.append((grid, basis[len(values) : -len(sample)]))
    terms += extra_terms
    solution = solve(terms, rows, smoothing)

    effects = [np.zeros(size) for size in rows.sizes]
    for term, coefficients in zip(terms, solution.coefficients, strict=True):
        effects[term.index] += term.basis @ coefficients
    shapes = [
        (grid, basis @ coefficients, np.sqrt(np.einsum("ij,ij->i", basis @ covariance, basis)))
        for (grid, basis), coefficients, covariance in zip(
            curves, solution.coefficients, solution.covariances, strict=False
        )
    ]
    arrays = {
        "cell_effect": effects[CELL] + solution.intercept,
        "day_effect": effects[DAY],
        "daily_effects": np.reshape(effects[2:], (-1, LEVELS)),
        "daily_ranges": ranges,
        "terms": np.array([term.name for term in terms], str),
        "degrees_of_freedom": np.array(solution.degrees_of_freedom),
        "curves": np.reshape(shapes, (-1, 3, CURVE_POINTS)),  # by term: value, effect, standard error
        "log_likelihood": np.array(solution.log_likelihood),
    }
    return Fit(arrays, [] if solution.converged else [f"The fit did not converge in {MOST_STEPS} steps."])


def predict_additive(arrays: Arrays, cube: xr.Dataset, daily: Iterable[np.ndarray]) -> np.ndarray:
    """Beyond the range seen in training, an effect stays at its last value."""
    logit = arrays["day_effect"][cube["day_of_season"].values, None] + arrays["cell_effect"]
    for values, effect, (low, high) in zip(daily, arrays["daily_effects"], arrays["daily_ranges"], strict=True):
        position = _position(values, low, high)
        level = np.nan_to_num(position).astype(np.intp)
        logit += effect[level] + np.diff(effect, append=effect[-1])[level] * (position - level)
    return 1 / (1 + np.exp(-logit))


def weather_of(cube: xr.Dataset) -> dict[str, np.ndarray]:
    return dict(zip(map(str, cube["variable"].values), cube["weather"].values, strict=True))


def _scattered(cells: np.ndarray, days: np.ndarray) -> list[np.ndarray]:
    """The positions of some known rows, the same every time."""
    random = np.random.default_rng(0)
    return [random.choice(np.flatnonzero(known), 1000 * known.any()) for known in (cells, days)]


def _span(values: np.ndarray) -> tuple[float, float]:
    return (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)


def _range(values: np.ndarray, days: np.ndarray, cells: np.ndarray) -> tuple[float, float]:
    values = values if days.all() else values[days]
    return _span(values if cells.all() else values[:, cells])


def _position(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Where each value lies among the levels, as a fraction."""
    return ((values - float(low)) * float((LEVELS - 1) / (high - low or 1))).clip(0, LEVELS - 1)
