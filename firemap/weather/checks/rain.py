"""Checking a gauge by how likely its amount is, given the rain around it and the air at the station.

The chance of a wet day is a logistic regression, and its amount is Weibull about a gamma regression's mean.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, gamma
from threadpoolctl import threadpool_limits

from firemap.weather.checks.air import support, trust_in_neighbours
from firemap.weather.checks.findings import Doubt, Finding
from firemap.weather.checks.network import Network, day_before, neighbours_mean, weight_present
from firemap.weather.checks.normals import Anomalies
from firemap.weather.variables import Range

WET_MM = 1.0
LEAST_SUSPECT_MM = 5
WEIBULL_SHAPE = 0.8
SUSPECT_CHANCE = 8e-3  # of as much rain, on a day that looks dry
SUSPECT_CHANCE_IF_WET = 1e-6  # and on one that looks wet, since a storm may bring almost any amount
SURELY_WET = 0.93  # a chance of rain at which a reading of none is suspect
DRY_FORECAST_FACTOR = 2  # by which those are raised where no rain was forecast
LONE_FACTOR = 500  # and lowered where no neighbour reports
BACKING_SHARE = 0.25  # of a gauge's amount: a neighbour or a forecast with this much bears it out
FEWEST_WET_DAYS = 40
UNRECORDED_WET_SHARE = 0.1  # for a record with fewer
UNRECORDED_WET_MM = 6
WET_SHARE_PRIOR_DAYS = 30  # the weight of the whole network in one station's share of wet days
WET_MEAN_PRIOR_DAYS = 10  # and in its mean amount
HIGHEST_FITTED_QUANTILE = 0.995  # the record has its own slips
AMOUNT_PENALTY = 3
MOST_RAIN_BEFORE_MM = 20  # as a predictor
MOST_AIR_SPREADS = 3
MOST_ROWS = 200_000
DOWNPOUR_MM = 50
FEWEST_DRY_WITNESSES = 2
HEAVIEST_LOCAL_STORM_MM = 60
STORM_COOLING_C = Range(3, 12)  # at the station, beside its neighbours
STORM_MOISTENING = Range(15, 60)  # points of humidity
DRIFT_DAYS = 30
DRIFT_WET_DAY_MM = 3
DRIFT_LEAST_MM = 50
DRIFT_LEAST_WET_DAYS = 5
DRIFT_SHARE = 0.07


@dataclass(frozen=True)
class RainFit:
    wet_share: np.ndarray  # by place: of its days
    wet_mean: np.ndarray  # by place: mm on a wet day
    usual_weight: np.ndarray  # by place, of the neighbours that report
    wet_coefficients: np.ndarray  # the intercept first; empty if there was too little rain to learn from
    amount_coefficients: np.ndarray

    def at(self, places: np.ndarray) -> Self:
        return replace(
            self,
            wet_share=self.wet_share[places],
            wet_mean=self.wet_mean[places],
            usual_weight=self.usual_weight[places],
        )


def _predictors(anomalies: Anomalies, wet_share: np.ndarray, wet_mean: np.ndarray) -> list[np.ndarray]:
    """Each is days x places, in the order of their stored coefficients."""
    rain = anomalies.network.tables["rain"]
    neighbours = anomalies.network.neighbours
    near = np.log1p(neighbours_mean(rain, neighbours.near))
    wide = np.log1p(neighbours_mean(rain, neighbours.wide))
    wet_around = neighbours_mean(np.where(np.isnan(rain), np.nan, rain > 0), neighbours.near)
    here_day_before = np.log1p(np.minimum(day_before(rain), MOST_RAIN_BEFORE_MM))
    by_day = [near, np.sqrt(near), wide, wet_around, day_before(near), here_day_before]
    for name in ("rh", "temp"):
        air = np.zeros(rain.shape)
        if name in anomalies.here:
            air = (anomalies.here[name] / anomalies.normals[name].spread).clip(-MOST_AIR_SPREADS, MOST_AIR_SPREADS)
        by_day += [air, day_before(air)]
    by_place = [np.broadcast_to(np.log(values), rain.shape) for values in (wet_share, wet_mean)]
    return [np.nan_to_num(predictor) for predictor in by_day] + by_place


def fit_rain(anomalies: Anomalies) -> RainFit:
    network = anomalies.network
    rain = network.tables["rain"]
    known = ~np.isnan(rain)
    wet = rain >= WET_MM
    weight = np.where(known, weight_present(rain, network.neighbours.near), 0)
    usual_weight = weight.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    if min(wet.sum(), (known & ~wet).sum()) < FEWEST_WET_DAYS:
        places = np.ones(rain.shape[1])
        wet_mean = max(UNRECORDED_WET_MM, np.nanmean(rain))
        return RainFit(UNRECORDED_WET_SHARE * places, wet_mean * places, usual_weight, np.empty(0), np.empty(0))

    amounts = np.where(wet, np.minimum(rain, np.quantile(rain[wet], HIGHEST_FITTED_QUANTILE)), 0)
    wet_share = _ratio_by_place(wet, known, WET_SHARE_PRIOR_DAYS)
    wet_mean = _ratio_by_place(amounts, wet, WET_MEAN_PRIOR_DAYS)

    readings = np.flatnonzero(known)
    if len(readings) > MOST_ROWS:
        readings = np.random.default_rng(0).choice(readings, MOST_ROWS, replace=False)
    sample = np.unravel_index(readings, rain.shape)
    table = np.column_stack([predictor[sample] for predictor in _predictors(anomalies, wet_share, wet_mean)])
    wet_coefficients, amount_coefficients = _regress(table, wet[sample], amounts[sample])
    return RainFit(wet_share, wet_mean, usual_weight, wet_coefficients, amount_coefficients)


def _ratio_by_place(values: np.ndarray, days: np.ndarray, prior_days: float) -> np.ndarray:
    """The sum of `values` over that of `days`, drawn towards the whole network's."""
    prior_sum = prior_days * values.sum() / days.sum()
    return (values.sum(axis=0) + prior_sum) / (days.sum(axis=0) + prior_days)


