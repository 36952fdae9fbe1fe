"""The checks that every score makes of its arguments."""

import numpy as np
from numpy.typing import ArrayLike

from firemap.errors import InputError

SKIP_HINT = " To leave out the pairs with a missing value, pass skipna=True."


def outcomes_and_probabilities(observed: ArrayLike, predicted: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Flatten the arguments to booleans and floats."""
    outcome = np.asarray(observed)
    probability = np.asarray(predicted)
    if probability.dtype != np.float32:  # stored maps are too large to copy
        probability = probability.astype(float, copy=False)
    if outcome.shape != probability.shape or not outcome.size:
        raise InputError(
            "observed and predicted must have the same shape and not be empty, "
            f"but have {outcome.shape} and {probability.shape}."
        )

    fire = outcome == 1
    wrong_outcomes = outcome.size - np.count_nonzero(fire) - np.count_nonzero(outcome == 0)
    if wrong_outcomes:
        hint = SKIP_HINT if outcome.dtype.kind == "f" and np.isnan(outcome).any() else ""
        raise InputError(f"observed must be 0 or 1, but {wrong_outcomes:,} values are not.{hint}")

    if not (probability.min() >= 0 and probability.max() <= 1):
        is_probability = (probability >= 0) & (probability <= 1)
        wrong_values = np.count_nonzero(~is_probability)
        hint = SKIP_HINT if np.isnan(probability).any() else ""
        raise InputError(
            f"predicted must be from 0 to 1, but {wrong_values:,} values are missing or outside that.{hint}"
        )
    return fire.ravel(), probability.ravel()
