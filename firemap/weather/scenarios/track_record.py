"""What each issued forecast keeps of its weather, so that later mornings can learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firemap.numerics.parameters import Parameters
from firemap.seasons import DAY
from firemap.weather.scenarios.errors import Pairs

PART = "weather"  # of an issued forecast
STEPS_A_SCORE = 24  # so that a score fits in a signed byte
MOST_STEPS = 127


def in_steps(scores: np.ndarray) -> np.ndarray:
    return np.round(scores * STEPS_A_SCORE).clip(-MOST_STEPS, MOST_STEPS).astype(np.int8)


@dataclass(frozen=True)
class IssuedWeather(Parameters):
    """One morning's weather forecast, and the readings of the days before it. Scores are `in_steps`."""

    readings: np.ndarray  # their names
    date: np.ndarray  # the days whose forecast was new that morning
    lead: np.ndarray
    forecast: np.ndarray  # readings x days x places
    is_ensemble: np.ndarray  # readings x days
    member_variance: np.ndarray  # readings x days
    score_variance: np.ndarray  # readings x days
    observed_date: np.ndarray
    observed: np.ndarray  # readings x those days x places
    # What had been learned by then, as readings x leads. Bias and error are in the reading's own unit.
    learned_days: np.ndarray
    bias: np.ndarray
    slope: np.ndarray
    error: np.ndarray


class TrackRecord:
    """The past forecasts, beside the latest word on what came."""

    def __init__(
        self,
        earlier: Sequence[IssuedWeather],
        readings: list[str],
        observed_dates: np.ndarray,
        observed: np.ndarray,
    ) -> None:
        """`observed` is this morning's, as in `IssuedWeather`."""
        self._readings = readings
        self._places = observed.shape[-1]
        self._issues = [
            issue
            for issue in earlier
            if issue.readings.tolist() == readings and issue.forecast.shape[-1] == self._places
        ]
        dates = np.concatenate([*(issue.observed_date for issue in self._issues), observed_dates])
        values = np.concatenate([*(issue.observed for issue in self._issues), observed], axis=1)
        self._observed_dates, latest = np.unique(dates[::-1], return_index=True)
        self._observed = values[:, ::-1][:, latest]

    def pairs(self, reading: str, morning: np.datetime64, is_ensemble: bool) -> Pairs:
        """An ensemble's mean errs in its own way, so it learns from other ensembles alone."""
        if not self._issues:
            no_maps = np.empty((0, self._places))
            return Pairs(no_maps, no_maps, np.empty(0), np.empty(0), np.empty(0, int), np.empty(0))
        number = self._readings.index(reading)
        dates = np.concatenate([issue.date for issue in self._issues])

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(issue, name)[number] for issue in self._issues])

        has_come = np.isin(dates, self._observed_dates) & (joined("is_ensemble") == is_ensemble)
        observed = self._observed[number, np.searchsorted(self._observed_dates, dates[has_come])]
        return Pairs(
            forecast=joined("forecast")[has_come] / np.float32(STEPS_A_SCORE),
            observed=observed / np.float32(STEPS_A_SCORE),
            member_variance=joined("member_variance")[has_come],
            score_variance=joined("score_variance")[has_come],
            lead=np.concatenate([issue.lead for issue in self._issues])[has_come],
            age_days=(morning - dates[has_come]) / DAY,
        )
