"""Scenarios of the readings, around one forecast or from an ensemble's members."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firemap.names import FORECAST_DAYS
from firemap.seasons import DAY
from firemap.weather.fire_weather import Arrays
from firemap.weather.scenarios.climate import Climate, Normals, ScoreRange
from firemap.weather.scenarios.errors import LEADS, Errors, learn_errors, usual_correlation
from firemap.weather.scenarios.spells import draw_errors
from firemap.weather.scenarios.track_record import IssuedWeather, TrackRecord, in_steps

FEWEST_SCENARIOS = 32
MOST_MEMBERS_USED = 64
MOST_MISSING = 0.25  # the share of members that may lack a day, where the mean stands in for them


@dataclass(frozen=True)
class WeatherDays:
    dates: np.ndarray
    days_of_season: np.ndarray
    readings: Arrays  # by name, as days x places


@dataclass(frozen=True)
class MorningWeather:
    """All that one morning knows of the weather, at the climates' places."""

    morning: np.datetime64
    forecast: WeatherDays  # an ensemble's mean
    members: Arrays  # by reading, as members x days x places, with NaN where one lacks a day. Empty without any
    made_on: np.ndarray  # by day: the morning of its forecast, or NaT where a gap was only filled
    observed: WeatherDays  # the last days that have readings

    @property
    def leads(self) -> np.ndarray:
        """Of the weather forecast, which may be older than the morning. A day without one is as unsure as any."""
        longest = FORECAST_DAYS - 1
        return np.nan_to_num((self.forecast.dates - self.made_on) / DAY, nan=longest).clip(0, longest).astype(int)


class Drawn(NamedTuple):
    readings: Arrays  # by name, as scenarios x days x places
    issued: IssuedWeather


class _Noise(NamedTuple):
    """What makes one reading's scenarios differ, besides any members."""

    errors: np.ndarray  # scenarios x days x places, with a variance of 1
    share_of_tie: np.ndarray  # scenarios x days x 1: how far each lies through a tie, such as that of all dry days


class _Reading(NamedTuple):
    """One reading's part of a draw."""

    scenarios: np.ndarray
    mean_scores: np.ndarray  # of the forecast, as days x places
    member_variance: np.ndarray  # by day
    is_ensemble: np.ndarray  # by day
    normals: Normals
    errors: Errors

    def with_days_of(self, ensemble: "_Reading", days: np.ndarray) -> "_Reading":
        return _Reading(
            scenarios=np.where(days[:, None], ensemble.scenarios, self.scenarios),
            mean_scores=np.where(days[:, None], ensemble.mean_scores, self.mean_scores),
            member_variance=np.where(days, ensemble.member_variance, 0),
            is_ensemble=days,
            normals=self.normals,
            errors=ensemble.errors,
        )


def draw_scenarios(climates: Mapping[str, Climate], weather: MorningWeather, earlier: Sequence[IssuedWeather]) -> Drawn:
    """The same morning and weather give the same scenarios."""
    forecast = weather.forecast
    members = min(max(map(len, weather.members.values()), default=1), MOST_MEMBERS_USED)
    count = members * math.ceil(FEWEST_SCENARIOS / members)
    random = np.random.default_rng(abs(weather.morning.astype(int)))
    errors = draw_errors(climates, int(forecast.days_of_season[0]), len(forecast.dates), count, random)
    evenly = np.broadcast_to((np.arange(count)[:, None] + 0.5) / count, (count, len(forecast.dates)))
    share_of_tie = random.permuted(evenly, axis=0)[..., None]

    observed = np.array([_observed_scores(climate, weather.observed) for climate in climates.values()])
    record = TrackRecord(earlier, list(climates), weather.observed.dates, observed)
    drawn = {
        name: _draw_reading(climate, weather, record, _Noise(errors[name], share_of_tie))
        for name, climate in climates.items()
    }
    return Drawn({name: reading.scenarios for name, reading in drawn.items()}, _issued(weather, drawn, observed))


