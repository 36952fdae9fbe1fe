"""The occurrence analysis: fit, predict season by season, and store."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from firemap.build import legend
from firemap.build.fitting import Fitted, fire_counts, fit_models
from firemap.build.predictors import Plan, Predictors
from firemap.build.scorecard import Scorecard
from firemap.build.sources import Sources
from firemap.build.stages import Stages
from firemap.build.totals import Totals
from firemap.errors import choose
from firemap.models.occurrence import MODELS
from firemap.names import ALL, BASELINE, OTHER, WEATHER
from firemap.store.arrays import ArrayWriter, keep_bits, writing_arrays
from firemap.study import Occurrence

COMPACT_BITS = 7
TRAINING_BITS = 10  # out-of-fold maps are looked at but not scored, and this halves their size


def model_names(spec: Occurrence) -> list[str]:
    wanted = [choose("occurrence model", name, MODELS) for name in spec.models or MODELS]
    return [name for name in MODELS if name in wanted]


class _Predictions:
    """Writes each season's predictions, and gathers what the scores, totals and legend need."""

    def __init__(self, predictors: Predictors, daily: ArrayWriter, mapped: list[int], bits: int | None) -> None:
        self.predictors, self.daily, self.mapped, self.bits = predictors, daily, mapped, bits
        self.sources = sources = predictors.sources
        self.scorecard, self.totals = Scorecard(sources.land.zone), Totals(sources)
        usable = sources.calendar.is_train & predictors.plan.has_weather
        self.past_fires = sources.fires[usable[sources.fires["day"]]]
        self.at_fires: dict[tuple[str, str], np.ndarray] = {}
        self.training_loss: dict[str, float] = {}

    def write_counts(self) -> None:
        calendar = self.sources.calendar
        for name, causes in (("fires", self.sources.causes), ("fires_of_other", [OTHER])):
            if causes[0] not in self.sources.parts:
                continue
            array = self._create(name, causes[0], long_name="number of fires; NaN where unknown")
            for cause in causes:
                for season in calendar.used:
                    days = calendar.span(season)
                    counts = fire_counts(self.sources, cause, days)
                    self.totals.add_fires(cause, days, counts)
                    array[self._at(cause, days)] = np.where(counts < 0, np.float32(np.nan), counts)

    def write_model(self, cause: str, fitted: Fitted) -> None:
        sources, calendar, model = self.sources, self.sources.calendar, fitted.model
        name = "probability_of_other" if cause == OTHER else model
        if name not in self.daily.group:
            self._create(name, cause, long_name="probability of at least one fire")
        array: Any = self.daily.group[name]
        at_fires = self.at_fires[cause, model] = np.empty(len(self.past_fires))
        fire_day, fire_cell = (self.past_fires[column].to_numpy() for column in ("day", "cell"))
        for season in calendar.used:
            days, training = calendar.span(season), season in calendar.train
            probability = fitted.predict(self.predictors.cube(season), training)
            if bits := self.bits or (TRAINING_BITS if training else None):
                probability = keep_bits(probability, bits).clip(max=1 - 2.0**-bits)
            probability[~self.predictors.plan.has_weather[days]] = np.nan
            probability[:, ~sources.land.covered] = np.nan
            if season in self.mapped:
                array[self._at(cause, days)] = probability
            self.totals.add_probability(cause, model, days, probability)
            here = (fire_day >= days.start) & (fire_day < days.stop)
            at_fires[here] = probability[fire_day[here] - days.start, fire_cell[here]]
            if cause == OTHER:
                continue
            counts = fire_counts(sources, cause, days)
            if training:
                likelihood = np.where(counts > 0, probability, 1 - probability)[sources.known_days[days]]
                loss = -np.nansum(np.log(likelihood), dtype=float)
                self.training_loss[model] = self.training_loss.get(model, 0) + loss
            else:
                self.scorecard.add_season(cause, model, season, calendar.dates[days], counts, probability)
        self.scorecard.close_model(cause, model)

    def _create(self, name: str, cause: str, **attributes: str) -> Any:
        return self.daily.create(name, ("date", "cell") if cause == OTHER else ("cause", "date", "cell"), **attributes)

    def _at(self, cause: str, days: slice) -> Any:
        return days if cause == OTHER else (self.sources.causes.index(cause), days)

    def at_past_fires(self, cause: str, model: str) -> np.ndarray:
        """The probability that each training fire of a cause had, out of fold."""
        if cause != ALL or self.sources.parts == [ALL]:
            return self.at_fires[cause, model][self.past_fires["cause"] == cause]
        parts = [self.at_fires[part, BASELINE if part == OTHER else model] for part in self.sources.parts]
        return 1 - np.prod(1 - np.array(parts), axis=0)


