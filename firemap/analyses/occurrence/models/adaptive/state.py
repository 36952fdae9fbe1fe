"""What the adaptive model carries from one season to the next."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from firemap.numerics.parameters import Parameters, StoredAs

STATE = "state_"  # starts the names of its arrays
REPORTED, EXPECTED = range(2)  # the first axis of its sums of cells with fire


@dataclass(frozen=True)
class State(Parameters):
    date: np.ndarray  # the morning after the season's last day
    days_unreported: Annotated[np.ndarray, StoredAs("unreported")]  # just before that morning
    sums: np.ndarray  # (REPORTED, EXPECTED) x `windows.SUMS` x cells
    by_time_of_year: Annotated[np.ndarray, StoredAs("by_date")]  # (REPORTED, EXPECTED) x knots x cells
    recent_weather: Annotated[np.ndarray, StoredAs("lately")]  # `predictors.CHANGES` x (fading sum, its weight) x cells
    # (REPORTED, EXPECTED) x `level.LEVEL_GAPS`, where the whole model does the expecting. None until it has predicted.
    level_sums: Annotated[np.ndarray | None, StoredAs("level")] = None
    # Only where fires are reported late: the last days' expected fires, of which some have yet to come in.
    expected_lately: np.ndarray | None = None  # days ago x reaches x cells
    level_awaited: np.ndarray | None = None  # days until they are due x `level.LEVEL_GAPS`


def state_in(stage_file: Path) -> State:
    """Without reading the rest of the file."""
    with np.load(stage_file) as file:
        return State.from_arrays({name: file[name] for name in file.files if name.startswith(STATE)}, STATE)
