"""The ensemble of neural networks in Phelps and Woolford (2021).

Each has one ReLU hidden layer, and learns from all fires and an equal sample of no-fire rows. They are trained
together, in stacks: every array has the networks along one axis.
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from firemap.analyses.occurrence.models.base import Job, ModelCost
from firemap.analyses.occurrence.models.features import Features, LabelledRows
from firemap.analyses.occurrence.models.learner import CalibrationMethod, Learner, LearnerSettings
from firemap.numerics.adam import Adam
from firemap.numerics.parameters import Parameters, StoredAs
from firemap.threads import in_parallel

LEARNING_RATE = 0.001
GRADIENT_FLOOR = 1e-18  # keeps a dead unit's mean gradient from decaying into slow subnormal numbers
LARGEST_LOGIT = 30
SMALLEST_BATCH = 32
STEPS_AN_EPOCH = 35  # what batches of 32 came to in Phelps and Woolford (2021)
FEWEST_QUIET_ROWS_FOR_SCALING = 1000
NETWORKS_A_STACK = 50
ROWS_AT_ONCE = 256  # in prediction, so that the hidden layer stays in the cache
ROWS_A_TASK = 64 * ROWS_AT_ONCE


class NetworkSettings(LearnerSettings):
    calibration: CalibrationMethod = "formula"
    networks: int = Field(100, ge=1, le=1000)
    epochs: int = Field(300, ge=1, le=10_000)
    hidden: int = Field(8, ge=1, le=256)  # units
    batch_size: int | None = Field(None, ge=1)


@dataclass(frozen=True)
class Scaling(Parameters):
    centre: np.ndarray  # by predictor
    spread: np.ndarray
    limits: np.ndarray  # (lowest, highest) in training x predictors

    def inputs(self, table: np.ndarray) -> np.ndarray:
        """From predictors x rows to rows x inputs: normalised, held within the limits, and with a 1 for the bias."""
        scaled = (table.T.clip(*self.limits) - self.centre) / self.spread
        return np.column_stack([scaled, np.ones(len(scaled), np.float32)])


@dataclass(frozen=True)
class Weights(Parameters):
    hidden: Annotated[np.ndarray, StoredAs("inner")]  # networks x units x inputs
    output: Annotated[np.ndarray, StoredAs("outer")]  # networks x units
    output_bias: Annotated[np.ndarray, StoredAs("bias")]  # by network

    def outputs(self, activations: np.ndarray) -> np.ndarray:
        """From networks x units x rows to networks x rows, from 0 to 1."""
        logit = (self.output[:, None] @ activations)[:, 0] + self.output_bias[:, None]
        return 1 / (1 + np.exp(-logit.clip(-LARGEST_LOGIT, LARGEST_LOGIT)))


@dataclass(frozen=True)
class Networks(Parameters):
    scaling: Scaling
    weights: Weights


class NeuralNets(Learner):
    settings_class = NetworkSettings
    parameters_class = Networks
    cost = ModelCost(seconds_per_million_cell_days=2, seconds_per_thousand_fires=3)

    def learn(self, rows: LabelledRows, job: Job[NetworkSettings]) -> Networks:
        settings = job.settings
        scaling = _scaling(rows, job.random())
        sample_size = 2 * len(rows.fire_rows)
        batch_size = settings.batch_size or default_batch_size(sample_size)

        def stack(first_network: int) -> Weights:
            random = job.random(first_network + 1)
            networks = min(NETWORKS_A_STACK, settings.networks - first_network)
            inputs = np.empty((sample_size, networks, rows.features.predictor_count + 1), np.float32)
            fire = np.empty((sample_size, networks), np.float32)
            for network in range(networks):
                table, has_fire = rows.balanced_sample(random)
                inputs[:, network] = scaling.inputs(table)
                fire[:, network] = has_fire
            return train_stack(inputs, fire, settings.hidden, settings.epochs, batch_size, random)

        stacks = in_parallel(stack, range(0, settings.networks, NETWORKS_A_STACK))
        weights = Weights(
            hidden=np.concatenate([stack.hidden for stack in stacks]),
            output=np.concatenate([stack.output for stack in stacks]),
            output_bias=np.concatenate([stack.output_bias for stack in stacks]),
        )
        return Networks(scaling, weights)

    def score(self, ensemble: Networks, features: Features) -> np.ndarray:
        """The mean of the networks' outputs."""
        networks, units, input_count = ensemble.weights.hidden.shape
        all_units = ensemble.weights.hidden.reshape(-1, input_count)
        mean_output = np.empty(features.row_count, np.float32)

        def predict_from(first_row: int) -> None:
            rows = np.arange(first_row, min(first_row + ROWS_A_TASK, features.row_count))
            inputs = ensemble.scaling.inputs(features.take(rows))
            for start in range(0, len(inputs), ROWS_AT_ONCE):
                activations = all_units @ inputs[start : start + ROWS_AT_ONCE].T
                np.maximum(activations, 0, out=activations)
                outputs = ensemble.weights.outputs(activations.reshape(networks, units, -1))
                mean_output[first_row + start : first_row + start + ROWS_AT_ONCE] = outputs.mean(axis=0)

        in_parallel(predict_from, range(0, features.row_count, ROWS_A_TASK))
        return mean_output.reshape(features.shape)