def _regress(table: np.ndarray, is_wet: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients of the chance of a wet day, and those of its amount."""
    from sklearn.linear_model import GammaRegressor, LogisticRegression

    chance = LogisticRegression(solver="newton-cholesky")
    amount = GammaRegressor(alpha=AMOUNT_PENALTY / is_wet.sum(), max_iter=1000)
    with threadpool_limits(1):  # OpenMP's threads would hang any process that is forked later
        chance.fit(table, is_wet)
        amount.fit(table[is_wet], amounts[is_wet])
    return np.r_[chance.intercept_, chance.coef_.ravel()], np.r_[amount.intercept_, amount.coef_]


def _chance_of_as_much(rain: np.ndarray, chance_of_wet: np.ndarray, wet_mean: np.ndarray) -> np.ndarray:
    """P(wet) exp(-(rain / scale)^shape), where the Weibull scale gives the mean `wet_mean`. Both are in mm."""
    scale = wet_mean / gamma(1 + 1 / WEIBULL_SHAPE)
    return chance_of_wet * np.exp(-((rain / scale) ** WEIBULL_SHAPE))


def _linear(predictors: list[np.ndarray], coefficients: np.ndarray) -> np.ndarray:
    intercept, *weights = coefficients
    total = np.full(predictors[0].shape, intercept)
    for predictor, weight in zip(predictors, weights, strict=True):
        total += weight * predictor
    return total


def check_rain(network: Network, trusted: Anomalies, fit: RainFit, forecast: np.ndarray) -> list[Finding]:
    """`network` has the readings to judge, and `trusted` those to judge them by."""
    rain = network.tables["rain"]
    chance_of_wet = np.broadcast_to(fit.wet_share, rain.shape)
    wet_mean = np.broadcast_to(fit.wet_mean, rain.shape)
    chance_by_climate = _chance_of_as_much(rain, chance_of_wet, wet_mean)
    if len(fit.wet_coefficients):
        predictors = _predictors(trusted, fit.wet_share, fit.wet_mean)
        chance_of_wet = expit(_linear(predictors, fit.wet_coefficients))
        wet_mean = np.exp(_linear(predictors, fit.amount_coefficients))
    chance_by_neighbours = _chance_of_as_much(rain, chance_of_wet, wet_mean)
    expected = chance_of_wet * wet_mean

    trust = trust_in_neighbours(support(trusted.network, "rain", fit.usual_weight))
    lone_factor = np.where(trust > 0, 1, LONE_FACTOR)
    chance = trust * chance_by_neighbours + (1 - trust) * lone_factor * chance_by_climate
    was_forecast_dry = forecast < WET_MM
    limit = np.where(chance_of_wet > 0.5, SUSPECT_CHANCE_IF_WET, SUSPECT_CHANCE)
    limit = np.where(was_forecast_dry, DRY_FORECAST_FACTOR * limit, limit)

    too_high = (rain >= LEAST_SUSPECT_MM) & (chance < limit)
    day, place = np.nonzero(too_high)
    witnesses = network.neighbours.witnesses(rain, day, place)
    too_high[day, place] = ~(witnesses >= BACKING_SHARE * rain[day, place][:, None]).any(axis=1)
    too_high |= _is_downpour_in_dry_air(network, trusted)
    too_high &= ~(forecast >= BACKING_SHARE * rain)

    too_low = (rain == 0) & (trust == 1) & (chance_of_wet > SURELY_WET) & ~was_forecast_dry
    day, place = np.nonzero(too_low)
    witnesses = network.neighbours.witnesses(rain, day, place)
    too_low[day, place] = ~(witnesses < WET_MM).any(axis=1)

    is_blocked = _is_blocked(rain, np.where(trust == 1, expected, np.nan), network)
    return [
        Finding(Doubt.TOO_HIGH, too_high, expected),
        Finding(Doubt.TOO_LOW, too_low, expected),
        Finding(Doubt.DRIFTED, is_blocked, expected),
    ]


def _is_downpour_in_dry_air(network: Network, trusted: Anomalies) -> np.ndarray:
    """Such readings cannot vouch for each other: a storm that wide would have wetted some of the other gauges."""
    rain = network.tables["rain"]
    if "rh" not in trusted.here:
        return np.zeros(rain.shape, bool)
    flags = (rain >= DOWNPOUR_MM) & (trusted.here["rh"] < 0)
    day, place = np.nonzero(flags)
    witnesses = network.neighbours.witnesses(np.where(flags, np.nan, rain), day, place)
    is_dry_around = ((witnesses < WET_MM).sum(axis=1) >= FEWEST_DRY_WITNESSES) & ~(witnesses >= WET_MM).any(axis=1)
    flags[day, place] = is_dry_around
    return flags


def local_storms(anomalies: Anomalies) -> np.ndarray:
    """Days x places where rain fell, and the air is cooler and moister than around. Three slips seldom agree so."""
    network = anomalies.network
    if "rain" not in network.tables or not {"temp", "rh"} <= anomalies.here.keys():
        return np.zeros(network.shape, bool)
    rain = network.tables["rain"]
    cooling = anomalies.near["temp"] - anomalies.here["temp"]
    moistening = anomalies.here["rh"] - anomalies.near["rh"]
    is_cooler = (cooling >= STORM_COOLING_C.low) & (cooling <= STORM_COOLING_C.high)
    is_moister = (moistening >= STORM_MOISTENING.low) & (moistening <= STORM_MOISTENING.high)
    return (rain >= LEAST_SUSPECT_MM) & (rain <= HEAVIEST_LOCAL_STORM_MM) & is_cooler & is_moister


def _is_blocked(rain: np.ndarray, expected: np.ndarray, network: Network) -> np.ndarray:
    """A gauge that is blocked, or is read in inches, catches next to none of a month's rain."""
    both = ~np.isnan(rain + expected)
    should_be_wet = both & (expected >= DRIFT_WET_DAY_MM) & (neighbours_mean(rain, network.neighbours.near) >= WET_MM)
    caught = network.trailing_sum(np.where(both, rain, 0), DRIFT_DAYS)
    due = network.trailing_sum(np.where(should_be_wet, expected, 0), DRIFT_DAYS)
    enough_rain = (due >= DRIFT_LEAST_MM) & (network.trailing_sum(should_be_wet, DRIFT_DAYS) >= DRIFT_LEAST_WET_DAYS)
    return should_be_wet & enough_rain & (caught < DRIFT_SHARE * due)
