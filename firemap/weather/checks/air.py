"""Checking temperature, humidity and wind against a station's record for the date, and against its neighbours.

A reading's anomaly is its departure from the station's normal. It is predicted from the neighbours' anomalies, from how
far the station stood from them the day before, and from how far its other readings stand from them today.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from firemap.weather.checks.findings import Doubt, Finding
from firemap.weather.checks.network import (
    HALF_MONTHS,
    Network,
    day_before,
    neighbours_mean,
    trailing_sum,
    weight_present,
)


@dataclass(frozen=True)
class Limits:
    """The errors are in the reading's own unit."""

    suspect_spreads: float  # how far from its prediction a reading may be
    least_error: float  # that is worth setting a reading aside for
    least_spread: float  # on the scale of `scaled`
    forecast_error: float  # a reading this near to what was forecast is believed


LIMITS = {"temp": Limits(4.4, 6.5, 0.8, 4), "rh": Limits(2.8, 18, 4, 12), "wind": Limits(3.1, 14, 0.3, 10)}
AGAINST_FORECAST = 0.8  # of the spreads allowed, where the forecast was far from the reading too
LONE_SPREADS = 5  # allowed with no neighbour to ask
WITNESS_SPREADS = 0.8  # a neighbour whose anomaly falls short of a reading's by less bears it out
FOEHN_MOST_C = 12  # by which a station may be hotter than predicted, if its air is much drier too
BORROWED_SPREAD = 1.5  # at a place that takes the record of the nearest one
FEWEST_DAYS_FOR_LEVEL = 3
PRIOR_DAYS = 60  # the weight of the whole network in one station's fit
DRIFT_DAYS = 7
DRIFT_FACTOR = 2.4  # of the wind; one in m/s among km/h is out by 3.6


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
        table = scaled(name, network.tables[name])
        parts = [table[network.half_month == half] for half in range(HALF_MONTHS)]
        counts = np.array([(~np.isnan(part)).sum(axis=0) for part in parts])
        medians = np.nan_to_num([_quantile(part, 0.5) for part in parts])

        apart = np.abs((np.arange(HALF_MONTHS)[:, None] - np.arange(HALF_MONTHS) + 12) % HALF_MONTHS - 12)
        smoothing = np.exp(-(apart**2.0)) + 1e-6 / (1 + apart) ** 4  # out of season, the nearest half-month stands in
        seasonal = smoothing @ (medians * counts).sum(axis=1) / (smoothing @ counts.sum(axis=1))
        departures = (medians - seasonal[:, None]) * counts
        offset = departures.sum(axis=0) / (counts.sum(axis=0) + 5)
        median = seasonal[:, None] + (smoothing @ departures + 20 * offset) / (smoothing @ counts + 20)
        return cls(median, _spreads(table - median[network.half_month], name), counts.max(axis=1))

    def at(self, places: np.ndarray) -> Self:
        return type(self)(self.median[:, places], self.spread[places], self.days)

    def anomalies(self, name: str, network: Network) -> np.ndarray:
        return scaled(name, network.tables[name]) - self.median[network.half_month]


@dataclass(frozen=True)
class AirFit:
    """How one reading's anomaly follows from the others."""

    coefficients: np.ndarray  # places x predictors
    spread: np.ndarray  # by place, of what is left
    seasonal_spread: np.ndarray  # by half-month, as a factor
    usual_weight: np.ndarray  # by place, of the neighbours that report

    def at(self, places: np.ndarray) -> Self:
        return type(self)(
            self.coefficients[places], self.spread[places], self.seasonal_spread, self.usual_weight[places]
        )


