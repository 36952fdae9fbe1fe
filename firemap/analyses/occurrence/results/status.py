"""How fresh a study's latest maps are, and what they rest on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from firemap.seasons import Calendar
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.store.summaries import SilentStation
from firemap.store.today import today
from firemap.study import Period


@dataclass(frozen=True)
class ForecastStatus:
    today: np.datetime64
    span: slice  # the days on offer: from the morning of issue on, or else the latest day alone
    fires_through: np.datetime64 | None
    next_season: np.datetime64 | None  # its first day, if today is out of season
    issued: np.datetime64 | None = None  # None if the days on offer are no forecast
    revision: int = 0
    forecast_weather: dict[str, str] = field(default_factory=dict)  # by date, the morning on which it was forecast
    silent: Sequence[SilentStation] = ()
    notes: Sequence[str] = ()
    revision_notes: Sequence[str] = ()

    def unreported_days(self, results: Results) -> int:
        """The days of the season, just before the first day on offer, whose fires are not known."""
        season_start = results.span(int(results.season[self.span.start])).start
        is_known = results.array("daily/fires_known")[season_start : self.span.start]
        if self.fires_through is not None:  # a past morning did not have the reports that came later
            is_known = is_known & (results.dates[season_start : self.span.start] <= self.fires_through)
        if not is_known.any():
            return len(is_known)
        return int(np.argmax(is_known[::-1]))


def _status_without_forecast(results: Results) -> ForecastStatus:
    date_today = today(results)
    calendar = Calendar(Period(**results.study["period"]))
    season_opening = calendar.days_of(calendar.season_from(date_today))[0]
    latest_day = mapped_days.latest_day(results)
    known_dates = results.dates[results.array("daily/fires_known")]
    return ForecastStatus(
        today=date_today,
        span=slice(latest_day, latest_day + 1),
        next_season=season_opening if season_opening > date_today else None,
        fires_through=known_dates[-1] if len(known_dates) else None,
    )


def forecast_status(results: Results) -> ForecastStatus:
    status = _status_without_forecast(results)
    forecast = results.forecast
    if not forecast:
        return status
    status = replace(
        status,
        revision=forecast.revision,
        fires_through=np.datetime64(forecast.fires_through),
        forecast_weather=forecast.forecast_weather,
        notes=forecast.notes,
    )
    issued = np.datetime64(forecast.issued)
    first_day = status.span.start
    if results.dates[first_day] < issued:  # the last run was out of season
        return status
    return replace(
        status,
        span=slice(first_day, results.occurrence.days),
        issued=issued,
        silent=forecast.silent,
        revision_notes=forecast.revision_notes,
    )
