"""A candidate that has been fitted for one cause."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from firemap.analyses.occurrence.fitting.candidates import Candidate
from firemap.analyses.occurrence.fitting.fires import fire_reports, usual_share_reported
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.calibration import Calibration
from firemap.analyses.occurrence.models.dataset import with_gam_predictors
from firemap.store.stages import Arrays, load

PROBABILITY_LIMITS = (1e-9, 0.999)


@dataclass(frozen=True)
class Fitted:
    """It holds parameters as they are stored. Only the candidate's model knows what they mean."""

    candidate: Candidate
    predictors: Predictors
    whole: Arrays  # the parameters from all its seasons
    folds: list[Arrays] = field(default_factory=list)  # and without each fold of them
    calibration: Arrays = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    seasons: list[int] = field(default_factory=list)  # that it learned from
    # Outputs that are costly are made once for each season: in a stage file, or else in memory.
    outputs: Mapping[int, Path | np.ndarray] = field(default_factory=dict)
    findings: dict[str, pd.DataFrame] = field(default_factory=dict)  # tables of what it learned
    training_loss: float = np.nan  # the log score, out of fold
    # By day of the calendar: the maps of the days ahead, averaged over weather scenarios.
    averaged: Mapping[int, np.ndarray] = field(default_factory=dict)

    def output(self, season: int) -> np.ndarray:
        """Days x cells, before calibration. A training day is predicted by the fit that did not see it."""
        return self.candidate.model.output(self, season)

    def probability(self, output: np.ndarray) -> np.ndarray:
        return Calibration.from_arrays(self.calibration).apply(output).clip(*PROBABILITY_LIMITS)

    def maps(self, season: int) -> np.ndarray:
        """The probabilities as days x cells."""
        maps = self.probability(self.output(season))
        first_day = self.predictors.sources.calendar.span(season).start
        for day, averaged in self.averaged.items():
            if 0 <= day - first_day < len(maps):
                maps[day - first_day] = averaged
        return maps

    def kept_output(self, season: int) -> np.ndarray:
        kept = self.outputs[season]
        return self.staged(season, "output") if isinstance(kept, Path) else kept

    def staged(self, season: int, name: str) -> np.ndarray:
        """One array of a season's stage file."""
        path = self.outputs[season]
        assert isinstance(path, Path)
        return load(path, [name])[name]

    @property
    def weather_taken(self) -> list[str]:
        plan = self.predictors.plan
        settings = self.candidate.model_settings
        if not self.candidate.model.uses_weather:
            return []
        if settings.only_weather is not None:
            return settings.only_weather
        return plan.weather if settings.takes_all_predictors else plan.weather[: plan.gam_weather]

    def narrowed(self, cube: xr.Dataset) -> xr.Dataset:
        """To the predictors that this candidate takes."""
        return narrowed_for(self.candidate, cube)

    def cube(self, season: int) -> xr.Dataset:
        return self.narrowed(self.predictors.cube(season, self.weather_taken))

    def reports(self, cause: str, season: int, share_reported: np.ndarray | None) -> Reports:
        """A season's fires, as they became known."""
        record = self.predictors.sources
        return fire_reports(record, cause, record.calendar.span(season), share_reported)

    def usual_share_reported(self, cause: str) -> np.ndarray:
        """After 0, 1, 2... days, in the seasons that it learns from."""
        return usual_share_reported(self.predictors.sources, cause, self.seasons)


def narrowed_for(candidate: Candidate, cube: xr.Dataset) -> xr.Dataset:
    settings = candidate.model_settings
    if settings.only_weather is not None:
        return cube.isel(variable=np.isin(cube["variable"].values, settings.only_weather))
    return cube if settings.takes_all_predictors else with_gam_predictors(cube)
