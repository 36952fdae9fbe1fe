"""What the logistic model and the GAM share: a logit that is a sum of effects, stored as look-up tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.base import Arrays, Fit, Job
from firemap.names import DAY_OF_SEASON
from firemap.numerics.outcomes import UNKNOWN
from firemap.numerics.rows import LEVELS, ROWS_AT_ONCE, Rows
from firemap.numerics.solver import CELL, DAY, MOST_STEPS, Solution, Term, solve
from firemap.threads import in_parallel

CURVE_POINTS = 100

# From a predictor's name and values, and its range in training, to a basis and its penalties.
Expansion = Callable[[str, np.ndarray, tuple[float, float]], tuple[np.ndarray, np.ndarray]]


def fit_additive(
    cube: xr.Dataset,
    fire: np.ndarray,
    job: Job,
    daily: dict[str, np.ndarray],
    expand: Expansion,
    extra_terms: Sequence[Term] = (),
    smoothing: np.ndarray | None = None,
) -> Fit:
    """Fit a term for each static predictor, the day of the season, and each days x cells table in `daily`."""
    if (kept := job.settings["undersample"]) < 1:
        fire = np.where((fire == 0) & (job.random().random(fire.shape, np.float32) >= kept), np.int8(UNKNOWN), fire)
    known_days, known_cells = fire.max(axis=1) > UNKNOWN, fire.max(axis=0) > UNKNOWN
    day, runs = cube["day_of_season"].values, _runs(cube)
    ranges = np.reshape(in_parallel(lambda own: _range(own, runs, known_days, known_cells), daily.values()), (-1, 2))
    sampled_cells, sampled_days = _scattered(known_cells, known_days)
    sampled = np.empty((len(daily), len(sampled_days)), np.uint8)

    def binned(run: slice) -> np.ndarray:
        bins, tables = np.empty((len(daily), *fire[run].shape), np.uint8), list(daily.values())

        def fill(k: int) -> None:
            bins[k] = np.nan_to_num(_position(np.asarray(tables[k][run]), *ranges[k]), copy=False) + 0.5

        in_parallel(fill, range(len(bins)))
        here = (sampled_days >= run.start) & (sampled_days < run.stop)
        sampled[:, here] = bins[:, sampled_days[here] - run.start, sampled_cells[here]]
        return bins

    rows = Rows(fire, day, cube.attrs["season_days"], map(binned, runs), job.scratch)

    # (name, index, its value at each index, a sample of its training values)
    predictors = [
        (str(name), CELL, values, values[known_cells])
        for name, values in zip(cube["feature"].values, cube["static"].values, strict=True)
    ]
    predictors.append((DAY_OF_SEASON, DAY, np.arange(float(rows.days)), day[known_days].astype(float)))
    for k, name in enumerate(daily):
        levels = np.linspace(ranges[k, 0], ranges[k, 1], LEVELS)
        predictors.append((name, k + 2, levels, levels[sampled[k]]))

    terms, curves = [], []
    for name, index, values, sample in predictors:
        limits = (float(values[0]), float(values[-1])) if index > DAY else _usual_span(sample)
        if limits[0] < limits[1] and len(sample):
            grid = np.linspace(*limits, CURVE_POINTS)
            points = np.concatenate([values, grid, sample]).clip(*limits)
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
        "cell_effect": effects[CELL] + solution.intercept + np.log(kept),
        "day_effect": effects[DAY],
        "daily_effects": np.reshape(effects[2:], (-1, LEVELS)),
        "daily_ranges": ranges,
        "terms": np.array([term.name for term in terms], str),
        "degrees_of_freedom": np.array(solution.degrees_of_freedom),
        "curves": np.reshape(shapes, (-1, 3, CURVE_POINTS)),  # by term: value, effect, standard error
    }
    if job.explain:
        layer_of = dict(zip(cube["feature"].values, cube["layer"].values, strict=True))
        arrays |= _likelihood_ratios(terms, [str(layer_of.get(t.name, t.name)) for t in terms], rows, solution)
    return Fit(arrays, [] if solution.converged else [f"The fit did not converge in {MOST_STEPS} steps."])


def _likelihood_ratios(terms: list[Term], groups: list[str], rows: Rows, full: Solution) -> Arrays:
    """Refit without each group of terms, such as a layer's classes, keeping the others' smoothing."""
    owner = np.repeat(groups, [len(term.penalties) for term in terms])
    tests = []
    for group in dict.fromkeys(groups):
        others = [number for number, name in enumerate(groups) if name != group]
        start = [full.coefficients[number] for number in others]
        reduced = solve([terms[number] for number in others], rows, full.smoothing[owner != group], start)
        # The dropped terms' own freedom: the others take up some of it, which a difference would hide.
        freedom = sum(df for df, name in zip(full.degrees_of_freedom, groups, strict=True) if name == group)
        tests.append((max(2 * (full.log_likelihood - reduced.log_likelihood), 0), max(freedom, 1)))
    return {"tested": np.array(list(dict.fromkeys(groups)), str), "likelihood_ratios": np.reshape(tests, (-1, 2))}


def predict_additive(arrays: Arrays, cube: xr.Dataset, daily: Iterable[np.ndarray]) -> np.ndarray:
    logit = arrays["day_effect"][cube["day_of_season"].values, None] + arrays["cell_effect"]
    for effect in daily_effects(arrays, daily):
        logit += effect
    return 1 / (1 + np.exp(-logit))


def daily_effects(arrays: Arrays, daily: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Beyond the range seen in training, an effect stays at its last value."""
    for values, effect, (low, high) in zip(daily, arrays["daily_effects"], arrays["daily_ranges"], strict=True):
        position = _position(values, low, high)
        level = np.nan_to_num(position).astype(np.intp)
        yield effect[level] + np.diff(effect, append=effect[-1])[level] * (position - level)


