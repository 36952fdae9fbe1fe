"""A reading's climate at some places, and the normal scores that it gives: z = Φ⁻¹(the share of days with less)."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from firemap.weather.variables import weather_variable

SCORE_STEP = 0.25
OUTER_SCORE = 2.5  # beyond it, a reading goes on in a straight line, so that records can be broken
SCORES = np.arange(-OUTER_SCORE, OUTER_SCORE + SCORE_STEP, SCORE_STEP)  # at which the quantiles are kept
TAIL_STEPS = 4  # of those, which give the straight line its slope
KNOT_DAYS = 7
YEAR_DAYS = 365
# A date's climate comes from the days around it in every season.
DAYS_WANTED = 240
NEAREST_DAYS = 10
FARTHEST_DAYS = 30
TRACE_MM = 0.1  # less rain is none
TINY = 1e-6


class ScoreRange(NamedTuple):
    """The scores that a reading may have. They differ where many days tie, as dry ones do."""

    low: np.ndarray
    high: np.ndarray

    def at(self, share: np.ndarray) -> np.ndarray:
        """The score that lies a share of the way through the tied days."""
        below, through = special.ndtr(self.low), special.ndtr(self.high)
        return np.where(self._is_tie, special.ndtri(below + share * (through - below)), self.low)

    def mean(self) -> np.ndarray:
        """Of a normal variable between the two: (φ(low) − φ(high)) / (Φ(high) − Φ(low))."""
        tied_share = special.ndtr(self.high) - special.ndtr(self.low)
        return np.where(self._is_tie, (_density(self.low) - _density(self.high)) / (tied_share + TINY), self.low)

    @property
    def _is_tie(self) -> np.ndarray:
        return self.high > self.low + SCORE_STEP / 2


def _density(score: np.ndarray) -> np.ndarray:
    return np.exp(-(score**2) / 2) / np.sqrt(2 * np.pi)


class Climate:
    def __init__(self, reading: str, history: np.ndarray, year_round: bool) -> None:
        """`history` is seasons x days of the season x places, with NaN on the days that have no weather."""
        self.reading = reading
        self.year_round = year_round
        self.history = self.without_traces(history.astype(np.float32))
        self.spread = np.nanstd(self.history, axis=(0, 1)) + TINY  # by place
        self._quantiles_by_knot: dict[int, np.ndarray] = {}

    def without_traces(self, values: np.ndarray) -> np.ndarray:
        return np.where(values < TRACE_MM, 0, values) if self.reading == "rain" else values

    @cached_property
    def has_weather(self) -> np.ndarray:
        """Seasons x days."""
        return ~np.isnan(self.history).any(axis=2)

    def days_apart(self, day_of_season: int) -> np.ndarray:
        """For each day of the season."""
        apart = np.abs(np.arange(self.history.shape[1]) - day_of_season)
        return np.minimum(apart, np.abs(YEAR_DAYS - apart)) if self.year_round else apart

    def _at_knot(self, knot: int) -> np.ndarray:
        """The quantiles as SCORES x places."""
        if knot not in self._quantiles_by_knot:
            apart = np.broadcast_to(self.days_apart(knot * KNOT_DAYS), self.has_weather.shape)[self.has_weather]
            in_order = np.sort(apart)
            reach = np.clip(in_order[:DAYS_WANTED][-1] - in_order[0], NEAREST_DAYS, FARTHEST_DAYS) + in_order[0]
            sample = np.sort(self.history[self.has_weather][apart <= reach], axis=0)
            ranks = (special.ndtr(SCORES) * len(sample)).astype(int)
            self._quantiles_by_knot[knot] = sample[ranks]
        return self._quantiles_by_knot[knot]

    def on(self, days_of_season: np.ndarray) -> "Normals":
        knots, days_past = np.divmod(days_of_season, KNOT_DAYS)
        before = np.stack([self._at_knot(knot) for knot in knots.tolist()], axis=1)
        after = np.stack([self._at_knot(knot + 1) for knot in knots.tolist()], axis=1)
        share = (days_past / KNOT_DAYS).astype(np.float32)[:, None]
        return Normals(self, before + share * (after - before))

    def persistence(self, lags: np.ndarray) -> np.ndarray:
        """The correlation of the region's departure from normal with that of so many days before."""
        median = self.on(np.arange(self.history.shape[1])).readings(np.zeros((1, 1)))
        departures = np.nan_to_num((self.history - median).mean(axis=2))
        products = [(departures[:, lag:] * departures[:, :-lag]).sum() for lag in lags.tolist()]
        return np.array(products) / ((departures**2).sum() + TINY)

    def spells(self, seasons: np.ndarray, days_of_season: np.ndarray) -> ScoreRange:
        """The scores of runs of days in its history. `days_of_season` is spells x days, and each has its season."""
        low, high = self._scores_of_history
        return ScoreRange(low[seasons[:, None], days_of_season], high[seasons[:, None], days_of_season])

    @cached_property
    def _scores_of_history(self) -> ScoreRange:
        return self.on(np.arange(self.history.shape[1])).score_range(self.history)


