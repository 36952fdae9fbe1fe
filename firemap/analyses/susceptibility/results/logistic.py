"""The logistic model of a cause and a choice of factors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.susceptibility.results import regression
from firemap.analyses.susceptibility.results.stored import StoredSusceptibility
from firemap.analyses.susceptibility.results.terms import Terms, terms_of

MOST_FIRE_ROWS = 5000


@dataclass(frozen=True)
class Logistic:
    rows: np.ndarray  # the positions in the stored sample that it was fitted on
    fire: np.ndarray  # by row
    levels: dict[str, np.ndarray]  # by factor and row
    terms: dict[str, Terms]  # of each factor that varies among the rows
    chosen: list[str]  # the factors of the last step
    fit: regression.Fit
    steps: pd.DataFrame

    def columns(self, name: str) -> np.ndarray:
        """Rows x the factor's terms."""
        return self.terms[name].columns(self.levels[name])

    @cached_property
    def _logit_by_level(self) -> dict[str, np.ndarray]:
        """Each chosen factor's part of the logit."""
        parts = {}
        start = 1  # after the intercept
        for name in self.chosen:
            end = start + len(self.terms[name].class_names)
            parts[name] = self.terms[name].by_level @ self.fit.coefficients[start:end]
            start = end
        return parts

    def predict(self, levels_of: Callable[[str], np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
        """Equations 7 and 8 of Jaafari et al. (2019), at pixels whose levels are given by factor."""
        logit = np.full(shape, self.fit.coefficients[0])
        for name, part in self._logit_by_level.items():
            logit += part.take(levels_of(name))
        return special.expit(logit)


@lru_cache(maxsize=64)
def fit_logistic(stored: StoredSusceptibility, cause: str, factor_names: tuple[str, ...]) -> Logistic:
    """On the training fires' pixels, and as many others drawn at random."""
    random = np.random.default_rng(stored.seed)
    fire_rows = random.permutation(np.flatnonzero(stored.is_drawn_fire(cause)))[:MOST_FIRE_ROWS]
    is_quiet = stored.is_random_land("train") & ~stored.has_fire(cause)
    quiet_rows = random.permutation(np.flatnonzero(is_quiet))[: len(fire_rows)]
    rows = np.concatenate([fire_rows, quiet_rows])
    fire = np.arange(len(rows)) < len(fire_rows)
    levels = {name: stored.sample_levels(name)[rows] for name in factor_names}
    if not len(quiet_rows):
        even_odds = regression.Fit(coefficients=np.zeros(1), covariance=np.full((1, 1), np.nan), deviance=np.nan)
        no_steps = pd.DataFrame(columns=regression.Step._fields)
        return Logistic(rows, fire, levels, terms={}, chosen=[], fit=even_odds, steps=no_steps)

    terms = {}
    for name in factor_names:
        factor_terms = terms_of(stored.factors[name], levels[name])
        if factor_terms:
            terms[name] = factor_terms
    selection = regression.stepwise({name: terms[name].columns(levels[name]) for name in terms}, fire)
    return Logistic(rows, fire, levels, terms, selection.chosen, selection.fit, selection.steps)
