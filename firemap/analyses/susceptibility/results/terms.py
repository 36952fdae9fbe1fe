"""A factor as the columns of a regression."""

from dataclasses import dataclass

import numpy as np

from firemap.analyses.susceptibility.results.stored import NO_CLASS, Factor

FEWEST_ROWS = 5  # a class with fewer joins the commonest


@dataclass(frozen=True)
class Terms:
    """One column for a factor of numbers. For one of classes, a column of 0 and 1 for each but the commonest."""

    by_level: np.ndarray  # levels x columns
    class_names: list[str]  # by column; "" for a factor of numbers
    reference_class: str  # that the others are measured against

    def columns(self, levels: np.ndarray) -> np.ndarray:
        return self.by_level[levels]


def terms_of(factor: Factor, levels: np.ndarray) -> Terms | None:
    """For rows that have these levels. None if the factor does not vary among them.

    No data is never a class: it gets the rows' mean, or the commonest class.
    """
    known = levels[factor.classes[levels] != NO_CLASS]
    if not len(known):
        return None
    if factor.is_categorical:
        rows_by_class = np.bincount(factor.classes[known])
        commonest = rows_by_class.argmax()
        contrasted = np.setdiff1d(np.flatnonzero(rows_by_class >= FEWEST_ROWS), commonest)
        by_level = (factor.classes[:, None] == contrasted).astype(float)
        class_names = [factor.class_names[number] for number in contrasted]
        reference_class = factor.class_names[commonest]
    else:
        by_level = factor.values[:, None]
        class_names = [""]
        reference_class = ""
    varies = np.ptp(by_level[np.unique(known)], axis=0).any()
    if not varies:
        return None
    return Terms(np.nan_to_num(by_level, nan=by_level[known].mean()), class_names, reference_class)