class Anomalies:
    """Of the readings that a network has, with the neighbours' mean for each."""

    def __init__(self, network: Network, normals: dict[str, Normals]) -> None:
        self.network = network
        self.normals = normals
        self.here = {
            name: normal.anomalies(name, network) for name, normal in normals.items() if name in network.tables
        }
        self.near = {name: neighbours_mean(table, network.neighbours.near) for name, table in self.here.items()}

    def departure(self, name: str) -> np.ndarray:
        """From the neighbours. It is capped, so that one wrong reading casts no doubt on others."""
        if name not in self.here:
            return np.zeros((len(self.network.dates), len(self.network.lon)))
        cap = 1.5 * self.normals[name].spread
        return np.nan_to_num(self.here[name] - np.nan_to_num(self.near[name])).clip(-cap, cap)

    def predictors(self, name: str) -> list[np.ndarray]:
        wide = neighbours_mean(self.here[name], self.network.neighbours.wide)
        around = [np.nan_to_num(self.near[name]), np.nan_to_num(wide), np.nan_to_num(day_before(self.departure(name)))]
        return around + [self.departure(other) for other in LIMITS if other != name]


def with_own_levels(network: Network, normals: dict[str, Normals], borrowed: np.ndarray) -> dict[str, Normals]:
    """A new station may stand far above the one whose record it borrows. Its own days show by how much."""
    if not borrowed.any():
        return normals
    shifted = {}
    for name, normal in normals.items():
        anomaly = normal.anomalies(name, network)
        departure = anomaly - neighbours_mean(np.where(borrowed, np.nan, anomaly), network.neighbours.near)
        if borrowed.all():
            departure = anomaly - _quantile(anomaly.T, 0.5)[:, None]
        has_level = borrowed & ((~np.isnan(departure)).sum(axis=0) >= FEWEST_DAYS_FOR_LEVEL)
        shifted[name] = replace(normal, median=normal.median + np.where(has_level, _quantile(departure, 0.5), 0))
    return shifted


