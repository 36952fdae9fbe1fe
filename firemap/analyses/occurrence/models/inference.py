"""The bands and tests of the logistic model and the GAM, for fires that cluster by day, spell and place."""

import math
from dataclasses import replace

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.dataset import POSITION
from firemap.analyses.occurrence.models.effects import TEST_COLUMNS, Z_95, AdditiveParameters
from firemap.names import DAY_OF_SEASON
from firemap.numerics.design import Term
from firemap.numerics.outcomes import UNKNOWN
from firemap.numerics.rows import Rows
from firemap.numerics.solver import Solution, solve
from firemap.numerics.uncertainty import Uncertainty

# Larger clusters hold more of what fires share, but fewer of them give a rougher estimate.
FEWEST_PERIODS = 16
MOST_PERIODS = 32
AREAS_A_SIDE = 5


def with_bands_and_tests(
    parameters: AdditiveParameters,
    cube: xr.Dataset,
    fire: np.ndarray,
    terms: list[Term],
    curve_bases: list[np.ndarray],
    rows: Rows,
    fit: Solution,
) -> AdditiveParameters:
    """`curve_bases` has each drawn term's basis at its curve's points. A layer's classes are tested together."""
    is_known = fire != UNKNOWN
    period = periods(cube["season"].values, is_known.any(axis=1))
    area = areas(cube["column"].values, cube["row"].values, is_known.any(axis=0))
    uncertainty = Uncertainty(terms, rows, fit, period, area)

    curves = parameters.curves.copy()
    for term, basis in enumerate(curve_bases):
        curves[term, -1] = uncertainty.margin(term, basis) / Z_95  # so that the usual 1.96 errors give the band

    layer_of = dict(zip(cube["feature"].values, cube["layer"].values, strict=True))
    groups: dict[str, list[int]] = {}
    for number, term_name in enumerate(parameters.terms):
        groups.setdefault(str(layer_of.get(term_name, term_name)), []).append(number)
    tests = []
    for name, members in groups.items():
        chi_squared, freedom = _likelihood_ratio(terms, members, rows, fit)
        test = uncertainty.test(members, is_of_place=name == POSITION, has_peaks=name == DAY_OF_SEASON)
        tests.append((chi_squared, freedom, test.p_value, test.design_effect))
    tested = np.array(list(groups), str)
    return replace(parameters, curves=curves, tested=tested, tests=np.reshape(tests, (-1, len(TEST_COLUMNS))))


def periods(season: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """Each date's cluster: its season, a part of it if seasons are few, or a run of seasons if they are many."""
    seasons = np.unique(season[is_known])
    runs_a_season = math.ceil(FEWEST_PERIODS / max(len(seasons), 1))
    seasons_a_run = math.ceil(len(seasons) / MOST_PERIODS)
    period = np.zeros(len(season), int)
    for number, year in enumerate(seasons):
        dates = np.flatnonzero(is_known & (season == year))
        period[dates] = number // seasons_a_run * runs_a_season + _equal_runs(len(dates), runs_a_season)
    return period


def areas(column: np.ndarray, row: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """Each cell's cluster. The region is cut into strips, and each strip into areas, of equally many known cells."""
    area = np.zeros(len(column), int)
    known = np.flatnonzero(is_known)
    west_to_east = known[np.lexsort((row[known], column[known]))]
    for number, strip in enumerate(np.array_split(west_to_east, AREAS_A_SIDE)):
        along_strip = strip[np.lexsort((column[strip], row[strip]))]
        area[along_strip] = number * AREAS_A_SIDE + _equal_runs(len(strip), AREAS_A_SIDE)
    return area


def _equal_runs(length: int, runs: int) -> np.ndarray:
    return np.arange(length) * runs // max(length, 1)


def _likelihood_ratio(terms: list[Term], dropped: list[int], rows: Rows, full: Solution) -> tuple[float, float]:
    """χ² and its degrees of freedom, from a refit without some terms that keeps the others' smoothing."""
    kept = [number for number in range(len(terms)) if number not in dropped]
    term_of_penalty = np.repeat(np.arange(len(terms)), [len(term.penalties) for term in terms])
    smoothing = full.smoothing[np.isin(term_of_penalty, kept)]
    start = [full.coefficients[number] for number in kept]
    reduced = solve([terms[number] for number in kept], rows, smoothing, start)
    chi_squared = 2 * (full.log_likelihood - reduced.log_likelihood)
    # The other terms take up some of the dropped ones' freedom, which a difference between the fits would hide.
    freedom = sum(full.degrees_of_freedom[number] for number in dropped)
    return max(chi_squared, 0), max(freedom, 1)
