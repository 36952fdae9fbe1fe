"""Networks with one ReLU hidden layer, each on all fires and its own equal sample of no-fire rows.

They are trained together: every array has the networks along one axis.
"""

import numpy as np

from firemap.analyses.occurrence.models.base import Arrays, Job
from firemap.analyses.occurrence.models.learner import Features, Learner, Training
from firemap.threads import in_parallel

# Adam's usual constants (Kingma and Ba 2015)
RATE, MOMENTUM, MEMORY, EPSILON = 0.001, 0.9, 0.999, 1e-7
SMALLEST_BATCH = 32
STEPS_AN_EPOCH = 35  # what batches of 32 came to in Phelps and Woolford's study
NETWORKS_A_STACK = 50
ROWS_AT_ONCE = 256  # in prediction, so that the hidden layer stays in the cache


def batch_size(rows: int) -> int:
    return max(SMALLEST_BATCH, -(-rows // STEPS_AN_EPOCH))


def train(rows: Training, job: Job) -> Arrays:
    features, count, settings = rows.features, len(rows.fires), job.settings
    sample = features.take(np.r_[rows.fires, job.random().choice(rows.others, max(count, 1000))])
    scaling = {
        "centre": sample.mean(axis=1),
        "spread": np.where(np.ptp(sample, axis=1) > 0, sample.std(axis=1), 1).astype(np.float32),
        "limits": np.array([sample.min(axis=1), sample.max(axis=1)]),
    }
    batch = settings["batch_size"] or batch_size(2 * count)

    def stack(first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        random, networks = job.random(first + 1), min(NETWORKS_A_STACK, settings["networks"] - first)
        inputs = np.empty((2 * count, networks, features.width + 1), np.float32)
        fire = np.empty((2 * count, networks), np.float32)
        for network in range(networks):
            order = random.permutation(2 * count)
            chosen = np.r_[rows.fires, rows.draw_others(random, replace=False)][order]
            inputs[:, network], fire[:, network] = _inputs(features.take(chosen), scaling), order < count
        return train_stack(inputs, fire, settings["hidden"], settings["epochs"], batch, random)

    stacks = in_parallel(stack, range(0, settings["networks"], NETWORKS_A_STACK))
    return scaling | dict(zip(("inner", "outer", "bias"), map(np.concatenate, zip(*stacks, strict=True)), strict=True))


def train_stack(
    inputs: np.ndarray, fire: np.ndarray, hidden: int, epochs: int, batch: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Adam on the log score. `inputs` is rows x networks x predictors, the last of them a constant 1."""
    rows, networks, width = inputs.shape
    ends = np.cumsum([networks * hidden * width, networks * hidden, networks])
    weights, gradient, mean, square, step = np.zeros((5, ends[-1]), np.float32)

    def layers(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        inner, outer, bias = np.split(flat, ends[:-1])
        return inner.reshape(networks, hidden, width), outer.reshape(networks, hidden), bias

    (inner, outer, bias), (inner_slope, outer_slope, bias_slope) = layers(weights), layers(gradient)
    # Glorot's uniform start
    inner[..., :-1] = random.uniform(-1, 1, (networks, hidden, width - 1)) * np.sqrt(6 / (width - 1 + hidden))
    outer[:] = random.uniform(-1, 1, outer.shape) * np.sqrt(6 / (hidden + 1))
    steps = 0
    for _ in range(epochs):
        order = random.permutation(rows)
        for start in range(0, rows, batch):
            chosen = order[start : start + batch]
            x = inputs.take(chosen, axis=0)
            active = np.maximum(inner @ x.transpose(1, 2, 0), 0)
            logit = (outer[:, None] @ active)[:, 0] + bias[:, None]
            error = (_logistic(logit) - fire.take(chosen, axis=0).T) / len(chosen)
            # The error, summed over the rows on which each unit is on, gives both layers' slopes.
            np.multiply(active > 0, error[:, None], out=active)
            through = active @ x.transpose(1, 0, 2)
            np.multiply(through, outer[:, :, None], out=inner_slope)
            np.einsum("nhw,nhw->nh", through, inner, out=outer_slope)
            error.sum(axis=1, out=bias_slope)

            steps += 1
            gradient += 1e-18  # keeps a dead unit's averages from decaying into slow subnormal numbers
            mean += (1 - MOMENTUM) * (gradient - mean)
            square += (1 - MEMORY) * (gradient * gradient + 1e-30 - square)
            np.sqrt(square, out=step)
            weights -= RATE * (1 - MEMORY**steps) ** 0.5 / (1 - MOMENTUM**steps) * mean / (step + EPSILON)
    return inner, outer, bias


def mean_output(arrays: Arrays, features: Features) -> np.ndarray:
    networks, hidden, width = arrays["inner"].shape
    inner, rows = arrays["inner"].reshape(-1, width), features.shape[0] * features.shape[1]
    output = np.empty(rows, np.float32)

    def run(first: int) -> None:
        inputs = _inputs(features.take(np.arange(first, min(first + 64 * ROWS_AT_ONCE, rows))), arrays)
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            active = inner @ inputs[start : start + ROWS_AT_ONCE].T
            np.maximum(active, 0, out=active)
            logit = (arrays["outer"][:, None] @ active.reshape(networks, hidden, -1))[:, 0] + arrays["bias"][:, None]
            output[first + start : first + start + ROWS_AT_ONCE] = _logistic(logit).mean(axis=0)

    in_parallel(run, range(0, rows, 64 * ROWS_AT_ONCE))
    return output.reshape(features.shape)


def _inputs(table: np.ndarray, scaling: Arrays) -> np.ndarray:
    """Rows x normalised predictors, held within the training range, and a 1 for the bias."""
    scaled = (table.T.clip(*scaling["limits"]) - scaling["centre"]) / scaling["spread"]
    return np.column_stack([scaled, np.ones(len(scaled), np.float32)])


def _logistic(logit: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logit.clip(-30, 30)))


NEURAL_NETS = Learner(
    train,
    mean_output,
    {
        "predictors": "gam",
        "historical_rate": True,
        "calibration": "formula",
        "networks": 100,
        "epochs": 300,
        "hidden": 8,
        "batch_size": None,
    },
)
