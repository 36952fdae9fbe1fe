"""A user's scikit-learn classifier, given the same balanced samples and calibration as the built-in learners."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field
from scipy import special

from firemap.analyses.occurrence.models.base import Job, ModelCost
from firemap.analyses.occurrence.models.features import Features, LabelledRows
from firemap.analyses.occurrence.models.learner import Learner, LearnerSettings
from firemap.errors import InputError
from firemap.numerics.parameters import Parameters

ROWS_AT_ONCE = 100_000


class ClassifierSettings(LearnerSettings):
    samples: int = Field(5, ge=1, le=1000)


@dataclass(frozen=True)
class FittedCopies(Parameters):
    copies: np.ndarray  # of objects: a classifier for each sample


class Classifier(Learner):
    settings_class = ClassifierSettings
    parameters_class = FittedCopies
    cost = ModelCost(seconds_per_million_cell_days=3, seconds_per_thousand_fires=0.4)  # a guess: a random forest's
    is_storable = False

    def __init__(self, name: str, classifier: Any) -> None:
        from sklearn.base import BaseEstimator, is_classifier

        if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier)):
            raise InputError(f"classifiers[{name!r}] must be a scikit-learn classifier, but is {classifier!r}.")
        self._name = name
        self._classifier = classifier

    def learn(self, rows: LabelledRows, job: Job[ClassifierSettings]) -> FittedCopies:
        from sklearn.base import clone

        options = self._classifier.get_params()
        unseeded = [key for key, value in options.items() if key.endswith("random_state") and value is None]
        copies = np.empty(job.settings.samples, object)
        for number in range(len(copies)):
            random = job.random(number + 1)
            table, has_fire = rows.balanced_sample(random)
            seeds = dict.fromkeys(unseeded, int(random.integers(2**31)))
            with self._naming_it_in_errors():
                copies[number] = clone(self._classifier).set_params(**seeds)
                copies[number].fit(table.T, has_fire.astype(int))
        return FittedCopies(copies)

    def score(self, ensemble: FittedCopies, features: Features) -> np.ndarray:
        total = np.zeros(features.row_count, np.float32)
        for start in range(0, len(total), ROWS_AT_ONCE):
            rows = np.arange(start, min(start + ROWS_AT_ONCE, len(total)))
            table = np.nan_to_num(features.take(rows).T)  # days with no weather are blanked afterwards
            with self._naming_it_in_errors():
                for copy in ensemble.copies:
                    total[rows] += _output(copy, table)
        return (total / len(ensemble.copies)).reshape(features.shape)

    @contextmanager
    def _naming_it_in_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise InputError(f"classifiers[{self._name!r}] cannot work on this study's predictors: {error}") from error


def _output(classifier: Any, table: np.ndarray) -> np.ndarray:
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(table)[:, 1]
    if hasattr(classifier, "decision_function"):
        return special.expit(classifier.decision_function(table))
    return classifier.predict(table)