def fit_air(name: str, anomalies: Anomalies) -> AirFit:
    """A regression for each place, drawn towards that of all places together."""
    network = anomalies.network
    cap = 4 * anomalies.normals[name].spread
    known = ~np.isnan(anomalies.here[name])
    target = np.nan_to_num(anomalies.here[name]).clip(-cap, cap)
    predictors = [np.where(known, predictor, 0) for predictor in anomalies.predictors(name)]
    products = np.array([[np.einsum("dp,dp->p", one, other) for one in predictors] for other in predictors]).T
    moments = np.array([np.einsum("dp,dp->p", predictor, target) for predictor in predictors]).T
    prior_share = PRIOR_DAYS / known.sum()
    products += prior_share * products.sum(axis=0) + 1e-3 * np.eye(len(predictors))
    moments += prior_share * moments.sum(axis=0)
    coefficients = np.linalg.solve(products, moments[:, :, None])[:, :, 0]

    left = anomalies.here[name] - _combined(predictors, coefficients)
    spread = _spreads(left, name)
    seasonal = [_spread((left / spread)[network.half_month // 2 == month].reshape(-1, 1))[0] for month in range(12)]
    weight = np.where(known, weight_present(network.tables[name], network.neighbours.near), np.nan)
    seasonal_spread = np.nan_to_num(np.repeat(seasonal, 2), nan=1.5).clip(0.8, 1.5)
    return AirFit(coefficients, spread, seasonal_spread, np.nan_to_num(_quantile(weight, 0.5)))


def support(network: Network, name: str, usual_weight: np.ndarray) -> np.ndarray:
    """From 0 where no neighbour reports, to 1 where as many and as near ones do as usually."""
    weight = weight_present(network.tables[name], network.neighbours.near)
    return np.minimum(weight / np.maximum(usual_weight, 1e-12), 1)


def check_air(
    name: str, every: Anomalies, trusted: Anomalies, fit: AirFit, borrowed: np.ndarray, forecast: np.ndarray
) -> list[Finding]:
    """`every` has the readings to judge, and `trusted` those to judge them by. `forecast` may hold NaN."""
    network, normals, limits = every.network, every.normals[name], LIMITS[name]
    reading = network.tables[name]
    backing = support(trusted.network, name, fit.usual_weight)
    predicted = _combined(trusted.predictors(name), fit.coefficients) * np.sqrt(np.minimum(3 * backing, 1))
    expected = unscaled(name, normals.median[network.half_month] + predicted)

    variance = fit.spread**2 + np.maximum(normals.spread**2 - fit.spread**2, 0) * (1 - backing) ** 2
    spread = np.sqrt(variance) * fit.seasonal_spread[network.half_month, None] * np.where(borrowed, BORROWED_SPREAD, 1)
    error = every.here[name] - predicted
    from_forecast = np.abs(reading - forecast)
    limit = np.where(backing > 0, limits.suspect_spreads, LONE_SPREADS)
    limit = np.where(from_forecast > 2.5 * limits.forecast_error, AGAINST_FORECAST * limits.suspect_spreads, limit)
    suspect = (np.abs(error) > limit * spread) & (np.abs(reading - expected) > limits.least_error)
    suspect &= ~(from_forecast < limits.forecast_error)
    if name == "temp" and "rh" in every.normals:
        suspect &= ~((error > 0) & (error < FOEHN_MOST_C) & (every.departure("rh") < -every.normals["rh"].spread))

    # A heat wave or a gale is felt next door too or, at a lone station, was felt the day before.
    day, place = np.nonzero(suspect)
    witnesses = network.neighbours.witnesses(every.here[name], day, place)
    yesterday = np.where(backing[day, place] > 0, np.nan, day_before(every.here[name])[day, place])
    witnesses = np.column_stack([witnesses, yesterday])
    direction = np.sign(error[day, place])
    above_witnesses = every.here[name][day, place][:, None] - witnesses
    beyond = direction[:, None] * above_witnesses
    suspect[day, place] = ~(beyond < WITNESS_SPREADS * spread[day, place][:, None]).any(axis=1)

    findings = [
        Finding(Doubt.TOO_HIGH, suspect & (error > 0), expected),
        Finding(Doubt.TOO_LOW, suspect & (error < 0), expected),
    ]
    if name == "wind":
        findings.append(_drifted_wind(trusted, borrowed))
    return findings


def _drifted_wind(anomalies: Anomalies, borrowed: np.ndarray) -> Finding:
    """An anemometer that has seized, or has changed its unit, is never far enough out on one day."""
    network = anomalies.network
    wind = network.tables["wind"]
    expected = unscaled("wind", anomalies.normals["wind"].median[network.half_month] + anomalies.near["wind"])
    both = ~np.isnan(wind + expected)
    too_low = both & (wind * DRIFT_FACTOR < expected)
    too_high = both & (wind > DRIFT_FACTOR * expected + 5)
    drifted = np.zeros(wind.shape, bool)
    for out in (too_low, too_high):
        drifted |= out & (trailing_sum(out, DRIFT_DAYS) >= DRIFT_DAYS - 1)
    return Finding(Doubt.DRIFTED, drifted & ~borrowed, expected)


def _combined(predictors: list[np.ndarray], coefficients: np.ndarray) -> np.ndarray:
    return np.sum([predictor * weights for predictor, weights in zip(predictors, coefficients.T, strict=True)], axis=0)


def _quantile(table: np.ndarray, share: float) -> np.ndarray:
    """By column, of the values that are known; NaN where there are none."""
    if not len(table):
        return np.full(table.shape[1], np.nan)
    rank = (share * ((~np.isnan(table)).sum(axis=0) - 1)).round().astype(int)
    return np.take_along_axis(np.sort(table, axis=0), rank[None].clip(min=0), axis=0)[0]


def _spread(errors: np.ndarray) -> np.ndarray:
    """By column: a standard deviation that a few wild values do not move."""
    return _quantile(np.abs(errors), 0.95) / 1.96


def _spreads(errors: np.ndarray, name: str) -> np.ndarray:
    """By place, drawn towards the network's."""
    days = (~np.isnan(errors)).sum(axis=0)
    by_place = _spread(errors)
    usual = np.nanmedian(by_place)
    drawn = (np.nan_to_num(by_place) * days + usual * PRIOR_DAYS) / (days + PRIOR_DAYS)
    return np.maximum(drawn, LIMITS[name].least_spread)
