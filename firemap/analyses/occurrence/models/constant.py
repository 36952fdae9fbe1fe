"""The null model: the training rate everywhere, every day."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.base import CellDayModel, Fit, Job, ModelCost
from firemap.numerics.outcomes import base_rate
from firemap.numerics.parameters import Parameters


@dataclass(frozen=True)
class ConstantParameters(Parameters):
    rate: np.ndarray  # the share of cell-days with fire


class Constant(CellDayModel):
    parameters_class = ConstantParameters
    cost = ModelCost(seconds_per_million_cell_days=0.1)
    uses_weather = False

    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit[ConstantParameters]:
        return Fit(ConstantParameters(np.array(base_rate(fire))))

    def predict(self, parameters: ConstantParameters, cube: xr.Dataset) -> np.ndarray:
        return np.full((cube.sizes["date"], cube.sizes["cell"]), parameters.rate)
