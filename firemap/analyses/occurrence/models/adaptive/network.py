"""A linear term and one small ReLU layer, added to a starting logit that differs by row."""

import numpy as np
from scipy import special

from firemap.analyses.occurrence.models.base import Arrays

HIDDEN, BATCH = 32, 512
FEWEST_STEPS, MOST_STEPS, EPOCHS = 200, 2500, 40
LEARNING_RATE = 4e-3
# Precisions of normal priors, so the fewer the fires, the nearer the fit stays to its start.
PRIORS = {"inner": 70, "inner_bias": 0, "outer": 70, "linear": 30, "bias": 0}
FARTHEST = 6  # standard deviations; beyond that, or beyond what training had, a predictor has no more effect


def train(
    predictors: np.ndarray, fire: np.ndarray, start: np.ndarray, rising: np.ndarray, random: np.random.Generator
) -> Arrays:
    """By Adam, with a step that falls to nothing. `predictors` is rows x predictors.

    The output never falls as one of the `rising` predictors rises: half the units only add, and half only take away.
    """
    rows, width = predictors.shape
    spread = predictors.std(axis=0, dtype=float)
    scaling = {
        "centre": predictors.mean(axis=0, dtype=float).astype(np.float32),
        "scale": np.divide(1, spread, out=np.zeros(width), where=spread > 1e-6).astype(np.float32),
    }
    extremes = (np.array([predictors.min(axis=0), predictors.max(axis=0)]) - scaling["centre"]) * scaling["scale"]
    scaling["extremes"], sign = extremes.clip(-FARTHEST, FARTHEST), np.resize(np.array([1, -1], "f4"), HIDDEN)
    shapes = {"inner": (width, HIDDEN), "inner_bias": HIDDEN, "outer": HIDDEN, "linear": width, "bias": 1}
    weights, momentum, energy = ({name: np.zeros(s, np.float32) for name, s in shapes.items()} for _ in range(3))
    weights["inner"] += random.normal(0, 0.5 / np.sqrt(width), (width, HIDDEN))
    steps = int(np.clip(EPOCHS * rows / BATCH, FEWEST_STEPS, MOST_STEPS))
    for step in range(steps):
        batch = random.integers(rows, size=BATCH)
        inputs = _standard(scaling, predictors[batch])
        hidden, output = _forward(weights, inputs)
        error = (special.expit(output + start[batch]) - fire[batch]) / BATCH
        back = np.outer(error, weights["outer"]) * (hidden > 0)
        slopes = inputs.T @ back, back.sum(axis=0), error @ np.maximum(hidden, 0), error @ inputs, error.sum()
        for (name, prior), slope in zip(PRIORS.items(), slopes, strict=True):
            slope = slope + prior / rows * weights[name]
            momentum[name] += 0.1 * (slope - momentum[name])
            energy[name] += 0.01 * (slope**2 + 1e-20 - energy[name])
            weights[name] -= LEARNING_RATE * (1 - step / steps) * momentum[name] / (np.sqrt(energy[name]) + 1e-8)
        weights["inner"][rising] = np.maximum(weights["inner"][rising] * sign, 0) * sign
        weights["outer"] = np.maximum(weights["outer"] * sign, 0) * sign
        weights["linear"][rising] = np.maximum(weights["linear"][rising], 0)
    # Weights that the prior has all but removed would be slow to multiply.
    return scaling | {name: values * (np.abs(values) > 1e-7) for name, values in weights.items()}


def logit(arrays: Arrays, predictors: np.ndarray, explain: bool) -> tuple[np.ndarray, np.ndarray]:
    """For predictors x cells: the output and, if asked, each predictor's part in its departure from the centre's."""
    inputs = _standard(arrays, predictors.T)
    hidden, output = _forward(arrays, inputs)
    if not explain:
        return output, np.empty(0)
    # Each unit's mean slope on the straight way from the centre, so that the parts add up exactly.
    rise, moved = np.maximum(hidden, 0) - np.maximum(arrays["inner_bias"], 0), hidden - arrays["inner_bias"]
    slopes = rise / (moved + np.float32(1e-30)) * arrays["outer"]
    return output, (inputs * (slopes @ arrays["inner"].T + arrays["linear"])).T


def _standard(scaling: Arrays, rows: np.ndarray) -> np.ndarray:
    inputs = rows - scaling["centre"]
    inputs *= scaling["scale"]
    return np.minimum(np.maximum(inputs, scaling["extremes"][0], out=inputs), scaling["extremes"][1], out=inputs)


def _forward(weights: Arrays, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    hidden = inputs @ weights["inner"] + weights["inner_bias"]
    return hidden, np.maximum(hidden, 0) @ weights["outer"] + inputs @ weights["linear"] + weights["bias"]
