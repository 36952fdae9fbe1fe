"""Where large-fire potential lies in a results folder."""

import numpy as np

from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.errors import InputError
from firemap.store.results import Results

FOLDER = LargeFireSummary.key
HELD_OUT_FIT = f"{FOLDER}/fit"  # on the training seasons
OPERATIONAL_FIT = f"{FOLDER}/refit"  # on every complete season
TEST_DAYS = f"{FOLDER}/test_days"
DAYS_AHEAD = "large_fires"  # in the folder of the forecasts

REASON_STEP = 0.05  # on the logit


def in_steps(reasons: np.ndarray) -> np.ndarray:
    """From parts of the logit to whole numbers, which take little room."""
    return np.nan_to_num(reasons / REASON_STEP).round().astype(np.int16)


def summary(results: Results) -> LargeFireSummary:
    if not results.has(LargeFireSummary):
        raise InputError(
            "These results have no large-fire potential.",
            remedy="Build the study again. It needs daily maps and the sizes of fires; see [large_fires].",
        )
    return results.summary(LargeFireSummary)


def test_days(results: Results) -> dict[str, np.ndarray]:
    """`date`, `zone`, each model's chances as days x zones, and `reasons`."""
    summary(results)
    return results.built.arrays(TEST_DAYS)
