"""Storing a model's predictions season by season, and gathering what the scores, totals and legend need."""

from pathlib import Path
from typing import Any

import numpy as np

from firemap.analyses.occurrence.fitting.fitted import PROBABILITY_LIMITS, Fitted, fire_counts
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.scorecard import Scorecard
from firemap.analyses.occurrence.fitting.totals import Totals
from firemap.names import ALL, OTHER, REASON_STEP, REASONS
from firemap.store.arrays import COMPACT_BITS, PROBABILITY, ArrayWriter, keep_bits
from firemap.weather.variables import EXTRA, weather_variable

TRAINING_BITS = 10  # out-of-fold maps are looked at but not scored, and this halves their size


class Recorder:
    def __init__(self, predictors: Predictors, daily: ArrayWriter, compact: bool, first_map: int = 0) -> None:
        """Days before `first_map` count towards totals, but no maps of them are stored."""
        self.predictors, self.daily, self.compact, self.first_map = predictors, daily, compact, first_map
        self.sources = sources = predictors.sources
        self.calendar, land = sources.calendar, sources.land
        self.mapped = self.calendar.test if compact else self.calendar.used
        self.predicted = [
            year for year in self.calendar.used if predictors.plan.has_weather[self.calendar.span(year)].any()
        ]
        self.totals = Totals(land.zone_names, land.zone, land.covered, sources.parts, self.calendar.dates)
        self.fires, self.burning = self.totals.blank(), self.totals.blank()
        usable = self.calendar.is_train & predictors.plan.has_weather
        self.past_fires = sources.fires[usable[sources.fires["day"]] & sources.known_fires]
        self._arrays: dict[str, Any] = {}

    def _write(self, name: str, cause: str, days: slice, values: np.ndarray, meaning: str) -> None:
        if name not in self._arrays:
            dims = ("date", "cell") if cause == OTHER else ("cause", "date", "cell")
            self._arrays[name] = self.daily.create(name, dims, long_name=meaning)
        days, values = self._stored(days, values)
        self._arrays[name][days if cause == OTHER else (self.sources.causes.index(cause), days)] = values

    def _stored(self, days: slice, values: np.ndarray) -> tuple[slice, np.ndarray]:
        start = min(max(days.start, self.first_map), days.stop)
        return slice(start, days.stop), values[..., start - days.start :, :]

    def write_counts(self) -> None:
        for part, cause in enumerate(self.sources.parts):
            for season in self.calendar.used:
                days = self.calendar.span(season)
                counts = fire_counts(self.sources, cause, days)
                counts = np.where(counts < 0, np.float32(np.nan), counts)
                self.fires[part, days], self.burning[part, days] = map(
                    self.totals.by_zone, (counts, counts.clip(max=1))
                )
                name = "fires_of_other" if cause == OTHER else "fires"
                self._write(name, cause, days, counts, "number of fires; NaN where unknown")

    def write_model(self, name: str, fits: dict[str, Fitted], folder: Path | None) -> tuple[np.ndarray, np.ndarray]:
        """Store the maps and, in `folder`, the scores.

        Returns the probabilities summed by zone, and each part's probability at every training fire.
        """
        sums, at_fires = self.totals.blank(), np.zeros((len(self.sources.parts), len(self.past_fires)))
        fire_day, fire_cell = (self.past_fires[column].to_numpy() for column in ("day", "cell"))
        scorecard = Scorecard(self.sources.land.zone)
        for cause, fitted in fits.items():
            part = self.sources.parts.index(cause)
            for season in self.predicted:
                days, training = self.calendar.span(season), season in self.calendar.train
                probability = fitted.probability(fitted.output(season))
                if bits := COMPACT_BITS if self.compact else TRAINING_BITS * training:
                    probability = keep_bits(probability, bits).clip(max=1 - 2.0**-bits)
                self._blank_unknown(probability, days)
                if season in self.mapped:
                    self._write(name, cause, days, probability, PROBABILITY)
                sums[part, days] = self.totals.by_zone(probability)
                here = (fire_day >= days.start) & (fire_day < days.stop)
                at_fires[part, here] = probability[fire_day[here] - days.start, fire_cell[here]]
                if folder and not training:
                    scorecard.add_season(cause, season, fire_counts(self.sources, cause, days), probability)
            scorecard.close_cause(cause)
        if folder:
            scorecard.write(folder)
        return sums, at_fires

    def write_reasons(self, fits: dict[str, Fitted], labels: list[str]) -> None:
        """Why the adaptive model gave each probability. Compact results keep this for their last season only."""
        self.daily.sizes["reason"] = len(labels)
        about = {"long_name": "part of the logit", "step": REASON_STEP, "reasons": labels}
        array = self.daily.create(REASONS, ("cause", "reason", "date", "cell"), "int8", **about)
        for cause, fitted in fits.items():
            for season in self.predicted[-1:] if self.compact else self.predicted:
                days, values = self._stored(self.calendar.span(season), fitted.staged(season, "reasons")[: len(labels)])
                array[self.sources.causes.index(cause), :, days] = values * self.predictors.plan.has_weather[days, None]

    def score_uncalibrated(self, fits: dict[str, Fitted], folder: Path) -> None:
        scorecard = Scorecard(self.sources.land.zone)
        for cause, fitted in fits.items():
            for season in self.calendar.test:
                days, output = self.calendar.span(season), fitted.output(season).clip(*PROBABILITY_LIMITS)
                self._blank_unknown(output, days)
                scorecard.add_season(cause, season, fire_counts(self.sources, cause, days), output)
            scorecard.close_cause(cause)
        scorecard.write(folder)

    def _blank_unknown(self, probability: np.ndarray, days: slice) -> None:
        probability[~self.predictors.plan.has_weather[days]] = np.nan
        probability[:, ~self.sources.land.covered] = np.nan

    def of_cause(self, at_fires: np.ndarray, cause: str) -> np.ndarray:
        """The probability that each training fire of a cause had, out of fold."""
        if cause == ALL:
            return 1 - np.prod(1 - at_fires, axis=0)
        return at_fires[self.sources.parts.index(cause), self.past_fires["cause"] == cause]

    def write_days(self, issued: np.datetime64 | None = None) -> None:
        calendar, weather, has_weather = self.calendar, self.sources.weather, self.predictors.plan.has_weather
        filled = after_gap = np.zeros(len(calendar.dates), bool)
        if weather:
            filled = weather.filled_on(calendar.dates, self.predictors.plan.weather)
            runs = [calendar.dates] if calendar.year_round else map(calendar.days_of, calendar.used)
            after_gap = np.concatenate([weather.after_gap(dates) for dates in runs])
        # A day predicted from its own observed weather is issued on that day.
        mornings = calendar.dates if issued is None else np.minimum(calendar.dates, issued)
        by_day = {
            "season": calendar.season.astype(np.int16),
            "out_of_fold": calendar.is_train,
            "fires_known": self.sources.known_days,
            "has_weather": has_weather,
            "weather_filled": filled,
            "after_gap": after_gap,
            "issued": mornings,
            "lead": (calendar.dates - mornings).astype(np.int16),
        }
        for name, values in by_day.items():
            self.daily.put(name, ("date",), values)
        lon, lat = self.sources.land.grid.lon_lat
        self.daily.put("lat", ("cell",), lat, units="degrees_north")
        self.daily.put("lon", ("cell",), lon, units="degrees_east")

    def write_weather(self) -> None:
        for name in self.sources.weather.variables if self.sources.weather else ():
            label, unit = weather_variable(name)
            array = self.daily.create(name, ("date", "cell"), long_name=label, units=unit)
            for season in self.mapped:
                field = self.predictors.weather.fields(season, [name])[name].astype(np.float32)
                if self.compact and not name.startswith(
                    EXTRA
                ):  # whole numbers, but for the small values of rain and spread
                    field = np.where(np.abs(field) < 4, (field * 4).round() / 4, field.round())
                days, field = self._stored(self.calendar.span(season), field)
                array[days] = field
