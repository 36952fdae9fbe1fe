"""The one rule for days with nothing on record: they are zeros only if that much quiet is plausible.

It holds for fires and for strikes, in builds and in forecasts, in each zone and in the whole region.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import ndimage

from firemap.seasons import DAY, Calendar

# A silence is unknown if its surprise, which is -ln of its chance, is above a limit.
UNVOUCHED_LIMIT = np.log(100)  # where no record shows that the file went on after it
ENCLOSED_LIMIT = 30.0  # far higher, since quiet days come in spells that the weather does not wholly explain
SMOOTHING_DAYS = 10
CLUSTERINGS = np.geomspace(0.05, 50, 13)
BUSIEST_QUANTILE = 0.995  # a lightning storm's fires would otherwise settle the weather's effects alone
NEWTON_STEPS = 5
RIDGE = 10.0


@dataclass(frozen=True)
class Usual:
    """How many events a day usually has in each zone, given the time of year and the weather.

    Counts are negative binomial, so a day with mean m has none with chance (1 + m / k) ** -k.
    """

    by_day_of_season: np.ndarray  # days of the season x zones, in average weather
    average_weather: np.ndarray  # zones x conditions
    weather_effects: np.ndarray  # on the log of the mean, by condition
    clustering: np.ndarray  # k for each zone, and last for the region

    @classmethod
    def fit(cls, counts: np.ndarray, learned: np.ndarray, conditions: np.ndarray, calendar: Calendar) -> Self:
        """From the `learned` ones of days x zones `counts`. `conditions` are days x zones x measures of weather."""
        counts = np.where(learned, counts, 0)
        measured = learned[:, :, None] & ~np.isnan(conditions)
        average = np.where(measured, conditions, 0).sum(axis=0) / np.maximum(measured.sum(axis=0), 1)
        anomalies = np.nan_to_num(conditions - average)
        capped = np.minimum(counts, max(np.quantile(counts, BUSIEST_QUANTILE), 3))

        effects = np.zeros(conditions.shape[2])
        for _ in range(NEWTON_STEPS * bool(len(effects))):
            exposure = _weather_factor(anomalies, effects) * learned
            mean = _seasonal_rate(capped, exposure, calendar)[calendar.day_of_season] * exposure
            effects = effects + _poisson_step(anomalies[learned], capped[learned], mean[learned], effects)
        exposure = _weather_factor(anomalies, effects) * learned
        rate = _seasonal_rate(capped, exposure, calendar)

        means = _with_region(rate[calendar.day_of_season] * exposure)
        return cls(rate, average, effects, _clustering(means, _with_region(counts) == 0))

    def expected(self, conditions: np.ndarray, calendar: Calendar) -> np.ndarray:
        """Days x zones."""
        anomalies = np.nan_to_num(conditions[:, :, : len(self.weather_effects)] - self.average_weather)
        return self.by_day_of_season[calendar.day_of_season] * _weather_factor(anomalies, self.weather_effects)

    def as_arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _weather_factor(anomalies: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Bounded above, so that weather beyond any on record cannot make one quiet day impossible."""
    return np.exp(np.minimum(anomalies @ effects, 3))


def _seasonal_rate(counts: np.ndarray, exposure: np.ndarray, calendar: Calendar) -> np.ndarray:
    sums = np.zeros((2, calendar.longest_season, counts.shape[1]))
    np.add.at(sums[0], calendar.day_of_season, counts)
    np.add.at(sums[1], calendar.day_of_season, exposure)
    events, days = ndimage.gaussian_filter1d(sums, SMOOTHING_DAYS, axis=1, mode="reflect")
    return events / np.maximum(days, 1e-9)


def _poisson_step(anomalies: np.ndarray, counts: np.ndarray, mean: np.ndarray, effects: np.ndarray) -> np.ndarray:
    gradient = anomalies.T @ (counts - mean) - RIDGE * effects
    curvature = (anomalies.T * mean) @ anomalies + RIDGE * np.eye(len(effects))
    return np.linalg.solve(curvature, gradient)


def _with_region(by_zone: np.ndarray) -> np.ndarray:
    return np.column_stack([by_zone, by_zone.sum(axis=1)])


def _surprise(mean: np.ndarray, clustering: np.ndarray | float) -> np.ndarray:
    return clustering * np.log1p(mean / clustering)