def default_batch_size(rows: int) -> int:
    return max(SMALLEST_BATCH, math.ceil(rows / STEPS_AN_EPOCH))


def _scaling(rows: LabelledRows, random: np.random.Generator) -> Scaling:
    quiet_rows = random.choice(rows.quiet_rows, max(len(rows.fire_rows), FEWEST_QUIET_ROWS_FOR_SCALING))
    sample = rows.features.take(np.r_[rows.fire_rows, quiet_rows])
    varies = np.ptp(sample, axis=1) > 0
    return Scaling(
        centre=sample.mean(axis=1),
        spread=np.where(varies, sample.std(axis=1), 1).astype(np.float32),
        limits=np.array([sample.min(axis=1), sample.max(axis=1)]),
    )


def train_stack(
    inputs: np.ndarray, fire: np.ndarray, units: int, epochs: int, batch_size: int, random: np.random.Generator
) -> Weights:
    """Adam on the log score. `inputs` is rows x networks x inputs, the last of them a constant 1."""
    rows, networks, input_count = inputs.shape
    # The layers are views of one flat array, so that Adam moves them all at once.
    flat_weights, weights = _zero_weights(networks, units, input_count)
    flat_gradient, gradient = _zero_weights(networks, units, input_count)
    weights.hidden[..., :-1] = _glorot_uniform(random, (networks, units, input_count - 1), input_count - 1, units)
    weights.output[:] = _glorot_uniform(random, (networks, units), units, 1)

    adam = Adam(flat_weights, mean_decay=0.9, square_decay=0.999, epsilon=1e-7, square_floor=1e-30)
    for _ in range(epochs):
        order = random.permutation(rows)
        for start in range(0, rows, batch_size):
            batch = order[start : start + batch_size]
            _backpropagate(weights, inputs.take(batch, axis=0), fire.take(batch, axis=0), gradient)
            flat_gradient += GRADIENT_FLOOR
            adam.step(flat_gradient, adam.unbiased_step_size(LEARNING_RATE))
    return weights


def _zero_weights(networks: int, units: int, input_count: int) -> tuple[np.ndarray, Weights]:
    ends = np.cumsum([networks * units * input_count, networks * units, networks])
    flat = np.zeros(ends[-1], np.float32)
    hidden, output, output_bias = np.split(flat, ends[:-1])
    return flat, Weights(hidden.reshape(networks, units, input_count), output.reshape(networks, units), output_bias)


def _glorot_uniform(random: np.random.Generator, shape: tuple[int, ...], fan_in: int, fan_out: int) -> np.ndarray:
    return random.uniform(-1, 1, shape) * np.sqrt(6 / (fan_in + fan_out))


def _backpropagate(weights: Weights, inputs: np.ndarray, fire: np.ndarray, gradient: Weights) -> None:
    """Write the gradient of a batch's mean log score into `gradient`."""
    activations = np.maximum(weights.hidden @ inputs.transpose(1, 2, 0), 0)
    error = (weights.outputs(activations) - fire.T) / len(inputs)
    # The error times the inputs, summed over the rows on which a unit is on, gives both layers' gradients.
    relu_derivative = activations > 0
    error_by_unit = np.multiply(relu_derivative, error[:, None], out=activations)
    summed = error_by_unit @ inputs.transpose(1, 0, 2)
    np.multiply(summed, weights.output[:, :, None], out=gradient.hidden)
    np.einsum("nui,nui->nu", summed, weights.hidden, out=gradient.output)
    error.sum(axis=1, out=gradient.output_bias)
