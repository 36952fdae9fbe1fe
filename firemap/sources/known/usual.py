"""How many fires or strikes a day usually has, which is what a silence is judged against."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import ndimage

from firemap.seasons import Calendar

SMOOTHING_DAYS = 10  # the standard deviation of the kernel over the days of the season
CLUSTERINGS = np.geomspace(0.05, 50, 13)  # the values of k that are tried
BUSIEST_QUANTILE = 0.995  # counts are capped there, or a lightning storm would settle the weather's effects alone
LOWEST_CAP = 3
NEWTON_STEPS = 5
RIDGE = 10.0
MOST_LOG_WEATHER_FACTOR = 3  # so that weather beyond any on record cannot make one quiet day impossible
TINY = 1e-9


@dataclass(frozen=True)
class UsualCounts:
    """How many events a day usually has in each zone, given the time of year and the weather.

    The mean is m = by_day_of_season · exp((weather - average_weather) · weather_effects).
    Counts are negative binomial, so a day has none with chance (1 + m / k) ** -k.
    """

    by_day_of_season: np.ndarray  # days of the season x zones, in average weather
    average_weather: np.ndarray  # zones x conditions
    weather_effects: np.ndarray  # on the log of the mean, by condition
    clustering: np.ndarray  # k for each zone, and last for the region

    @classmethod
    def fit(cls, counts: np.ndarray, learned: np.ndarray, conditions: np.ndarray, calendar: Calendar) -> Self:
        """From the `learned` ones of days x zones `counts`. `conditions` are days x zones x measures of weather."""
        counts = np.where(learned, counts, 0)
        capped = np.minimum(counts, max(np.quantile(counts, BUSIEST_QUANTILE), LOWEST_CAP))
        is_measured = learned[:, :, None] & ~np.isnan(conditions)
        average_weather = np.where(is_measured, conditions, 0).sum(axis=0) / np.maximum(is_measured.sum(axis=0), 1)
        anomalies = np.nan_to_num(conditions - average_weather)

        effects = _fit_weather_effects(capped, learned, anomalies, calendar)
        exposure = _exposure(anomalies, effects, learned)
        seasonal_rate = _seasonal_rate(capped, exposure, calendar)
        means = seasonal_rate[calendar.day_of_season] * exposure
        clustering = _likeliest_clustering(_with_region(means), is_quiet=_with_region(counts) == 0)
        return cls(seasonal_rate, average_weather, effects, clustering)

    def expected(self, conditions: np.ndarray, calendar: Calendar) -> np.ndarray:
        """Days x zones."""
        fitted_conditions = conditions[:, :, : len(self.weather_effects)]
        anomalies = np.nan_to_num(fitted_conditions - self.average_weather)
        return self.by_day_of_season[calendar.day_of_season] * _weather_factor(anomalies, self.weather_effects)

    def as_arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def surprise_of_none(mean: np.ndarray, clustering: np.ndarray | float) -> np.ndarray:
    """-ln of a negative binomial's chance of 0, which is k · ln(1 + m / k)."""
    return clustering * np.log1p(mean / clustering)


def _weather_factor(anomalies: np.ndarray, effects: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(anomalies @ effects, MOST_LOG_WEATHER_FACTOR))


def _exposure(anomalies: np.ndarray, effects: np.ndarray, learned: np.ndarray) -> np.ndarray:
    """Days x zones: how many days of average weather each is worth."""
    return np.where(learned, _weather_factor(anomalies, effects), 0)


def _seasonal_rate(counts: np.ndarray, exposure: np.ndarray, calendar: Calendar) -> np.ndarray:
    """Days of the season x zones: the events in a day of average weather."""

    def smoothed_total(daily: np.ndarray) -> np.ndarray:
        total = np.zeros((calendar.longest_season, daily.shape[1]))
        np.add.at(total, calendar.day_of_season, daily)
        return ndimage.gaussian_filter1d(total, SMOOTHING_DAYS, axis=0, mode="reflect")

    return smoothed_total(counts) / np.maximum(smoothed_total(exposure), TINY)


def _fit_weather_effects(
    counts: np.ndarray, learned: np.ndarray, anomalies: np.ndarray, calendar: Calendar
) -> np.ndarray:
    """A ridge Poisson regression by Newton's method. The seasonal rate is worked out again before each step."""
    effects = np.zeros(anomalies.shape[2])
    if not len(effects):
        return effects
    design = anomalies[learned]
    for _ in range(NEWTON_STEPS):
        exposure = _exposure(anomalies, effects, learned)
        seasonal_rate = _seasonal_rate(counts, exposure, calendar)
        mean = (seasonal_rate[calendar.day_of_season] * exposure)[learned]
        gradient = design.T @ (counts[learned] - mean) - RIDGE * effects
        information = (design.T * mean) @ design + RIDGE * np.eye(len(effects))
        effects = effects + np.linalg.solve(information, gradient)
    return effects


def _with_region(by_zone: np.ndarray) -> np.ndarray:
    return np.column_stack([by_zone, by_zone.sum(axis=1)])


def _likeliest_clustering(means: np.ndarray, is_quiet: np.ndarray) -> np.ndarray:
    """For each column, the k under which its quiet and busy days are likeliest."""
    log_likelihoods = []
    for clustering in CLUSTERINGS:
        log_chance_of_none = -surprise_of_none(means, clustering)
        log_chance_of_some = np.log(-np.expm1(log_chance_of_none) + TINY)
        log_likelihoods.append(np.where(is_quiet, log_chance_of_none, log_chance_of_some).sum(axis=0))
    return CLUSTERINGS[np.argmax(log_likelihoods, axis=0)]
