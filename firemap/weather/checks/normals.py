"""Each station's normal temperature, humidity and wind for the date, and the readings' departures from those."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from firemap.weather.checks.network import HALF_MONTHS, Network, day_before, neighbours_mean

LEAST_SPREAD = {"temp": 0.8, "rh": 4, "wind": 0.3}  # on the scale of `scaled`
AIR_READINGS = tuple(LEAST_SPREAD)
# Priors, each as the number of a station's own days that weigh as much
NETWORK_PRIOR_DAYS = 60  # that a station's spreads and coefficients are the whole network's
NO_OFFSET_PRIOR_DAYS = 5  # that its normal is the network's
STEADY_OFFSET_PRIOR_DAYS = 20  # that it stands as far from the network's all year
FEWEST_DAYS_FOR_LEVEL = 3
MOST_DEPARTURE_SPREADS = 1.5
NORMAL_95_SPREADS = 1.96  # 95% of a normal distribution lies within so many standard deviations


def scaled(name: str, values: np.ndarray) -> np.ndarray:
    """The wind's root is about as likely to be high as low."""
    return np.sqrt(values) if name == "wind" else values


def unscaled(name: str, values: np.ndarray) -> np.ndarray:
    if name == "wind":
        return np.maximum(values, 0) ** 2
    return values.clip(0, 100) if name == "rh" else values


@dataclass(frozen=True)
class Normals:
    """Of one reading, on the scale of `scaled`."""

    median: np.ndarray  # half-months x places
    spread: np.ndarray  # by place, of the anomalies
    days: np.ndarray  # by half-month: how many are on record

    @classmethod
    def fit(cls, name: str, network: Network) -> Self:
        """The network's course through the year, plus each place's own departure from it."""
        table = scaled(name, network.tables[name])
        by_half_month = [table[network.half_month == half] for half in range(HALF_MONTHS)]
        counts = np.array([(~np.isnan(days)).sum(axis=0) for days in by_half_month])
        medians = np.nan_to_num([column_quantile(days, 0.5) for days in by_half_month])

        smoothing = _half_month_weights()
        course = smoothing @ (medians * counts).sum(axis=1) / (smoothing @ counts.sum(axis=1))
        departures = (medians - course[:, None]) * counts
        offset = departures.sum(axis=0) / (counts.sum(axis=0) + NO_OFFSET_PRIOR_DAYS)
        smoothed_departures = smoothing @ departures + STEADY_OFFSET_PRIOR_DAYS * offset
        median = course[:, None] + smoothed_departures / (smoothing @ counts + STEADY_OFFSET_PRIOR_DAYS)
        return cls(median, spread_by_place(table - median[network.half_month], name), counts.max(axis=1))

    def at(self, places: np.ndarray) -> Self:
        return replace(self, median=self.median[:, places], spread=self.spread[places])

    def anomalies(self, name: str, network: Network) -> np.ndarray:
        return scaled(name, network.tables[name]) - self.median[network.half_month]


def _half_month_weights() -> np.ndarray:
    """Of each half-month in the normal of each other."""
    halves = np.arange(HALF_MONTHS)
    half_year = HALF_MONTHS // 2
    apart = np.abs((halves[:, None] - halves + half_year) % HALF_MONTHS - half_year)
    long_tail = 1e-6 / (1 + apart) ** 4  # out of season, it lets the nearest half-month stand in
    return np.exp(-(apart**2.0)) + long_tail


class Anomalies:
    """Of the readings that a network has, with the neighbours' mean for each. Each is days x places."""

    def __init__(self, network: Network, normals: dict[str, Normals]) -> None:
        self.network = network
        self.normals = normals
        self.here = {name: normals[name].anomalies(name, network) for name in normals if name in network.tables}
        self.near = {name: neighbours_mean(table, network.neighbours.near) for name, table in self.here.items()}

    def departure(self, name: str) -> np.ndarray:
        """From the neighbours. It is capped, so that one wrong reading casts no doubt on others."""
        if name not in self.here:
            return np.zeros(self.network.shape)
        cap = MOST_DEPARTURE_SPREADS * self.normals[name].spread
        return np.nan_to_num(self.here[name] - np.nan_to_num(self.near[name])).clip(-cap, cap)

    def predictors(self, name: str) -> list[np.ndarray]:
        """Of one reading's anomaly, in the order of their stored coefficients."""
        near = np.nan_to_num(self.near[name])
        wide = np.nan_to_num(neighbours_mean(self.here[name], self.network.neighbours.wide))
        departure_day_before = np.nan_to_num(day_before(self.departure(name)))
        other_departures = [self.departure(other) for other in AIR_READINGS if other != name]
        return [near, wide, departure_day_before, *other_departures]


def with_own_levels(network: Network, normals: dict[str, Normals], borrowed: np.ndarray) -> dict[str, Normals]:
    """A new station may stand far above the one whose record it borrows. Its own days show by how much."""
    if not borrowed.any():
        return normals
    shifted = {}
    for name, normal in normals.items():
        anomaly = normal.anomalies(name, network)
        if borrowed.all():
            around = column_quantile(anomaly.T, 0.5)[:, None]
        else:
            around = neighbours_mean(np.where(borrowed, np.nan, anomaly), network.neighbours.near)
        departure = anomaly - around
        has_level = borrowed & ((~np.isnan(departure)).sum(axis=0) >= FEWEST_DAYS_FOR_LEVEL)
        shift = np.where(has_level, column_quantile(departure, 0.5), 0)
        shifted[name] = replace(normal, median=normal.median + shift)
    return shifted


def column_quantile(table: np.ndarray, share: float) -> np.ndarray:
    """Of the values that are known; NaN where there are none."""
    if not len(table):
        return np.full(table.shape[1], np.nan)
    known = (~np.isnan(table)).sum(axis=0)
    rank = (share * (known - 1)).round().astype(int).clip(min=0)
    return np.sort(table, axis=0)[rank, np.arange(table.shape[1])]


def robust_spread(errors: np.ndarray) -> np.ndarray:
    """By column: a standard deviation that a few wild values do not move."""
    return column_quantile(np.abs(errors), 0.95) / NORMAL_95_SPREADS


def spread_by_place(errors: np.ndarray, name: str) -> np.ndarray:
    """Each is drawn towards the network's."""
    days = (~np.isnan(errors)).sum(axis=0)
    by_place = robust_spread(errors)
    usual = np.nanmedian(by_place)
    drawn = (np.nan_to_num(by_place) * days + usual * NETWORK_PRIOR_DAYS) / (days + NETWORK_PRIOR_DAYS)
    return np.maximum(drawn, LEAST_SPREAD[name])
