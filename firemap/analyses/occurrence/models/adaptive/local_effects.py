"""What the adaptive model makes of each predictor, as accumulated local effects (ALE).

Its predictors are correlated, so giving one of them a value in every row would ask about days that never happen.
Here each row only moves across its own narrow bin, and the bins' mean changes in the logit are added up.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.models.adaptive.background import Background
from firemap.analyses.occurrence.models.adaptive.ensemble import Ensemble, Sample
from firemap.analyses.occurrence.models.adaptive.predictors import TermPlaces, term_places
from firemap.analyses.occurrence.models.effects import effects_table
from firemap.numerics.parameters import Parameters

MOST_ROWS = 4000
RIDGE = 1e-6  # keeps the VIF finite for shares that add up to 1
# Of rows that favour likely cell-days, so the bins are narrow where fires are.
EDGE_QUANTILES = np.array([0.005, 0.015, 0.03, *np.linspace(0.05, 0.95, 19), 0.97, 0.985, 0.995])


@dataclass(frozen=True)
class LocalEffects(Parameters):
    terms: np.ndarray  # their names
    curves: np.ndarray  # terms x (value, effect on the logit) x points, some of which may coincide
    vif: np.ndarray  # by term: its variance inflation factor

    def table(self) -> pd.DataFrame:
        """With no band. Refits would share the background and the record of fires, and so agree too well."""
        value, effect = self.curves.transpose(1, 0, 2)
        table = effects_table(self.terms, value, effect, margin=np.full_like(effect, np.nan))
        table["vif"] = np.repeat(self.vif, effect.shape[1]).astype(np.float32)
        return table.drop_duplicates(["term", "value"], ignore_index=True)


def local_effects(
    ensemble: Ensemble, background: Background, cube: xr.Dataset, sample: Sample, random: np.random.Generator
) -> LocalEffects:
    """Of each layer, the day of the season and each weather variable that varies in `sample`'s training rows."""
    rows = sample.take(random.permutation(np.flatnonzero(~sample.fire))[:MOST_ROWS])
    if not len(rows.fire):
        return LocalEffects(np.empty(0, str), np.empty((0, 2, len(EDGE_QUANTILES))), np.empty(0))
    predictors = np.ascontiguousarray(rows.predictors.T)
    terms = []
    curves = []
    values_by_term = []
    for term, places in term_places(cube).items():
        values = predictors[places.value]
        points = np.quantile(values, EDGE_QUANTILES, method="nearest")
        edges = np.unique(points)
        if len(edges) < 2:
            continue
        upper = np.searchsorted(edges, values).clip(1, len(edges) - 1)
        at_upper = ensemble.apply(_moved(predictors, background, term, places, edges[upper])).logit
        at_lower = ensemble.apply(_moved(predictors, background, term, places, edges[upper - 1])).logit
        mean_rise = np.bincount(upper, at_upper - at_lower) / np.bincount(upper).clip(min=1)
        accumulated = mean_rise.cumsum()
        usual = np.average(np.interp(values, edges, accumulated), weights=1 / rows.sampling_chance)
        terms.append(term)
        values_by_term.append(values)
        curves.append([points, np.interp(points, edges, accumulated) - usual])
    return LocalEffects(np.array(terms, str), np.reshape(curves, (-1, 2, len(EDGE_QUANTILES))), _vif(values_by_term))


def _vif(values_by_term: list[np.ndarray]) -> np.ndarray:
    """1 / (1 − R²), where R² is the share of a term's variance that a regression on the others explains."""
    if len(values_by_term) < 2:
        return np.ones(len(values_by_term))
    correlation = np.corrcoef(values_by_term)
    return np.diag(np.linalg.inv(correlation + RIDGE * np.eye(len(correlation))))


def _moved(
    predictors: np.ndarray, background: Background, term: str, places: TermPlaces, new_values: np.ndarray
) -> np.ndarray:
    """Predictors x rows with new values of one term, and with all that is worked out from it."""
    old_values = predictors[places.value]
    moved = predictors.copy()
    moved[places.value] = new_values
    moved[places.changes] += new_values - old_values
    moved[places.background] += background.effect_of(term, new_values) - background.effect_of(term, old_values)
    return moved
