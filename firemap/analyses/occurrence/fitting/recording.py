"""Storing a model's predictions season by season, and gathering what the scores, totals and legend need."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from firemap.analyses.occurrence.fitting.fires import fire_counts
from firemap.analyses.occurrence.fitting.fitted import PROBABILITY_LIMITS, Fitted
from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.fitting.scorecard import Scorecard
from firemap.analyses.occurrence.fitting.totals import Totals, TotalsFit
from firemap.names import ALL, MOST_REASON_STEPS, OTHER, REASON_STEP, REASONS
from firemap.numerics.outcomes import UNKNOWN
from firemap.store.arrays import COMPACT_BITS, PROBABILITY, ArrayWriter, keep_bits
from firemap.weather.variables import may_be_rounded, reason_of, weather_variable

TRAINING_BITS = 10  # out-of-fold maps are looked at but not scored, and this halves their size
SMALL_READING = 4  # compact results round weather to whole numbers, and smaller readings to quarters


class Recorded(NamedTuple):
    zone_sums: np.ndarray  # of the probabilities, as parts x days x zones; NaN for a part that was not predicted
    at_fires: np.ndarray  # parts x training fires: the probability in each fire's cell on its day


class Recorder:
    def __init__(self, predictors: Predictors, daily: ArrayWriter, compact: bool, first_map: int = 0) -> None:
        """Days before `first_map` count towards totals, but no maps of them are stored."""
        sources = predictors.sources
        calendar = sources.calendar
        land = sources.land
        self.predictors = predictors
        self.sources = sources
        self.calendar = calendar
        self._daily = daily
        self._compact = compact
        self._first_map = first_map
        self._has_weather = predictors.plan.has_weather
        self._arrays: dict[str, Any] = {}

        self.mapped = calendar.test if compact else calendar.used  # seasons
        self.predicted = [season for season in calendar.used if self._has_weather[calendar.span(season)].any()]
        self.totals = Totals(land.zone_names, land.zone, land.covered, sources.parts, calendar.dates)
        # As parts x days x zones, once `write_counts` has filled them in.
        self.fires = self.totals.blank()
        self._burning_cells = self.totals.blank()
        is_learned_from = calendar.is_train & self._has_weather
        self._training_fires = sources.fires[is_learned_from[sources.fires["day"]] & sources.known_fires]

    def write_days(self, issued: np.datetime64 | None = None) -> None:
        """What is known of each day, and where each cell is."""
        calendar = self.calendar
        weather = self.sources.weather
        is_filled = is_after_gap = np.zeros(len(calendar.dates), bool)
        if weather:
            is_filled = weather.filled_on(calendar.dates, self.predictors.plan.weather)
            unbroken_runs = [calendar.dates] if calendar.year_round else map(calendar.days_of, calendar.used)
            is_after_gap = np.concatenate([weather.after_gap(dates) for dates in unbroken_runs])
        # A day predicted from its observed weather is issued on that day.
        mornings = calendar.dates if issued is None else np.minimum(calendar.dates, issued)
        by_day = {
            "season": calendar.season.astype(np.int16),
            "out_of_fold": calendar.is_train,
            "fires_known": self.sources.known_days,
            "has_weather": self._has_weather,
            "weather_filled": is_filled,
            "after_gap": is_after_gap,
            "issued": mornings,
            "lead": (calendar.dates - mornings).astype(np.int16),
        }
        for name, values in by_day.items():
            self._daily.put(name, ("date",), values)
        lon, lat = self.sources.land.grid.lon_lat
        self._daily.put("lat", ("cell",), lat, units="degrees_north")
        self._daily.put("lon", ("cell",), lon, units="degrees_east")

    def write_counts(self) -> None:
        for part, cause in enumerate(self.sources.parts):
            name = "fires_of_other" if cause == OTHER else "fires"
            for season in self.calendar.used:
                days = self.calendar.span(season)
                counts = fire_counts(self.sources, cause, days)
                counts = np.where(counts == UNKNOWN, np.float32(np.nan), counts)
                self.fires[part, days] = self.totals.by_zone(counts)
                self._burning_cells[part, days] = self.totals.by_zone(counts.clip(max=1))
                self._write_maps(name, cause, days, counts, "number of fires; NaN where unknown")

    def write_weather(self) -> None:
        if not self.sources.weather:
            return
        for name in self.sources.weather.variables:
            variable = weather_variable(name)
            array = self._daily.create(name, ("date", "cell"), long_name=variable.label, units=variable.unit)
            for season in self.mapped:
                field = self.predictors.weather.fields(season, [name])[name].astype(np.float32)
                if self._compact and may_be_rounded(name):
                    field = np.where(np.abs(field) < SMALL_READING, (field * 4).round() / 4, field.round())
                days, field = self._from_first_map(self.calendar.span(season), field)
                array[days] = field

    def write_model(self, name: str, fits: dict[str, Fitted], folder: Path | None) -> Recorded:
        """Store the maps and, in `folder`, the scores."""
        zone_sums = self.totals.blank()
        at_fires = np.zeros((len(self.sources.parts), len(self._training_fires)))
        fire_day = self._training_fires["day"].to_numpy()
        fire_cell = self._training_fires["cell"].to_numpy()
        scorecard = Scorecard(self.sources.land.zone)
        for cause, fitted in fits.items():
            part = self.sources.parts.index(cause)
            for season in self.predicted:
                days = self.calendar.span(season)
                probability = self._probability_as_stored(fitted, season)
                if season in self.mapped:
                    self._write_maps(name, cause, days, probability, PROBABILITY)
                zone_sums[part, days] = self.totals.by_zone(probability)
                in_season = (fire_day >= days.start) & (fire_day < days.stop)
                at_fires[part, in_season] = probability[fire_day[in_season] - days.start, fire_cell[in_season]]
                if folder and season not in self.calendar.train:
                    scorecard.add_season(cause, season, fire_counts(self.sources, cause, days), probability)
            scorecard.close_cause(cause)
        if folder:
            scorecard.write(folder)
        return Recorded(zone_sums, at_fires)

    def write_reasons(self, fits: dict[str, Fitted], labels: list[str]) -> None:
        """Why a model gave each probability. Compact results keep this for their last season only."""
        self._daily.sizes["reason"] = len(labels)
        attributes = {"long_name": "part of the logit", "step": REASON_STEP, "reasons": labels}
        array = self._daily.create(REASONS, ("cause", "reason", "date", "cell"), "int8", **attributes)
        seasons = self.predicted[-1:] if self._compact else self.predicted
        for cause, fitted in fits.items():
            for season in seasons:
                reasons = _with_averaging(fitted, season)[: len(labels)]
                days, reasons = self._from_first_map(self.calendar.span(season), reasons)
                array[self.sources.causes.index(cause), :, days] = np.where(self._has_weather[days, None], reasons, 0)

    def score_uncalibrated(self, fits: dict[str, Fitted], folder: Path) -> None:
        scorecard = Scorecard(self.sources.land.zone)
        for cause, fitted in fits.items():
            for season in self.calendar.test:
                days = self.calendar.span(season)
                output = fitted.output(season).clip(*PROBABILITY_LIMITS)
                self._blank_unknown(output, days)
                scorecard.add_season(cause, season, fire_counts(self.sources, cause, days), output)
            scorecard.close_cause(cause)
        scorecard.write(folder)

    def fit_totals(self, zone_sums: np.ndarray, days: np.ndarray) -> TotalsFit:
        return self.totals.fit(zone_sums, self._burning_cells, self.fires, days)

    def of_cause(self, at_fires: np.ndarray, cause: str) -> np.ndarray:
        """The probability that each training fire of a cause had, out of fold."""
        if cause == ALL:
            return 1 - np.prod(1 - at_fires, axis=0)
        return at_fires[self.sources.parts.index(cause), self._training_fires["cause"] == cause]

    def _probability_as_stored(self, fitted: Fitted, season: int) -> np.ndarray:
        """Scores and totals are made from this too, so that they agree with the maps."""
        probability = fitted.maps(season)
        if self._compact or season in self.calendar.train:
            bits = COMPACT_BITS if self._compact else TRAINING_BITS
            probability = keep_bits(probability, bits).clip(max=1 - 2.0**-bits)
        self._blank_unknown(probability, self.calendar.span(season))
        return probability

    def _blank_unknown(self, probability: np.ndarray, days: slice) -> None:
        probability[~self._has_weather[days]] = np.nan
        probability[:, ~self.sources.land.covered] = np.nan

    def _write_maps(self, name: str, cause: str, days: slice, values: np.ndarray, meaning: str) -> None:
        """Unlisted causes have arrays of their own, with no axis of causes."""
        if name not in self._arrays:
            dimensions = ("date", "cell") if cause == OTHER else ("cause", "date", "cell")
            self._arrays[name] = self._daily.create(name, dimensions, long_name=meaning)
        days, values = self._from_first_map(days, values)
        if cause == OTHER:
            self._arrays[name][days] = values
        else:
            self._arrays[name][self.sources.causes.index(cause), days] = values

    def _from_first_map(self, days: slice, values: np.ndarray) -> tuple[slice, np.ndarray]:
        start = min(max(days.start, self._first_map), days.stop)
        return slice(start, days.stop), values[..., start - days.start :, :]


def _with_averaging(fitted: Fitted, season: int) -> np.ndarray:
    """A season's reasons. What averaging over scenarios changed is shared among the weather's, by their size."""
    reasons = fitted.staged(season, "reasons")
    span = fitted.predictors.sources.calendar.span(season)
    days = [day for day in fitted.averaged if span.start <= day < span.stop]
    if not days:
        return reasons
    in_season = np.array(days) - span.start
    as_forecast = fitted.probability(fitted.output(season)[in_season])
    averaged = np.array([fitted.averaged[day] for day in days])
    change = (special.logit(averaged) - special.logit(as_forecast)) / REASON_STEP
    kinds = np.unique([reason_of(name) for name in fitted.weather_taken])[:, None]
    steps = reasons[kinds, in_season].astype(np.float32)
    weights = np.abs(steps) + 1
    steps += np.nan_to_num(change) * weights / weights.sum(axis=0)
    reasons[kinds, in_season] = steps.round().clip(-MOST_REASON_STEPS, MOST_REASON_STEPS)
    return reasons
