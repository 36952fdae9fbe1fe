"""The baseline: a smoothed rate per cell times a smoothed seasonal curve.

How much to smooth each is chosen by the Poisson likelihood of held-out blocks of the training seasons.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy import ndimage

from firemap.analyses.occurrence.models.base import CellDayModel, Fit, Job, ModelCost
from firemap.numerics.outcomes import UNKNOWN, base_rate, tallies
from firemap.numerics.parameters import Parameters

# The choices of smoothing.
RADII_CELLS = (0.7, 1, 1.5, 2.2, 3.3, 5, 10)
NEIGHBOURHOOD_PRIOR_FIRES = (0.5, 1, 2, 4, 8, 16, 64)  # how many fires the neighbourhood's rate is worth to a cell
REGION_PRIOR_FIRES = (0.03, 0.3, 3)  # how many the region's rate is worth to a neighbourhood
WIDTHS_DAYS = (3, 5, 8, 12, 18, 27, 60)

CURVE_PRIOR = 0.2  # divided by the width, this is about half a fire in the window, so that no day is impossible
LEAST_SHARE_INSIDE = 0.05
HIGHEST_PROBABILITY = 0.95
TINY = 1e-300


@dataclass(frozen=True)
class ClimatologyParameters(Parameters):
    cell_rate: np.ndarray  # the chance of fire on an average day
    seasonal_curve: np.ndarray  # by day of the season: a factor that averages 1


class Climatology(CellDayModel):
    parameters_class = ClimatologyParameters
    cost = ModelCost(seconds_per_million_cell_days=0.15)
    uses_weather = False

    def fit(self, cube: xr.Dataset, fire: np.ndarray, job: Job) -> Fit[ClimatologyParameters]:
        _, block = np.unique(cube["block"], return_inverse=True)
        rate = base_rate(fire)
        return Fit(
            ClimatologyParameters(_cell_rates(cube, fire, block, rate), _seasonal_curve(cube, fire, block, rate))
        )

    def predict(self, parameters: ClimatologyParameters, cube: xr.Dataset) -> np.ndarray:
        curve = parameters.seasonal_curve[cube["day_of_season"].values]
        return np.minimum(np.outer(curve, parameters.cell_rate), HIGHEST_PROBABILITY)


def _seasonal_curve(cube: xr.Dataset, fire: np.ndarray, block: np.ndarray, rate: float) -> np.ndarray:
    shape = (block.max() + 1, cube.attrs["season_days"])
    block_and_day = (block, cube["day_of_season"].values)
    fires = np.zeros(shape)
    known_rows = np.zeros(shape)
    np.add.at(fires, block_and_day, [np.count_nonzero(day == 1) for day in fire])
    np.add.at(known_rows, block_and_day, [np.count_nonzero(day != UNKNOWN) for day in fire])
    candidates = _smoothed_curves(_leaving_out(fires), _leaving_out(known_rows) * rate, cube.attrs["year_round"])
    curve = _best(candidates, fires, known_rows)
    return curve * (known_rows.sum() / max(known_rows.sum(axis=0) @ curve, TINY))


def _cell_rates(cube: xr.Dataset, fire: np.ndarray, block: np.ndarray, rate: float) -> np.ndarray:
    fires, known_days = tallies(fire, block)
    candidates = _shrunk_rates(_leaving_out(fires), _leaving_out(known_days), rate, cube)
    rates = _best(candidates, fires, known_days)
    return rates * (fires.sum() / max(known_days.sum(axis=0) @ rates, TINY))


def _leaving_out(by_block: np.ndarray) -> np.ndarray:
    """The totals without each block in turn, then the totals of all."""
    total = by_block.sum(axis=0)
    return np.vstack([total - by_block, total])


def _best(candidates: Iterator[np.ndarray], fires: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """A candidate has an estimate for each row of `_leaving_out`. Returns the best one's estimate from all blocks."""

    def log_likelihood(candidate: np.ndarray) -> float:
        # Only the shape is judged: how busy a held-out season was is not for smoothing to explain.
        held_out = candidate[:-1]
        level = np.maximum((held_out * exposure).sum(axis=1, keepdims=True), TINY)
        return float((fires * (np.log(held_out) - np.log(level))).sum())

    return max(candidates, key=log_likelihood)[-1]


def _smoothed_curves(fires: np.ndarray, expected: np.ndarray, year_round: bool) -> Iterator[np.ndarray]:
    mode = "wrap" if year_round else "constant"
    for width in WIDTHS_DAYS:
        fires_in_window = ndimage.gaussian_filter1d(fires, width, mode=mode)
        expected_in_window = ndimage.gaussian_filter1d(expected, width, mode=mode)
        prior = CURVE_PRIOR / width
        yield (fires_in_window + prior) / (expected_in_window + prior)


def _shrunk_rates(fires: np.ndarray, days: np.ndarray, rate: float, cube: xr.Dataset) -> Iterator[np.ndarray]:
    """Each cell's rate, shrunk towards its neighbourhood's, which is shrunk towards the region's."""
    row, column = cube["row"].values, cube["column"].values
    land = cube["inside"].values.clip(min=LEAST_SHARE_INSIDE)
    region_rate = rate * land / land.mean()

    def around(values: np.ndarray, radius: float) -> np.ndarray:
        """The sum over the other cells, with Gaussian weights that peak at 1."""
        image = np.zeros((len(values), row.max() + 1, column.max() + 1))
        image[:, row, column] = values
        blurred = ndimage.gaussian_filter(image, (0, radius, radius), mode="constant")[:, row, column]
        return np.maximum(blurred * 2 * np.pi * radius**2 - values, 0)

    for radius in RADII_CELLS:
        fires_around = around(fires, radius)
        expected_around = around(days * region_rate, radius)
        for region_prior in REGION_PRIOR_FIRES:
            neighbourhood_rate = region_rate * (fires_around + region_prior) / (expected_around + region_prior)
            for prior in NEIGHBOURHOOD_PRIOR_FIRES:
                yield (fires + prior) / (days + prior / neighbourhood_rate)
