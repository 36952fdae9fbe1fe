"""Which pixel of its cell does a fire start in? A conditional logit, and the test of whether to trust it.

A pixel's weight is exp(Σ effects of its layers) · (1 + Σ weight × density of earlier fires) ^ power, and its share is
that over the cell's sum. So a cell with few earlier fires rests on its layers, and one with many on those fires.
Each fire is set against a random sample of its cell's other pixels, which estimates the same model.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize, sparse

from firemap.geography.pixels import LEVELS

LAYER_PENALTY = 8.0  # the precision of a normal prior on each of a layer's coefficients
HISTORY_PENALTY = 0.1  # the same for the logarithm of each weight, and for the power
LOG_WEIGHT_LIMITS = (-8, 8)
POWER_LIMITS = (0, 2)
MOST_ITERATIONS = 60
TOLERANCE = 1e-6
HELD_OUT_SHARE = 0.4  # the latest fires, which test what the earlier ones taught
LEAST_STANDARD_ERRORS = 2  # of the gain, for a source to be trusted
LEAST_GAIN = 0.05  # for a map to leave the cell, in the log of the share: about 5% more chance where fires start


@dataclass(frozen=True)
class Choices:
    """Fires in order of time, each with its own pixel first and then some others of its cell."""

    is_offered: np.ndarray  # fires x pixels: False where a cell has too few
    densities: np.ndarray  # fires x pixels x kinds of density
    levels: np.ndarray  # fires x pixels x layers
    bases: list[np.ndarray]  # by layer: levels x coefficients
    cell: np.ndarray

    def __len__(self) -> int:
        return len(self.cell)

    def of_fires(self, fires: slice) -> Self:
        return replace(
            self,
            is_offered=self.is_offered[fires],
            densities=self.densities[fires],
            levels=self.levels[fires],
            cell=self.cell[fires],
        )


@dataclass(frozen=True)
class Sources:
    history: bool
    layers: bool


@dataclass(frozen=True)
class Fit:
    sources: Sources
    weights: np.ndarray  # by kind of density
    power: float
    effects: np.ndarray  # layers x levels


class _Likelihood:
    """Its parameters are the power, the logarithms of the weights, and the layers' coefficients."""

    def __init__(self, choices: Choices, sources: Sources) -> None:
        self.sources = sources
        self.is_offered = choices.is_offered
        self.kinds = choices.densities.shape[-1]
        self.densities = choices.densities.reshape(-1, self.kinds)
        layers = len(choices.bases) if sources.layers else 0
        self.basis = sparse.block_diag(choices.bases).tocsr() if layers else sparse.csr_array((0, 0))
        columns = (choices.levels[..., :layers] + LEVELS * np.arange(layers)).ravel()
        row_starts = np.arange(self.is_offered.size + 1) * layers
        shape = (self.is_offered.size, layers * LEVELS)
        self.has_level = sparse.csr_array((np.ones(len(columns), np.float32), columns, row_starts), shape)

    def as_fit(self, parameters: np.ndarray) -> Fit:
        log_weights, coefficients = np.split(parameters[1:], [self.kinds])
        effects = (self.basis @ coefficients).reshape(-1, LEVELS)
        return Fit(self.sources, np.exp(log_weights), float(parameters[0]), effects)

    def shares(self, fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        """As fires x pixels; and for each of those pixels, 1 + Σ weight × density."""
        from_history = 1 + self.densities @ fit.weights.astype(np.float32)
        log_weight = fit.power * np.log(from_history) + self.has_level @ fit.effects.ravel().astype(np.float32)
        weight = np.exp(log_weight).reshape(self.is_offered.shape) * self.is_offered
        return weight / weight.sum(axis=1, keepdims=True), from_history

    def maximised(self) -> Fit:
        coefficients = self.basis.shape[1]
        start = np.zeros(1 + self.kinds + coefficients)
        start[0] = 1 if self.sources.history else 0
        precision = np.repeat([HISTORY_PENALTY, LAYER_PENALTY], [1 + self.kinds, coefficients])

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            fit = self.as_fit(parameters)
            shares, from_history = self.shares(fit)
            loss = -np.log(shares[:, 0], dtype=float).sum()
            shares[:, 0] -= 1
            residual = shares.ravel()  # the loss's gradient in each pixel's log weight
            of_power = residual @ np.log(from_history)
            of_weights = fit.power * fit.weights * ((residual / from_history) @ self.densities)
            of_layers = self.basis.T @ (self.has_level.T @ residual)
            pull = precision * (parameters - start)
            return loss + pull @ (parameters - start) / 2, np.r_[of_power, of_weights, of_layers] + pull

        power_limits = POWER_LIMITS if self.sources.history else (0, 0)
        limits = [power_limits, *[LOG_WEIGHT_LIMITS] * self.kinds, *[(None, None)] * coefficients]
        options = {"maxiter": MOST_ITERATIONS, "ftol": TOLERANCE}
        best = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=limits, options=options)
        return self.as_fit(best.x)


def _is_clear_gain(gain: np.ndarray, cell: np.ndarray) -> bool:
    """`gain` is by fire. The fires of a cell rise and fall together, so the standard error is over cells."""
    by_cell = np.bincount(cell, gain - gain.mean())
    standard_error = np.sqrt((by_cell**2).sum()) / len(gain)
    return bool(gain.mean() > LEAST_STANDARD_ERRORS * standard_error)


def trusted_fit(choices: Choices) -> Fit | None:
    """Fitted on all the fires, with only the sources that clearly helped to place the later from the earlier."""
    first_held_out = round(len(choices) * (1 - HELD_OUT_SHARE))
    earlier = choices.of_fires(slice(first_held_out))
    later = choices.of_fires(slice(first_held_out, None))

    def log_shares(sources: Sources) -> np.ndarray:
        shares, _ = _Likelihood(later, sources).shares(_Likelihood(earlier, sources).maximised())
        return np.log(shares[:, 0])

    even = -np.log(later.is_offered.sum(axis=1))
    trusted = Sources(history=False, layers=False)
    best = even
    for source in ["history", "layers"] if choices.bases else ["history"]:
        candidate = replace(trusted, **{source: True})
        placed = log_shares(candidate)
        if _is_clear_gain(placed - best, later.cell):
            trusted = candidate
            best = placed
    if np.mean(best - even) < LEAST_GAIN:
        return None
    return _Likelihood(choices, trusted).maximised()
