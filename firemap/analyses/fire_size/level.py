"""The level of fire sizes: how much larger than the fitted model expects fires have lately been.

It is a shift of the logit of passing each size threshold, and follows the fires whose final sizes could be known.
For a fire at risk of a threshold, let p be its fitted chance of passing, and y be 1 if it did, else 0. Then

    shift = ln [(Σ w·y·(1 - p) + c) / (Σ w·(1 - y)·p + c)]

This is a Mantel-Haenszel odds ratio: if every fire's odds are θ times the fitted ones, so is the ratio of the two sums.
The weight w halves with a fire's age, and c holds the shift near 0 while there are few fires. A slow shift follows
the years, and a fast one follows what that leaves of the last weeks.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

DAYS_UNTIL_SIZE_IS_KNOWN = 14
# These four were chosen forward in time, within the training seasons of Alberta, British Columbia, Chile and France.
SLOW_HALF_LIFE_DAYS = 365
FAST_HALF_LIFE_DAYS = 10
PRIOR_SURPRISE = 20  # c
NEIGHBOUR_WEIGHT = 0.7  # of the next threshold's sums, and its square of the one after, since large fires are few

STORED_TYPE = np.float16


def is_at_risk(thresholds: np.ndarray, hectares: np.ndarray) -> np.ndarray:
    """Thresholds x fires: whether the threshold below was passed. Every fire is at risk of the first."""
    threshold_below = np.r_[-np.inf, thresholds[:-1]]
    return hectares > threshold_below[:, None]


@dataclass(frozen=True)
class Surprises:
    """How the fires that started on each date departed from their fitted chances. The sums are dates x thresholds."""

    dates: np.ndarray  # rising
    passed: np.ndarray  # Σ y·(1 - p)
    stopped: np.ndarray  # Σ (1 - y)·p

    @classmethod
    def of_fires(
        cls, dates: np.ndarray, hectares: np.ndarray, thresholds: np.ndarray, logits: np.ndarray
    ) -> "Surprises":
        """`logits` are the fitted ones, as thresholds x fires."""
        distinct_dates, date_of_fire = np.unique(dates, return_inverse=True)
        chance = special.expit(logits)
        has_passed = hectares > thresholds[:, None]
        has_stopped = is_at_risk(thresholds, hectares) & ~has_passed

        def by_date(by_fire: np.ndarray) -> np.ndarray:
            sums = np.column_stack([np.bincount(date_of_fire, row) for row in by_fire])
            return sums.clip(max=np.finfo(STORED_TYPE).max).astype(STORED_TYPE)

        passed = by_date(np.where(has_passed, 1 - chance, 0))
        stopped = by_date(np.where(has_stopped, chance, 0))
        return cls(distinct_dates, passed, stopped)

    def followed_by(self, later: "Surprises") -> "Surprises":
        return Surprises(
            dates=np.concatenate([self.dates, later.dates]),
            passed=np.concatenate([self.passed, later.passed]),
            stopped=np.concatenate([self.stopped, later.stopped]),
        )

    def beyond(self, shift: np.ndarray) -> "Surprises":
        """What is left once a shift of the logit, as dates x thresholds, is allowed for."""
        return Surprises(self.dates, self.passed * np.exp(-shift / 2), self.stopped * np.exp(shift / 2))


class _FadingShift:
    """The shift at one half-life."""

    def __init__(self, surprises: Surprises, half_life_days: float) -> None:
        self.dates = surprises.dates
        self.half_life = np.timedelta64(1, "D") * half_life_days
        place = np.arange(surprises.passed.shape[1])
        sharing = NEIGHBOUR_WEIGHT ** np.abs(place[:, None] - place)
        # As dates x (passed, stopped) x thresholds, each date's sums take in those of all the dates before it.
        self.sums = np.stack([surprises.passed, surprises.stopped], axis=1) @ sharing
        for row, fading in enumerate(self._fading(np.diff(self.dates)), start=1):
            self.sums[row] += fading * self.sums[row - 1]

    def _fading(self, age: np.ndarray) -> np.ndarray:
        return 0.5 ** (age / self.half_life)

    def on(self, dates: np.ndarray) -> np.ndarray:
        """Dates x thresholds."""
        known_through = dates - np.timedelta64(DAYS_UNTIL_SIZE_IS_KNOWN, "D")
        latest_row = np.searchsorted(self.dates, known_through, side="right") - 1
        has_fires = latest_row >= 0
        weight = np.zeros(len(dates))
        weight[has_fires] = self._fading(known_through[has_fires] - self.dates[latest_row[has_fires]])
        passed, stopped = weight[:, None] * self.sums[latest_row].swapaxes(0, 1)
        return np.log((passed + PRIOR_SURPRISE) / (stopped + PRIOR_SURPRISE))


@dataclass(frozen=True)
class Level:
    surprises: Surprises

    @cached_property
    def _slow(self) -> _FadingShift:
        return _FadingShift(self.surprises, SLOW_HALF_LIFE_DAYS)

    @cached_property
    def _fast(self) -> _FadingShift:
        slow_shift = self._slow.on(self.surprises.dates)
        return _FadingShift(self.surprises.beyond(slow_shift), FAST_HALF_LIFE_DAYS)

    @property
    def latest_date(self) -> np.datetime64:
        """The first on which every fire's size is known."""
        return self.surprises.dates[-1] + np.timedelta64(DAYS_UNTIL_SIZE_IS_KNOWN, "D")

    def shifts(self, dates: np.ndarray) -> np.ndarray:
        """Thresholds x dates. Each rests only on fires that started at least 14 days before its date."""
        return (self._slow.on(dates) + self._fast.on(dates)).T
