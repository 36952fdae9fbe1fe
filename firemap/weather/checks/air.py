"""Checking temperature, humidity and wind against a station's record for the date, and against its neighbours.

A reading's anomaly is its departure from the station's normal. It is predicted from the neighbours' anomalies, from how
far the station stood from them the day before, and from how far its other readings stand from them today.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from firemap.weather.checks.findings import Doubt, Finding
from firemap.weather.checks.network import Network, day_before, weight_present
from firemap.weather.checks.normals import (
    NETWORK_PRIOR_DAYS,
    Anomalies,
    column_quantile,
    robust_spread,
    spread_by_place,
    unscaled,
)


@dataclass(frozen=True)
class Limits:
    """The errors are in the reading's own unit."""

    suspect_spreads: float  # how far from its prediction a reading may be
    least_error: float  # that is worth setting a reading aside for
    forecast_error: float  # a reading this near to what was forecast is believed


LIMITS = {
    "temp": Limits(suspect_spreads=4.4, least_error=6.5, forecast_error=4),
    "rh": Limits(suspect_spreads=2.8, least_error=18, forecast_error=12),
    "wind": Limits(suspect_spreads=3.1, least_error=14, forecast_error=10),
}
FAR_FROM_FORECAST = 2.5  # times `forecast_error`
AGAINST_FORECAST = 0.8  # of the spreads allowed, where the forecast was far from the reading too
LONE_SPREADS = 5  # allowed with no neighbour to ask
WITNESS_SPREADS = 0.8  # a neighbour whose anomaly falls short of a reading's by less bears it out
FOEHN_MOST_C = 12  # by which a station may be hotter than predicted, if its air is much drier too
BORROWED_SPREAD = 1.5  # at a place that takes the record of the nearest one
MOST_FITTED_SPREADS = 4  # the record has its own slips
RIDGE = 1e-3
LEAST_SEASONAL_SPREAD = 0.8
MOST_SEASONAL_SPREAD = 1.5
DRIFT_DAYS = 7
DRIFT_FACTOR = 2.4  # of the wind; one in m/s among km/h is out by 3.6
DRIFT_MARGIN_KMH = 5


@dataclass(frozen=True)
class AirFit:
    """How one reading's anomaly follows from the others."""

    coefficients: np.ndarray  # places x predictors
    spread: np.ndarray  # by place, of what is left
    seasonal_spread: np.ndarray  # by half-month, as a factor
    usual_weight: np.ndarray  # by place, of the neighbours that report

    def at(self, places: np.ndarray) -> Self:
        return replace(
            self,
            coefficients=self.coefficients[places],
            spread=self.spread[places],
            usual_weight=self.usual_weight[places],
        )


def fit_air(name: str, anomalies: Anomalies) -> AirFit:
    network = anomalies.network
    anomaly = anomalies.here[name]
    known = ~np.isnan(anomaly)
    cap = MOST_FITTED_SPREADS * anomalies.normals[name].spread
    predictors = [np.where(known, predictor, 0) for predictor in anomalies.predictors(name)]
    coefficients = _regress_by_place(np.nan_to_num(anomaly).clip(-cap, cap), predictors, known.sum())

    residuals = anomaly - _combined(predictors, coefficients)
    spread = spread_by_place(residuals, name)
    weight = np.where(known, weight_present(network.tables[name], network.neighbours.near), np.nan)
    usual_weight = np.nan_to_num(column_quantile(weight, 0.5))
    return AirFit(coefficients, spread, _seasonal_spread(residuals / spread, network), usual_weight)


