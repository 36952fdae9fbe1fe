"""Working out a briefing's facts: for an issue to keep, or for a forecast that has none kept."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days, fits, outlook, zone_weather
from firemap.analyses.occurrence.results.status import ForecastStatus, forecast_status
from firemap.names import ALL
from firemap.operations import stations
from firemap.operations.briefing import basing, chances, drivers
from firemap.operations.briefing.facts import Basing, Doubt, Facts, Inputs, Yesterday, ZoneWeather, as_lists
from firemap.operations.briefing.hot_spots import hot_spots
from firemap.operations.briefing.normal import normal_fires
from firemap.operations.briefing.records import records_of
from firemap.operations.briefing.reports import ReportsThen
from firemap.seasons import DAY
from firemap.store.issues import IssuedForecast, model_issues_of
from firemap.store.results import Results
from firemap.store.summaries import FitWarning

FIRE_DECIMALS = 2
DIGEST_LENGTH = 8


def study_digest(results: Results) -> str:
    return hashlib.sha256(json.dumps(results.study, sort_keys=True).encode()).hexdigest()[:DIGEST_LENGTH]


@dataclass(frozen=True)
class Gathering:
    """The stored maps are the forecast's own, unless the morning is a past one, which has `reports`.

    They are then from the weather that came, so nothing is taken from them.
    """

    results: Results
    forecast: IssuedForecast
    status: ForecastStatus
    reports: ReportsThen | None = None
    past_weather: zone_weather.Fields | None = None  # as a past morning had it forecast, if that is known

    def facts(self) -> Facts:
        results = self.results
        warnings = fits.warnings_about(results, [self.forecast.model], ALL)
        return Facts(
            study=study_digest(results),
            normal={cause: as_lists(self._normal(cause), FIRE_DECIMALS) for cause in self._causes},
            weather=self._weather(),
            hot_spots=hot_spots(results, self._first_day_by_part, self.forecast.date[0], ALL),
            basing=self._basing(),
            inputs=self._inputs(),
            records=records_of(results.built),
            yesterday=self._yesterday(),
            warnings=[FitWarning.model_validate(row) for row in warnings.to_dict("records")],
            legend=results.occurrence.legend,
        )

    @property
    def _causes(self) -> list[str]:
        return [cause for cause in self.results.cause_choices if cause in self.forecast.cause]

    @cached_property
    def _first_day_by_part(self) -> np.ndarray:
        return chances.by_part(self.results, self.forecast, self.status.span, ALL)[:, 0]

    def _in_forecasts_zones(self, by_day_and_zone: np.ndarray) -> np.ndarray:
        """A rebuild may have changed the zones since."""
        table = pd.DataFrame(by_day_and_zone, columns=days.region_and_zones(self.results))
        return table.reindex(columns=self.forecast.zone).to_numpy(float)

    def _normal(self, cause: str) -> np.ndarray:
        return self._in_forecasts_zones(normal_fires(self.results, self.status.span, cause))

    def _weather_fields(self) -> zone_weather.Fields:
        names = zone_weather.shown_variables(self.results.occurrence, self.results.study)
        if self.reports is None:
            return {name: self.results.part(f"daily/{name}", self.status.span) for name in names}
        known = self.past_weather or {}
        return {name: known[name] for name in names if name in known}

    def _weather(self) -> ZoneWeather:
        results = self.results
        fields = self._weather_fields()
        climate = zone_weather.zone_climate(results.built) if fields else None
        if not climate:
            return ZoneWeather()
        membership = zone_weather.membership_of(results.built)
        means = {name: zone_weather.area_means(field, membership) for name, field in fields.items()}
        percentiles = {name: climate.percentiles(name, values) for name, values in means.items()}
        index = zone_weather.danger_index(results.occurrence, results.study)
        reasons = None if self.reports else drivers.zone_reasons(results, self.forecast, self.status.span)
        candidates = {name: percentiles[name] for name in drivers.able_to_drive(self.forecast.model, [*fields], index)}
        is_bad = outlook.thresholds(results).is_bad(self.forecast.expected[0], self.forecast.zone.tolist())
        return ZoneWeather(
            values={name: zone_weather.as_shown(values).tolist() for name, values in means.items()},
            percentiles={name: values.tolist() for name, values in percentiles.items()},
            seasons=climate.seasons,
            index=index if index in fields else None,
            drivers=drivers.drivers(candidates, reasons, is_bad),
            has_reasons=reasons is not None,
        )

    def _basing(self) -> list[Basing]:
        day = self.status.span.start
        if self.reports is None:
            return basing.from_maps(self.results, self.forecast.model, day)
        return basing.from_issue(self.results, self.forecast, day, chances.of_any(self._first_day_by_part))

    def _inputs(self) -> Inputs:
        results = self.results
        status = self.status
        set_aside = pd.DataFrame() if self.reports else stations.lately_set_aside(results)
        doubts = []
        if len(set_aside):  # a sensor that has been wrong for days is named once
            latest = set_aside.drop_duplicates(["station", "reading"])
            latest = latest.assign(date=latest["date"].dt.strftime("%Y-%m-%d"))
            doubts = [Doubt.model_validate(row) for row in latest.to_dict("records")]
        return Inputs(
            fires_through=None if status.fires_through is None else str(status.fires_through),
            unreported_days=status.unreported_days(results),
            has_late_reports="reported" in results.built.table("fires"),
            weather_forecast_on=[status.forecast_weather.get(str(date), "") for date in self.forecast.date],
            after_gap=results.array("daily/after_gap")[status.span].tolist(),
            silent=list(status.silent),
            doubts=doubts,
            earlier_doubts=len(set_aside) - len(doubts),
            notes=list(status.notes),
        )

    def _yesterday(self) -> Yesterday | None:
        results = self.results
        day = self.status.span.start
        if not days.follows_a_day(results, day):
            return None

        def by_zone(name: str, cause: str, model: str | None = None) -> list[float]:
            [totals] = self._in_forecasts_zones(days.totals(results, name, cause, model)[day - 1 : day])
            return as_lists(totals, FIRE_DECIMALS)

        observed = {cause: by_zone("observed", cause) for cause in self._causes}
        if self.reports:
            for cause, known_now in observed.items():
                by_then = pd.Series(self.reports.of_yesterday(results, cause)).reindex(self.forecast.zone)
                observed[cause] = by_then.where(~np.isnan(known_now)).tolist()
            return Yesterday(observed=observed)
        if any(issue.morning == results.dates[day] - DAY for issue in model_issues_of(results)):
            return Yesterday(observed=observed)
        predicted = {
            cause: {name: by_zone(name, cause, self.forecast.model) for name in ("expected", "low", "high")}
            for cause in self._causes
        }
        return Yesterday(observed=observed, predicted=predicted)

    def kept(self, facts: Facts) -> IssuedForecast:
        """The forecast with all that its briefing needs."""
        parts = facts.as_part() | outlook.thresholds(self.results).as_part()
        parts |= chances.unlisted_part(self.results, self.status.span)
        return replace(self.forecast, parts=self.forecast.parts | parts)


def with_facts(current: Results, forecast: IssuedForecast, previous: IssuedForecast | None) -> IssuedForecast:
    """A forecast that is about to be issued, with all that its briefing needs. `previous` is that morning's last.

    Notes tell of a run and not of the day, so other notes alone make no revision.
    """
    gathering = Gathering(current, forecast, forecast_status(current))
    facts = gathering.facts()
    if previous and (before := Facts.kept_in(previous)):
        inputs = facts.inputs.model_copy(update={"notes": before.inputs.notes})
        with_earlier_notes = gathering.kept(facts.model_copy(update={"inputs": inputs}))
        if with_earlier_notes.says_the_same_as(previous):
            return with_earlier_notes
    return gathering.kept(facts)
