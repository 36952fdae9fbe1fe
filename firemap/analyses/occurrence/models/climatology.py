"""The baseline: a smoothed rate per cell times a smoothed seasonal curve.

How much to smooth each is chosen by the Poisson likelihood of held-out training seasons.
"""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from scipy import ndimage

from firemap.analyses.occurrence.models.base import Arrays, Fit, Job, Settings
from firemap.numerics.outcomes import UNKNOWN, base_rate, tallies

DEFAULTS: Settings = {}
RADII_CELLS = (0.7, 1, 1.5, 2.2, 3.3, 5, 10)
PRIOR_FIRES = (0.5, 1, 2, 4, 8, 16, 64)  # how many fires the neighbourhood's rate is worth
REGION_FIRES = (0.03, 0.3, 3)  # how many the region's rate is worth to a neighbourhood
WIDTHS_DAYS = (3, 5, 8, 12, 18, 27, 60)
HIGHEST = 0.95


def fit(cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit:
    block = np.unique(cube["block"], return_inverse=True)[1]
    rate = base_rate(fire)

    shape = (block.max() + 1, cube.attrs["season_days"])
    fires_by_day, rows_by_day = np.zeros((2, *shape))
    np.add.at(fires_by_day, (block, cube["day_of_season"].values), [np.count_nonzero(own == 1) for own in fire])
    np.add.at(rows_by_day, (block, cube["day_of_season"].values), [np.count_nonzero(own != UNKNOWN) for own in fire])
    curves = _curves(_leaving_out(fires_by_day), _leaving_out(rows_by_day) * rate, cube.attrs["year_round"])
    curve = _best(curves, fires_by_day, rows_by_day)
    curve *= rows_by_day.sum() / max(rows_by_day.sum(axis=0) @ curve, 1e-300)

    fires, days = tallies(fire, block)
    rates = _best(_rates(_leaving_out(fires), _leaving_out(days), rate, cube), fires, days)
    rates *= fires.sum() / max(days.sum(axis=0) @ rates, 1e-300)
    return Fit({"cell_rate": rates, "seasonal_curve": curve})


def predict(arrays: Arrays, cube: xr.Dataset) -> np.ndarray:
    curve = arrays["seasonal_curve"][cube["day_of_season"].values]
    return np.minimum(np.outer(curve, arrays["cell_rate"]), HIGHEST)


def _leaving_out(by_block: np.ndarray) -> np.ndarray:
    """The totals without each block in turn, then the totals of all."""
    total = by_block.sum(axis=0)
    return np.vstack([total - by_block, total])


def _best(candidates: Iterator[np.ndarray], fires: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    def likelihood(candidate: np.ndarray) -> float:
        # Only the shape is judged: how busy a held-out season was is not for smoothing to explain.
        level = np.maximum((candidate[:-1] * exposure).sum(axis=1, keepdims=True), 1e-300)
        return float((fires * (np.log(candidate[:-1]) - np.log(level))).sum())

    return max(candidates, key=likelihood)[-1]


def _curves(fires: np.ndarray, expected: np.ndarray, year_round: bool) -> Iterator[np.ndarray]:
    mode = "wrap" if year_round else "constant"
    for width in WIDTHS_DAYS:
        seen, usual = (ndimage.gaussian_filter1d(table, width, mode=mode) for table in (fires, expected))
        prior = 0.2 / width  # about half a fire in the window, so that no day is impossible
        yield (seen + prior) / (usual + prior)


def _rates(fires: np.ndarray, days: np.ndarray, rate: float, cube: xr.Dataset) -> Iterator[np.ndarray]:
    """Each cell's rate, shrunk towards its neighbourhood's, which is shrunk towards the region's."""
    row, column = cube["row"].values, cube["column"].values
    land = cube["inside"].values.clip(min=0.05)
    flat = rate * land / land.mean()

    def around(values: np.ndarray, radius: float) -> np.ndarray:
        image = np.zeros((len(values), row.max() + 1, column.max() + 1))
        image[:, row, column] = values
        blurred = ndimage.gaussian_filter(image, (0, radius, radius), mode="constant")[:, row, column]
        return np.maximum(blurred * 2 * np.pi * radius**2 - values, 0)

    for radius in RADII_CELLS:
        seen, usual = around(fires, radius), around(days * flat, radius)
        for region in REGION_FIRES:
            neighbourhood = flat * (seen + region) / (usual + region)
            for prior in PRIOR_FIRES:
                yield (fires + prior) / (days + prior / neighbourhood)
