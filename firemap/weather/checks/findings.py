"""What a check gives back."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np


class Doubt(StrEnum):
    """Why a reading is not used, in words that follow its value."""

    TOO_HIGH = "far above what its neighbours and its record suggest"
    TOO_LOW = "far below what its neighbours and its record suggest"
    STUCK = "the same for days, as from a stuck sensor"
    DRIFTED = "out of step with its neighbours for days"
    UNEXPLAINED = "far from what its weather makes of the day before, or from its neighbours'"
    REJECTED = "rejected by the user"


@dataclass(frozen=True)
class Finding:
    """Each array is days x places."""

    doubt: Doubt
    flags: np.ndarray
    expected: np.ndarray  # what the reading would usually be, given the others
