"""What a check gives back."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from firemap.language import mark


class Doubt(StrEnum):
    """Why a reading is not used, in words that follow its value."""

    TOO_HIGH = mark("far above what its neighbours and its record suggest")
    TOO_LOW = mark("far below what its neighbours and its record suggest")
    STUCK = mark("the same for days, as from a stuck sensor")
    DRIFTED = mark("out of step with its neighbours for days")
    UNEXPLAINED = mark("far from what its weather makes of the day before, or from its neighbours'")
    REJECTED = mark("rejected by the user")


@dataclass(frozen=True)
class Finding:
    """Each array is days x places."""

    doubt: Doubt
    flags: np.ndarray
    expected: np.ndarray  # what the reading would usually be, given the others