def build_occurrence(
    sources: Sources, spec: Occurrence, plan: Plan, folder: Path, stages: Stages, report: Callable[[str], None]
) -> dict[str, Any]:
    """Write the analysis into `folder`, and return its part of the manifest."""
    calendar, models = sources.calendar, model_names(spec)
    predictors = Predictors(sources, plan, stages, report)
    # Skill is always shown against climatology, so it is scored even when it is not asked for.
    fits = fit_models(predictors, list(dict.fromkeys([*models, BASELINE])), stages, report)
    mapped, bits = (calendar.test, COMPACT_BITS) if spec.compact else (calendar.used, None)

    coordinates = {"cause": np.array(sources.causes), "date": calendar.dates, "cell": np.arange(len(sources.land.grid))}
    with writing_arrays(folder / "daily.zarr", coordinates) as daily:
        _write_days(daily, predictors)
        predictions = _Predictions(predictors, daily, mapped, bits)
        predictions.write_counts()
        for (cause, model), fitted in fits.items():
            report(f"Predicting {cause} fires with {model}")
            predictions.write_model(cause, fitted)
        report("Storing the weather")
        _write_weather(daily, predictors, mapped, spec.compact)

    report("Adding up the zones")
    predictions.scorecard.write(folder)
    fitted_totals = predictions.totals.write(folder, models, bits)
    (folder / "models").mkdir()
    for (cause, model), fitted in fits.items():
        np.savez(folder / "models" / f"{model}-{sources.parts.index(cause)}.npz", allow_pickle=False, **fitted.whole)
    np.savez(folder / "models" / "totals.npz", allow_pickle=False, **fitted_totals)
    np.savez(folder / "models" / "state.npz", allow_pickle=False, **predictors.state)

    best = min(models, key=predictions.training_loss.__getitem__)
    breaks = spec.legend or legend.choose_breaks(predictions.at_past_fires(ALL, best))
    # With weather, the results reach as far as it does; without, as far as the fire records.
    reached = plan.has_weather if plan.weather else sources.known_days
    return {
        "models": models,
        "default_model": best,
        "days": int(np.flatnonzero(reached)[-1]) + 1,
        "mapped_seasons": mapped,
        "scored": bool(predictions.scorecard.scores),
        "weather": sources.weather and {**sources.weather.summary(), "variables": sources.weather.variables},
        "predictors": {"weather": plan.weather, "static": list(plan.static)},
        "legend": breaks,
        "fire_shares": {
            cause: {model: legend.fire_shares(predictions.at_past_fires(cause, model), breaks) for model in models}
            for cause in dict.fromkeys([ALL, *sources.causes])
        },
        "warnings": [
            {"cause": cause, "model": model, "warning": warning}
            for (cause, model), fitted in fits.items()
            for warning in fitted.warnings
        ],
    }


def _write_days(daily: ArrayWriter, predictors: Predictors) -> None:
    sources, calendar, weather = predictors.sources, predictors.sources.calendar, predictors.sources.weather
    filled = weather.filled[weather.positions(calendar.dates)] if weather else np.zeros(len(calendar.dates), bool)
    by_day = {
        "season": calendar.season.astype(np.int16),
        "out_of_fold": calendar.is_train,
        "fires_known": sources.known_days,
        "has_weather": predictors.plan.has_weather,
        "weather_filled": filled & predictors.plan.has_weather,
        # A day predicted from its own observed weather is issued on that day.
        "issued": calendar.dates,
        "lead": np.zeros(len(calendar.dates), np.int16),
    }
    for name, values in by_day.items():
        daily.put(name, ("date",), values)
    lon, lat = sources.land.grid.lon_lat
    daily.put("lat", ("cell",), lat, units="degrees_north")
    daily.put("lon", ("cell",), lon, units="degrees_east")


def _write_weather(daily: ArrayWriter, predictors: Predictors, seasons: list[int], compact: bool) -> None:
    sources = predictors.sources
    for name in sources.weather.variables if sources.weather else ():
        array = daily.create(name, ("date", "cell"), long_name=WEATHER[name].label, units=WEATHER[name].unit)
        for season in seasons:
            field = predictors.fields(season, [name])[name].astype(np.float32)
            if compact:  # whole numbers, but for the small values of rain and spread
                field = np.where(np.abs(field) < 4, (field * 4).round() / 4, field.round())
            array[sources.calendar.span(season)] = field