def _observed_scores(climate: Climate, observed: WeatherDays) -> np.ndarray:
    readings = observed.readings[climate.reading]
    return in_steps(climate.on(observed.days_of_season).scores(readings) if len(readings) else readings)


def _draw_reading(climate: Climate, weather: MorningWeather, record: TrackRecord, noise: _Noise) -> _Reading:
    """From the members on the days that most of them reach, and around the one forecast on the rest."""
    name = climate.reading
    normals = climate.on(weather.forecast.days_of_season)
    correlation = usual_correlation(climate)

    def around(members: np.ndarray) -> _Reading:
        is_ensemble = len(members) > 1
        errors = learn_errors(record.pairs(name, weather.morning, is_ensemble), correlation, is_ensemble)
        return _around(members, normals, errors, weather.leads, noise)

    mean = weather.forecast.readings[name]
    drawn = around(mean[None])
    members = weather.members.get(name, mean[None])[:MOST_MEMBERS_USED]
    is_missing = np.any(np.isnan(members), axis=2, keepdims=True)
    has_members = is_missing.mean(axis=(0, 2)) < MOST_MISSING
    if len(members) == 1 or not has_members.any():
        return drawn
    return drawn.with_days_of(around(np.where(is_missing, mean, members)), has_members)


def _around(members: np.ndarray, normals: Normals, errors: Errors, leads: np.ndarray, noise: _Noise) -> _Reading:
    """score = corrected forecast + the member's departure from the mean + the error that members do not show."""
    member_of_scenario = np.arange(len(noise.errors)) % len(members)
    ranges = normals.score_range(members)
    member_scores = ranges.mean()
    mean_scores = member_scores.mean(axis=0)
    departures = member_scores - mean_scores
    ranges_by_scenario = ScoreRange(ranges.low[member_of_scenario], ranges.high[member_of_scenario])
    within_tie = ranges_by_scenario.at(noise.share_of_tie) - member_scores[member_of_scenario]

    scores = errors.corrected(mean_scores, leads) + errors.slope[leads, None].clip(max=1) * within_tie
    scores += errors.member_scale[leads, None] * departures[member_of_scenario]
    scores += np.sqrt(errors.unshown_variance[leads, None]) * noise.errors
    member_variance = (departures**2).mean(axis=(0, 2))
    is_ensemble = np.full(len(leads), len(members) > 1)
    return _Reading(normals.readings(scores), mean_scores, member_variance, is_ensemble, normals, errors)


def _issued(weather: MorningWeather, drawn: Mapping[str, _Reading], observed: np.ndarray) -> IssuedWeather:
    is_new = weather.made_on == weather.morning  # an older forecast is on record already
    readings = drawn.values()
    units = np.array([reading.normals.reading_spread().mean() for reading in readings])[:, None]

    def by_lead(values: list[np.ndarray]) -> np.ndarray:
        return np.array(values, np.float32).reshape(len(drawn), len(LEADS))

    return IssuedWeather(
        readings=np.array(list(drawn)),
        date=weather.forecast.dates[is_new],
        lead=weather.leads[is_new],
        forecast=np.array([in_steps(reading.mean_scores[is_new]) for reading in readings]),
        is_ensemble=np.array([reading.is_ensemble[is_new] for reading in readings]),
        member_variance=np.array([reading.member_variance[is_new] for reading in readings], np.float32),
        score_variance=np.array([reading.normals.score_variance()[is_new] for reading in readings], np.float32),
        observed_date=weather.observed.dates,
        observed=observed,
        learned_days=by_lead([reading.errors.days for reading in readings]),
        bias=units * by_lead([reading.errors.bias for reading in readings]),
        slope=by_lead([reading.errors.slope for reading in readings]),
        error=units * np.sqrt(by_lead([reading.errors.variance for reading in readings])),
    )