def weather_of(cube: xr.Dataset) -> dict[str, np.ndarray]:
    """For a large study's training seasons, these are read only when they are sliced."""
    return dict(zip(map(str, cube["variable"].values), cube["weather"].data, strict=True))


def _runs(cube: xr.Dataset) -> list[slice]:
    """The dates, in runs of whole seasons."""
    season = np.unique(cube["season"].values, return_inverse=True)[1]
    together = max(1, ROWS_AT_ONCE // (cube.attrs["season_days"] * cube.sizes["cell"]))
    edges = [0, *(np.flatnonzero(np.diff(season // together)) + 1).tolist(), len(season)]
    return list(map(slice, edges, edges[1:]))


def _scattered(cells: np.ndarray, days: np.ndarray) -> list[np.ndarray]:
    """The positions of some known rows, the same every time."""
    random = np.random.default_rng(0)
    return [random.choice(np.flatnonzero(known), 1000 * known.any()) for known in (cells, days)]


def _span(values: np.ndarray) -> tuple[float, float]:
    return (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)


def _usual_span(values: np.ndarray) -> tuple[float, float]:
    """The range without wild outliers, one of which would squeeze all other cells between two knots."""
    low, high = _span(values)
    near, far = np.quantile(values, [0.02, 0.98], method="nearest") if values.size else (0, 0)
    return (max(low, 2 * near - far), min(high, 2 * far - near)) if far > near else (low, high)


def _range(values: np.ndarray, runs: list[slice], days: np.ndarray, cells: np.ndarray) -> tuple[float, float]:
    ends: list[float] = []
    for run in (own for own in runs if days[own].any()):
        table = np.asarray(values[run])
        table = table if days[run].all() else table[days[run]]
        ends += _span(table if cells.all() else table[:, cells])
    return _span(np.array(ends))


def _position(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Where each value lies among the levels, as a fraction."""
    return ((values - float(low)) * float((LEVELS - 1) / (high - low or 1))).clip(0, LEVELS - 1)
