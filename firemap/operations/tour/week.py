"""The week that the tour visits. It is chosen by its fires alone, however well the models did."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days
from firemap.names import ALL
from firemap.store.mapped_days import has_map
from firemap.store.results import Results

DAYS = 7


@dataclass(frozen=True)
class BadWeek:
    span: slice  # in the results' dates
    worst_day: int
    season: int
    cause: str  # of most of its fires


def bad_week(results: Results) -> BadWeek | None:
    """The seven days of a test season with most fires. None if no such days all have maps, and a fire among them."""
    is_shown = has_map(results) & results.array("daily/has_weather") & np.isin(results.season, results.test_seasons)
    fires = pd.Series(region_totals(results, "observed")).where(is_shown)
    in_week_to = fires.groupby(results.season).transform(lambda of_season: of_season.rolling(DAYS).sum())
    if not in_week_to.max() > 0:
        return None
    last_day = int(in_week_to.idxmax())
    span = slice(last_day + 1 - DAYS, last_day + 1)
    cause = max(results.causes, key=lambda cause: region_totals(results, "observed", cause=cause)[span].sum())
    return BadWeek(span, int(fires.iloc[span].idxmax()), int(results.season[last_day]), cause)


def region_totals(results: Results, name: str, model: str | None = None, cause: str = ALL) -> np.ndarray:
    return days.totals(results, name, cause, model)[:, days.REGION_COLUMN]
