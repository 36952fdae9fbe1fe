"""Issuing the mornings of one test season in turn."""

from functools import partial

import numpy as np

from firemap.analyses.occurrence.fitting.averaging import Averaged, scenario_sums
from firemap.analyses.occurrence.fitting.leads import band_fit, band_of
from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.fitting.totals import FireTotals, Totals, TotalsFit
from firemap.analyses.occurrence.results.status import ForecastStatus
from firemap.names import OTHER
from firemap.operations.briefing.gathering import Gathering
from firemap.operations.briefing.reports import in_replay
from firemap.operations.forecast.morning import Forecaster, Morning, issuers
from firemap.operations.replay.forecasts import PastForecast
from firemap.seasons import DAY
from firemap.store.arrays import keep_bits
from firemap.store.issues import PROBABILITY_BITS, IssuedForecast
from firemap.store.stages import Stages
from firemap.threads import in_parallel
from firemap.weather.scenarios.drawing import MorningWeather
from firemap.weather.scenarios.track_record import IssuedWeather


class SeasonReplay:
    def __init__(self, models: OperationalModels, forecaster: Forecaster, stages: Stages) -> None:
        """The season is the last of the forecaster's calendar."""
        results = models.results
        calendar = forecaster.calendar
        land = models.land
        self._results = results
        self._forecaster = forecaster
        self._model = models.summary.model
        self._season = calendar.used[-1]
        self._totals = Totals(land.zone_names, land.zone, land.covered, results.parts, calendar.dates)
        self._totals_fit = TotalsFit.from_arrays(results.totals_fit(self._model))
        self._issuers = issuers(results, held_out=True)
        self._issued_weather: list[IssuedWeather] = []

        fits = in_parallel(
            lambda cause: models.scored_fit(self._model, cause).resumed(forecaster.predictors, cause, stages),
            results.causes,
        )
        self._fits = dict(zip(results.causes, fits, strict=True))
        self._lookaheads = {
            cause: fitted.candidate.model.lookahead(fitted, cause, self._season) for cause, fitted in self._fits.items()
        }
        self._zone_sums = self._stored_zone_sums()
        stored_days = np.searchsorted(results.dates, calendar.dates)
        self._has_readings = (
            forecaster.predictors.plan.has_weather & ~results.array("daily/weather_filled")[stored_days]
        )

    def _stored_zone_sums(self) -> np.ndarray:
        """Parts x days x zones, with each day as it was seen on its own morning with the weather that came."""
        results = self._results
        calendar = self._forecaster.calendar
        sums = self._totals.blank()
        for number, part in enumerate(results.parts):
            for season in calendar.used:
                maps = results.probability(self._model, part, results.whole_span(season))
                sums[number, calendar.span(season)] = self._totals.by_zone(maps)
        return sums

    def issue(self, date: np.datetime64, past: PastForecast) -> IssuedForecast:
        """The mornings must come in their order."""
        morning = self._morning(date, past)
        by_cause = dict(zip(self._fits, in_parallel(partial(self._averaged, morning), self._fits), strict=True))
        totals = self._fire_totals(morning, by_cause)
        outlook = morning.outlook(by_cause, self._zone_sums[: len(by_cause)], totals)
        probability = keep_bits(outlook.probability, PROBABILITY_BITS)
        probability[..., ~self._forecaster.record.land.covered] = np.nan
        forecast = IssuedForecast(
            model=self._model,
            date=outlook.dates,
            probability=probability,
            cause=np.array(self._results.array("totals/cause").tolist()),
            zone=np.array(self._results.array("totals/zone").tolist()),
            parts=morning.issued_parts(outlook, self._issuers),
            **totals._asdict(),
        )
        return self._with_facts(forecast, morning)

    def _with_facts(self, forecast: IssuedForecast, morning: Morning) -> IssuedForecast:
        results = self._results
        first_day = int(np.searchsorted(results.dates, forecast.date[0]))
        span = slice(first_day, first_day + len(forecast.date))
        reports = in_replay(results, morning.date)
        status = ForecastStatus(morning.date, span, reports.complete_through, next_season=None, issued=morning.date)
        gathering = Gathering(results, forecast, status, reports, past_weather=morning.forecast)
        return gathering.kept(gathering.facts())

    def _morning(self, date: np.datetime64, past: PastForecast) -> Morning:
        forecaster = self._forecaster
        at_blocks = {name: values[:, forecaster.blocks.cell] for name, values in past.readings.items()}
        weather = MorningWeather(
            morning=date,
            forecast=forecaster.weather_days(past.days, at_blocks),
            members=past.members,
            made_on=np.full(len(past.days), past.made_on),
            observed=forecaster.observed_before(date, self._has_readings),
        )
        forecast = {}
        if past.readings:
            one_scenario = {name: values[None] for name, values in past.readings.items()}
            carried_on = forecaster.carried_on(past.days, one_scenario, forecaster.every_cell)
            forecast = {name: values[0] for name, values in carried_on.items()}
        morning = Morning.drawn(forecaster, past.days, weather, forecast, self._issued_weather)
        if morning.issued_weather:
            self._issued_weather.append(morning.issued_weather)
        return morning

    def _averaged(self, morning: Morning, cause: str) -> Averaged:
        fitted = self._fits[cause]
        lookahead = self._lookaheads[cause]
        as_forecast = {name: values[None] for name, values in morning.forecast.items()}
        [maps] = self._forecaster.outputs(fitted, lookahead, morning.days, self._forecaster.every_cell, as_forecast)
        return morning.averaged(fitted, lookahead, maps)

    def _fire_totals(self, morning: Morning, by_cause: dict[str, Averaged]) -> FireTotals:
        parts = self._results.parts
        sums = self._zone_sums[:, morning.days].copy()  # unlisted causes follow climatology, which knows no weather
        for cause in set(parts) - {OTHER}:
            sums[parts.index(cause)] = self._totals.by_zone(by_cause[cause].probability)
        totals = self._totals.predict(sums, self._totals_fit)
        if self._model == self._results.occurrence.explained:
            bands = self._results.arrays(f"models/{self._model}/bands")
            band_of_day = band_of(self._days_unreported(morning))
            for band in np.unique(band_of_day[band_of_day > 0]):
                totals = totals.replaced_on(band_of_day == band, self._totals.predict(sums, band_fit(bands, band)))
        by_scenario = scenario_sums(sums, by_cause, parts, self._forecaster.blocks)
        return self._totals.over_scenarios(totals, np.arange(len(morning.days)), by_scenario, self._totals_fit)

    def _days_unreported(self, morning: Morning) -> np.ndarray:
        calendar = self._forecaster.calendar
        fitted, *_ = self._fits.values()
        before_morning = fitted.staged(self._season, "unreported")[0, calendar.day_of_season[morning.days[0]]]
        return before_morning + (calendar.dates[morning.days] - morning.date) // DAY
