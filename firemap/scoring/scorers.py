"""The Beta family as scorers for scikit-learn's model selection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from firemap.errors import InputError, listing
from firemap.scoring.beta import beta_score, check_shape


@dataclass(frozen=True, kw_only=True)
class BetaScorer:
    """Minus the Beta score of a classifier's `predict_proba`, since scikit-learn takes the highest score as the best.

    Pass it as `scoring` to `cross_val_score`, `GridSearchCV` or `permutation_importance`.

    Args:
        alpha: α, as in `beta_score`.
        beta: β. With α = 1, a missed fire costs as much as β false alarms.
        pos_label: The class that stands for fire. Needed unless the classes are 0 and 1, -1 and 1, or False and True.

    Examples:
        >>> from sklearn.dummy import DummyClassifier
        >>> from sklearn.model_selection import cross_val_score
        >>> scorer = BetaScorer(alpha=1, beta=1, pos_label="fire")
        >>> cross_val_score(DummyClassifier(), [[0]] * 8, ["fire", "none"] * 4, cv=2, scoring=scorer).round(3).tolist()
        [-0.125, -0.125]
    """

    alpha: float = 1
    beta: float = 99
    pos_label: object = None

    def __post_init__(self) -> None:
        check_shape(self.alpha, self.beta)

    def __call__(self, estimator: Any, X: Any, y: ArrayLike) -> float:
        """The score of a fitted classifier on the rows `X`, whose classes were `y`."""
        classes = np.asarray(estimator.classes_)
        if len(classes) != 2:
            raise InputError(f"The Beta score needs two classes, but the classifier has {listing(classes)}.")
        position = fire_position(classes, self.pos_label)
        if position is None:
            raise InputError(f"Say which of {listing(classes)} stands for fire, with the scorer's pos_label.")
        labels = np.ravel(y)
        is_known = np.isin(labels, classes)
        if not is_known.all():
            unknown = dict.fromkeys(labels[~is_known])
            raise InputError(f"y has {listing(unknown)}, but the classifier knows only {listing(classes)}.")
        probability = np.asarray(estimator.predict_proba(X))[:, position]
        return -beta_score(labels == classes[position], probability, alpha=self.alpha, beta=self.beta)


def fire_position(classes: np.ndarray, pos_label: object) -> int | None:
    """Which of two classes stands for fire, or None if nothing says so.

    >>> fire_position(np.array([False, True]), None), fire_position(np.array(["fire", "none"]), None)
    (1, None)
    """
    labels = classes.tolist()
    if pos_label is None:
        return labels.index(1) if set(labels) in ({0, 1}, {-1, 1}) else None
    if pos_label not in labels:
        raise InputError(f"pos_label is {pos_label!r}, but the classes are {labels[0]!r} and {labels[1]!r}.")
    return labels.index(pos_label)
