"""A user's scikit-learn classifier, given the same balanced samples and calibration as the built-in learners."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from firemap.analyses.occurrence.models.base import Arrays, Job
from firemap.analyses.occurrence.models.learner import Features, Learner, Training
from firemap.errors import InputError

ROWS_AT_ONCE = 100_000


def from_classifier(name: str, classifier: Any) -> Learner:
    from sklearn.base import BaseEstimator, is_classifier

    if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier)):
        raise InputError(f"classifiers[{name!r}] must be a scikit-learn classifier, but is {classifier!r}.")
    defaults = {"predictors": "gam", "historical_rate": True, "calibration": "gam", "samples": 5}
    return Learner(_blaming(name, partial(_train, classifier)), _blaming(name, _mean_output), defaults, storable=False)


def _blaming(name: str, step: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(*arguments: Any) -> Any:
        try:
            return step(*arguments)
        except ValueError as error:
            raise InputError(f"classifiers[{name!r}] cannot work on this study's predictors: {error}") from error

    return guarded


def _train(classifier: Any, rows: Training, job: Job) -> Arrays:
    """A copy for each sample: all fires, and as many fresh no-fire rows."""
    from sklearn.base import clone

    copies = np.empty(job.settings["samples"], object)
    unseeded = [key for key, value in classifier.get_params().items() if key.endswith("random_state") and value is None]
    for number in range(len(copies)):
        random = job.random(number + 1)
        order = random.permutation(2 * len(rows.fires))
        table = rows.features.take(np.r_[rows.fires, rows.draw_others(random, replace=False)][order])
        copies[number] = clone(classifier).set_params(**dict.fromkeys(unseeded, int(random.integers(2**31))))
        copies[number].fit(table.T, (order < len(rows.fires)).astype(int))
    return {"copies": copies}


def _mean_output(arrays: Arrays, features: Features) -> np.ndarray:
    output = np.zeros(features.shape[0] * features.shape[1], np.float32)
    for start in range(0, len(output), ROWS_AT_ONCE):
        rows = np.arange(start, min(start + ROWS_AT_ONCE, len(output)))
        table = np.nan_to_num(features.take(rows).T)  # days with no weather are blanked afterwards
        for copy in arrays["copies"]:
            if hasattr(copy, "predict_proba"):
                output[rows] += copy.predict_proba(table)[:, 1]
            elif hasattr(copy, "decision_function"):
                output[rows] += special.expit(copy.decision_function(table))
            else:
                output[rows] += copy.predict(table)
    return (output / len(arrays["copies"])).reshape(features.shape)