def _clustering(means: np.ndarray, is_quiet: np.ndarray) -> np.ndarray:
    """For each column, the k under which its quiet and busy days are likeliest."""
    likelihoods = []
    for clustering in CLUSTERINGS:
        surprise = _surprise(means, clustering)
        log_chance_of_some = np.log(-np.expm1(-surprise) + 1e-9)
        likelihoods.append(np.where(is_quiet, -surprise, log_chance_of_some).sum(axis=0))
    return CLUSTERINGS[np.argmax(likelihoods, axis=0)]


@dataclass(frozen=True)
class Hole:
    """Days whose records are missing."""

    days: slice
    zone: int | None  # None for the whole region
    usual: float  # the events that were to be expected

    def blank(self, known: np.ndarray) -> None:
        known[self.days, slice(None) if self.zone is None else self.zone] = False

    def describe(self, event: str, calendar: Calendar, zone_names: list[str]) -> str:
        dates = calendar.dates[self.days]
        where = "" if self.zone is None else f" in {zone_names[self.zone]}"
        return f"No {event} is reported{where} from {dates[0]} to {dates[-1]}, where {self.usual:,.0f} are usual"


@dataclass(frozen=True)
class Silences:
    """Judges the quiet days of a calendar."""

    counts: np.ndarray  # days x zones
    expected: np.ndarray
    clustering: np.ndarray
    calendar: Calendar

    @classmethod
    def of(cls, counts: np.ndarray, usual: Usual, conditions: np.ndarray, calendar: Calendar) -> Self:
        return cls(counts, usual.expected(conditions, calendar), usual.clustering, calendar)

    def in_region(self, doubted: np.ndarray, limit: float) -> list[Hole]:
        """The implausible runs of `doubted` days on which the whole region has nothing."""
        return self._holes(doubted & ~self.counts.any(axis=1), self.expected.sum(axis=1), None, limit)

    def in_zones(self, doubted: np.ndarray) -> list[Hole]:
        """The same for each zone, as when one district's records are left out of an export."""
        holes = []
        for zone in range(self.counts.shape[1]):
            is_quiet = self.counts[:, zone] == 0
            holes += self._holes(doubted[:, zone] & is_quiet, self.expected[:, zone], zone, ENCLOSED_LIMIT)
        return holes

    def _holes(self, is_quiet: np.ndarray, expected: np.ndarray, zone: int | None, limit: float) -> list[Hole]:
        surprise = _surprise(expected, self.clustering[-1 if zone is None else zone])
        follows_on = np.diff(self.calendar.dates, prepend=self.calendar.dates[0]) == DAY
        starts = is_quiet & ~(follows_on & np.roll(is_quiet, 1))
        run_of_day = np.cumsum(starts)[is_quiet] - 1
        first_days, lengths = np.flatnonzero(starts), np.bincount(run_of_day)
        holes = []
        for run in np.flatnonzero(np.bincount(run_of_day, surprise[is_quiet]) > limit):
            days = slice(int(first_days[run]), int(first_days[run] + lengths[run]))
            holes.append(Hole(days, zone, float(expected[days].sum())))
        return holes

    def blank_enclosed(self, known: np.ndarray, doubted: np.ndarray) -> list[Hole]:
        """Take the holes in the midst of the records out of days x zones `known`, and return them."""
        holes = self.in_region(doubted & known.any(axis=1), ENCLOSED_LIMIT)
        for hole in holes:
            hole.blank(known)
        zone_holes = self.in_zones(doubted[:, None] & known) if known.shape[1] > 1 else []
        for hole in zone_holes:
            hole.blank(known)
        return holes + zone_holes


def count_by_zone(day: np.ndarray, zone: np.ndarray, days: int, zones: int) -> np.ndarray:
    return np.bincount(np.asarray(day, int) * zones + zone, minlength=days * zones).reshape(days, zones)


def mostly_unplaced(counts: np.ndarray, unplaced: np.ndarray) -> np.ndarray:
    """The days on which half or more of the fires have no position, so that no cell can be said to have had none."""
    return unplaced >= np.maximum(counts.sum(axis=1), 0.5)


def runs(flags: np.ndarray) -> list[slice]:
    """The stretches of consecutive true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
