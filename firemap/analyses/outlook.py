"""One morning's view of the days ahead, which is what an analysis issues its part of a forecast from."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from firemap.geography.blocks import Blocks


@dataclass(frozen=True)
class Outlook:
    """The scenarios are equally likely. It has nothing that was unknown on the morning."""

    morning: np.datetime64
    dates: np.ndarray  # from the morning on
    causes: list[str]  # those that have models
    probability: np.ndarray  # of fire, by the issuing model, as causes x days x cells: the mean over the scenarios
    blocks: Blocks
    burning: np.ndarray  # the expected cells with fire, as scenarios x causes x days x blocks
    weather: dict[str, np.ndarray]  # every weather variable in its own unit, as scenarios x days x blocks
    # The fires reported so far, with `date`, `reported`, `cell`, `cause` and `size_ha`. They start with the first
    # season that the models have not learned from. A size may be the final one, even of yesterday's fire.
    fires: pd.DataFrame
    # The days of those seasons before the morning, and as days x zones whether their fires are known.
    past_dates: np.ndarray
    past_known: np.ndarray
    past_burning: np.ndarray  # the cells with fire that were expected, as causes x days x zones; NaN without a map
    past_weather: dict[str, np.ndarray]  # as days x blocks
    # The issuing model's `expected` fires and their `dispersion`, laid out as in an `IssuedForecast`.
    totals: dict[str, np.ndarray] = field(default_factory=dict)