def _regress_by_place(target: np.ndarray, predictors: list[np.ndarray], readings: int) -> np.ndarray:
    """Places x predictors: least squares for each place, drawn towards that of all places together."""

    def summed_over_days(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.einsum("dp,dp->p", one, other)

    # The normal equations: products @ coefficients = moments
    products = np.array([[summed_over_days(one, other) for one in predictors] for other in predictors]).T
    moments = np.array([summed_over_days(predictor, target) for predictor in predictors]).T
    prior_share = NETWORK_PRIOR_DAYS / readings
    products += prior_share * products.sum(axis=0) + RIDGE * np.eye(len(predictors))
    moments += prior_share * moments.sum(axis=0)
    return np.linalg.solve(products, moments[:, :, None])[:, :, 0]


def _seasonal_spread(standard_residuals: np.ndarray, network: Network) -> np.ndarray:
    """By half-month, from each whole month. One that is not on record gets the widest."""
    month_of_day = network.half_month // 2
    by_month = [robust_spread(standard_residuals[month_of_day == month].reshape(-1, 1)) for month in range(12)]
    by_half_month = np.nan_to_num(np.repeat(by_month, 2), nan=MOST_SEASONAL_SPREAD)
    return by_half_month.clip(LEAST_SEASONAL_SPREAD, MOST_SEASONAL_SPREAD)


def support(network: Network, name: str, usual_weight: np.ndarray) -> np.ndarray:
    """From 0 where no neighbour reports, to 1 where as many and as near ones do as usually."""
    weight = weight_present(network.tables[name], network.neighbours.near)
    return np.minimum(weight / np.maximum(usual_weight, 1e-12), 1)


def trust_in_neighbours(backing: np.ndarray) -> np.ndarray:
    """From 0 to 1. A third of the usual `support` is enough for all of it."""
    return np.minimum(3 * backing, 1)


def check_air(
    name: str, every: Anomalies, trusted: Anomalies, fit: AirFit, borrowed: np.ndarray, forecast: np.ndarray
) -> list[Finding]:
    """`every` has the readings to judge, and `trusted` those to judge them by. `forecast` may hold NaN."""
    network = every.network
    normals = every.normals[name]
    limits = LIMITS[name]
    reading = network.tables[name]
    backing = support(trusted.network, name, fit.usual_weight)
    predicted = _combined(trusted.predictors(name), fit.coefficients) * np.sqrt(trust_in_neighbours(backing))
    expected = unscaled(name, normals.median[network.half_month] + predicted)
    error = every.here[name] - predicted

    # The fewer neighbours report, the nearer the error's spread comes to the anomaly's own.
    explained_variance = np.maximum(normals.spread**2 - fit.spread**2, 0)
    variance = fit.spread**2 + explained_variance * (1 - backing) ** 2
    spread = np.sqrt(variance) * fit.seasonal_spread[network.half_month, None] * np.where(borrowed, BORROWED_SPREAD, 1)

    from_forecast = np.abs(reading - forecast)
    is_against_forecast = from_forecast > FAR_FROM_FORECAST * limits.forecast_error
    spreads_allowed = np.where(backing > 0, limits.suspect_spreads, LONE_SPREADS)
    spreads_allowed = np.where(is_against_forecast, AGAINST_FORECAST * limits.suspect_spreads, spreads_allowed)
    suspect = (np.abs(error) > spreads_allowed * spread) & (np.abs(reading - expected) > limits.least_error)
    suspect &= ~(from_forecast < limits.forecast_error)
    if name == "temp" and "rh" in every.normals:
        is_much_drier = every.departure("rh") < -every.normals["rh"].spread
        suspect &= ~((error > 0) & (error < FOEHN_MOST_C) & is_much_drier)
    suspect = _unless_borne_out(suspect, every.here[name], error, spread, backing, network)

    findings = [
        Finding(Doubt.TOO_HIGH, suspect & (error > 0), expected),
        Finding(Doubt.TOO_LOW, suspect & (error < 0), expected),
    ]
    if name == "wind":
        findings.append(_drifted_wind(trusted, borrowed))
    return findings


def _unless_borne_out(
    suspect: np.ndarray,
    anomaly: np.ndarray,
    error: np.ndarray,
    spread: np.ndarray,
    backing: np.ndarray,
    network: Network,
) -> np.ndarray:
    """A heat wave or a gale is felt next door too or, at a lone station, was felt the day before."""
    day, place = np.nonzero(suspect)
    next_door = network.neighbours.witnesses(anomaly, day, place)
    yesterday = np.where(backing[day, place] > 0, np.nan, day_before(anomaly)[day, place])
    witnesses = np.column_stack([next_door, yesterday])
    direction = np.sign(error[day, place])
    beyond_witnesses = direction[:, None] * (anomaly[day, place][:, None] - witnesses)
    is_borne_out = (beyond_witnesses < WITNESS_SPREADS * spread[day, place][:, None]).any(axis=1)
    suspect[day, place] = ~is_borne_out
    return suspect


def _drifted_wind(anomalies: Anomalies, borrowed: np.ndarray) -> Finding:
    """An anemometer that has seized, or has changed its unit, is never far enough out on one day."""
    network = anomalies.network
    wind = network.tables["wind"]
    expected = unscaled("wind", anomalies.normals["wind"].median[network.half_month] + anomalies.near["wind"])
    too_low = wind * DRIFT_FACTOR < expected
    too_high = wind > DRIFT_FACTOR * expected + DRIFT_MARGIN_KMH
    drifted = np.zeros(wind.shape, bool)
    for is_out in (too_low, too_high):
        drifted |= is_out & (network.trailing_sum(is_out, DRIFT_DAYS) >= DRIFT_DAYS - 1)
    return Finding(Doubt.DRIFTED, drifted & ~borrowed, expected)


def _combined(predictors: list[np.ndarray], coefficients: np.ndarray) -> np.ndarray:
    terms = [predictor * by_place for predictor, by_place in zip(predictors, coefficients.T, strict=True)]
    return np.sum(terms, axis=0)
