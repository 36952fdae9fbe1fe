"""The null model: the training rate everywhere, every day."""

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.base import Arrays, Fit, Job, Settings
from firemap.numerics.outcomes import base_rate

DEFAULTS: Settings = {}


def fit(cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit:
    return Fit({"rate": np.array(base_rate(fire))})


def predict(arrays: Arrays, cube: xr.Dataset) -> np.ndarray:
    return np.full((cube.sizes["date"], cube.sizes["cell"]), arrays["rate"])