class Normals:
    """The climate on some days. Readings and scores are tables of any shape that ends in days x places."""

    def __init__(self, climate: Climate, quantiles: np.ndarray) -> None:
        self._climate = climate
        self._quantiles = quantiles  # SCORES x days x places
        tail_scores = TAIL_STEPS * SCORE_STEP
        least_slope = climate.spread / 2  # as where it never rains at this time of year
        self._low_slope = np.maximum((quantiles[TAIL_STEPS] - quantiles[0]) / tail_scores, least_slope)
        self._high_slope = np.maximum((quantiles[-1] - quantiles[-1 - TAIL_STEPS]) / tail_scores, least_slope)
        _, days, places = quantiles.shape
        self._day = np.arange(days)[:, None]
        self._place = np.arange(places)

    def _quantile(self, step: np.ndarray) -> np.ndarray:
        return self._quantiles[step, self._day, self._place]

    def score_range(self, readings: np.ndarray) -> ScoreRange:
        readings = self._climate.without_traces(readings.astype(np.float32))
        less = np.zeros(readings.shape, np.int8)
        no_more = np.zeros(readings.shape, np.int8)
        for quantile in self._quantiles:
            less += quantile < readings
            no_more += quantile <= readings
        return ScoreRange(self._score(readings, less), self._score(readings, no_more))

    def _score(self, readings: np.ndarray, quantiles_below: np.ndarray) -> np.ndarray:
        step = (quantiles_below - 1).clip(0, len(SCORES) - 2)
        below, above = self._quantile(step), self._quantile(step + 1)
        between = SCORES[step] + SCORE_STEP * (readings - below) / (above - below + TINY)
        in_low_tail = -OUTER_SCORE + (readings - self._quantiles[0]) / self._low_slope
        in_high_tail = OUTER_SCORE + (readings - self._quantiles[-1]) / self._high_slope
        return np.select([quantiles_below == 0, quantiles_below == len(SCORES)], [in_low_tail, in_high_tail], between)

    def scores(self, readings: np.ndarray) -> np.ndarray:
        return self.score_range(readings).mean()

    def readings(self, scores: np.ndarray) -> np.ndarray:
        position = (scores.clip(-OUTER_SCORE, OUTER_SCORE) + OUTER_SCORE) / SCORE_STEP
        step = position.astype(int).clip(max=len(SCORES) - 2)
        below, above = self._quantile(step), self._quantile(step + 1)
        readings = below + (position - step) * (above - below)
        readings += self._low_slope * np.minimum(scores + OUTER_SCORE, 0)
        readings += self._high_slope * np.maximum(scores - OUTER_SCORE, 0)
        return within_limits(self._climate.reading, readings).astype(np.float32)

    def score_variance(self) -> np.ndarray:
        """By day. It is less than 1 where days tie, and 0 where all are alike."""
        share_of_days = _density(SCORES) / _density(SCORES).sum()
        return np.tensordot(share_of_days, self.scores(self._quantiles) ** 2, axes=1).mean(axis=1)

    def reading_spread(self) -> np.ndarray:
        """By day: about the change of the reading that goes with a score of 1."""
        low, high = self.readings(np.array([-1.0, 1.0])[:, None, None])
        return (high - low).mean(axis=1) / 2


def within_limits(name: str, values: np.ndarray) -> np.ndarray:
    if name == "rh":  # its possible range allows for sensors that overshoot
        return values.clip(0, 100)
    possible = weather_variable(name).possible
    return values.clip(*possible) if possible else values
