"""Each operational model's maps and totals of the forecast period."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from firemap.analyses.occurrence.fitting import strikes
from firemap.analyses.occurrence.fitting.averaging import Averaged, scenario_sums
from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.fitting.leads import widened_for_missing_reports
from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.analyses.occurrence.fitting.recording import Recorder
from firemap.analyses.occurrence.fitting.totals import FireTotals, TotalsFit
from firemap.analyses.outlook import Outlook
from firemap.names import OTHER, STRIKES
from firemap.operations.forecast.morning import Morning
from firemap.operations.forecast.period import ForecastPeriod
from firemap.store.stages import Stages
from firemap.threads import in_parallel


class ModelWriter:
    def __init__(
        self,
        models: OperationalModels,
        period: ForecastPeriod,
        recorder: Recorder,
        morning: Morning | None,
        stages: Stages,
        bits: int | None,
    ) -> None:
        """`bits` are the binary places kept of the expected fires; by default all."""
        self.models = models
        self.period = period
        self.recorder = recorder
        self.morning = morning
        self.stages = stages
        self.bits = bits
        # By model, and then by cause.
        self._fits: dict[str, dict[str, Fitted]] = {}
        self._averaged: dict[str, dict[str, Averaged]] = {}
        self._zone_sums: dict[str, np.ndarray] = {}  # by model, as parts x days x zones

    def write_all(self, report: Callable[[str], None]) -> dict[str, FireTotals]:
        """Returns the totals by model."""
        results = self.models.results
        totals: dict[str, FireTotals] = {}
        sums_of_other = self._write_probabilities("probability_of_other", self._fits_of(OTHER))
        for name in self.models.summary.models:
            if name == OTHER:
                continue
            report(f"Maps of {name}")
            fits = self._fits_of(name)
            sums = np.fmax(self._write_probabilities(name, fits), sums_of_other)  # each is NaN for the other's causes
            self._zone_sums[name] = sums
            totals_fit = TotalsFit.from_arrays(results.totals_fit(name))
            totals[name] = self.recorder.totals.predict(sums, totals_fit, self.bits)
            if name == results.occurrence.explained:
                self.recorder.write_reasons(fits, results.occurrence.reasons)
                totals[name] = self._widened_for_late_reports(totals[name], name, sums)
            if name == STRIKES and self.period.strikes:
                # Without a day's strikes, its total is as uncertain as the base model's.
                base_totals = totals[self.models.summary.model]
                totals[name] = totals[name].with_dispersion_on(~self.period.strikes.known, base_totals)
            elif self.morning:
                days = self.morning.days
                blocks = self.morning.forecaster.blocks
                by_scenario = scenario_sums(sums[:, days], self._averaged[name], self.period.parts, blocks)
                totals[name] = self.recorder.totals.over_scenarios(totals[name], days, by_scenario, totals_fit)
        return totals

    def outlook(self, totals: FireTotals) -> Outlook | None:
        """Once all is written. `totals` are the issuing model's."""
        if not self.morning:
            return None
        name = self.models.summary.model
        ahead = FireTotals(*np.array(totals)[:, :, self.morning.days])
        return self.morning.outlook(self._averaged[name], self._zone_sums[name][: len(self.period.causes)], ahead)

    def _fits_of(self, name: str) -> dict[str, Fitted]:
        """By cause. There are none of `OTHER` if the study had no such fire."""
        if name not in self._fits:
            if name == STRIKES and self.period.strikes:
                base = self._fits_of(self.models.summary.model)
                self._fits[name] = strikes.follow(base, self.period.strikes, [self.models.strike_arrays], self.stages)
            else:
                causes = self.models.summary.models.get(name, {})
                self._fits[name] = self._over_scenarios(name, {cause: self._restore(name, cause) for cause in causes})
        return self._fits[name]

    def _restore(self, name: str, cause: str) -> Fitted:
        return self.models.fit(name, cause).resumed(self.recorder.predictors, cause, self.stages)

    def _over_scenarios(self, name: str, fits: dict[str, Fitted]) -> dict[str, Fitted]:
        morning = self.morning
        if not morning:
            return fits
        calendar = self.period.calendar
        seasons = np.unique(calendar.season[morning.days]).tolist()

        def averaged(cause: str) -> Averaged:
            fitted = fits[cause]
            maps = np.concatenate([fitted.maps(season) for season in seasons])
            lookahead = fitted.candidate.model.lookahead(fitted, cause, seasons[0])
            return morning.averaged(fitted, lookahead, maps[morning.days - calendar.span(seasons[0]).start])

        self._averaged[name] = dict(zip(fits, in_parallel(averaged, fits), strict=True))
        days = morning.days.tolist()
        return {
            cause: replace(fits[cause], averaged=dict(zip(days, of_cause.probability, strict=True)))
            for cause, of_cause in self._averaged[name].items()
        }

    def _write_probabilities(self, name: str, fits: dict[str, Fitted]) -> np.ndarray:
        """Returns their sums, as parts x days x zones."""
        return self.recorder.write_model(name, fits, None).zone_sums

    def _widened_for_late_reports(self, totals: FireTotals, name: str, sums: np.ndarray) -> FireTotals:
        """A model that follows recent fires is less sure the older its last reports are."""
        fitted = self._fits_of(name)[self.period.causes[0]]
        bands = self.models.results.arrays(f"models/{name}/bands")
        return widened_for_missing_reports(totals, self.recorder, fitted, sums, bands, self.bits)
