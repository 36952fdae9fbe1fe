"""A linear term and one small ReLU layer, added to a starting logit that differs by row."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import special

from firemap.numerics.adam import Adam
from firemap.numerics.boosting import Explained
from firemap.numerics.parameters import Parameters, StoredAs

UNITS = 32
UNIT_SIGNS = np.resize(np.array([1, -1], np.float32), UNITS)  # half the units only add, and half only take away
BATCH_SIZE = 512
EPOCHS = 40
FEWEST_STEPS = 200
MOST_STEPS = 2500
LEARNING_RATE = 4e-3
# By layer, the precisions of normal priors. So the fewer the fires, the nearer the fit stays to its start.
PRIOR_PRECISIONS = {"hidden": 70, "hidden_bias": 0, "output": 70, "linear": 30, "output_bias": 0}
FARTHEST = 6  # standard deviations; beyond that, or beyond what training had, a predictor has no more effect
SMALLEST_SPREAD = 1e-6  # a predictor with less is constant
SMALLEST_WEIGHT = 1e-7  # one that the prior has all but removed would be slow to multiply


@dataclass(frozen=True)
class Scaling(Parameters):
    centre: np.ndarray  # by predictor
    scale: np.ndarray  # 1 / its standard deviation, or 0
    extremes: np.ndarray  # (lowest, highest) x predictors, in standard deviations

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        lowest, highest = self.extremes
        inputs = rows - self.centre
        inputs *= self.scale
        np.maximum(inputs, lowest, out=inputs)
        return np.minimum(inputs, highest, out=inputs)


@dataclass(frozen=True)
class Weights(Parameters):
    linear: np.ndarray  # by predictor
    hidden: Annotated[np.ndarray, StoredAs("inner")]  # predictors x units
    hidden_bias: Annotated[np.ndarray, StoredAs("inner_bias")]
    output: Annotated[np.ndarray, StoredAs("outer")]  # by unit
    output_bias: Annotated[np.ndarray, StoredAs("bias")]

    def forward(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For rows x inputs: what each unit receives, as rows x units, and each row's logit."""
        received = inputs @ self.hidden + self.hidden_bias
        return received, np.maximum(received, 0) @ self.output + inputs @ self.linear + self.output_bias


@dataclass(frozen=True)
class Network(Parameters):
    scaling: Scaling
    weights: Weights

    def apply(self, predictors: np.ndarray, explain: bool = False) -> Explained:
        """For predictors x cells: the logit and, if asked, each predictor's part in its departure from the centre's."""
        weights = self.weights
        inputs = self.scaling.inputs(predictors.T)
        received, logit = weights.forward(inputs)
        if not explain:
            return Explained(logit, np.empty(0))
        # Each unit's mean gradient on the straight way from the centre, so that the parts add up exactly.
        rise = np.maximum(received, 0) - np.maximum(weights.hidden_bias, 0)
        run = received - weights.hidden_bias
        by_unit = rise / (run + np.float32(1e-30)) * weights.output
        return Explained(logit, (inputs * (by_unit @ weights.hidden.T + weights.linear)).T)


def train_network(
    predictors: np.ndarray, fire: np.ndarray, start: np.ndarray, rising: np.ndarray, random: np.random.Generator
) -> Network:
    """By Adam, with a step that falls to nothing. `predictors` is rows x predictors.

    The logit never falls as one of the `rising` predictors rises.
    """
    rows, predictor_count = predictors.shape
    scaling = _scaling(predictors)
    weights = _first_weights(predictor_count, random)
    layers: dict[str, np.ndarray] = vars(weights)
    optimisers = {
        name: Adam(layer, mean_decay=0.9, square_decay=0.99, epsilon=1e-8, square_floor=1e-20)
        for name, layer in layers.items()
    }
    steps = int(np.clip(EPOCHS * rows / BATCH_SIZE, FEWEST_STEPS, MOST_STEPS))
    for step in range(steps):
        batch = random.integers(rows, size=BATCH_SIZE)
        gradient = _gradient(weights, scaling.inputs(predictors[batch]), start[batch], fire[batch])
        for name, of_log_score in vars(gradient).items():
            of_prior = PRIOR_PRECISIONS[name] / rows * layers[name]
            optimisers[name].step(of_log_score + of_prior, LEARNING_RATE * (1 - step / steps))
        _keep_rising(weights, rising)
    for layer in layers.values():
        layer[np.abs(layer) <= SMALLEST_WEIGHT] = 0
    return Network(scaling, weights)


def _scaling(predictors: np.ndarray) -> Scaling:
    centre = predictors.mean(axis=0, dtype=float).astype(np.float32)
    spread = predictors.std(axis=0, dtype=float)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > SMALLEST_SPREAD).astype(np.float32)
    extremes = (np.array([predictors.min(axis=0), predictors.max(axis=0)]) - centre) * scale
    return Scaling(centre, scale, extremes.clip(-FARTHEST, FARTHEST))


def _first_weights(predictor_count: int, random: np.random.Generator) -> Weights:
    """They add nothing to the starting logit."""
    return Weights(
        linear=np.zeros(predictor_count, np.float32),
        hidden=random.normal(0, 0.5 / np.sqrt(predictor_count), (predictor_count, UNITS)).astype(np.float32),
        hidden_bias=np.zeros(UNITS, np.float32),
        output=np.zeros(UNITS, np.float32),
        output_bias=np.zeros(1, np.float32),
    )


def _gradient(weights: Weights, inputs: np.ndarray, start: np.ndarray, fire: np.ndarray) -> Weights:
    """Of a batch's mean log score."""
    received, logit = weights.forward(inputs)
    error = (special.expit(logit + start) - fire) / len(fire)
    relu_derivative = received > 0
    error_by_unit = np.outer(error, weights.output) * relu_derivative
    return Weights(
        linear=error @ inputs,
        hidden=inputs.T @ error_by_unit,
        hidden_bias=error_by_unit.sum(axis=0),
        output=error @ np.maximum(received, 0),
        output_bias=error.sum(),
    )


def _keep_rising(weights: Weights, rising: np.ndarray) -> None:
    """Set each weight of the wrong sign to 0."""
    weights.hidden[rising] = np.maximum(weights.hidden[rising] * UNIT_SIGNS, 0) * UNIT_SIGNS
    weights.output[:] = np.maximum(weights.output * UNIT_SIGNS, 0) * UNIT_SIGNS
    weights.linear[rising] = np.maximum(weights.linear[rising], 0)
