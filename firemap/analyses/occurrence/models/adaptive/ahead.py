"""The adaptive model's view of the days ahead from one morning, under any weather."""

import numpy as np
import xarray as xr
from scipy import special

from firemap.analyses.occurrence.models.adaptive.level import level_for
from firemap.analyses.occurrence.models.adaptive.predictors import Walk
from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.adaptive.seasons import AdaptiveParameters
from firemap.analyses.occurrence.models.adaptive.state import State


class AdaptiveLookahead:
    """It walks through one season, so it must be asked about the mornings in their order."""

    def __init__(
        self, fit: AdaptiveParameters, season: xr.Dataset, reports: Reports, state: State | None, levels: np.ndarray
    ) -> None:
        """`levels` is the season's `Levels.by_morning`."""
        self._fit = fit
        self._levels = levels
        self._walk = Walk(fit.background, season, reports, state)
        no_views = np.empty((0, len(reports.counts)), int)
        self._mornings = (day for day, _ in self._walk.days(no_views))
        self._day = -1

    def __call__(self, cube: xr.Dataset) -> np.ndarray:
        morning = int(cube["day_of_season"].values[0])
        while self._day < morning:
            self._day = next(self._mornings)
        logits = []
        for view in self._walk.views_ahead(cube):
            ensemble = self._fit.stale if view.days_unreported else self._fit.fresh
            level = level_for(self._levels, np.array(morning), np.array(view.days_unreported))
            logits.append(level + ensemble.apply(view.predictors).logit.reshape(cube.attrs["scenarios"], -1))
        return special.expit(np.stack(logits, axis=1))
