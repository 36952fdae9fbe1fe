"""How wrong a weather forecast is, by reading and lead. All of it is in normal scores.

    observed = slope · (forecast − bias) + error

Each figure starts from what archived forecasts show, and moves to the study's own as readings replace its forecasts.
The slope falls with the lead, so far days fade towards normal while their error grows to the climate's own spread.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firemap.names import FORECAST_DAYS
from firemap.weather.scenarios.climate import Climate

LEADS = np.arange(FORECAST_DAYS)


class Skill(NamedTuple):
    """A forecast's correlation with what comes is same_day · exp(−(lead / days)²)."""

    same_day: float
    days: float

    def correlation(self) -> np.ndarray:
        return self.same_day * np.exp(-((LEADS / self.days) ** 2))


# Open-Meteo's forecasts at ten US airports in 2025 and 2026 correlate by 0.94, 0.89 and 0.63 for temperature at 1, 3
# and 7 days, and by 0.76, 0.75 and 0.33 for rain, allowing for dry days' ties. Humidity and wind rest on one town's.
USUAL_SKILL = {"temp": Skill(0.95, 11), "rh": Skill(0.85, 9), "wind": Skill(0.8, 7.5), "rain": Skill(0.8, 7.5)}
SKILL_OF_OTHERS = Skill(0.85, 9)

PRIOR_DAYS = 20  # of a study's own, which weigh as much as the usual skill
USUAL_BIAS = 0.5  # the standard deviation of a feed's bias, before any of it is seen
DAYS_A_SPELL = 3  # errors last, so that this many days tell as much as one
MEMORY_DAYS = 365  # in which a day's weight falls by a factor of e, since weather models change
LEADS_POOLED = 1.0  # the standard deviation of the weights on neighbouring leads
LONGEST_LOCAL_LEAD = 3  # a place's own bias is learned from the leads up to this
LOCAL_PRIOR_DAYS = 10
STEEPEST_SLOPE = 1.5
WIDEST_SCORE = 4  # so that one freak reading teaches little


@dataclass(frozen=True)
class Pairs:
    """Past forecasts of one reading, beside what came. A row is one morning's forecast of one day."""

    forecast: np.ndarray  # rows x places; an ensemble's mean
    observed: np.ndarray  # rows x places
    member_variance: np.ndarray  # 0 without members
    score_variance: np.ndarray  # of the climate on that day
    lead: np.ndarray
    age_days: np.ndarray


@dataclass(frozen=True)
class Errors:
    """By lead."""

    bias: np.ndarray
    slope: np.ndarray
    variance: np.ndarray  # of the error
    member_variance: np.ndarray  # how much of that an ensemble's members usually show
    days: np.ndarray  # that it was learned from
    local_bias: np.ndarray  # by place, on top of `bias`

    def corrected(self, forecast: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """The expected scores, from a forecast's days x places."""
        return self.slope[leads, None] * (forecast - self.bias[leads, None] - self.local_bias)

    @property
    def member_scale(self) -> np.ndarray:
        """Members that differ by more than they err are drawn together."""
        return np.sqrt(self.variance / np.maximum(self.member_variance, self.variance))

    @property
    def unshown_variance(self) -> np.ndarray:
        """The error that members do not show. Without members, that is all of it."""
        return np.maximum(self.variance - self.member_variance, 0)


def usual_correlation(climate: Climate) -> np.ndarray:
    """By lead."""
    if climate.reading in USUAL_SKILL:
        return USUAL_SKILL[climate.reading].correlation()
    # It may be a slow index such as the ERC, whose forecast is no worse than yesterday's value.
    return np.maximum(SKILL_OF_OTHERS.correlation(), climate.persistence(LEADS + 1))


def learn_errors(pairs: Pairs, correlation: np.ndarray, is_ensemble: bool) -> Errors:
    """Least squares, with PRIOR_DAYS of made-up days on which forecasts have the usual `correlation`."""
    forecast = pairs.forecast.clip(-WIDEST_SCORE, WIDEST_SCORE)
    observed = pairs.observed.clip(-WIDEST_SCORE, WIDEST_SCORE)
    recency = np.exp(-pairs.age_days / MEMORY_DAYS)
    nearness = np.exp(-(((LEADS[:, None] - LEADS) / LEADS_POOLED) ** 2) / 2)
    nearness /= nearness.sum(axis=1, keepdims=True)
    weights = nearness[:, pairs.lead] * recency  # leads x rows

    usual_variance = 1 - correlation**2
    bias_prior_days = DAYS_A_SPELL * 2 * (1 - correlation) / USUAL_BIAS**2
    bias = weights @ (forecast - observed).mean(axis=1) / (weights.sum(axis=1) + bias_prior_days)
    forecast = forecast - bias[pairs.lead, None]
    local_bias = _local_bias(forecast - observed, recency * (pairs.lead <= LONGEST_LOCAL_LEAD))
    forecast = forecast - local_bias

    # One run of a weather model varies as much as the weather. An ensemble's mean has faded already.
    forecast_variance = correlation**2 if is_ensemble else np.ones(len(LEADS))
    covariance = correlation * np.sqrt(forecast_variance)
    products = weights @ (forecast * observed).mean(axis=1) + PRIOR_DAYS * covariance
    squares = weights @ (forecast**2).mean(axis=1) + PRIOR_DAYS * forecast_variance
    slope = (products / squares).clip(0, STEEPEST_SLOPE)

    residuals = observed - slope[pairs.lead, None] * forecast
    telling_days = weights @ pairs.score_variance + PRIOR_DAYS  # days that are all alike tell nothing
    variance = (weights @ (residuals**2).mean(axis=1) + PRIOR_DAYS * usual_variance) / telling_days
    # Members know nothing of the error that a forecast has on its own day, such as that of a coarse terrain.
    usually_shown = usual_variance - usual_variance[0] if is_ensemble else 0
    member_variance = (weights @ pairs.member_variance + PRIOR_DAYS * usually_shown) / telling_days
    days = np.bincount(pairs.lead, minlength=len(LEADS))
    return Errors(bias, slope, variance, member_variance, days, local_bias)


def _local_bias(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By place, as where a forecast point lies higher than the station."""
    beyond_the_region = errors - errors.mean(axis=1, keepdims=True)
    return weights @ beyond_the_region / (weights.sum() + LOCAL_PRIOR_DAYS * (LONGEST_LOCAL_LEAD + 1))
